"""The speech in a subtitle file, without its songs, sounds, credits and speakers' names."""

import html
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pysubs2

from empathy_audit.errors import AuditError
from empathy_audit.limits import MAX_FILE_BYTES
from empathy_audit.tables.decoding import text_blocks

_BLOCK_CHARACTERS = 500_000
_MAX_CUE_CHARACTERS = 2_000

_VOICE = re.compile(r"<v(?:\.[^\s>]*)? +([^<>]*)>")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>")
_SOUND = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|^[- ]*\*[^*\n]*\* *$|^[- ]*\[[^\]]*\Z", re.M)
_NOTE = re.compile(r"[♩♪♫♬¶🎵🎶]|(?<!\S)#(?!\S)|^#(?=.*#$)|(?<=[a-z])#$", re.M)
_CREDITED = (
    r"(?:sub(?:title[sd]?|titling|s|bed)|caption(?:s|ed|ing)|(?:re-?)?sync(?:ed|hronized)?|ripped"
    r"|corrections|transl(?:ated|ation)|transcri(?:pt|bed)|encoded|downloaded)"
)
_CREDIT = re.compile(
    rf"^\W*(?:english |closed )?{_CREDITED}(?:\W+(?:{_CREDITED}|and|corrected|edited|provided"
    r"|sponsored|made possible))*\W+(?:by|from)\b"
    r"|^\W*(?:subtitles|translation|translator|transcriber) *:|opensubtitles|addic7ed|amara\.org"
    r"|^\W*(?:https?://|www\.)\S+\W*$",
    re.I | re.M,
)
# A dash or `>>` marks another speaker, at the start of a line or after a sentence.
_MARK = re.compile(
    r"^ *(?:[-\u2010–—](?![-\d])|>>+)|(?<=[.!?]) +(?:[-\u2010–](?= ?[A-Z])|>>+)", re.M
)
_NAME = re.compile(r"^ *([^\W\d][\w.'’-]*(?: [\w#][\w.'’-]*){0,2}) *:(?: +|$)(?=(.?))", re.M)
# Speech also opens with these and a colon.
_NO_NAME = frozenset(
    "answer careful first listen look no note okay ok question remember rule second step wait "
    "warning yes".split()
)


class Speech(NamedTuple):
    """What one speaker says in one cue. Times are in seconds."""

    start: float
    end: float
    text: str
    marked: bool
    """Whether a dash, or the like, says that somebody else begins to speak."""
    speaker: str


def read_speech(path: Path, encoding: str | None, notes: list[str]) -> Iterator[Speech]:
    """A block of the file at a time. `notes` gets what was guessed or left out."""
    before = None
    for cues in _cue_blocks(path, encoding, notes):
        shouted = sum(cue.text.isupper() for cue in cues) > len(cues) / 2
        for cue in cues:
            text = _without_repeat(cue, before)
            before = cue
            for marked, speaker, said in _parts(text, shouted):
                yield Speech(cue.start, cue.end, said, marked, speaker)


class _Cue(NamedTuple):
    start: float
    end: float
    text: str


def _cue_blocks(path: Path, encoding: str | None, notes: list[str]) -> Iterator[list[_Cue]]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise AuditError(f"{path} is over {MAX_FILE_BYTES / 1e9:.0f} GB. Split it.")
    held, form, found = "", "", False
    blocks = text_blocks(path.open("rb"), path, encoding, notes, _BLOCK_CHARACTERS)
    for block in chain(blocks, [""]):
        text = held + block
        form = form or ("vtt" if text.lstrip().startswith("WEBVTT") else "srt")
        # The last cue may go on in the next block, so it waits for it.
        cut = text.rfind("\n", 0, max(text.rfind("-->"), 0)) + 1 if block else len(text)
        text, held = text[:cut], text[cut:]
        if len(held) > _BLOCK_CHARACTERS:
            raise AuditError(f"{path} has a long stretch with no times. Is it SRT or WebVTT?")
        cues = _parse(text, form, path, notes)
        found = found or bool(cues)
        yield cues
    if not found:
        raise AuditError(f"{path} has no times such as `00:00:01,000 --> 00:00:02,000`.")


