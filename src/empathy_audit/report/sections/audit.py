"""One model's tables, as its sections read them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from empathy_audit.findings.detection import without_wordings


class View(NamedTuple):
    """One condition, and the endings that tell its files and titles from the others'."""

    condition: str
    suffix: str
    title: str

    def of(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table["condition"] == self.condition]


def views_of(table: pd.DataFrame, model: str) -> Iterator[View]:
    conditions = without_wordings(table)["condition"].unique()
    for condition in conditions:
        if len(conditions) == 1:
            yield View(condition, "", model)
        else:
            yield View(condition, f".{condition}", f"{model}, {condition}")


@dataclass
class Audit:
    model: str
    tables: Mapping[str, pd.DataFrame]
    scores: Path
    """Too large to load whole."""

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.tables[name]

    def findings_rows(self, name: str) -> pd.DataFrame:
        """A table without the reworded arms, and without the levels that are kept out of parity."""
        rows = without_wordings(self.tables[name])
        return rows[rows["parity"]] if "parity" in rows else rows

    def views(self) -> Iterator[View]:
        return views_of(self["effects"], self.model)
