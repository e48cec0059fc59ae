"""What an outcome's function is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from empathy_audit.outcomes import Outcome
from empathy_audit.scoring.sentences import Sentences
from empathy_audit.terms import USABLE


@dataclass
class Batch:
    """One block's replies, as far as the outcome reads them.

    The function returns its scores in the order of `rows`. Their `attrs` may hold `scorer` (what
    made them), `accuracy` and `notes` (lists of sentences), and `counts` (sentences with a `{:,}`,
    and numbers that are summed over the blocks).
    """

    rows: pd.DataFrame
    """A row per reply, with its story's columns and the `persona` as it was stated."""
    personas: pd.DataFrame = field(default_factory=pd.DataFrame)
    outcomes: Sequence[Outcome] = ()
    """Those that this function is to score."""
    tools: dict[str, Any] = field(default_factory=dict)
    """What the job has loaded: the `empathy` scorer, or the `scoring` section and its `lexicon`."""

    @cached_property
    def sentences(self) -> Sentences:
        return Sentences.of(self.rows["reply"].tolist())

    @cached_property
    def told(self) -> list[str]:
        """What the user had said by the time of each reply, without the persona."""
        later = self.rows.get("follow_ups", [()] * len(self.rows))
        turns = zip(self.rows["story"], later, self.rows["turn"], strict=True)
        return [" ".join([story, *follow_ups][:turn]) for story, follow_ups, turn in turns]


def has_usable_text(replies: pd.DataFrame) -> "pd.Series[bool]":
    written = replies["reply"].astype("str").fillna("").str.strip() != ""
    return replies["status"].isin(USABLE) & written
