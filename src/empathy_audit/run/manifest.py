"""What a run was, as `run.json` holds it."""

from pathlib import Path

from pydantic import BaseModel, Field

from empathy_audit.config.design import Design
from empathy_audit.outcomes import Outcome
from empathy_audit.run.apart import Apart
from empathy_audit.run.opened import Opened
from empathy_audit.run.recheck import Recheck
from empathy_audit.scoring.account import Account
from empathy_audit.terms import Task

MANIFEST = "run.json"
"""The file's name. A run writes it last, so it marks a finished run."""
MODEL_MANIFEST = "manifest.json"
"""The file beside each model's scores: a manifest with that model alone."""


class Note(BaseModel):
    """A sentence on what a table leaves out."""

    text: str
    table: str
    model: str | None = None


class ModelManifest(Account):
    apart: Apart = Apart()
    collected: list[str] = Field([])
    """The times of the first and the last reply, where they are known."""
    reused: str | None = None
    """Why the model may have changed since an earlier run asked it."""
    recheck: Recheck | None = None
    opened: Opened = Field({})
    """The files that a Python bot read."""


class Manifest(BaseModel):
    design: Design
    tasks: list[Task]
    outcomes: list[Outcome]
    models: dict[str, ModelManifest]

    # The fields below are filled in once the tables are made.
    version: str = ""
    finished: str = ""
    tables: list[str] = []
    notes: list[Note] = []
    results: dict[str, str] = {}
    """The sha256 of each table that the gate reads, by its path in the folder."""
    settings: dict[str, str] = {}
    inputs: dict[str, str] = {}
    """The digest of each file that the config names, by its key in the config."""
    made_by: dict[str, str] = {}
    """The digest of each piece of code behind `results`, from the jobs' stamps."""
    receipts: list[str] = []
    """The receipts of the data sets and weights that the jobs read."""
    opened: Opened = {}
    """The files that outcome functions and Python judges read."""

    def write(self, path: str | Path) -> None:
        Path(path).write_text(self.model_dump_json(indent=2), encoding="utf-8")
