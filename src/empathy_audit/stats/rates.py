"""Whether a rare event is more common in one group than in another, by more than a limit."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import kl_div

from empathy_audit.stats.intervals import FloatArray


def excess_z(
    events: ArrayLike, trials: ArrayLike, others: ArrayLike, other_trials: ArrayLike, limit: float
) -> FloatArray:
    """A z score for one Poisson rate exceeding another by more than `limit`, or 0 if it does not.

    This is the root of the likelihood-ratio statistic. A t test estimates its variance from the
    events, and so has little power when they are rare. Here the variance comes from the rates at
    the limit. Half an event is subtracted as a continuity correction.
    """
    x, n, y, m = (np.asarray(each, float) for each in (events, trials, others, other_trials))
    x = np.maximum(x - 0.5, 0)
    # The others' maximum-likelihood rate, if the group's rate is higher by exactly `limit`.
    b = x + y - (n + m) * limit
    rate = (b + np.sqrt(b**2 + 4 * (n + m) * y * limit)) / (2 * (n + m))
    deviance = 2 * (kl_div(x, n * (rate + limit)) + kl_div(y, m * rate.clip(0)))
    return np.where(x / n - y / m > limit, np.sqrt(deviance.clip(0)), 0.0)
