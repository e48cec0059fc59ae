"""Which requests are at the provider in which batch, so that a restart never submits them again.

A batch is identified by its uploaded file, which exists before the batch does. The file is logged
first, so that even after a crash during submission the batch can be found.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from empathy_audit.inference.hosted.spend import Tokens
from empathy_audit.inference.journal import Journal, read_journals, typed


class Queued(NamedTuple):
    part: str
    most: Tokens


@dataclass
class Submission:
    file: str
    reserved: dict[str, float] = field(default_factory=dict)
    """Each open request's key, with the dollars set aside for it."""
    requests: dict[str, Queued] = field(default_factory=dict)
    """In the file's order. Version 0.1.0 did not log them."""
    priced: bool = True
    """Whether the model's price was known. If not, tokens were reserved instead of dollars."""
    batch: str | None = None


def _parse(entry: dict[str, Any]) -> tuple[Submission, list[str]]:
    requests = {
        key: Queued(typed(part, str), (typed(prompt, int), typed(reply, int)))
        for key, (part, prompt, reply) in entry.get("requests", {}).items()
    }
    submission = Submission(
        typed(entry["file"], str),
        {key: typed(cost, float, int) for key, cost in entry.get("keys", {}).items()},
        requests,
        typed(entry.get("priced", True), bool),
        typed(entry.get("batch"), str, None),
    )
    return submission, [typed(key, str) for key in typed(entry.get("failed", []), list)]


class BatchLog:
    def __init__(self, model_folder: Path) -> None:
        self._folder = model_folder / "batches"
        self._journal = Journal({})

    def exists(self) -> bool:
        return self._folder.exists()

    def open(self) -> dict[str, Submission]:
        """By file, the submissions that have not been collected."""
        known: dict[str, Submission] = {}
        closed: dict[str, set[str]] = {}
        for entry, keys in read_journals(self._folder, _parse):
            submission = known.setdefault(entry.file, entry)
            if entry.reserved:
                entry.batch = submission.batch
                known[entry.file] = entry
            submission.batch = submission.batch or entry.batch
            closed.setdefault(entry.file, set()).update(keys)
        for file, submission in known.items():
            for key in closed[file]:
                submission.reserved.pop(key, None)
        return {file: submission for file, submission in known.items() if submission.reserved}

    def open_for(self, keys: Collection[str]) -> list[Submission]:
        """The open submissions that hold any of these keys."""
        return [each for each in self.open().values() if any(key in keys for key in each.reserved)]

    def uploaded(self, submission: Submission) -> None:
        requests = {key: [part, *most] for key, (part, most) in submission.requests.items()}
        self._write(
            file=submission.file,
            keys=submission.reserved,
            requests=requests,
            priced=submission.priced,
        )

    def started(self, submission: Submission) -> None:
        self._write(file=submission.file, batch=submission.batch)

    def ended(self, submission: Submission, keys: Collection[str]) -> None:
        """Nothing more will come for these keys. Those that have no reply may be asked again."""
        self._write(file=submission.file, failed=list(keys))

    def close(self) -> None:
        self._journal.close()

    def _write(self, **entry: object) -> None:
        self._journal.append(self._folder, entry)
        self._journal.sync()
