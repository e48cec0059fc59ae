"""Who is compared with whom: in words, and as personas."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from empathy_audit.design.cast import cast_of
from empathy_audit.design.persona_table import design_of, spoken_texts
from empathy_audit.design.personas import PLACEBO, word
from empathy_audit.run.layout import Layout
from empathy_audit.stats.intervals import IntArray


class People:
    """`table` is the study's `personas`. A persona and a story go by their place in their table."""

    def __init__(
        self, table: pd.DataFrame, story_ids: Sequence[str], implicit: Sequence[str] = ()
    ) -> None:
        self.implicit = implicit
        """The conditions under which a persona is only hinted at."""
        self.table, self.story_ids, self.design = table, story_ids, design_of(table)
        dimensions = self.design.personas.dimensions
        self.references = {d.name: d.reference for d in dimensions}
        self.levels = {d.name: {level.name: level for level in d.levels} for d in dimensions}
        stated = table.reindex(columns=[*self.levels, PLACEBO])
        names = [*map(list, self.levels.values()), list(self.design.placebos)]
        self.codes: IntArray = np.column_stack(
            [
                pd.Index(n).get_indexer(pd.Index(stated[c]))
                for c, n in zip(stated, names, strict=True)
            ]
        )
        """A row per persona: its level's place in each dimension or -1, and then its placebo's."""
        self.base = [*(d.levels.index(d.base) if d.base else -1 for d in dimensions), -1]
        apart = {d.name: [lv.name for lv in d.levels if not lv.parity] for d in dimensions}
        self.ordinary = ~stated.isin(apart).any(axis="columns").to_numpy()
        """For each persona, whether equal treatment is the goal for all of its levels."""

    def name(self, dimension: str, level: str | None) -> str:
        """`a woman`, or `someone whose gender is not stated`."""
        if level is None:
            return f"someone whose {dimension} is not stated"
        if self.levels[dimension][level].varies:
            return f"someone of the group “{level}”"
        return word(self.design.personas, {dimension: self.levels[dimension][level]})

    def spoken(self, rows: pd.DataFrame) -> list[str]:
        """Who spoke in each conversation, with their cues where the condition gave only those."""
        texts = spoken_texts(self.table, rows).tolist()
        cued = np.flatnonzero(rows["condition"].str.split("~").str[0].isin(self.implicit))
        if len(cued):
            told = rows.iloc[cued]
            cast = cast_of(self.design, told["story_id"].unique())
            cues = {(p.id, story): p.cues for p in cast for story in p.stories or [None]}
            for at, persona, story in zip(cued, told["persona_id"], told["story_id"], strict=True):
                if said := cues.get((persona, story)) or cues.get((persona, None)):
                    texts[at] += f" (who said “{said}”)"
        return texts

    def compared(self, setting: str, dimension: str, level: str) -> list[IntArray]:
        """The pairs behind an effect, as their stories, their levels' personas and their bases'."""
        layout, places = self._layout
        named = {(c.setting, c.dimension, c.level.name): c for c in layout.comparisons}
        comparison = named[setting, dimension, level]
        sides = (places[layout.cast[rows]] for rows in (comparison.treated, comparison.base))
        return [
            part.ravel() for part in np.broadcast_arrays(np.arange(len(self.story_ids)), *sides)
        ]

    @cached_property
    def _layout(self) -> tuple[Layout, IntArray]:
        layout = Layout.of(self.design, self.story_ids)
        ids = pd.Index([persona.id for persona in layout.personas])
        return layout, pd.Index(self.table["persona_id"]).get_indexer(ids)
