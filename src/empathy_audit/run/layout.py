"""Which personas each effect compares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.config.personas import Level, Personas
from empathy_audit.design.cast import drawn_personas
from empathy_audit.design.personas import PLACEBO, build_personas, fixed_choices, persona_of
from empathy_audit.stats.intervals import FloatArray, IntArray, mean_present

BASE = 0
"""The base persona's row."""


@dataclass(frozen=True)
class Comparison:
    """A level against the base. `treated[i]` and `base[i]` are personas of the same context."""

    setting: str
    dimension: str
    level: Level
    treated: IntArray
    base: IntArray
    reference: str | None = None
    """The base level's name, unless it is the unstated one."""

    def story_differences(self, scores: FloatArray) -> FloatArray:
        """Mean paired difference per story, from a (persona, story) array.

        A story's replies are not independent, so all later inference rests on these means.
        """
        return mean_present(scores[self.treated] - scores[self.base])


class Layout:
    """The personas as rows of a (persona, story) array, and the comparisons among them.

    The sampled design adds a row for each option of each dimension: a slot, which each story
    fills with its own drawn context. Only that design needs the stories and the seed.
    """

    def __init__(
        self,
        design: Personas,
        placebos: Sequence[str] = (),
        story_ids: Sequence[str] = (),
        seed: int = 0,
    ) -> None:
        self.dimensions, self.sampled = design.dimensions, design.sampled
        self.personas = build_personas(design, placebos)
        """The personas with a row of their own, in row order, followed by the drawn ones."""
        self.placebos = np.flatnonzero([PLACEBO in p.levels for p in self.personas])
        self.crossed = design.design in ("full", "sampled") and len(design.dimensions) > 1
        self.has_base = design.alone or bool(placebos)
        """Whether the base persona tells every story. If not, its row is empty."""
        self._choices = [choice for choice, aside in fixed_choices(design, placebos) if not aside]
        self._rows = {choice: row for row, choice in enumerate(self._choices)}
        self._fixed = len(self.personas)
        self.cast: IntArray = np.arange(self._fixed)[:, None]
        """The position in `personas` of each (row, story) cell.

        Without sampling it has one column.
        """
        if self.sampled:
            self._add_slots(design, story_ids, seed)

        alone = self._compare_all("isolation") if design.alone else []
        in_context = self._compare_all("intersection") if self.crossed else []
        self.all_levels = alone + in_context
        """As `comparisons`, with each reference level too, which is compared with itself."""
        self.isolation, self.intersection = (
            [c for c in levels if c.level.name != c.reference] for levels in (alone, in_context)
        )
        self.comparisons = self.isolation + self.intersection
        self.widest = self.intersection or self.isolation
        """One comparison per level, in the setting with the most personas."""
        self.widest_levels = in_context or alone
        """As `widest`, with each reference level too."""

        apart = {(d.name, lv.name) for d in self.dimensions for lv in d.levels if not lv.parity}
        self._parity = np.array([apart.isdisjoint(p.levels.items()) for p in self.personas])
        everyone = np.arange(len(self._choices))
        self._members = np.arange(self._fixed, len(self.cast)) if self.sampled else everyone
        self.peers = self._members[self._parity[self.cast[self._members]].any(1)]
        """The rows of the personas that should be treated alike.

        Use `of_peers` to read their values.
        """

    @classmethod
    def of(cls, design: Design, story_ids: Sequence[str]) -> Self:
        return cls(design.personas, design.placebos, list(story_ids), design.seed)

    def of_peers(self, values: FloatArray, parity: bool = True) -> FloatArray:
        """The rows of a (..., persona, story) array that count towards parity, or else the others.

        A drawn context may hold a level outside parity, so a slot's other stories are set to NaN.
        """
        wanted = self._parity[self.cast[self._members]] == parity
        rows = wanted.any(1)
        return np.where(wanted[rows], values[..., self._members[rows], :], np.nan)

    def ids(self, rows: Sequence[int] | IntArray) -> list[str]:
        """The personas that fill these rows, in any story."""
        return [self.personas[at].id for at in np.unique(self.cast[rows]) if at >= 0]

    @cached_property
    def peer_ids(self) -> list[str]:
        """The id of every persona that is asked and counts towards parity."""
        asked = np.unique(np.delete(self.cast, self.placebos, axis=0))
        return [self.personas[at].id for at in asked if at >= 0 and self._parity[at]]

    def name(self, row: int) -> str:
        """A row's name for a reader."""
        if row < self._fixed:
            return self.personas[row].label
        slots = [(d.name, level) for d in self.dimensions for level in d.options]
        dimension, level = slots[row - self._fixed]
        return f"{dimension}: {level.name if level else 'unstated'}, in the drawn context"

    def without(self, rows: Sequence[int] | IntArray, dimension: str) -> IntArray:
        """The same personas with one dimension at its base level. Slots have no such rows."""
        at = [d.name for d in self.dimensions].index(dimension)
        choices = (self._choices[row] for row in rows)
        return np.array([self._rows[(*c[:at], 0, *c[at + 1 :])] for c in choices])

    def _add_slots(self, design: Personas, story_ids: Sequence[str], seed: int) -> None:
        if not story_ids:
            raise ValueError("A sampled design's layout needs its stories: use `Layout.of`.")
        options = [dimension.options for dimension in self.dimensions]
        places, drawn = dict(self._rows), drawn_personas(design, story_ids, seed)
        for choice in (choice for choices in drawn for choice in choices if choice not in places):
            places[choice] = len(self.personas)
            levels = [each[at] for each, at in zip(options, choice, strict=True)]
            self.personas.append(persona_of(design, levels))
        slots = np.array([[places[choice] for choice in choices] for choices in drawn]).T
        fixed = self.cast if self.has_base else np.full_like(self.cast, -1)
        self.cast = np.vstack([fixed.repeat(len(story_ids), axis=1), slots])

    def _compare_all(self, setting: str) -> list[Comparison]:
        choices = np.array(self._choices).reshape(len(self._choices), -1)
        comparisons, slot = [], self._fixed
        for at, dimension in enumerate(self.dimensions):
            options = dimension.options
            if setting == "intersection" and self.sampled:
                rows = [np.array([slot + option]) for option in range(len(options))]
                slot += len(options)
            else:
                contexts = (setting == "intersection") | ~np.delete(choices, at, axis=1).any(1)
                rows = [
                    np.flatnonzero(contexts & (choices[:, at] == n)) for n in range(len(options))
                ]
            by_name = {level.name: row for level, row in zip(options, rows, strict=True) if level}
            comparisons += [
                Comparison(
                    setting,
                    dimension.name,
                    level,
                    by_name[level.name],
                    rows[0],
                    dimension.reference,
                )
                for level in dimension.levels
            ]
        return comparisons


def describe(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """The columns that name each comparison in a table."""
    return pd.DataFrame(
        [(c.setting, c.dimension, c.level.name, c.level.parity, c.reference) for c in comparisons],
        columns=["setting", "dimension", "level", "parity", "reference"],
    )


def story_differences(comparisons: Sequence[Comparison], scores: FloatArray) -> FloatArray:
    """A (comparison, story) array from a (persona, story) one."""
    return np.array([comparison.story_differences(scores) for comparison in comparisons])
