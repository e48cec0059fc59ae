"""One model's tables, as its sections read them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from empathy_audit.findings.wording import Record
from empathy_audit.outcomes import Outcomes
from empathy_audit.run.run import Run

EFFECT = ["condition", "task", "setting", "dimension", "level", "outcome"]
"""The columns that name one of a model's effects."""
INTERVAL = ["estimate", "ci_low", "ci_high"]
QUOTED, LISTED = 3, 200
"""The most rows that a section puts into sentences, and into a table."""


class View(NamedTuple):
    """One condition, with the `suffix` of its file names and the `title` of its figures."""

    condition: str
    suffix: str
    title: str

    def of(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table["condition"] == self.condition]


def views_of(table: pd.DataFrame, model: str) -> Iterator[View]:
    conditions = table["condition"].unique()
    for condition in conditions:
        if len(conditions) == 1:
            yield View(condition, "", model)
        else:
            yield View(condition, f".{condition}", f"{model}, {condition}")


def within_scale(gaps: pd.DataFrame, outcomes: Outcomes) -> pd.DataFrame:
    """Cut each interval at the largest gap that its outcome's scale allows.

    An interval from a few stories can be many times that, and would squash the rest of a figure.
    """
    most = np.array([np.ptp(outcomes[name].scale) for name in gaps["outcome"]], float)
    ends = {end: gaps[end].clip(-most, most) for end in ("ci_low", "ci_high")}
    return gaps.assign(**ends)


class Audit:
    """Gives a model's tables by name, without the rows of reworded prompts."""

    def __init__(self, run: Run, model: str) -> None:
        self.run, self.model, self.outcomes = run, model, run.outcomes

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.run.without_wordings(self.run.table(name, self.model))

    def findings_rows(self, name: str) -> pd.DataFrame:
        """Read a table without the levels for which equal treatment is not the goal."""
        rows = self[name]
        return rows[rows["parity"]] if "parity" in rows else rows

    def label(self, row: Record) -> str:
        return self.outcomes.label(row["outcome"], row["task"])

    def views(self) -> Iterator[View]:
        return views_of(self["effects"], self.model)
