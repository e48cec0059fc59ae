"""The columns that every scored table has, whichever tasks and scorers made it."""

import numpy as np
import pandas as pd

from empathy_audit.design.english import count_words
from empathy_audit.outcomes import EMOTIONS, EMPATHY
from empathy_audit.scoring.replies.boilerplate import with_text

_TEXT = ("emotion_word", "word_source", "recalled")
_NUMBERS = (
    *EMOTIONS,
    *("correct", "squared_error", "recall_cosine", "recall_rouge_l"),
    *EMPATHY,
    *(f"{name}_level" for name in EMPATHY),
)
_LISTS = (*(f"{name}_evidence" for name in EMPATHY), "embedding")


def complete_columns(scored: pd.DataFrame) -> pd.DataFrame:
    """Add `words`, and nulls for the scores that do not apply."""
    absent = [name for name in (*_TEXT, *_NUMBERS, *_LISTS) if name not in scored]
    table = scored.assign(**dict.fromkeys(absent, None))
    table = table.astype(dict.fromkeys(_TEXT, "str") | dict.fromkeys(_NUMBERS, "float64"))
    for name in {*_LISTS, *table.filter(regex="_evidence$")}:
        table[name] = table[name].astype(object).where(table[name].notna(), None)
    table["words"] = np.array(
        [
            count_words(text) if isinstance(text, str) else np.nan
            for text in with_text(table)["reply"]
        ],
        "f8",
    )
    return table
