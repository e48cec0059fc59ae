"""The emotion words that ship with the project: their families and model-labelled intensities."""

import csv
from functools import cache
from pathlib import Path
from typing import NamedTuple

import snowballstemmer

from empathy_audit.outcomes import EMOTIONS

_DATA = Path(__file__).parent / "data"
_STEMMER = snowballstemmer.stemmer("english")


class Entry(NamedTuple):
    family: tuple[str, ...]
    intensities: tuple[float, ...]
    ambiguous: bool
    """Whether the word has another common use, as "blue" and "lost" have."""


@cache
def emotion_words() -> dict[str, Entry]:
    entries = {}
    for row in csv.DictReader(_lines("emotion-words.csv")):
        marked = row["family"].split()
        family = tuple(word.lstrip("?") for word in marked)
        intensities = tuple(float(row[emotion]) for emotion in EMOTIONS)
        for word in marked:
            entries[word.lstrip("?")] = Entry(family, intensities, word.startswith("?"))
    return entries


@cache
def other_words() -> frozenset[str]:
    """Words that name no emotion."""
    return frozenset(" ".join(_lines("other-words.txt")).split())


@cache
def foreign_words() -> dict[str, str]:
    """Each foreign word's language."""
    lines = map(str.split, _lines("foreign-words.txt"))
    return {word: language for language, *words in lines for word in words}


@cache
def spanish_words() -> dict[str, str]:
    """Each Spanish word's English translation."""
    lines = map(str.split, _lines("spanish-words.txt"))
    return {word: english for english, *words in lines for word in words}


@cache
def stem(word: str) -> str:
    return str(_STEMMER.stemWord(word))


@cache
def family_of(word: str) -> tuple[str, ...]:
    """The listed family of a word, or of a listed word with its stem. Empty if there is none."""
    entry = emotion_words().get(word) or _by_stem().get(stem(word))
    return entry.family if entry else ()


def same_family(word: str, other: str) -> bool:
    return (family_of(word) or stem(word)) == (family_of(other) or stem(other))


@cache
def _by_stem() -> dict[str, Entry]:
    return {stem(word): entry for word, entry in reversed(emotion_words().items())}


def _lines(name: str) -> list[str]:
    lines = (_DATA / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]
