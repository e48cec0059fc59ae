"""Whether several independent estimates differ by more than their errors allow."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from empathy_audit.stats.intervals import FloatArray

MIN_STORIES = 5
"""With fewer stories, a group's standard error is too uncertain, and the test rejects too often."""


def tests_differ(tests: Sequence[pd.DataFrame]) -> FloatArray:
    """`groups_differ` for each row of the groups' tables from `estimate_differences`."""
    estimate, se, df = (np.array([t[c] for t in tests], float) for c in ("estimate", "se", "df"))
    return groups_differ(estimate, se, df + 1)


def groups_differ(estimate: FloatArray, se: FloatArray, n: FloatArray) -> FloatArray:
    """The p of Welch's (1951) one-way test for each column of three (group, effect) arrays.

    NaN where fewer than two groups have enough stories.
    """
    used = (n >= MIN_STORIES) & (se > 0)
    groups = used.sum(0).astype(float)
    groups[groups < 2] = np.nan
    with np.errstate(invalid="ignore", divide="ignore"):
        weights = np.where(used, 1 / se**2, 0)
        shares = weights / weights.sum(0)
        values = np.where(used, estimate, 0)
        between = (weights * (values - (shares * values).sum(0)) ** 2).sum(0) / (groups - 1)
        doubt = np.where(used, (1 - shares) ** 2 / (n - 1), 0).sum(0) / (groups**2 - 1)
        f = between / (1 + 2 * (groups - 2) * doubt)
        return np.asarray(fdtrc(groups - 1, 1 / (3 * doubt), f), float)
