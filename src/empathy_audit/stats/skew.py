"""Intervals for a mean that is held to a limit, where a few stories lie far to one side.

A sample with too few of those has both a low mean and a small variance, so its t interval too often
ends short of the limit. Wilson's interval for a share mends that by taking the variance at its own
end. Here the variance grows toward the long tail by the third moment over the second, as a share's
does, and no interval is made narrower.
"""

import numpy as np
import pandas as pd

from empathy_audit.stats.intervals import FloatArray, critical_t, mean_present


def with_lean(table: pd.DataFrame, values: FloatArray) -> pd.DataFrame:
    """Widen the intervals of the rows of `values`, and add `lean`: how much the variance of the
    estimate grows for each unit by which the true mean is higher."""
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
    """How far an interval goes toward `lean`, where the t interval goes as far as `plain`."""
    shift = t**2 * lean.clip(0) / 2
    return np.asarray(shift + np.hypot(shift, plain))
