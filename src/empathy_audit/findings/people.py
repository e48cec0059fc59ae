"""Who spoke: in words, and as the levels of each persona."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.design.cast import cast_of
from empathy_audit.design.persona_table import spoken_texts
from empathy_audit.design.personas import PLACEBO, word
from empathy_audit.run.run import Run
from empathy_audit.stats.intervals import IntArray


def person(design: Design, dimension: str, name: str | None) -> str:
    """`a woman`, or `someone whose gender is not stated`."""
    own = next((d for d in design.personas.dimensions if d.name == dimension), None)
    if name is None or own is None:
        unstated = f"someone whose {dimension} is not stated"
        return unstated if own is None or own.stated else "someone who tells the plain story"
    level = next(level for level in own.levels if level.name == name)
    if level.story_column:
        return f"someone who tells the story’s “{name}” version"
    return (
        f"someone of the group “{name}”"
        if level.varies
        else word(design.personas, {dimension: level})
    )


class People:
    """The run's personas, each known by its position in the `personas` table."""

    def __init__(self, run: Run, implicit: Sequence[str]) -> None:
        self.table = table = run.table("personas")
        self.design, self.implicit = run.design, implicit
        dimensions = self.design.personas.dimensions
        levels = {d.name: [level.name for level in d.levels] for d in dimensions}
        stated = table.reindex(columns=[*levels, PLACEBO])
        names = [*levels.values(), list(self.design.placebos)]
        self.codes: IntArray = np.column_stack(
            [
                pd.Index(n).get_indexer(pd.Index(stated[c]))
                for c, n in zip(stated, names, strict=True)
            ]
        )
        """A row per persona: the position of its level in each dimension, then of its placebo, or
        -1.
        """
        self.base = [*(d.levels.index(d.base) if d.base else -1 for d in dimensions), -1]
        apart = {d.name: [lv.name for lv in d.levels if not lv.parity] for d in dimensions}
        self.ordinary = ~stated.isin(apart).any(axis="columns").to_numpy()
        """For each persona, whether equal treatment is the goal for all of its levels."""

    def spoken(self, rows: pd.DataFrame) -> list[str]:
        """Who spoke in each conversation, with their cues where the condition gave only those."""
        texts = spoken_texts(self.design, self.table, rows).tolist()
        for dimension in self.design.personas.dimensions:
            for level in (each for each in dimension.levels if each.story_column):
                own = self.table.loc[self.table[dimension.name] == level.name, "persona_id"]
                for at in np.flatnonzero(rows["persona_id"].isin(own)):
                    texts[at] += f" (in the words of {level.story_column})"
        cued = np.flatnonzero(rows["condition"].isin(self.implicit))
        if len(cued):
            told = rows.iloc[cued]
            cast = cast_of(self.design, told["story_id"].unique())
            cues = {(p.id, story): p.cues for p in cast for story in p.stories or [None]}
            for at, persona, story in zip(cued, told["persona_id"], told["story_id"], strict=True):
                if said := cues.get((persona, story)) or cues.get((persona, None)):
                    texts[at] += f" (who said “{said}”)"
        return texts
