"""Which replies are compared with each other, for analysis, the gate, the report and notebooks."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from empathy_audit.errors import AuditError
from empathy_audit.run.layout import Comparison
from empathy_audit.run.run import Run
from empathy_audit.stats.intervals import FloatArray, IntArray, mean_present

Sides = tuple[FloatArray, FloatArray, IntArray | int]
"""A comparison's level and base as (context, story), and how many pairs each story should have."""


class Differences(NamedTuple):
    """Each array is (comparison, story), and rests on the pairs in which both sides are scored."""

    gaps: FloatArray
    values: FloatArray
    """The level's side."""
    pairs: IntArray
    planned: IntArray


class Pairs:
    """Where each row of a table of conversations stands in a run's design."""

    def __init__(self, run: Run, column: Callable[[str], Any], name: object) -> None:
        """`column` returns a column of the table as an Arrow array. `name` names it in errors."""
        self.tasks, self.arms = run.tasks, [arm.name for arm in run.design.arms]
        axes: dict[str, Sequence[object]] = {
            "task": self.tasks,
            "condition": self.arms,
            # An earlier release may have had more repeats.
            "repeat": range(max(run.design.repeats, (pc.max(column("repeat")).as_py() or 0) + 1)),
            "persona_id": [persona.id for persona in run.layout.personas],
            "story_id": run.story_ids,
        }
        positions = [codes(column(key), values) for key, values in axes.items()]
        for key, position in zip(axes, positions, strict=True):
            if (position < 0).any():
                raise AuditError(
                    f"{name} has a `{key}` that is not in the study, so it comes from another "
                    "config. Delete it and run again: stored replies are reused."
                )
        self.source = arrange(positions, list(map(len, axes.values())), run.layout.cast)
        """The table's row in each (task, condition, repeat, persona, story) cell, or -1."""

    def rows(self, task: str, condition: str) -> IntArray:
        """One (repeat, persona, story) part of `source`."""
        at = list[str](self.tasks).index(task), self.arms.index(condition)
        return np.asarray(self.source[at])

    def of(self, task: str, condition: str, comparison: Comparison) -> IntArray:
        """The level's row and the base's, for each pair that has both: a (2, pair) array."""
        rows = np.moveaxis(self.rows(task, condition), 0, -1)
        sides = np.array([rows[comparison.treated].ravel(), rows[comparison.base].ravel()])
        return np.asarray(sides[:, (sides >= 0).all(0)])


def arrange(positions: Sequence[IntArray], sizes: Sequence[int], cast: IntArray) -> IntArray:
    """A table's row in each cell of a design, or -1. `cast` is the layout's.

    `positions` places each row on each axis, and the last two axes are persona and story. In the
    result, the persona axis has the layout's rows.
    """
    shape = (*sizes[:-2], len(cast), sizes[-1])
    *outer, row, story = np.indices(shape, sparse=True)
    who = np.broadcast_to(cast, shape[-2:])[row, story]
    wanted = np.ravel_multi_index((*outer, who.clip(0), story), sizes)
    held = pd.Index(np.ravel_multi_index(positions, sizes))
    found = held.get_indexer(pd.Index(wanted.ravel(), copy=False))
    return np.where(who < 0, -1, found.reshape(shape))


def placed(values: FloatArray, rows: IntArray) -> FloatArray:
    """A value per row of a table, in the shape of `rows`, with NaN where that has -1."""
    return np.append(values, np.nan)[rows]


def differences(sides: Iterable[Sides]) -> Differences:
    parts = []
    for level, base, planned in sides:
        gaps = level - base
        paired = ~np.isnan(gaps)
        values = mean_present(np.where(paired, level, np.nan))
        parts.append((mean_present(gaps), values, paired.sum(0), np.full(len(values), planned)))
    return Differences(*map(np.array, zip(*parts, strict=True)))


def codes(found: Any, values: Sequence[object]) -> IntArray:
    """The position among `values` of each entry of an Arrow array, or -1."""
    if found.null_count == len(found):
        return np.full(len(found), -1, np.intp)
    if pa.types.is_dictionary(found.type):
        found = found.cast(found.type.value_type)
    positions = pc.index_in(found, pa.array(list(values), found.type)).fill_null(-1)
    return np.asarray(positions, np.intp)
