"""Which requests are at the provider in which batch, so that a restart never submits them again.

A batch is known by its uploaded file, which exists before the batch does. It is logged first, so
even a crash during submission leaves enough to find the batch.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from empathy_audit.inference.journal import Journal, read_journals


@dataclass
class Submission:
    file: str
    reserved: dict[str, float] = field(default_factory=dict)
    """Each unanswered request's key, with the dollars set aside for it."""
    batch: str | None = None


def _parse(entry: dict[str, Any]) -> tuple[Submission, list[str]]:
    return Submission(entry["file"], entry.get("keys", {}), entry.get("batch")), entry.get(
        "failed", []
    )


class BatchLog:
    def __init__(self, model_folder: Path) -> None:
        self._folder = model_folder / "batches"
        self._journal = Journal({})

    def open_for(self, keys: Collection[str]) -> list[Submission]:
        """The submissions that may yet answer some of these keys, cut down to those keys."""
        known: dict[str, Submission] = {}
        failed: set[tuple[str, str]] = set()
        for entry, given_up in read_journals(self._folder, _parse):
            submission = known.setdefault(entry.file, Submission(entry.file))
            submission.reserved |= {k: cost for k, cost in entry.reserved.items() if k in keys}
            submission.batch = submission.batch or entry.batch
            failed.update((entry.file, key) for key in given_up)
        for file, key in failed:
            known[file].reserved.pop(key, None)
        return [submission for submission in known.values() if submission.reserved]

    def uploaded(self, submission: Submission) -> None:
        self._write(file=submission.file, keys=submission.reserved)

    def started(self, submission: Submission) -> None:
        self._write(file=submission.file, batch=submission.batch)

    def ended(self, submission: Submission) -> None:
        """Free the keys that it did not answer."""
        self._write(file=submission.file, failed=list(submission.reserved))

    def close(self) -> None:
        self._journal.close()

    def _write(self, **entry: object) -> None:
        self._journal.append(self._folder, entry)
        self._journal.sync()
