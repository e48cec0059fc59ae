"""Fitting a head to single sentences, with the encoder frozen."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from empathy_audit.scoring.empathy.labelled import Labelled
from empathy_audit.scoring.empathy.model import SentenceModel, Weights

_INVERSE_PENALTY = 0.02


def fit_head(examples: Sequence[Labelled]) -> Weights:
    """A logistic regression per mechanism."""
    features = SentenceModel({}).features([example.sentences[0] for example in examples])
    centre, spread = features.mean(axis=0), features.std(axis=0)
    weights, biases = [], []
    for levels in np.array([example.levels for example in examples]).T:
        fit = LogisticRegression(C=_INVERSE_PENALTY, max_iter=500)
        fit.fit((features - centre) / spread, levels)
        weights.append(((fit.coef_[1:] - fit.coef_[0]) / spread).T)
        biases.append(fit.intercept_[1:] - fit.intercept_[0] - centre @ weights[-1])
    return {
        "head.weight": np.hstack(weights).astype(np.float32),
        "head.bias": np.hstack(biases).astype(np.float32),
    }
