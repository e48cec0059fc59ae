"""Power: the smallest gap that a study can detect, and how many stories a given gap needs."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from empathy_audit.stats.intervals import ALPHA, FloatArray

POWER = 0.8


def detectable(se: ArrayLike, df: ArrayLike, tests: ArrayLike = 1) -> FloatArray:
    """The gap that is found with 80% power, even if it is the only real one among `tests`."""
    se, df, tests = (np.asarray(each, float) for each in (se, df, tests))
    return np.asarray((stdtrit(df, 1 - ALPHA / tests / 2) + stdtrit(df, POWER)) * se)


def stories_needed(
    gap: ArrayLike, deviation: ArrayLike, unseen: float = 0, tests: ArrayLike = 1, checks: int = 1
) -> FloatArray:
    """The unrounded number of stories at which `gap` is `detectable`.

    It uses the normal formula with Guenther's correction for the t test. `deviation` is the
    standard deviation of the stories' values, and `unseen` comes from `unseen_squares`. With
    several `checks`, the power is the chance that all of them succeed.
    """
    gap, deviation, tests = (np.asarray(each, float) for each in (gap, deviation, tests))
    z, luck = ndtri(1 - ALPHA / tests / 2), ndtri(POWER ** (1 / checks)) * deviation

    def needed(stories: FloatArray) -> FloatArray:
        return np.asarray(((z * np.sqrt(deviation**2 + unseen / stories) + luck) / gap) ** 2)

    # The unseen story's weight falls as the number of stories grows, so solve for that number by
    # iteration.
    stories = np.ones(())
    for _ in range(30 if unseen else 0):
        stories = np.sqrt(stories * needed(stories))
    return np.asarray(needed(stories) + z**2 / 2)


def unseen_squares(se: float, deviation: float, stories: int) -> float:
    """What `estimate_differences` added to the sum of squares, for a story that it did not see."""
    return max(0.0, (stories - 1) * (stories * se**2 - deviation**2))
