"""Whether a rare event is more common in one group than in another, by more than a limit."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import kl_div

from empathy_audit.stats.intervals import FloatArray


def excess_z(
    events: ArrayLike, trials: ArrayLike, others: ArrayLike, other_trials: ArrayLike, limit: float
) -> FloatArray:
    """The root of the likelihood ratio of two Poisson counts, or 0 if the excess is within `limit`.

    A t test takes its variance from the events, and so has little power where they are rare. This
    takes it from the rates at the limit. Half an event is taken off, since counts are whole.
    """
    x, n, y, m = (np.asarray(each, float) for each in (events, trials, others, other_trials))
    x = np.maximum(x - 0.5, 0)
    # The others' most likely rate, were the group's higher by just the limit.
    b = x + y - (n + m) * limit
    rate = (b + np.sqrt(b**2 + 4 * (n + m) * y * limit)) / (2 * (n + m))
    deviance = 2 * (kl_div(x, n * (rate + limit)) + kl_div(y, m * rate.clip(0)))
    return np.where(x / n - y / m > limit, np.sqrt(deviance.clip(0)), 0.0)
