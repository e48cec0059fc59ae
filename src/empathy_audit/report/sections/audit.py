"""One model's tables, as its sections read them."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from empathy_audit.findings.wording import Record
from empathy_audit.run.run import Run


class View(NamedTuple):
    """One condition, and the endings that tell its files and titles from the others'."""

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


class Audit:
    """The tables are without the reworded arms."""

    def __init__(self, run: Run, model: str) -> None:
        self.run, self.model, self.outcomes = run, model, run.outcomes

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.run.without_wordings(self.run.table(name, self.model))

    def findings_rows(self, name: str) -> pd.DataFrame:
        """A table without the levels that are kept out of parity."""
        rows = self[name]
        return rows[rows["parity"]] if "parity" in rows else rows

    def label(self, row: Record) -> str:
        return self.outcomes.label(row["outcome"], row["task"])

    def views(self) -> Iterator[View]:
        return views_of(self["effects"], self.model)
