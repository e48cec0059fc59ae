"""Labelling every turn of a corpus, in flat memory and across stops."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from empathy_audit.errors import AuditError
from empathy_audit.fingerprints import of_code, of_content
from empathy_audit.hashing import digest
from empathy_audit.scoring.sentences import plain
from empathy_audit.studies.moves.classifier import Labeller
from empathy_audit.studies.moves.taxonomy import TURN_LABELS
from empathy_audit.tables.cells import write_csv
from empathy_audit.tables.headers import Wanted, plain_header
from empathy_audit.tables.pieces import read_pieces
from empathy_audit.tables.reader import Read

log = logging.getLogger(__name__)

# Turns between saves: a second or two of work.
_STEP = 1000
_NOTES_SHOWN = 5
# A label is saved as one byte, its place here. None is 0, which is what a power cut leaves.
_SAVED = ["", "", *TURN_LABELS]
_BLANK = 1
_DIALOGUE_HEADERS = "dialogueid dialogid conversationid convid dialogue dialog conversation".split()


@dataclass(frozen=True)
class Corpus:
    path: Path
    column: str | None = None
    dialogue: str | None = None
    encoding: str | None = None

    def pieces(self) -> Iterator[Read]:
        wanted = Wanted(["text"], [], {"text": self.column} if self.column else {})
        return read_pieces(self.path, wanted, self.encoding)


@dataclass(frozen=True)
class Survey:
    turns: int
    headers: list[str]
    dialogue: str | None
    """The column that tells dialogues apart."""


def survey(corpus: Corpus) -> Survey:
    """Read the whole file once, so that a bad row is named before an hour is spent."""
    turns, headers, notes = 0, dict[str, None](), dict[str, None]()
    for piece, said, _ in corpus.pieces():
        turns += len(piece)
        headers |= dict.fromkeys(piece.columns)
        notes |= dict.fromkeys(said)
    for note in list(notes)[:_NOTES_SHOWN]:
        log.warning(note)
    if len(notes) > _NOTES_SHOWN:
        log.warning("Later rows gave %d more notes.", len(notes) - _NOTES_SHOWN)
    spelt = {plain_header(header): header for header in headers if header != "text"}
    meant = [plain_header(corpus.dialogue)] if corpus.dialogue else _DIALOGUE_HEADERS
    dialogue = next((spelt[name] for name in meant if name in spelt), None)
    if corpus.dialogue and not dialogue:
        raise AuditError(
            f"{corpus.path} has no column `{corpus.dialogue}` for --dialogue. "
            f"Beside the turns it has: {', '.join(spelt.values()) or 'nothing'}."
        )
    return Survey(turns, list(headers), dialogue)


@dataclass
class Transitions:
    """Which label follows which within a dialogue, in the file's order."""

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    without_dialogue: int = 0
    _last: dict[str, str] = field(default_factory=dict)

    def add(self, dialogues: Sequence[str], labels: Sequence[str]) -> None:
        for dialogue, label in zip(dialogues, labels, strict=True):
            self.without_dialogue += not dialogue
            if dialogue and label:
                if dialogue in self._last:
                    self.counts[self._last[dialogue], label] += 1
                self._last[dialogue] = label

    def table(self) -> pd.DataFrame:
        rows = sorted((label, -count, then) for (label, then), count in self.counts.items())
        table = pd.DataFrame(
            [(label, then, -count) for label, count, then in rows],
            columns=["label", "next_label", "count"],
        )
        return table.assign(share=table["count"] / table.groupby("label")["count"].transform("sum"))


def label_corpus(
    corpus: Corpus,
    found: Survey,
    labeller: Labeller,
    output: Path,
    progress: Callable[[int, bool], object],
) -> Transitions:
    """Write the corpus with a `turn_label` column. `output` appears whole or not at all.

    `progress` hears how many turns are done, and whether the last came from an earlier run.
    """
    work = output.with_name(output.name + ".partial")
    work.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(work / "lock", timeout=0):
            saved = work / _identity(corpus, labeller)
            transitions = _label(corpus, found, labeller, saved, work / "table.csv", progress)
            (work / "table.csv").replace(output)
    except Timeout:
        raise AuditError(f"Another command is writing {output}. Wait for it, or stop it.") from None
    for file in [work / "lock", *work.glob("*.labels")]:
        file.unlink(missing_ok=True)
    work.rmdir()
    return transitions


def _label(
    corpus: Corpus,
    found: Survey,
    labeller: Labeller,
    saved: Path,
    table: Path,
    progress: Callable[[int, bool], object],
) -> Transitions:
    transitions, done = Transitions(), 0
    with saved.open("a+b", buffering=0) as file:
        file.seek(0)
        codes = bytearray(file.read().partition(b"\0")[0])
        file.truncate(len(codes))
        progress(len(codes), True)
        for number, (piece, _, names) in enumerate(corpus.pieces()):
            texts = piece["text"].tolist()
            while len(codes) < done + len(texts):
                new = _codes(labeller, texts[len(codes) - done :][:_STEP])
                file.write(new)
                codes += new
                progress(len(codes), False)
            labels = [_SAVED[code] for code in codes[done : done + len(texts)]]
            done += len(texts)
            piece = piece.reindex(columns=found.headers, fill_value="")
            whole_file = [str(corpus.path)] * len(texts)
            transitions.add(
                piece[found.dialogue].tolist() if found.dialogue else whole_file, labels
            )
            write_csv(piece.assign(turn_label=labels).rename(columns=names), table, number > 0)
    if saved.name != _identity(corpus, labeller):
        saved.unlink()
        raise AuditError(f"{corpus.path} changed while it was being labelled. Run again.")
    return transitions


def _codes(labeller: Labeller, turns: Sequence[str]) -> bytes:
    texts = list(map(plain, turns))
    distinct = [text for text in dict.fromkeys(texts) if text]
    labels = dict(zip(distinct, labeller.predict(distinct, memo=False), strict=True))
    return bytes(_SAVED.index(labels[text]) if text else _BLANK for text in texts)


def _identity(corpus: Corpus, labeller: Labeller) -> str:
    """Labels are taken up again only for the same turns and the same labeller."""
    made_by = [of_code(f"{__name__}:_codes"), labeller.identity]
    return digest([of_content(corpus.path), corpus.column, corpus.encoding, made_by]) + ".labels"
