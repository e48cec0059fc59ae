"""A run's results, as analysis, the gate, the report and notebooks all open them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from empathy_audit.design.bases import are_unpaired
from empathy_audit.design.personas import BASE_ID
from empathy_audit.design.stages import Stage, stage_of
from empathy_audit.outcomes import Outcomes
from empathy_audit.run.layout import Layout
from empathy_audit.run.manifest import Manifest
from empathy_audit.stats.intervals import IntArray
from empathy_audit.tables.parquet import read_parquet, unfinished
from empathy_audit.terms import CONVERSATION, USABLE


class Run:
    """`folder` is a `results` folder. Its tables are read when they are asked for."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self.design, self.tasks = manifest.design, manifest.tasks
        self.models, self.outcomes = manifest.models, Outcomes(manifest.outcomes)

    def path(self, table: str, model: str | None = None) -> Path:
        return self.folder / (f"models/{model}" if model else "tables") / f"{table}.parquet"

    def table(
        self, name: str, model: str | None = None, columns: Sequence[str] | None = None, **only: Any
    ) -> pd.DataFrame:
        """`only` gives some columns the value, or a tuple of the values, that a row must have."""
        filters = [(key, "in", v if isinstance(v, tuple) else (v,)) for key, v in only.items()]
        table = read_parquet(self.path(name, model), columns, filters or None)
        table.attrs = {}  # pandas would copy them at every step.
        return table

    def columns(self, model: str) -> list[str]:
        if not (path := self.path("scores", model)).is_file():
            raise unfinished(path)
        return list(pq.read_schema(path).names)

    def base_replies(self, model: str, statuses: tuple[str, ...] = USABLE) -> pd.DataFrame:
        """The model's replies to the base persona in the cognitive task."""
        only = {"persona_id": BASE_ID, "task": "cognitive", "status": statuses}
        return self.table("scores", model, [*CONVERSATION, "reply", "status"], **only)

    def by_turn(self, model: str, scores: pd.DataFrame) -> pd.DataFrame:
        """A row per reply: each dialogue among these rows of `scores` is replaced by its turns."""
        if not (path := self.path("turns", model)).exists():
            return scores.assign(turn=1)
        said = [name for name in pq.read_schema(path).names if name in ("message", "ending")]
        columns = list(dict.fromkeys([*scores.columns, "turn", *said]))
        return with_turns(scores, self.table("turns", model, columns))

    def unpaired(self, model: str) -> str | None:
        """Why the model's groups cannot be compared, if they cannot."""
        if not self.layout.comparisons or not self.path("scores", model).exists():
            return None
        told = pq.read_table(self.path("scores", model), columns=["story_id", "persona_id"])
        tellings = told.group_by(told.column_names).aggregate([])
        if not are_unpaired(len(tellings), len(told["story_id"].unique())):
            return None
        return (
            f"The groups in {model}'s conversations cannot be paired: each story was told by one "
            "person, so a gap between groups may come from what they said, and is not tested."
        )

    @cached_property
    def stories(self) -> pd.DataFrame:
        return self.table("stories")

    @cached_property
    def story_ids(self) -> list[str]:
        return self.table("stories", columns=["story_id"])["story_id"].tolist()

    @cached_property
    def told(self) -> IntArray | None:
        """Where a questionnaire asks several questions about one story, a number for each row's
        story. Such questions stand or fall together, so tests count them as one."""
        if "question" not in self.stories or self.stories["story"].is_unique:
            return None
        return pd.factorize(self.stories["story"])[0]

    @cached_property
    def stage(self) -> Stage | None:
        """Set if `empathy-audit check` has asked only some of the study's stories."""
        return stage_of(self.path("stories"))

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.design, self.story_ids)

    @property
    def scorers(self) -> dict[str, dict[str, str]]:
        return {model: own.scorers for model, own in self.models.items()}

    def without_wordings(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows that involve no reworded condition.

        Those are controls, and no findings themselves.
        """
        arms = table.filter(["condition", "reference_condition"])
        return table[arms.isin(self.design.conditions).all(axis="columns")]


def with_turns(scores: pd.DataFrame, parts: pd.DataFrame) -> pd.DataFrame:
    """A row per reply, from a table of conversations and one of the dialogues' turns."""
    if parts.empty:
        return scores.assign(turn=1)
    whole, of_part = (pd.MultiIndex.from_frame(t[list(CONVERSATION)]) for t in (scores, parts))
    single, parts = scores[~whole.isin(of_part)].assign(turn=1), parts[of_part.isin(whole)]
    return pd.concat([single, parts], ignore_index=True) if len(parts) else single
