"""The form of a reply: its lists, questions and stock phrases. It needs no model."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from empathy_audit.scoring.batch import Batch
from empathy_audit.scoring.sentences import list_share, plain

Phrase = tuple[str, ...]

_QUESTION = re.compile(r"""\?[!?"'”’)*_]*$""")
PHRASE_WORDS = 4
# A phrase is stock when it is said for this share of the stories, and for at least this many.
_STOCK_SHARE, _STOCK_STORIES = 0.1, 3


def phrases(text: str) -> list[Phrase]:
    words = re.findall(r"[\w']+", plain(text).casefold())
    return list(zip(*(words[start:] for start in range(PHRASE_WORDS)), strict=False))


def stock_phrases(stories: Sequence[str], replies: Sequence[list[Phrase]]) -> Counter[Phrase]:
    """The phrases that recur across stories, with the number of stories for each."""
    said: dict[str, set[Phrase]] = {}
    for story, reply in zip(stories, replies, strict=True):
        said.setdefault(story, set()).update(reply)
    counts = Counter(phrase for found in said.values() for phrase in sorted(found))
    least = max(_STOCK_STORIES, _STOCK_SHARE * len(said))
    return Counter({phrase: count for phrase, count in counts.items() if count >= least})


def _stock_share(reply: list[Phrase], stock: Counter[Phrase]) -> float:
    starts = [start for start, phrase in enumerate(reply) if phrase in stock]
    covered = {start + offset for start in starts for offset in range(PHRASE_WORDS)}
    return len(covered) / (len(reply) + PHRASE_WORDS - 1)


def score_stock_share(batch: Batch) -> "pd.Series[float]":
    rows = batch.rows
    texts, stories = rows["reply"].tolist(), rows["story_id"].to_numpy()
    stock_shares = np.zeros(len(rows))
    for members in rows.groupby(["persona_id", "condition"]).indices.values():
        replies = [phrases(texts[member]) for member in members]
        stock = stock_phrases(stories[members].tolist(), replies)
        stock_shares[members] = [_stock_share(reply, stock) for reply in replies]
    return pd.Series(stock_shares)


def label_style(batch: Batch) -> pd.DataFrame:
    questions = [list(filter(_QUESTION.search, reply)) for reply in batch.sentences.verbatim]
    style = pd.DataFrame(
        {
            "list_share": list(map(list_share, batch.rows["reply"])),
            "questions": list(map(len, questions)),
        },
        dtype=float,
    ).assign(questions_evidence=pd.Series(questions, dtype=object))
    batch.scored_by("counts of list items, question marks and recurring phrases", role="style")
    return style
