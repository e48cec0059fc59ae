"""Intervals for the mean of skewed values, for comparing that mean with a limit.

When a few stories lie far to one side, a sample that misses them has both a biased mean and a small
variance, so its t interval is too often wrong on that side. Wilson's interval fixes this for a
share by using the variance at the interval's own end. This does the same for any mean: the variance
grows toward the long tail at the rate of the third moment over the second. No interval is made
narrower.
"""

import numpy as np
import pandas as pd

from empathy_audit.stats.intervals import FloatArray, critical_t, mean_present


def with_lean(table: pd.DataFrame, values: FloatArray) -> pd.DataFrame:
    """Widen the table's intervals for the skew of each row of `values`.

    The added column `lean` is how much the estimate's variance grows for each unit by which the
    true mean is higher.
    """
    centred = values - table["estimate"].to_numpy()[:, None]
    second, third = (mean_present(centred**power, axis=1) for power in (2, 3))
    n, df, estimate, low, high = (
        table[name].to_numpy(float) for name in ("n_stories", "df", "estimate", "ci_low", "ci_high")
    )
    lean = np.divide(third, second * n, out=np.zeros(len(n)), where=second > 1e-18)
    t = critical_t(df)
    low, high = (
        estimate - reach(estimate - low, t, -lean),
        estimate + reach(high - estimate, t, lean),
    )
    return table.assign(lean=lean, ci_low=low, ci_high=high)


def reach(plain: FloatArray, t: FloatArray, lean: FloatArray) -> FloatArray:
    """The half-width of an interval on the side of `lean`, given the t interval's `plain`
    half-width.
    """
    shift = t**2 * lean.clip(0) / 2
    return np.asarray(shift + np.hypot(shift, plain))
