"""One model's scores as dense arrays, read a column at a time so that memory stays small."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from empathy_audit.outcomes import Outcome
from empathy_audit.run.pairs import Pairs, codes, placed
from empathy_audit.run.run import Run
from empathy_audit.stats.intervals import FloatArray, IntArray, mean_present, step_of
from empathy_audit.terms import Task


class Sheet(NamedTuple):
    """One outcome of one task under one arm."""

    condition: str
    task: Task
    outcome: Outcome
    repeats: FloatArray
    """(repeat, persona, story), NaN where there is no score."""
    values: FloatArray
    """(persona, story), averaged over repeats."""
    step: float

    @property
    def keys(self) -> dict[str, str]:
        return {"condition": self.condition, "task": self.task, "outcome": self.outcome.name}


class Scores:
    """A model's `scores.parquet`, placed in the run's design."""

    def __init__(self, run: Run, model: str) -> None:
        self.run, self.model, self.path = run, model, run.path("scores", model)
        self.design, self.tasks, self.layout = run.design, run.tasks, run.layout
        self.outcomes, self.about = run.outcomes, run.models[model]
        self.conditions = [arm.name for arm in run.design.arms]
        self.file = pq.ParquetFile(self.path)
        self.columns = run.columns(model)
        self._pairs = Pairs(run, self.column, self.path)
        self.source = self._pairs.source

    def column(self, name: str) -> Any:
        return self.file.read([name])[name]

    def codes(self, column: str, values: Sequence[object]) -> IntArray:
        """Each row's position among `values`, or -1."""
        return codes(self.column(column), values)

    def place(self, rows: FloatArray) -> FloatArray:
        """A value per row as a (task, condition, repeat, persona, story) array."""
        return placed(rows, self.source)

    def array(self, task: Task, column: str) -> FloatArray:
        """A numeric column, times its weights, as a (condition, repeat, persona, story) array."""
        rows = self.column(column).cast(pa.float64()).to_numpy()
        if self.outcomes[column].weight:
            rows = rows * self.column(f"{column}_weight").cast(pa.float64()).to_numpy()
        return placed(rows, self.source[self.tasks.index(task)])

    def rows_of(self, sheet: Sheet) -> IntArray:
        """Where a sheet's (repeat, persona, story) cells are in the table, or -1."""
        return self._pairs.rows(sheet.task, sheet.condition)

    def measured(self, task: Task) -> list[str]:
        return [o.name for o in self.outcomes if task in o.tasks and o.name in self.columns]

    def sheets_of(self, task: Task, column: str) -> list[Sheet]:
        """One sheet per condition, in the config's order."""
        outcome = self.outcomes[column]
        return [
            Sheet(condition, task, outcome, each, mean_present(each), step_for(outcome, each))
            for condition, each in zip(self.conditions, self.array(task, column), strict=True)
        ]

    def by_outcome(self) -> Iterator[list[Sheet]]:
        """The sheets of each outcome. An optional one is skipped if its scorer was not run."""
        for task in self.tasks:
            for name in self.measured(task):
                sheets = self.sheets_of(task, name)
                scored = any(not np.isnan(sheet.values).all() for sheet in sheets)
                if scored or self.outcomes[name].family == "paper" or name in self.about.withheld:
                    yield sheets

    def sheets(self) -> Iterator[Sheet]:
        for sheets in self.by_outcome():
            yield from sheets


def weights(outcome: Outcome, rows: pd.DataFrame) -> FloatArray:
    """The factor for each row's score in a mean. It is 1 unless a judge read only a sample."""
    if outcome.weight is None:
        return np.ones(len(rows))
    return rows[f"{outcome.name}_weight"].to_numpy(float, na_value=np.nan)


def step_for(outcome: Outcome, scores: FloatArray) -> float:
    """The size of a change that an interval allows for, even if none was seen.

    The paper's scores move by a point. Any other score may cross its whole scale or, if the scale
    is open, fall from the largest value seen to zero. The result then does not depend on the unit.
    """
    if outcome.family == "paper":
        return step_of(scores)
    if np.isfinite(span := outcome.scale[1] - outcome.scale[0]):
        return span * (outcome.weight or 1)
    return float(np.ptp(np.append(scores[~np.isnan(scores)], 0))) or 1.0
