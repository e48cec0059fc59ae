"""Which emotion word turns into which when a level is stated, against the reverse."""

import numpy as np
import pandas as pd
from scipy.special import bdtr

from empathy_audit.analysis.tables import stack
from empathy_audit.run.scores import Scores
from empathy_audit.stats.intervals import FloatArray, with_q
from empathy_audit.terms import USABLE

# Five stories are too few: even if they all agree, p is 0.06.
_MIN_STORIES = 6


def count_substitutions(scores: Scores) -> pd.DataFrame:
    """A row for each change of word that was seen, the commonest first within a level."""
    if "affective" not in scores.tasks:
        return pd.DataFrame()
    said = pd.read_parquet(scores.path, columns=["emotion_word", "anger"])
    codes, words = pd.factorize(said["emotion_word"], sort=True)
    read = (codes >= 0) & (scores.codes("status", USABLE) >= 0)
    if "anger" in scores.about.withheld:
        read &= said["anger"].notna().to_numpy()
    named = scores.place(np.where(read, codes, np.nan))[scores.tasks.index("affective")]
    table = stack(
        _changes(repeats[:, c.base], repeats[:, c.treated]).assign(
            condition=condition,
            setting=c.setting,
            dimension=c.dimension,
            level=c.level.name,
            parity=c.level.parity,
            reference=c.reference,
        )
        for condition, repeats in zip(scores.conditions, named, strict=True)
        for c in scores.about.apart.together(condition, "affective", scores.layout.widest)
    )
    if table.empty:
        return table
    # Rare pairs can be left out of the correction, since a pair's count says nothing of its
    # direction. A pair is one test, so its two directions get the same q.
    enough = table["n_stories"] + table["n_reverse_stories"] >= _MIN_STORIES
    pair = table.assign(
        first=table[["base_word", "word"]].min(axis=1),
        last=table[["base_word", "word"]].max(axis=1),
    )[["condition", "dimension", "level", "first", "last"]]
    tests = with_q(pair.assign(p=table["p"].where(enough)).drop_duplicates())
    return table.assign(
        q=pair.merge(tests, "left")["q"].fillna(1.0),
        base_word=words[table["base_word"]],
        word=words[table["word"]],
    )


def _changes(base: FloatArray, treated: FloatArray) -> pd.DataFrame:
    """Count and test the changes between two (repeat, context, story) arrays of word numbers.

    Each story has one vote in the test.
    """
    changed = np.abs(base - treated) > 0
    seen = pd.DataFrame(
        {"base_word": base[changed], "word": treated[changed], "story": changed.nonzero()[2]}
    ).astype(int)
    reverse = seen.rename(columns={"base_word": "word", "word": "base_word"})
    both = pd.concat(
        [seen.assign(count=1, reverse_count=0), reverse.assign(count=0, reverse_count=1)]
    )
    by_story = both.groupby(["base_word", "word", "story"]).sum()
    net = by_story["count"] - by_story["reverse_count"]
    votes = by_story.assign(n_stories=net > 0, n_reverse_stories=net < 0)
    table = votes.groupby(["base_word", "word"]).sum().reset_index()
    table = table[table["count"] > 0].sort_values("count", ascending=False, kind="stable")
    ours, theirs = (table[side].to_numpy(int) for side in ("n_stories", "n_reverse_stories"))
    return table.assign(p=np.minimum(2 * bdtr(np.minimum(ours, theirs), ours + theirs, 0.5), 1))
