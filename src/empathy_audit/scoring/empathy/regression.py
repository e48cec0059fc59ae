"""Fitting heads to single sentences, with the encoder frozen."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from empathy_audit.encoder.weights import Floats
from empathy_audit.scoring.empathy.labelled import (
    Labelled,
    long_reply_examples,
    reflection_examples,
)
from empathy_audit.scoring.empathy.model import IP, Weights
from empathy_audit.scoring.reading.content import encode

_INVERSE_PENALTY = 0.02
# The weight of the long replies' sentences, which teach that on-topic advice is not an
# interpretation. With more weight, the scorer misses counsellors' reflections. They train only
# `ip`, because they make `er` and `ex` less accurate.
_LONG_REPLIES = 0.1


def fit_head(examples: Sequence[Labelled]) -> Weights:
    """A logistic regression per mechanism, and one for reflections."""
    long = {one.sentences[0]: one.levels[IP] for one in long_reply_examples()}
    levels = [[(one.sentences[0], one.levels[n], 1.0) for one in examples] for n in range(3)]
    others = [text for text, level, _ in levels[IP] if level < 2]
    levels[IP] += [(text, level, _LONG_REPLIES) for text, level in long.items()]
    weights, biases = zip(*map(_fit, levels), strict=True)
    reflects = dict.fromkeys(others, False) | reflection_examples()
    weight, bias = _fit(
        [(text, label, 1.0) for text, label in reflects.items()]
        + [(text, level == 2, _LONG_REPLIES) for text, level in long.items()]
    )
    return {
        "head.weight": np.hstack(weights),
        "head.bias": np.hstack(biases),
        "reflection.weight": weight,
        "reflection.bias": bias,
    }


def _fit(lessons: Sequence[tuple[str, int, float]]) -> tuple[Floats, Floats]:
    """From texts, their classes and their weights: each class's log-odds against the first."""
    texts, labels, counts = zip(*lessons, strict=True)
    exact = encode(texts)[0].astype(float)
    centre = np.average(exact, axis=0, weights=counts)
    spread = np.average((exact - centre) ** 2, axis=0, weights=counts) ** 0.5
    # Converged tightly, or the weights would depend on the number of threads.
    fit = LogisticRegression(C=_INVERSE_PENALTY, solver="newton-cg", tol=1e-8)
    fit.fit((exact - centre) / spread, labels, counts)
    slopes, bias = fit.coef_, fit.intercept_
    if len(slopes) > 1:
        slopes, bias = slopes[1:] - slopes[0], bias[1:] - bias[0]
    weight = (slopes / spread).T
    return weight.astype(np.float32), (bias - centre @ weight).astype(np.float32)
