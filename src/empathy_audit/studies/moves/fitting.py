"""Fitting a labeller to labelled texts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from empathy_audit.encoder.weights import Floats
from empathy_audit.studies.moves.classifier import Card, Labeller, Weights, word_features

# The word model's margins are smaller than the encoder's logits.
_WORD_WEIGHT = 2.0
_CONTEXT_TURNS = 2


@dataclass(frozen=True)
class Recipe:
    model: str
    frozen: int
    depth: int
    """The layers from `frozen` up to this one are tuned, and those above it are left out."""
    epochs: float
    rate: float
    batch: int = 32
    rank: int = 32


class Example(NamedTuple):
    text: str
    label: str
    earlier: Sequence[str] = ()
    """The turns before it, in order."""
    votes: Sequence[str] = ()
    """Every rater's label, where there were several. The encoder learns their shares."""


def fit(
    recipe: Recipe,
    labels: Sequence[str],
    examples: Sequence[Example],
    doing: str,
    start: Labeller | None = None,
) -> Labeller:
    """`examples` have at least three of the labels. A label that none has is never given."""
    from sklearn.svm import LinearSVC

    from empathy_audit.studies.moves.encoder_tuning import tune

    texts = [each.text for each in examples]
    targets: Floats = np.zeros((len(examples), len(labels)), np.float32)
    for target, each in zip(targets, examples, strict=True):
        for vote in (votes := each.votes or [each.label]):
            target[labels.index(vote)] += 1 / len(votes)
    weights: Weights = tune(recipe, texts, targets, start.weights if start else {}, doing)

    features, classes = word_features(texts), [labels.index(each.label) for each in examples]
    words = LinearSVC(C=0.5, random_state=0).fit(features, classes)
    weights["words"] = np.zeros((features.shape[1], len(labels)), np.float32)
    weights["words"][:, words.classes_] = _WORD_WEIGHT * words.coef_.T
    weights["word bias"] = np.full(len(labels), -100, np.float32)
    weights["word bias"][words.classes_] = _WORD_WEIGHT * words.intercept_
    return Labeller(Card(labels, recipe.model, recipe.depth), weights)


def with_context(labeller: Labeller, unseen: Sequence[Example]) -> Labeller:
    """Add the weights of earlier turns under which the labels of `unseen` are likeliest."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    texts, labels, earlier, _ = zip(*unseen, strict=True)
    scores = labeller.scores_by_turn(texts, earlier, 1 + _CONTEXT_TURNS, memo=False)
    right = np.arange(len(labels)), [labeller.card.labels.index(label) for label in labels]

    def loss(weights: NDArray[np.float64]) -> float:
        return -float(log_softmax(weights @ scores, axis=1)[right].mean())

    bounds = [(0.1, 10), *[(0, 10)] * _CONTEXT_TURNS]
    own, *before = minimize(loss, np.eye(len(bounds))[0], bounds=bounds).x
    context = [round(float(weight / own), 3) for weight in before]
    return replace(labeller, card=replace(labeller.card, context=context))
