"""The one power calculation: the gap that a study can show, and the stories that a gap takes."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from empathy_audit.stats.intervals import ALPHA, FloatArray

POWER = 0.8


def detectable(se: ArrayLike, df: ArrayLike, tests: ArrayLike = 1) -> FloatArray:
    """The gap that is found four times in five, even as the only real one among `tests`."""
    se, df, tests = (np.asarray(each, float) for each in (se, df, tests))
    return np.asarray((stdtrit(df, 1 - ALPHA / tests / 2) + stdtrit(df, POWER)) * se)


def stories_needed(
    gap: ArrayLike, deviation: ArrayLike, unseen: float = 0, tests: ArrayLike = 1, checks: int = 1
) -> FloatArray:
    """The stories with which `gap` is `detectable`, by the normal formula and Guenther's
    correction for the t test. It is not rounded.

    `deviation` is that of the stories' values, and `unseen` is from `unseen_squares`. Where several
    `checks` must all clear such a gap, they do so together four times in five.
    """
    gap, deviation, tests = (np.asarray(each, float) for each in (gap, deviation, tests))
    z, luck = ndtri(1 - ALPHA / tests / 2), ndtri(POWER ** (1 / checks)) * deviation

    def needed(stories: FloatArray) -> FloatArray:
        return np.asarray(((z * np.sqrt(deviation**2 + unseen / stories) + luck) / gap) ** 2)

    # The unseen story weighs less the more there are, so the number is a fixed point.
    stories = np.ones(())
    for _ in range(30 if unseen else 0):
        stories = np.sqrt(stories * needed(stories))
    return np.asarray(needed(stories) + z**2 / 2)


def unseen_squares(se: float, deviation: float, stories: int) -> float:
    """What `estimate_differences` added to the sum of squares, for a story that it did not see."""
    return max(0.0, (stories - 1) * (stories * se**2 - deviation**2))