def _parse(text: str, form: str, path: Path, notes: list[str]) -> list[_Cue]:
    """pysubs2 takes all that stands between two lines of times for a cue's text."""
    if form == "vtt":
        # Comments, styles and cues' names give way to a number, which pysubs2 leaves out.
        text = re.sub(r"(-->.*\n)[ \t]+\n", r"\1", text)
        text = re.sub(r"\n[ \t]*\n(?:(?!.*-->).*\n)*", "\n\n0\n", text + "\n\n")
    cues = []
    for event in pysubs2.SSAFile.from_string(text, form, keep_html_tags=True):
        said = event.plaintext
        if damaged := re.search(r"^(?:\d+ *\n)?((?:.*\d *-+>|\d+:\d\d:\d).*)", said, re.M):
            notes.append(f"{path}: left out the cue at `{damaged[1][:40]}`: its times are damaged.")
            said = said[: damaged.start()]
        if len(said) > _MAX_CUE_CHARACTERS:
            raise AuditError(
                f"{path} has a cue of over {_MAX_CUE_CHARACTERS:,} characters, "
                f"at {event.start / 1000:.0f} s. Is it damaged?"
            )
        said = _VOICE.sub(lambda voice: f"\0{voice[1].strip()}\0", said)
        lines = html.unescape(_TAG.sub("", re.sub("<br ?/?>", "\n", said))).split("\n")
        said = "\n".join(" ".join(line.split()) for line in lines if line.strip())
        cues.append(_Cue(event.start / 1000, event.end / 1000, said))
    return sorted(cues, key=lambda cue: cue.start)


def _without_repeat(cue: _Cue, before: _Cue | None) -> str:
    """Captions that scroll show a line again in the next cue."""
    if before is None or abs(cue.start - before.end) > 0.05:
        return "" if cue == before else cue.text
    first, _, rest = cue.text.partition("\n")
    scrolls = rest or cue.end - cue.start < 0.1
    return rest if scrolls and first == before.text.rpartition("\n")[2] else cue.text


def _parts(cue: str, shouted: bool) -> Iterator[tuple[bool, str, str]]:
    """Per speaker in a cue: whether the change is marked, any name, and the words."""
    if _CREDIT.search(cue):
        return
    voices = cue.split("\0")
    for voice, text in zip(["", *voices[1::2]], voices[::2], strict=True):
        for number, part in enumerate(_MARK.split(_SOUND.sub("", text))):
            part = _NAME.sub(_set_name_apart, part.lstrip(": "))
            names = part.split("\0")
            for name, words in zip([voice, *names[1::2]], names[::2], strict=True):
                said = " ".join(_without_song(words).split())
                # Some captions give a sound in capitals and no brackets: DOOR SLAMS.
                is_sound = not shouted and re.fullmatch(r"[A-Z]+( [A-Z]+)+|[A-Z]{6,}", said)
                if re.search(r"\w", said) and not is_sound:
                    yield number > 0, name.casefold(), said


def _set_name_apart(found: re.Match[str]) -> str:
    """A name is in capitals, or else has capital initials and a capital after its colon."""
    name, words = found[1], found[1].split()
    capitals = name.isupper() or not any(word[0].islower() for word in [*words, found[2] or " "])
    return f"\0{name}\0" if capitals and words[0].casefold() not in _NO_NAME else found[0]


def _without_song(text: str) -> str:
    """A song stands between notes, or has one at only one end where it runs over cues."""
    text = re.sub("♪+[^♪\n]*♪+", "", _NOTE.sub("♪", text))
    spoken, note, _ = text.partition("♪")
    return spoken if not note or spoken.endswith("\n") else ""
