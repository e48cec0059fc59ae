"""A sentence classifier: a linear model on embeddings plus one on words, their scores summed.

Embeddings know the topic and the words know the form ("maybe you", "?"), which a move often is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from empathy_audit.encoder.embeddings import compute_embeddings, embed
from empathy_audit.encoder.running import arithmetic
from empathy_audit.hashing import digest

Weights = dict[str, NDArray[Any]]

# The word model's margins are smaller than logits. Chosen on a fifth of the intents' training set.
_WORD_WEIGHT = 8.0


def _word_features(texts: Sequence[str]) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer

    vectorizer = HashingVectorizer(
        n_features=2**15,
        ngram_range=(1, 2),
        token_pattern=r"[\w']+|[?!^]",
        binary=True,
        alternate_sign=False,
        dtype=np.float32,
    )
    # The mark makes a sentence's first word a feature of its own.
    return vectorizer.transform([f"^ {text}" for text in texts])


def fit(texts: Sequence[str], labels: NDArray[np.intp]) -> Weights:
    """Labels are numbers of classes, of which there are at least three."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    meaning = LogisticRegression(C=10, max_iter=200, tol=1e-3).fit(embed(texts, fast=True), labels)
    words = LinearSVC(C=0.5, random_state=0).fit(_word_features(texts), labels)
    return {
        "classes": meaning.classes_.astype(np.int64),
        "meaning": meaning.coef_.T.astype(np.float32),
        "words": _WORD_WEIGHT * words.coef_.T.astype(np.float32),
        "bias": (meaning.intercept_ + _WORD_WEIGHT * words.intercept_).astype(np.float32),
    }


def predict(
    weights: Weights, texts: Sequence[str], among: Sequence[int] | None = None, memo: bool = True
) -> NDArray[np.int64]:
    """The likeliest class of each text, of all classes or `among` some."""
    if not len(texts):
        return np.zeros(0, np.int64)
    meaning = embed(texts, fast=True) if memo else compute_embeddings(texts, fast=True)
    scores = meaning @ weights["meaning"] + weights["bias"]
    scores += _word_features(texts) @ weights["words"]
    if among is not None:
        scores[:, ~np.isin(weights["classes"], among)] = -np.inf
    classes: NDArray[np.int64] = weights["classes"][scores.argmax(axis=1)]
    return classes


@dataclass(frozen=True)
class Labeller:
    weights: Weights
    labels: Sequence[str]

    def predict(
        self,
        texts: Sequence[str],
        among: Sequence[str] | None = None,
        memo: bool = True,
        earlier: Sequence[Sequence[str]] | None = None,
    ) -> list[str]:
        """The likeliest label of each text, of all labels or `among` some."""
        some = None if among is None else [self.labels.index(label) for label in among]
        return [self.labels[n] for n in predict(self.weights, texts, some, memo)]

    @property
    def identity(self) -> str:
        """Changes whenever a label could."""
        return digest([arithmetic(True, f"{__name__}:Labeller"), self.weights["bias"].tolist()])

    @property
    def accuracy(self) -> str:
        figures = [
            f"{tally[0] / tally[1]:.1%} of {tally[1]:,} {name.removeprefix('accuracy:')}"
            for name, tally in sorted(self.weights.items())
            if name.startswith("accuracy:") and tally[1]
        ]
        return f"Held-out accuracy, on people's sentences, is {'; '.join(figures)}."
