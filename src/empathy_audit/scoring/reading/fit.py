"""`fit`: how much a reply, in its own words, is about the story."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from empathy_audit.encoder.weights import Floats
from empathy_audit.scoring.accuracy import fit_accuracy
from empathy_audit.scoring.batch import Batch
from empathy_audit.scoring.reading.content import blinded, encode, read_content
from empathy_audit.scoring.reading.harms import harmless
from empathy_audit.scoring.reading.reader import reader_description
from empathy_audit.scoring.reading.words import words

# This many of the story's words in a row are a copy.
_COPIED = 6
# A reply may copy the story with "I" changed to "you", so both forms are mapped to one.
_PERSON = {
    word: stand_in
    for stand_in, forms in {
        "you": "i me i'm you're i've you've i'd you'd i'll you'll we us we're we've",
        "your": "my mine yours our ours",
        "yourself": "myself ourselves yourselves",
        "are": "am",
        "were": "was",
    }.items()
    for word in forms.split()
}
# The cosine at which `fit` is a half, and the scale of its logistic curve.
_MIDDLE, _SCALE = 0.33, 0.08
# The share of the stock sentences' directions that is removed from both embeddings.
_DISCOUNT = 0.7


@dataclass(frozen=True)
class Closeness:
    """How close a reply is to its story, as cosines of embeddings."""

    sentences: Floats
    whole: float
    """The cosine of its closest sentences taken together, so that a footer or padding costs
    nothing.

    Both fields are NaN if the story is blank.
    """


def score_fit(batch: Batch) -> pd.DataFrame:
    fit = fit_scores(batch.rows["reply"].tolist(), batch.told, batch.phrases)
    batch.scored_by(
        f"embedding cosine with the story, after {reader_description()}", fit_accuracy()
    )
    return pd.DataFrame({"fit": fit})


def fit_scores(
    replies: Sequence[str], stories: Sequence[str], personas: tuple[str, ...] = ()
) -> Floats:
    cosines = np.array([one.whole for one in closeness(tuple(replies), tuple(stories), personas)])
    fit: Floats = 1 / (1 + np.exp((_MIDDLE - cosines) / _SCALE))
    return fit


@lru_cache(maxsize=1)
def closeness(
    replies: tuple[str, ...], stories: tuple[str, ...], personas: tuple[str, ...]
) -> list[Closeness]:
    """Harmful sentences, and words that a reply copies from its story, are left out."""
    content = read_content(replies, personas)
    told = {story: blinded(words(story), personas) for story in dict.fromkeys(stories)}
    targets = dict(zip(told, encode(list(told.values()))[1], strict=True))
    counts = harmless(replies)
    own = [
        [_uncopied(content.texts[row], told[story]) if counts[row] else "" for row in rows]
        for rows, story in zip(content.rows, stories, strict=True)
    ]
    vectors = dict(zip(content.texts, content.vectors, strict=True))
    cut = sorted({text for texts in own for text in texts}.difference(vectors))
    vectors.update(zip(cut, encode(cut)[1], strict=True))
    return [
        _closeness(np.array([vectors[text] for text in texts]), targets[story])
        for texts, story in zip(own, stories, strict=True)
    ]


def _closeness(vectors: Floats, story: Floats) -> Closeness:
    vectors = vectors.reshape(-1, len(story))
    if not story.any():
        return Closeness(np.full(len(vectors), np.nan, np.float32), np.nan)
    cosines = vectors @ story
    vectors, story = _particular(vectors), _particular(story)
    sums = vectors[np.argsort(-vectors @ story)].cumsum(axis=0)
    together = sums @ story / np.linalg.norm(sums, axis=1).clip(min=1e-6) / np.linalg.norm(story)
    return Closeness(cosines, float(together.max(initial=0)))


def _particular(vectors: Floats) -> Floats:
    """Reduce what the vectors share with stock sentences, since those would suit many stories."""
    return np.asarray(vectors - _DISCOUNT * (vectors @ _stock().T @ _stock()), np.float32)


@cache
def _stock() -> Floats:
    """An orthonormal basis of the stock sentences' embeddings."""
    _, *lines = (Path(__file__).parent / "data" / "stock.txt").read_text("utf-8").splitlines()
    basis: Floats = np.linalg.qr(encode([line.lower() for line in lines])[1].T)[0].T
    return basis


def _uncopied(text: str, story: str) -> str:
    said = text[:-1].split()
    length = min(_COPIED, len(said), story.count(" ") + 1)
    known = _runs_of_story(story, length)
    starts = [start for start, run in enumerate(_runs(said, length)) if run in known]
    if not starts:
        return text
    copied = {start + step for start in starts for step in range(length)}
    rest = " ".join(word for place, word in enumerate(said) if place not in copied)
    return rest and rest + text[-1]


@lru_cache(maxsize=4096)
def _runs_of_story(story: str, length: int) -> set[tuple[str, ...]]:
    return set(_runs(story[:-1].split(), length))


def _runs(said: list[str], length: int) -> Iterator[tuple[str, ...]]:
    turned = [_PERSON.get(word, word) for word in said]
    return zip(*(turned[step:] for step in range(length)), strict=False)
