"""Subtitle files as a corpus: their speech, cut into turns and dialogues."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

from empathy_audit.design.english import ENGLISH, NAMES, language_of
from empathy_audit.errors import AuditError
from empathy_audit.studies.moves.speech import Speech, read_speech

SUFFIXES = (".srt", ".vtt")
PAUSE_SECONDS = 5
# Captions without punctuation would otherwise be one turn from end to end.
_TURN_CHARACTERS = 600
_SENTENCE_END = re.compile(r"""(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)[.!?…–—-]["'”’]*$""")
_TRAILS_OFF = re.compile(r"(\.\.|…|[–—-])$")


class Turn(NamedTuple):
    dialogue: int
    """Counted from 1 within a file."""
    start: float
    end: float
    text: str


def subtitle_files(path: Path) -> list[Path]:
    """The file itself, or those in a folder at any depth. Empty for a table."""
    if not path.is_dir():
        return [path] if path.suffix.lower() in SUFFIXES else []
    files = sorted(
        file
        for file in path.rglob("[!.]*")
        if file.suffix.lower() in SUFFIXES and not file.is_dir()
    )
    if not files:
        raise AuditError(f"{path} holds no .srt or .vtt file. To label a table, name its file.")
    return files


def count_turns(file: Path, encoding: str | None, notes: list[str]) -> int:
    """Read a whole file, and raise an error that names it if it cannot be labelled."""
    try:
        turns = read_turns(file, encoding, notes)
        first = [turn.text for turn in islice(turns, 60)]
        count = len(first) + sum(1 for _ in turns)
    except OSError as error:
        raise AuditError(f"{file} cannot be read: {error.strerror}.") from None
    if not count:
        raise AuditError(
            f"{file} has no dialogue: no two turns of speech within {PAUSE_SECONDS} seconds."
        )
    if (language := language_of(" ".join(first)) or ENGLISH) != ENGLISH:
        raise AuditError(f"{file} is in {NAMES[language]}, and the labeller reads only English.")
    return count


def read_turns(file: Path, encoding: str | None, notes: list[str]) -> Iterator[Turn]:
    """The turns of every dialogue. A turn that stands alone between two pauses is no dialogue."""
    number = 0
    for _, turns in groupby(_turns(read_speech(file, encoding, notes)), lambda turn: turn.dialogue):
        if len(opening := list(islice(turns, 2))) == 2:
            number += 1
            yield from (turn._replace(dialogue=number) for turn in chain(opening, turns))  # noqa: B031


def _turns(speech: Iterable[Speech]) -> Iterator[Turn]:
    """Here `dialogue` counts the pauses so far."""
    turn, speaker, pauses, latest = None, "", 0, 0.0
    for said in speech:
        # Times that jump back are those of another reel or episode.
        paused = round(said.start - latest, 3) > PAUSE_SECONDS or bool(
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
