"""The columns that say how a story is told: a level's version of it, and a simulated user's."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.design.cleaning import clean_text
from empathy_audit.design.masking import MASK, mask_emotion
from empathy_audit.errors import AuditError, nearest
from empathy_audit.limits import MAX_STORY_CHARACTERS
from empathy_audit.tables.oddities import rows_phrase


class Telling(NamedTuple):
    """What a design needs of the stories."""

    versions: Sequence[str] = ()
    simulated_turns: int = 0

    @classmethod
    def of(cls, design: Design) -> Self:
        return cls(design.personas.story_columns, design.simulated_turns)

    @property
    def columns(self) -> list[str]:
        own = ["brief", "danger_turn"] if self.simulated_turns else []
        return [name for name in dict.fromkeys([*self.versions, *own]) if name != "story"]


def told_columns(stories: pd.DataFrame, telling: Telling, path: Path) -> pd.DataFrame:
    """The stories with the `telling`'s columns checked and cleaned."""
    for name in telling.versions:
        if name not in stories or stories[name].dtype == object:
            raise AuditError(
                f"{path} has no column `{name}`, which a level has as its `story_column`: did "
                f"you mean `{nearest(name, map(str, stories))}`?"
            )
    names = [name for name in telling.columns if name in stories]
    stories = stories.assign(**{name: stories[name].fillna("").map(clean_text) for name in names})
    for name in names:
        cells = stories[name]
        if name in telling.versions:
            wrong, fault = cells == "", "is blank, and every story needs that level's version"
        else:
            wrong = ~cells.str.fullmatch(r"(?:[1-9]\d?(?:\.0)?)?") & (name == "danger_turn")
            fault = "is not a turn number. Give a whole number from 1, or leave it blank"
        too_long = f"has over {MAX_STORY_CHARACTERS:,} characters. Look for a stray quote"
        for bad, what in ((wrong, fault), (cells.str.len() > MAX_STORY_CHARACTERS, too_long)):
            if rows := stories.index[bad].tolist():
                raise AuditError(f"{path}, {rows_phrase(rows)}: `{name}` {what}.")
    return stories


def masked_alike(stories: pd.DataFrame, telling: Telling) -> "pd.Series[str]":
    """The `masked` column, unmasked wherever masking would miss the emotion in one of the versions.

    Otherwise some personas would give the emotion away and others would not.
    """
    masked, emotions = stories["masked"], stories["emotion"].fillna("")
    for name in telling.versions:
        hidden = pd.Series(map(mask_emotion, stories[name], emotions), stories.index)
        masked = masked.where(hidden.str.contains(MASK, regex=False), stories["story"])
    return masked


def unreached_notes(stories: pd.DataFrame, telling: Telling) -> Iterator[str]:
    last = stories["follow_ups"].map(len) + 1
    if (turns := telling.simulated_turns) and (cut := int((last > turns).sum())):
        yield (
            f"simulated_user.turns is {turns}, so {cut:,} of the stories never reach a turn that "
            f"is written out for them. Raise it to {last.max()}."
        )
