"""Differences at equal reply length."""

import numpy as np
import pandas as pd

from empathy_audit.stats.intervals import FloatArray, estimate_differences, mean_present

# With fewer stories, the error of a fitted line cannot be estimated.
_MIN_STORIES = 5


def log_length(words: FloatArray) -> FloatArray:
    """Length on a log scale, because one more word matters more in a short reply than in a long
    one.
    """
    return np.log1p(words)


def at_equal_length(differences: FloatArray, lengths: FloatArray, step: float) -> pd.DataFrame:
    """Each row's mean difference where the difference in length is zero.

    Both arrays are (effect, story). The estimate is the intercept of a line through the stories,
    with a heteroscedasticity-robust (HC3) error. It is NaN where one side is always longer by the
    same amount, since length and side cannot then be told apart.
    """
    missing = np.isnan(differences) | np.isnan(lengths)
    y, x = np.where(missing, np.nan, differences), np.where(missing, np.nan, lengths)
    n = (~missing).sum(1, keepdims=True)
    mean_x, mean_y = mean_present(x, 1)[:, None], mean_present(y, 1)[:, None]
    variance = mean_present((x - mean_x) ** 2, 1)[:, None]
    varies = variance > 1e-12
    scaled = (x - mean_x) / np.where(varies, variance, np.inf)
    slope = mean_present(scaled * y, 1)[:, None]
    leverage = (1 + scaled * (x - mean_x)) / np.maximum(n, 1)
    residuals = (y - mean_y - slope * (x - mean_x)) / np.maximum(1 - leverage, 1e-3)
    influence = (1 - mean_x * scaled) * residuals
    by_story = mean_y - slope * mean_x + influence - mean_present(influence, 1)[:, None]
    known = (n >= _MIN_STORIES) & (varies | (np.abs(mean_x) < 1e-9))
    table = estimate_differences(np.where(known, by_story, np.nan), step)
    counts = ["n_differing", "too_few"]
    table[counts] = estimate_differences(y, step)[counts]
    return table
