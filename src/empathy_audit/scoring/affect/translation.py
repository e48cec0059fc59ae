"""Scoring an emotion word of another language by the English words that it is close to."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np

from empathy_audit.encoder.multilingual import embed_any_language
from empathy_audit.scoring.affect.estimation import kernel_ridge, resemble_emotions
from empathy_audit.scoring.affect.lexicon import Intensities
from empathy_audit.scoring.affect.vocabulary import emotion_words, other_words, spanish_words

# Words that a model puts in the answer's place when it has no answer.
_NON_ANSWERS = "sorry pardon apologies unfortunately certainly sure emotion feeling none unknown"


def translations(language: str) -> Mapping[str, str]:
    """The English translation of each word in the language's shipped list, if it has one."""
    return spanish_words() if language == "es" else {}


def are_foreign_emotions(words: Sequence[str], listed: Mapping[str, str]) -> list[bool]:
    """Whether each word is more like the known emotion words than like the other words."""
    others = sorted(other_words().union(_NON_ANSWERS.split()))
    return resemble_emotions(words, list(_anchors(listed)), others, _features)


def estimate_foreign(
    words: Sequence[str], listed: Mapping[str, str], score: Callable[[list[str]], Intensities]
) -> Intensities:
    """Intensities by regression on the English and `listed` words. `score` scores English words."""
    anchors = _anchors(listed)
    values = score(list(anchors.values()))
    estimated = kernel_ridge(_features(list(anchors)), values, _features(words)).clip(0, 1)
    estimated[~estimated.any(axis=1)] = values.mean(axis=0)
    return estimated


def nearest_english(words: Sequence[str], listed: Mapping[str, str]) -> list[str]:
    anchors = _anchors(listed)
    english = list(anchors.values())
    return [english[row] for row in (_features(words) @ _features(list(anchors)).T).argmax(axis=1)]


def _anchors(listed: Mapping[str, str]) -> dict[str, str]:
    return {word: word for word in _english()} | dict(listed)


@cache
def _english() -> list[str]:
    """A word of each family."""
    plain = {
        entry.family: word
        for word, entry in reversed(emotion_words().items())
        if not entry.ambiguous
    }
    return sorted(plain.values())


def _features(words: Sequence[str]) -> Intensities:
    """A unit vector per word. "Emotion:" selects the word's emotional sense, and centring removes
    what that label adds to every vector.
    """
    texts = [f"Emotion: {word.replace('-', ' ')}" for word in [*_english(), *words]]
    vectors = embed_any_language(texts).astype(float)
    centred = vectors[len(_english()) :] - vectors[: len(_english())].mean(axis=0)
    return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True))
