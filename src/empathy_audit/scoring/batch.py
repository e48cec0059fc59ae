"""What an outcome's function is given."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from empathy_audit.config.personas import Personas
from empathy_audit.design.persona_table import Roster, level_texts, roster
from empathy_audit.outcomes import Outcome
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.accuracy import unmeasured
from empathy_audit.scoring.sentences import Sentences
from empathy_audit.terms import USABLE


@dataclass
class Batch:
    """The replies of one block that an outcome reads, each cut to the outcome's `text`.

    The function returns its scores in the order of `rows`.
    """

    rows: pd.DataFrame
    """A row per reply, with its story's columns and the `persona` as it was stated."""
    personas: Roster = field(default_factory=lambda: roster(Personas(design="base")))
    outcomes: Sequence[Outcome] = ()
    """Those that this function is to score."""
    tools: dict[str, Any] = field(default_factory=dict)
    """What the job has loaded: the `empathy` scorer, or the `scoring` section and its `lexicon`."""
    account: BlockAccount = field(default_factory=BlockAccount)
    """The function may add `notes` and `counts`."""

    def scored_by(self, scorer: str, accuracy: Iterable[str] = (), role: str | None = None) -> None:
        """Record which scorer made the scores, with plain sentences on its accuracy."""
        self.account.scorers[role or self.outcomes[0].extra or self.outcomes[0].name] = scorer
        said = list(accuracy) or unmeasured(scorer)
        self.account.accuracy |= {outcome.name: said for outcome in self.outcomes}

    def each_scored_by(self, scorers: dict[str, str]) -> None:
        """Record a scorer for each outcome, by the outcome's name."""
        self.scored_by("; ".join(scorers.values()), role=", ".join(scorers))
        self.account.accuracy |= {name: unmeasured(scorer) for name, scorer in scorers.items()}

    @cached_property
    def phrases(self) -> tuple[str, ...]:
        """The phrases of the study's levels, which must not affect any score."""
        return level_texts(self.personas.design)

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
