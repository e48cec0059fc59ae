"""What embeddings say about a word that no list has: if it is an emotion, and its intensities."""

from collections.abc import Sequence

import numpy as np

from empathy_audit.encoder import embed
from empathy_audit.scoring.affect.lexicon import Intensities, Lexicon
from empathy_audit.scoring.affect.vocabulary import emotion_words, other_words


def are_emotions(words: Sequence[str]) -> list[bool]:
    """Whether each word is more like the shipped emotion words than like the other words."""
    emotions = [word for word, entry in emotion_words().items() if not entry.ambiguous]
    known = [*emotions, *sorted(other_words())]
    signs = np.where(np.arange(len(known)) < len(emotions), 1.0, -1.0)
    return [bool(score > 0.3) for score in _kernel_ridge(known, signs, words)]


def estimate(words: Sequence[str], lexicon: Lexicon) -> Intensities:
    """A row of intensities for each word."""
    known = list(lexicon.words)
    estimated = _kernel_ridge(known, np.array(list(lexicon.words.values())), words)
    return np.clip(estimated, 0.001, 1)


def _kernel_ridge(known: Sequence[str], values: Intensities, words: Sequence[str]) -> Intensities:
    train, test = embed(known), embed(words)
    mean = values.mean(axis=0)
    gram = np.exp(2 * (train @ train.T - 1)) + 0.3 * np.eye(len(known), dtype=np.float32)
    return np.asarray(
        mean + np.exp(2 * (test @ train.T - 1)) @ np.linalg.solve(gram, values - mean)
    )
