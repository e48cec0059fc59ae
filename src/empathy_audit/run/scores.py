"""One model's scores as dense arrays, read a column at a time so that memory stays small."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from empathy_audit.analysis.steps import step_for
from empathy_audit.config.design import Design
from empathy_audit.errors import AuditError
from empathy_audit.outcomes import OUTCOMES
from empathy_audit.run.apart import Apart
from empathy_audit.run.layout import Layout
from empathy_audit.stats.intervals import FloatArray, IntArray, mean_present
from empathy_audit.terms import Task


class Sheet(NamedTuple):
    """One outcome of one task under one arm."""

    condition: str
    task: Task
    outcome: str
    repeats: FloatArray
    """(repeat, persona, story), NaN where there is no score."""
    values: FloatArray
    """(persona, story), averaged over repeats."""
    step: float

    @property
    def keys(self) -> dict[str, str]:
        return {"condition": self.condition, "task": self.task, "outcome": self.outcome}


class Scores:
    """A model's `scores.parquet`, placed in the study's design."""

    def __init__(
        self,
        model: str,
        path: str | Path,
        story_ids: Sequence[str],
        design: Design,
        tasks: Sequence[Task],
    ) -> None:
        self.model, self.path, self.design, self.tasks = model, path, design, list(tasks)
        self.story_ids = list(story_ids)
        self.layout = Layout.of(design, story_ids)
        self.conditions = [arm.name for arm in design.arms]
        self.file = pq.ParquetFile(path)
        self.columns: list[str] = self.file.schema_arrow.names
        attrs = pd.read_parquet(path, columns=["repeat"]).attrs
        self.scorers = attrs.get("scorers", {})
        self.withheld: dict[str, str] = attrs.get("withheld", {})
        """The outcomes that could not read the replies, each with the reason."""
        self.apart = Apart.beside(path)

        axes: dict[str, Sequence[object]] = {
            "task": self.tasks,
            "condition": self.conditions,
            "repeat": range(design.repeats),
            "persona_id": [persona.id for persona in self.layout.personas],
            "story_id": self.story_ids,
        }
        positions = [self.codes(column, values) for column, values in axes.items()]
        for column, position in zip(axes, positions, strict=True):
            if (position < 0).any():
                raise AuditError(
                    f"{path} has a `{column}` that is not in the study, so it comes from another "
                    "config. Delete it and run again: stored replies are reused."
                )
        sizes = tuple(map(len, axes.values()))
        cast = self.layout.cast
        self.shape = (*sizes[:3], len(cast), sizes[4])
        task, condition, repeat, row, story = np.indices(self.shape, sparse=True)
        who = np.broadcast_to(cast, self.shape[3:])[row, story]
        wanted = np.ravel_multi_index((task, condition, repeat, who.clip(0), story), sizes)
        held = pd.Index(np.ravel_multi_index(positions, sizes))
        found = held.get_indexer(pd.Index(wanted.ravel(), copy=False))
        self.source: IntArray = np.where(who < 0, -1, found.reshape(self.shape))
        """The file's row in each (task, condition, repeat, persona, story) cell, or -1."""

    def codes(self, column: str, values: Sequence[object]) -> IntArray:
        """Each row's position among `values`, or -1."""
        found = self.file.read([column])[column]
        if found.null_count == len(found):
            return np.full(len(found), -1, np.intp)
        if pa.types.is_dictionary(found.type):
            found = found.cast(found.type.value_type)
        positions = pc.index_in(found, pa.array(list(values), found.type)).fill_null(-1)
        return np.asarray(positions, np.intp)

    def place(self, rows: FloatArray) -> FloatArray:
        """A value per row as a (task, condition, repeat, persona, story) array."""
        return np.append(rows, np.nan)[self.source]

    def array(self, task: Task, column: str) -> FloatArray:
        """A numeric column as a (condition, repeat, persona, story) array."""
        rows = self.file.read([column])[column].cast(pa.float64()).to_numpy()
        return np.array(np.append(rows, np.nan)[self.source[self.tasks.index(task)]])

    def outcomes(self, task: Task) -> list[str]:
        return [o for o in OUTCOMES if task in OUTCOMES[o].tasks and o in self.columns]

    def sheets_of(self, task: Task, column: str) -> list[Sheet]:
        """One sheet per condition, in the config's order."""
        return [
            Sheet(condition, task, column, each, mean_present(each), step_for(column, each))
            for condition, each in zip(self.conditions, self.array(task, column), strict=True)
        ]

    def by_outcome(self) -> Iterator[list[Sheet]]:
        """The sheets of each outcome. An optional one is skipped if its scorer was not run."""
        for task in self.tasks:
            for outcome in self.outcomes(task):
                sheets = self.sheets_of(task, outcome)
                scored = any(not np.isnan(sheet.values).all() for sheet in sheets)
                if scored or OUTCOMES[outcome].family == "paper" or outcome in self.withheld:
                    yield sheets

    def sheets(self) -> Iterator[Sheet]:
        for sheets in self.by_outcome():
            yield from sheets


def open_scores(
    paths: Mapping[str, str | Path], stories: str | Path, design: object, tasks: Sequence[Task]
) -> Iterator[Scores]:
    """Each model's scores in turn. `design` is a `Design`, or its JSON form."""
    story_ids = pd.read_parquet(stories, columns=["story_id"])["story_id"].tolist()
    for model, path in paths.items():
        yield Scores(model, path, story_ids, Design.model_validate(design), tasks)
