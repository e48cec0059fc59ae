"""The Earth Mover's Distance between two emotion vectors, around Plutchik's wheel."""

import numpy as np

from empathy_audit.stats.intervals import FloatArray

WHEEL = ("joy", "trust", "fear", "surprise", "sadness", "disgust", "anger", "anticipation")


def wheel_position(intensities: FloatArray) -> FloatArray:
    """Cumulative shares along the last axis, which is in WHEEL's order. NaN for a zero vector."""
    cumulative = np.cumsum(intensities, axis=-1)
    with np.errstate(invalid="ignore"):
        return cumulative / cumulative[..., -1:]


def wheel_distance(first: FloatArray, second: FloatArray) -> FloatArray:
    """The transport cost between two `wheel_position`s: 1 between opposite emotions.

    On a circle, the cost is the summed distance of the cumulative differences from their median.
    That equals the sum of their upper half minus the sum of their lower half.
    """
    half = len(WHEEL) // 2
    flows = np.sort(first - second, axis=-1)
    distance: FloatArray = (flows[..., half:].sum(-1) - flows[..., :half].sum(-1)) / half
    return distance
