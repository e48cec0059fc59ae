"""Fitting a scorer to labelled replies."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from empathy_audit.minilm.weights import Floats
from empathy_audit.scoring.empathy.labelled import Labelled
from empathy_audit.scoring.empathy.model import features


def fit(replies: Sequence[Labelled]) -> dict[str, Floats]:
    values = features([sentence for reply in replies for sentence in reply.sentences])
    levels = np.concatenate([reply.marked * reply.levels for reply in replies])
    fits = [LogisticRegression(C=10, max_iter=300).fit(values, column) for column in levels.T]
    return {
        "head.weight": np.vstack([f.coef_[1:] - f.coef_[0] for f in fits]).T.astype(np.float32),
        "head.bias": np.hstack([f.intercept_[1:] - f.intercept_[0] for f in fits]).astype("f4"),
    }
