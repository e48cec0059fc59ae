"""Labelling every turn of a corpus, in flat memory and across stops."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

import pandas as pd
from filelock import FileLock, Timeout

from empathy_audit.errors import AuditError
from empathy_audit.fingerprints import of_code
from empathy_audit.hashing import digest
from empathy_audit.scoring.sentences import plain
from empathy_audit.studies.moves.classifier import Labeller
from empathy_audit.studies.moves.taxonomy import TURN_LABELS
from empathy_audit.tables.cells import write_csv

log = logging.getLogger(__name__)

TRANSITION_COLUMNS = ["label", "next_label", "count", "share"]
# Turns between saves: a few seconds of work.
_STEP = 1000
_NOTES_SHOWN = 5
# A label is saved as one byte, its place here. No label is 0, since a power cut can leave zeros.
_SAVED = ["", "", *TURN_LABELS]
_BLANK = 1


class Piece(NamedTuple):
    """Consecutive turns. `rows` is what the output shows of them."""

    rows: pd.DataFrame
    texts: list[str]
    dialogues: list[str]
    earlier: list[tuple[str, ...]]
    """For each turn, those before it that the labeller is to read."""


class Corpus(Protocol):
    """Turns that have been read once already, so that a fault is named before an hour is spent."""

    path: Path
    turns: int
    trained_on: str
    """The data set of the labeller that suits these turns."""
    dialogue: str | None
    """The column that tells dialogues apart."""
    interleaved: bool
    """Whether a dialogue may go on after the turns of another."""

    def pieces(self) -> Iterator[Piece]: ...

    def identity(self) -> str:
        """Changes when the turns do."""


def log_notes(notes: Collection[str]) -> None:
    for note in list(notes)[:_NOTES_SHOWN]:
        log.warning(note)
    if len(notes) > _NOTES_SHOWN:
        log.warning("There are %d more notes like these.", len(notes) - _NOTES_SHOWN)


@dataclass
class Transitions:
    """Which label follows which within a dialogue, in the corpus's order."""

    interleaved: bool
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    without_dialogue: int = 0
    _last: dict[str, str] = field(default_factory=dict)

    def add(self, dialogues: Sequence[str], labels: Sequence[str]) -> None:
        for dialogue, label in zip(dialogues, labels, strict=True):
            self.without_dialogue += not dialogue
            if dialogue and label:
                if dialogue in self._last:
                    self.counts[self._last[dialogue], label] += 1
                elif not self.interleaved:
                    self._last.clear()
                self._last[dialogue] = label

    def table(self) -> pd.DataFrame:
        rows = sorted((label, -count, then) for (label, then), count in self.counts.items())
        table = pd.DataFrame(
            [(label, then, -count) for label, count, then in rows], columns=TRANSITION_COLUMNS[:3]
        )
        return table.assign(share=table["count"] / table.groupby("label")["count"].transform("sum"))


def label_corpus(
    corpus: Corpus, labeller: Labeller, output: Path, progress: Callable[[int, bool], object]
) -> Transitions:
    """Write the corpus with a `turn_label` column. `output` appears whole or not at all.

    `progress` hears how many turns are done, and whether the last came from an earlier run.
    """
    work = output.with_name(output.name + ".partial")
    work.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(work / "lock", timeout=0):
            saved = work / _identity(corpus, labeller)
            transitions = _label(corpus, labeller, saved, work / "table.csv", progress)
            (work / "table.csv").replace(output)
    except Timeout:
        raise AuditError(f"Another command is writing {output}. Wait for it, or stop it.") from None
    for file in [work / "lock", *work.glob("*.labels")]:
        file.unlink(missing_ok=True)
    work.rmdir()
    return transitions


def _label(
    corpus: Corpus,
    labeller: Labeller,
    saved: Path,
    table: Path,
    progress: Callable[[int, bool], object],
) -> Transitions:
    transitions, done = Transitions(corpus.interleaved), 0
    with saved.open("a+b", buffering=0) as file:
        file.seek(0)
        codes = bytearray(file.read().partition(b"\0")[0])
        file.truncate(len(codes))
        progress(len(codes), True)
        for number, piece in enumerate(corpus.pieces()):
            while (first := len(codes) - done) < len(piece.texts):
                step = slice(first, first + _STEP)
                new = _codes(labeller, piece.texts[step], piece.earlier[step])
                file.write(new)
                codes += new
                progress(len(codes), False)
            labels = [_SAVED[code] for code in codes[done : done + len(piece.texts)]]
            done += len(labels)
            transitions.add(piece.dialogues, labels)
            write_csv(piece.rows.assign(turn_label=labels), table, number > 0)
    if saved.name != _identity(corpus, labeller):
        saved.unlink()
        raise AuditError(f"{corpus.path} changed while it was being labelled. Run again.")
    return transitions


def _codes(labeller: Labeller, texts: Sequence[str], earlier: Sequence[tuple[str, ...]]) -> bytes:
    turns = list(zip(map(plain, texts), earlier, strict=True))
    distinct = [turn for turn in dict.fromkeys(turns) if turn[0]]
    said, before = [text for text, _ in distinct], [[*map(plain, some)] for _, some in distinct]
    labels = dict(zip(distinct, labeller.predict(said, memo=False, earlier=before), strict=True))
    return bytes(_SAVED.index(labels[turn]) if turn[0] else _BLANK for turn in turns)


def _identity(corpus: Corpus, labeller: Labeller) -> str:
    """Saved labels are used again only for the same turns and the same labeller."""
    return digest([corpus.identity(), of_code(f"{__name__}:_codes"), labeller.identity]) + ".labels"
