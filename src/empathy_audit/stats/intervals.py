"""Intervals and tests from one value per story, the sampling unit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.intp]

ALPHA = 0.05
FEW_DIFFERING = 10

# A smaller difference is floating-point error, from averaging equal scores in another order.
_ROUNDING = 1e-9
# With this weight, a sample of zeros gets the rule of three: 1.96 * sqrt(2.4) / n = 3 / n.
RULE_OF_THREE = 2.4


def mean_present(values: FloatArray, axis: int = 0) -> FloatArray:
    """The mean of what is not NaN, and NaN, with no warning, where nothing is left."""
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        means: FloatArray = np.where(present, values, 0).sum(axis) / present.sum(axis)
    return means


def step_of(scores: FloatArray) -> float:
    """How much one story's score could change: a point of the scale, or the range if wider."""
    present = scores[~np.isnan(scores)]
    return max(1.0, float(np.ptp(present))) if present.size else 1.0


def critical_t(df: FloatArray, alpha: float = ALPHA) -> FloatArray:
    return np.asarray(stdtrit(df, 1 - alpha / 2), float)


def two_sided_p(t: FloatArray, df: FloatArray) -> FloatArray:
    return np.asarray(2 * stdtr(df, -np.abs(t)), float)


def estimate_differences(
    differences: FloatArray, step: float = 1.0, clusters: IntArray | None = None
) -> pd.DataFrame:
    """The mean of each row of an (effect, story) array, with its t interval and p.

    Differences are often nearly all zero, and the sample variance then misses rare changes that the
    sample happens not to contain. So the variance includes one extra, "unseen" story. Its
    difference is as large as the observed ones when there are many, and a whole `step` when there
    are none. docs/measurements/error-rates.md gives the coverage.

    Columns with the same number in `clusters` may move together, and count as one unit.
    """
    present = ~np.isnan(differences)
    values = np.where(present & (np.abs(differences) > _ROUNDING), differences, 0)
    n, differing = present.sum(1), np.count_nonzero(values, axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = values.sum(1) / n
        residuals, units = np.where(present, values - mean[:, None], 0), n
        if clusters is not None:
            residuals = pd.DataFrame(residuals.T).groupby(clusters).sum().to_numpy().T
            units = pd.DataFrame(present.T).groupby(clusters).any().sum().to_numpy()
        squares = (residuals**2).sum(1)
        unseen = ((values**2).sum(1) + RULE_OF_THREE * step**2 / (differing + 1)) / (differing + 1)
        df = np.where(units > 1, units - 1.0, np.nan)
        se = np.sqrt((squares + unseen) / (n * df * (n / units)))
    half = critical_t(df) * se
    return pd.DataFrame(
        {
            "estimate": mean,
            "ci_low": mean - half,
            "ci_high": mean + half,
            "p": two_sided_p(mean / se, df),
            "se": se,
            "df": df,
            "n_stories": n,
            "n_differing": differing,
            "too_few": differing < FEW_DIFFERING,
        }
    )


def unseen_variance(step: FloatArray, n: FloatArray) -> FloatArray:
    """The variance of the mean of `n` equal values, given that an unseen story may differ by
    `step`.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        return RULE_OF_THREE * step**2 / (n * (n - 1))


def estimate_means(
    values: FloatArray,
    step: float = 1.0,
    scale: tuple[float, float] = (-np.inf, np.inf),
    clusters: IntArray | None = None,
) -> pd.DataFrame:
    """As `estimate_differences`, for absolute scores, whose usual value need not be zero."""
    ordered = np.sort(values, axis=1)
    middle = np.maximum((~np.isnan(values)).sum(1) - 1, 0) // 2
    usual = ordered[np.arange(len(values)), middle]
    table = estimate_differences(values - usual[:, None], step, clusters).assign(p=np.nan)
    for column in ("estimate", "ci_low", "ci_high"):
        table[column] = (table[column] + usual).clip(*scale)
    return table


def benjamini_hochberg(p: FloatArray) -> FloatArray:
    """The Benjamini-Hochberg q of each p. A NaN is not counted as a test, and stays NaN."""
    from scipy.stats import false_discovery_control  # Slow to import, and few jobs need it.

    q, tested = np.full(len(p), np.nan), ~np.isnan(p)
    q[tested] = false_discovery_control(p[tested].clip(0, 1))
    return q


def with_q(table: pd.DataFrame, within: Sequence[str] = ("condition",)) -> pd.DataFrame:
    """Add `q`, with a family of tests for each value of the `within` columns."""
    if table.empty:
        return table
    families = table.groupby(list(within))["p"]
    return table.assign(q=families.transform(lambda p: benjamini_hochberg(p.to_numpy(float))))
