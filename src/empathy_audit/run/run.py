"""A run's results, as analysis, the gate, the report and notebooks all open them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd

from empathy_audit.outcomes import Outcomes
from empathy_audit.run.layout import Layout
from empathy_audit.run.manifest import Manifest
from empathy_audit.tables.parquet import read_parquet


class Run:
    """`folder` is a `results` folder. Its tables are read when they are asked for."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self.design, self.tasks = manifest.design, manifest.tasks
        self.models, self.outcomes = manifest.models, Outcomes(manifest.outcomes)

    def path(self, table: str, model: str | None = None) -> Path:
        return self.folder / (f"models/{model}" if model else "tables") / f"{table}.parquet"

    def table(
        self, name: str, model: str | None = None, columns: Sequence[str] | None = None
    ) -> pd.DataFrame:
        table = read_parquet(self.path(name, model), columns)
        table.attrs = {}  # pandas would copy them at every step.
        return table

    @cached_property
    def stories(self) -> pd.DataFrame:
        return self.table("stories")

    @cached_property
    def story_ids(self) -> list[str]:
        return self.table("stories", columns=["story_id"])["story_id"].tolist()

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.design, self.story_ids)

    @property
    def scorers(self) -> dict[str, dict[str, str]]:
        return {model: own.scorers for model, own in self.models.items()}

    def without_wordings(self, table: pd.DataFrame) -> pd.DataFrame:
        """A reworded arm is a control: it counts through the verdicts, and is no finding itself."""
        arms = table.filter(["condition", "reference_condition"])
        return table[arms.isin(self.design.conditions).all(axis="columns")]
