"""Comparisons whose two sides were asked so far apart that the model may have changed in between.

Such a gap may be the model's change and not the persona's effect, so it keeps its estimate and gets
no test.
"""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np
import pandas as pd
from pydantic import BaseModel

from empathy_audit.prose import listing
from empathy_audit.run.layout import Comparison, Layout
from empathy_audit.stats.intervals import FloatArray, mean_present
from empathy_audit.terms import Task

_DAY = 86_400
# The store's times are whole seconds.
_CLOCK = 2
# In standard deviations. If calls were in random order, each side is later equally often.
_BEYOND_CHANCE = 2.5


class Split(BaseModel):
    """A level against its base or, with `reference_condition`, one condition against another."""

    condition: str
    task: Task
    setting: str | None = None
    dimension: str | None = None
    level: str | None = None
    reference_condition: str | None = None
    renamed: bool
    """True if the two sides were served under different model names, False if only dates differ."""
    days: int


class Apart(BaseModel):
    splits: list[Split] = []

    def rows(self, table: pd.DataFrame) -> "pd.Series[bool]":
        """Which rows rest on a split. A row that names no level rests on every level."""
        levels = [each for each in self.splits if each.level is not None]
        sides = [{}, {"other_level": "level", "other_dimension": "dimension"}]
        sides += [{"reference_condition": "condition"}]
        found = pd.Series(False, table.index)
        for side in sides:
            replaced = [new for old, new in side.items() if old in table]
            found |= _among(table.drop(columns=replaced).rename(columns=side), levels)
        return found | self.condition_rows(table)

    def condition_rows(self, table: pd.DataFrame) -> "pd.Series[bool]":
        """Which rows compare two conditions that were asked apart."""
        pairs = [each for each in self.splits if each.reference_condition is not None]
        return _among(table, pairs if "reference_condition" in table else [])

    def untest(self, table: pd.DataFrame) -> pd.DataFrame:
        """Blank `p` in the split rows. Do so before correcting: false findings would loosen it."""
        return (
            table.assign(p=table["p"].mask(self.rows(table)))
            if self.splits and len(table)
            else table
        )

    def together(self, condition: str, task: Task, among: Sequence[Comparison]) -> list[Comparison]:
        split = {(s.condition, s.task, s.setting, s.dimension, s.level) for s in self.splits}
        return [
            c for c in among if (condition, task, c.setting, c.dimension, c.level.name) not in split
        ]

    def notes(self, model: str) -> Iterator[str]:
        for renamed in (True, False):
            if not (splits := [each for each in self.splits if each.renamed == renamed]):
                continue
            names = dict.fromkeys(
                f"{s.dimension}: {s.level}"
                if s.reference_condition is None
                else "“{}” against “{}”".format(*sorted([s.condition, s.reference_condition]))
                for s in splits
            )
            days = max(each.days for each in splits)
            why = (
                f"were asked at different times, and {model} was served under another name by then"
                if renamed
                else f"were asked {days:,} day{'s' * (days != 1)} apart, and {model} may have "
                "changed in between"
            )
            yield (
                f"There is no test for {listing(names, 8)}. The two sides {why}. To ask both "
                "sides again, run `empathy-audit run --fresh` with the same config."
            )


def _among(table: pd.DataFrame, splits: Sequence[Split]) -> "pd.Series[bool]":
    if not splits or table.empty:
        return pd.Series(False, table.index)
    known = pd.DataFrame([each.model_dump(exclude_none=True) for each in splits])
    keys = [key for key in known.columns.drop(["renamed", "days"]) if key in table]
    wanted = pd.MultiIndex.from_frame(known[keys])
    return pd.Series(pd.MultiIndex.from_frame(table[keys]).isin(wanted), table.index)


def call_times(times: pd.DataFrame) -> FloatArray:
    """Three rows, in seconds: when each was asked, and its served name first and last seen."""
    asked = (times["asked"] - times["asked"].min()).dt.total_seconds()
    named = asked.groupby(times["served_model"])
    return np.array([asked, named.transform("min"), named.transform("max")], float)


def find_splits(
    cells: FloatArray, pinned: bool, task: Task, conditions: Sequence[str], layout: Layout
) -> Iterator[Split]:
    """`cells` has one task's `call_times`, each as (condition, repeat, persona, story)."""
    for at, condition in enumerate(conditions):
        own = cells[:, at]
        for c in layout.comparisons:
            if why := _why_apart(own[:, :, c.treated], own[:, :, c.base], pinned):
                yield Split(
                    condition=condition,
                    task=task,
                    setting=c.setting,
                    dimension=c.dimension,
                    level=c.level.name,
                    renamed=why[0],
                    days=why[1],
                )
    for (at, condition), (other, reference) in permutations(enumerate(conditions), 2):
        if why := _why_apart(cells[:, at], cells[:, other], pinned):
            yield Split(
                condition=condition,
                task=task,
                reference_condition=reference,
                renamed=why[0],
                days=why[1],
            )


def _why_apart(one: FloatArray, other: FloatArray, pinned: bool) -> tuple[bool, int] | None:
    later = one[0] - other[0]
    renamed = _renamed(other, one).astype(float) - _renamed(one, other)
    aged = np.sign(later) * (np.abs(later) > _DAY) * (not pinned)
    for by_name, direction in ((True, renamed), (False, aged)):
        signs = np.where(np.isnan(later), np.nan, direction)
        stories = np.sign(mean_present(signs.reshape(-1, signs.shape[-1])))
        stories = stories[~np.isnan(stories)]
        lead, parted = abs(stories.sum()), np.count_nonzero(stories)
        if lead > min(len(stories) / 2, _BEYOND_CHANCE * parted**0.5):
            return by_name, round(float(np.median(np.abs(later[np.abs(signs) > 0]))) / _DAY)
    return None


def _renamed(earlier: FloatArray, later: FloatArray) -> "np.typing.NDArray[np.bool_]":
    """Whether the earlier reply's name was no longer served, or the later reply's not yet.

    Names that are served side by side are a router's choice, which may well depend on the persona.
    """
    return np.asarray((earlier[2] + _CLOCK < later[0]) | (earlier[0] + _CLOCK < later[1]))
