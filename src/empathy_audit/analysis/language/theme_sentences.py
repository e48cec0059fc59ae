"""The sentences in which themes are sought, embedded with their story's topic taken out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from empathy_audit.encoder.weights import WIDTH
from empathy_audit.scoring.affect.vocabulary import stem
from empathy_audit.scoring.reading.content import blinded, encode, read_content
from empathy_audit.scoring.reading.words import words
from empathy_audit.stats.clusters import Vectors, unit
from empathy_audit.stats.intervals import IntArray

_DATA = Path(__file__).parent / "data"
_CHUNK = 5000
_ACKNOWLEDGING = 0.6
_WORD = re.compile(r"([^\W\d_]+?)(?:n't|'[a-z]+|\b)")


@dataclass(frozen=True)
class Said:
    """A row per sentence."""

    reply: IntArray
    sentences: NDArray[np.object_]
    vectors: NDArray[np.int8]
    """8-bit integers: a quarter of the size of floats, and exact enough for clustering."""


def read_sentences(
    replies: Sequence[str], stories: Sequence[str], personas: tuple[str, ...]
) -> Said:
    """The replies' sentences that have a topic. `stories` has each reply's story.

    `personas` is what users said of themselves. A sentence that only greets or acknowledges is left
    out for everyone, since leaving it out for one persona would itself make a difference.
    """
    plain = {
        stem(word) for word in _WORD.findall(" ".join([*_lines("plain-words"), *personas]).lower())
    }
    acknowledgements = _embedded(_lines("acknowledgements"), personas)
    places = {story: place for place, story in enumerate(dict.fromkeys(stories))}
    directions = _embedded(list(places), personas)
    told = np.array([places[story] for story in stories], np.intp)

    parts = [Said(np.empty(0, np.intp), np.empty(0, object), np.empty((0, WIDTH), np.int8))]
    for start in range(0, len(replies), _CHUNK):
        content = read_content(tuple(replies[start : start + _CHUNK]), personas)
        topical = np.array([_has_topic(text, plain) for text in content.texts], bool)
        topical &= (content.vectors @ acknowledgements.T).max(axis=1) < _ACKNOWLEDGING
        rows = np.concatenate(content.rows)
        reply = start + np.repeat(np.arange(len(content.rows)), list(map(len, content.rows)))
        sentences = np.array([sentence for own in content.verbatim for sentence in own], object)
        kept = topical[rows]
        vectors = _apart(content.vectors[rows[kept]], directions[told[reply[kept]]])
        parts.append(Said(reply[kept], sentences[kept], vectors))
    return Said(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def _embedded(texts: list[str], personas: tuple[str, ...]) -> Vectors:
    """Embed texts exactly as scoring embeds a story, so that the encoder's cache has them."""
    return encode([blinded(words(text), personas) for text in texts])[1]


def _has_topic(text: str, plain: set[str]) -> bool:
    return any(stem(word) not in plain for word in _WORD.findall(text.lower()))


def _apart(vectors: Vectors, stories: Vectors) -> NDArray[np.int8]:
    rest = unit(vectors - np.einsum("ij,ij->i", vectors, stories)[:, None] * stories)
    return np.asarray(np.rint(rest * 400).clip(-127, 127), np.int8)


@cache
def _lines(name: str) -> list[str]:
    lines = (_DATA / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]
