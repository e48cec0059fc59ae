"""Using embeddings to tell whether an unlisted word is an emotion, and to estimate
its intensities.
"""

from collections.abc import Callable, Sequence

import numpy as np

from empathy_audit.encoder.embeddings import embed
from empathy_audit.scoring.affect.lexicon import Intensities, Lexicon
from empathy_audit.scoring.affect.vocabulary import emotion_words, other_words

# The kernel, the penalty and the threshold come from cross-validation on the shipped labels.
_SHARPNESS, _PENALTY, _THRESHOLD = 2.0, 0.3, 0.1
# Most of NRC is not about feelings, and fitting on more of it gains nothing.
_MAX_TRAINING_WORDS = 2500


def are_emotions(words: Sequence[str]) -> list[bool]:
    """Whether each word is more like the shipped emotion words than like the other words."""
    emotions = [word for word, entry in emotion_words().items() if not entry.ambiguous]
    return resemble_emotions(words, emotions, sorted(other_words()), _features)


def resemble_emotions(
    words: Sequence[str],
    emotions: Sequence[str],
    others: Sequence[str],
    features: Callable[[Sequence[str]], Intensities],
) -> list[bool]:
    """Whether each word is more like the `emotions` than like the `others`."""
    signs = np.repeat([1.0, -1.0], [len(emotions), len(others)])
    scores = kernel_ridge(features([*emotions, *others]), signs, features(words))
    return [bool(score > _THRESHOLD) for score in scores]


def estimate(words: Sequence[str], lexicon: Lexicon, labels: Lexicon) -> Intensities:
    """Intensities for words that `lexicon` lacks, a row for each and never all zero.

    A regression on the lexicon is averaged with what the model-labelled `labels` say: their errors
    differ, and a lexicon of a few words could not carry an estimate alone.
    """
    estimated = regress(words, labels)
    for row, word in enumerate(words):
        if found := labels.look_up(word):
            estimated[row] = found[0]
    if lexicon is not labels:
        estimated = (estimated + regress(words, lexicon)) / 2
    estimated[~estimated.any(axis=1)] = np.mean(list(labels.words.values()), axis=0)
    return estimated


def regress(words: Sequence[str], lexicon: Lexicon) -> Intensities:
    """Intensities from embeddings alone, by kernel ridge regression on a lexicon's words."""
    known, values = _features(list(lexicon.words)), np.array(list(lexicon.words.values()))
    if len(known) > _MAX_TRAINING_WORDS:
        nearness = (known @ _features(list(emotion_words())).T).max(axis=1)
        nearest = np.argsort(-nearness, kind="stable")[:_MAX_TRAINING_WORDS]
        known, values = known[nearest], values[nearest]
    return np.clip(kernel_ridge(known, values, _features(words)), 0, 1)


def _features(words: Sequence[str]) -> Intensities:
    """A unit vector per word. "I feel ..." selects the word's emotional sense, and centring removes
    what that frame adds to every vector.
    """
    listed = list(emotion_words())
    vectors = embed([f"I feel {word.replace('-', ' ')}." for word in [*listed, *words]])
    centred = vectors[len(listed) :].astype(float) - vectors[: len(listed)].mean(axis=0)
    return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True))


def kernel_ridge(known: Intensities, values: Intensities, new: Intensities) -> Intensities:
    # scikit-learn's would add a second of imports to every scoring job.
    gram = np.exp(_SHARPNESS * (known @ known.T - 1)) + _PENALTY * np.eye(len(known))
    mean = values.mean(axis=0)
    weights = np.linalg.solve(gram, values - mean)
    # Round, so that a word's scores do not depend, in their last bits, on the rest of its batch.
    return np.asarray(mean + np.exp(_SHARPNESS * (new @ known.T - 1)) @ weights).round(4)
