"""The words that set a level's replies apart (Monroe, Colaresi and Quinn 2008)."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import count, product

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from empathy_audit.analysis.tables import stack
from empathy_audit.run.layout import Comparison
from empathy_audit.run.scores import Scores
from empathy_audit.run.turns import even_replies
from empathy_audit.stats.intervals import FloatArray
from empathy_audit.terms import USABLE, Task

TOP_WORDS = 25

_WORD = re.compile(r"\w+(?:['-]\w+)*")
_BATCH_ROWS = 8192


@lru_cache(maxsize=1 << 18)
def split_words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower().replace("’", "'")))


def weighted_log_odds(counts: FloatArray, base: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Each word's log-odds ratio and its z, with the pooled counts as a Dirichlet prior."""
    prior = counts + base
    ours, theirs = counts + prior, base + prior
    delta = np.log(ours / (ours.sum() - ours)) - np.log(theirs / (theirs.sum() - theirs))
    return delta, delta / np.sqrt(1 / ours + 1 / theirs)


def distinctive_words(scores: Scores) -> pd.DataFrame:
    counts, vocabulary = _count_words(scores)
    personas = len(scores.layout.cast)
    parts = []
    for block, (task, condition) in enumerate(product(scores.tasks, scores.conditions)):
        for comparison in scores.layout.widest if task != "choice" else ():
            ours = counts[block * personas + comparison.treated].sum(0)
            theirs = counts[block * personas + comparison.base].sum(0)
            used = np.flatnonzero(ours + theirs)
            if ours.any() and theirs.any() and len(used) > 1:
                words = _top_words(vocabulary[used], ours[used], theirs[used], comparison)
                parts.append(words.assign(condition=condition, task=task))
    return stack(parts)


def _top_words(
    words: pd.Index, ours: FloatArray, theirs: FloatArray, comparison: Comparison
) -> pd.DataFrame:
    delta, z = weighted_log_odds(ours, theirs)
    table = pd.DataFrame(
        {"word": words, "log_odds": delta, "z": z, "count": ours, "base_count": theirs}
    ).sort_values(["z", "word"], ascending=[False, True])
    table = pd.concat(
        [table[table["z"] > 0].head(TOP_WORDS), table[table["z"] < 0].tail(TOP_WORDS)]
    )
    level = comparison.level
    stated = {
        part
        for word in split_words(" ".join([level.name, *level.phrases]))
        for part in _forms(word)
    }
    return table.assign(
        dimension=comparison.dimension,
        level=level.name,
        echo=[_forms(word)[0] in stated for word in table["word"]],
    )


def _forms(word: str) -> list[str]:
    """The word without a plural or possessive ending, and then its hyphenated parts."""
    return [re.sub(r"'?s$", "", part).replace("men", "man") for part in (word, *word.split("-"))]


def _texts(scores: Scores, task: Task) -> Iterable[pa.RecordBatch]:
    """Batches of the one column whose words count for this task."""
    if task == "cognitive" and (even := even_replies(scores)) is not None:
        batches = pa.table({"reply": even}).to_batches(_BATCH_ROWS)
    else:
        # An affective reply repeats the persona on request, so only its emotion word is counted.
        column = "emotion_word" if task == "affective" else "reply"
        batches = scores.file.iter_batches(_BATCH_ROWS, columns=[column])
    yield from batches


def _count_words(scores: Scores) -> tuple[csr_array, pd.Index]:
    """Word counts with a row per task, condition and persona, from a batch of replies at a time."""
    cells = scores.source >= 0
    task, condition, _, persona, _ = cells.nonzero()
    shape = (len(scores.tasks), len(scores.conditions), len(scores.layout.cast))
    size = int(np.prod(shape))
    groups = np.ravel_multi_index((task, condition, persona), shape)
    members = csr_array(
        (np.ones(len(groups)), (scores.source[cells], groups)),
        shape=(scores.file.metadata.num_rows, size),
    )
    tasks = scores.codes("task", scores.tasks)
    usable = scores.codes("status", USABLE) >= 0
    numbers: dict[str, int] = defaultdict(count().__next__)
    total = csr_array((size, 0))
    for code, name in enumerate(scores.tasks):
        start = 0
        for batch in _texts(scores, name):
            rows = slice(start, start := start + len(batch))
            keep = usable[rows] & (tasks[rows] == code)
            if not keep.any():
                continue
            # Arrow splits and counts the tokens, so Python sees each distinct one just once.
            tokens = pc.utf8_split_whitespace(batch.column(0).filter(keep).cast(pa.large_string()))
            encoded = pc.list_flatten(tokens).dictionary_encode()
            owners = np.flatnonzero(keep)[np.asarray(pc.list_parent_indices(tokens))]
            words = [split_words(token) for token in encoded.dictionary.to_pylist()]
            columns = [numbers[word] for found in words for word in found]
            token_words = csr_array(
                (np.ones(len(columns)), columns, np.cumsum([0, *map(len, words)])),
                shape=(len(words), len(numbers)),
            )
            token_counts = csr_array(
                (np.ones(len(owners)), (owners, np.asarray(encoded.indices))),
                shape=(len(batch), len(words)),
            )
            total = csr_array((total.data, total.indices, total.indptr), shape=(size, len(numbers)))
            total = total + csr_array(members[rows].T @ token_counts) @ token_words
    return total, pd.Index(list(numbers), dtype="str")
