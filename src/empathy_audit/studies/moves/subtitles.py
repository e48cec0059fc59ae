"""Subtitle files as a corpus: their speech, cut into turns and dialogues."""

import logging
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, count, groupby, islice, pairwise
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from empathy_audit.design.english import ENGLISH, NAMES, count_words, language_of
from empathy_audit.errors import AuditError
from empathy_audit.fingerprints import of_code, of_content
from empathy_audit.hashing import digest
from empathy_audit.studies.moves.corpus import Piece, log_notes
from empathy_audit.studies.moves.speech import Speech, read_speech

log = logging.getLogger(__name__)

_COLUMNS = ["dialogue_id", "file", "start", "end", "text"]
_PIECE_TURNS = 5000
_EARLIER_TURNS = 2
_PAUSE_SECONDS = 5
# Fewer words than this do not show a language.
_LANGUAGE_WORDS = 12
# Captions without punctuation would otherwise be one turn from end to end.
_TURN_CHARACTERS = 600
_SENTENCE_END = re.compile(r"""(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)[.!?…–—-]["'”’]*$""")
_TRAILS_OFF = re.compile(r"(\.\.|…|[–—-])$")


class Turn(NamedTuple):
    dialogue: int
    """The number of pauses before it in its file."""
    start: float
    end: float
    text: str


class Subtitles:
    """A subtitle file, or those in a folder at any depth. One that is broken is left out."""

    trained_on = "movie-dialogues"
    dialogue: str | None = "dialogue_id"
    interleaved = False

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path, self.turns, self._encoding = path, 0, encoding
        self.files, self.left_out = list[Path](), list[Path]()
        found = sorted(filter(is_subtitle_file, path.rglob("[!.]*"))) if path.is_dir() else [path]
        if not found:
            raise AuditError(f"{path} holds no .srt or .vtt file. To label a table, name its file.")
        for file in found:
            notes: list[str] = []
            try:
                self.turns += _count_turns(file, encoding, notes)
            except AuditError as error:
                if file == path:
                    raise
                log.warning("Left out: %s", error)
                self.left_out.append(file)
            else:
                log_notes(notes)
                self.files.append(file)
        if not self.files:
            raise AuditError(f"No file in {path} can be labelled, for the reasons above.")

    def pieces(self) -> Iterator[Piece]:
        turns = self._rows()
        while some := list(islice(turns, _PIECE_TURNS)):
            rows = pd.DataFrame([row for row, _ in some], columns=_COLUMNS)
            dialogues, earlier = [str(row[0]) for row, _ in some], [before for _, before in some]
            yield Piece(rows, rows["text"].tolist(), dialogues, earlier)

    def identity(self) -> str:
        contents = [of_content(file) for file in self.files]
        return digest([contents, self._encoding, of_code(f"{__name__}:read_turns")])

    def _rows(self) -> Iterator[tuple[tuple[object, ...], tuple[str, ...]]]:
        dialogues = count(1)
        for file in self.files:
            name = file.name if file == self.path else file.relative_to(self.path).as_posix()
            name = os.fsencode(name).decode(errors="backslashreplace")
            for _, turns in groupby(read_turns(file, self._encoding, []), lambda t: t.dialogue):
                number, earlier = next(dialogues), deque[str](maxlen=_EARLIER_TURNS)
                for turn in turns:
                    yield (number, name, turn.start, turn.end, turn.text), tuple(earlier)
                    earlier.append(turn.text)


def is_subtitle_file(path: Path) -> bool:
    return path.suffix.lower() in (".srt", ".vtt") and not path.is_dir()


def _count_turns(file: Path, encoding: str | None, notes: list[str]) -> int:
    """Read a whole file, and raise an error that names it if it cannot be labelled."""
    try:
        turns = read_turns(file, encoding, notes)
        first = [turn.text for turn in islice(turns, 60)]
        opening, total = " ".join(first), len(first) + sum(1 for _ in turns)
    except OSError as error:
        raise AuditError(f"{file} cannot be read: {error.strerror}.") from None
    if not total:
        raise AuditError(
            f"{file} has no dialogue: no two turns of speech within {_PAUSE_SECONDS} seconds."
        )
    language = language_of(opening) if count_words(opening) >= _LANGUAGE_WORDS else None
    if language and language != ENGLISH:
        raise AuditError(f"{file} is in {NAMES[language]}, and the labeller reads only English.")
    return total


def read_turns(file: Path, encoding: str | None, notes: list[str]) -> Iterator[Turn]:
    """The turns of every dialogue. A turn that stands alone between two pauses is no dialogue."""
    turns = chain(_turns(read_speech(file, encoding, notes)), [None])
    given = None
    for turn, then in pairwise(turns):
        if turn and turn.dialogue in (given, then and then.dialogue):
            given = turn.dialogue
            yield turn


def _turns(speech: Iterable[Speech]) -> Iterator[Turn]:
    turn, speaker, pauses, latest = None, "", 0, 0.0
    for said in speech:
        # Times that jump back are those of another reel or episode.
        paused = round(said.start - latest, 3) > _PAUSE_SECONDS or bool(
            turn and said.end < turn.start
        )
        pauses += paused
        latest = said.end if paused else max(latest, said.end)
        if turn and not paused and _goes_on(turn.text, speaker, said):
            turn = turn._replace(end=said.end, text=_joined(turn.text, said.text))
            continue
        if turn:
            yield turn
        turn, speaker = Turn(pauses, said.start, said.end, said.text), said.speaker
    if turn:
        yield turn


def _goes_on(text: str, speaker: str, said: Speech) -> bool:
    """Subtitles seldom say who speaks. Without a name, only an unfinished sentence shows it."""
    if len(text) > _TURN_CHARACTERS:
        return False
    if said.speaker:
        return said.speaker == speaker
    if said.marked:
        return False
    if _TRAILS_OFF.search(text):
        return said.text[0].islower() or said.text.startswith(("..", "…", "--"))
    return not _SENTENCE_END.search(text)


def _joined(text: str, more: str) -> str:
    """Dots on both sides of a cut only say that the sentence runs on."""
    if (rest := more.lstrip(".…")) != more:
        return f"{text.rstrip('.…')} {rest.strip()}"
    return f"{text} {more}"
