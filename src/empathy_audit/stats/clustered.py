"""Intervals for ratings, which share both stories and raters.

The variance is clustered both ways (Cameron, Gelbach and Miller 2011), with each cluster's sum
scaled up for its leverage (Bell and McCaffrey 2002).
docs/measurements/error-rates.md gives the coverage.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from empathy_audit.stats.intervals import (
    RULE_OF_THREE,
    FloatArray,
    IntArray,
    critical_t,
    two_sided_p,
)

_TINY = 1e-12


@dataclass(frozen=True)
class Term:
    """A statistic, with how much each row moves it. Terms are added to make a contrast."""

    value: float
    influence: FloatArray
    leverage: FloatArray
    story: IntArray
    rater: IntArray
    unseen: float = 0.0
    """Extra variance for rating values that the sample happens to lack.

    Without it, ratings that are all equal would get an interval of zero width.
    """

    def times(self, factor: float) -> "Term":
        return replace(
            self,
            value=self.value * factor,
            influence=self.influence * factor,
            unseen=self.unseen * factor**2,
        )


class Estimate(NamedTuple):
    estimate: float
    ci_low: float
    ci_high: float
    p: float


def mean_term(rows: pd.DataFrame, values: FloatArray, weights: FloatArray | None = None) -> Term:
    """The mean of `values`, one for each of `rows`, which have `story_code` and `rater_code`."""
    shares = np.full(len(values), 1 / len(values)) if weights is None else weights / weights.sum()
    mean = float(shares @ values)
    differing = len(values) - np.unique(values, return_counts=True)[1].max()
    unseen = RULE_OF_THREE * (shares @ shares) ** 2 / (differing + 1)
    return Term(mean, shares * (values - mean), shares, *_codes(rows), float(unseen))


def slope_term(rows: pd.DataFrame, x: FloatArray, y: FloatArray) -> Term:
    """The least-squares slope of `y` on `x`, which must vary."""
    x, y = x - x.mean(), y - y.mean()
    weights = x / (x @ x)
    slope = float(weights @ y)
    unseen = RULE_OF_THREE * (weights @ weights) / len(x) if not y.any() else 0.0
    leverage = 1 / len(x) + weights * x
    return Term(slope, weights * (y - slope * x), leverage, *_codes(rows), float(unseen))


def _codes(rows: pd.DataFrame) -> tuple[IntArray, IntArray]:
    return rows["story_code"].to_numpy(np.intp), rows["rater_code"].to_numpy(np.intp)


def estimate_sum(*terms: Term) -> Estimate:
    """The sum of the terms. It has no interval if any of them rests on one story or one rater."""
    value = sum(term.value for term in terms)
    variance, df = _variance(terms)
    se = np.sqrt(variance + sum(term.unseen for term in terms) + _TINY**2)
    half = float(critical_t(df) * se)
    return Estimate(value, value - half, value + half, float(two_sided_p(value / se, df)))


def estimate_gain(term: Term, baseline: Term) -> Estimate:
    """`term / baseline - 1`, with an interval from the log of the ratio."""
    if not (term.value and baseline.value):
        return Estimate(-1.0 if baseline.value else np.nan, np.nan, np.nan, np.nan)
    log = estimate_sum(term.times(1 / term.value), baseline.times(-1 / baseline.value))
    ratio = term.value / baseline.value
    low, high = ratio * np.exp([log.ci_low, log.ci_high])
    return Estimate(ratio - 1, low - 1, high - 1, np.nan)


def estimate_share(term: Term) -> Estimate:
    """Wilson's interval for a share, using the effective number of independent ratings."""
    share, n = min(term.value, 1.0), float(len(term.influence))
    variance, df = _variance([term])
    if variance > _TINY:
        n = min(n, share * (1 - share) / variance)
    pull = float(critical_t(df)) ** 2 / n
    centre, half = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return Estimate(share, (centre - half) / (1 + pull), (centre + half) / (1 + pull), np.nan)


def estimate_spearman(rows: pd.DataFrame, x: FloatArray, y: FloatArray) -> Estimate:
    """Rank correlation, with an interval on Fisher's scale. Both `x` and `y` must vary."""
    a, b = (pd.Series(values).rank().to_numpy() for values in (x, y))
    a, b = (a - a.mean()) / a.std(), (b - b.mean()) / b.std()
    r, n = float(np.mean(a * b)), len(a)
    if abs(r) > 1 - 1e-9:
        return Estimate(r, np.nan, np.nan, np.nan)
    influence = (a * b - r * (a**2 + b**2) / 2) / (n * (1 - r**2))
    z = estimate_sum(Term(float(np.arctanh(r)), influence, np.full(n, 1 / n), *_codes(rows)))
    return Estimate(r, float(np.tanh(z.ci_low)), float(np.tanh(z.ci_high)), z.p)


def _variance(terms: Sequence[Term]) -> tuple[float, FloatArray]:
    stories = np.concatenate([term.story for term in terms])
    raters = np.concatenate([term.rater for term in terms])
    both = stories * (np.ptp(raters) + 1) + raters
    (by_story, story_df), (by_rater, rater_df), (by_both, _) = (
        _one_way(terms, clusters) for clusters in (stories, raters, both)
    )
    # The two-way variance is a difference of noisy sums and can be far too small, or negative. So
    # it is never less than the smaller one-way variance.
    variance = max(by_story + by_rater - by_both, min(by_story, by_rater))
    return variance, np.asarray(np.minimum(story_df, rater_df))


def _one_way(terms: Sequence[Term], clusters: IntArray) -> tuple[float, float]:
    """The variance clustered one way, and its Welch-Satterthwaite degrees of freedom."""
    names, codes = np.unique(clusters, return_inverse=True)
    sums, weight, lost = np.zeros(len(names)), np.zeros(len(names)), 0.0
    ends = np.cumsum([len(term.influence) for term in terms])
    for term, own in zip(terms, np.split(codes, ends[:-1]), strict=True):
        leverage = np.bincount(own, term.leverage, len(names))
        if leverage.max() > 1 - 1e-9:
            return np.nan, np.nan
        sums += np.bincount(own, term.influence, len(names)) / np.sqrt(1 - leverage)
        size = term.influence @ term.influence + term.unseen + _TINY
        weight += size * leverage / leverage.sum()
        lost += size * (leverage @ leverage) / leverage.sum()
    df = weight.sum() * (weight.sum() - lost) / (weight @ weight)
    return float(sums @ sums), max(float(df), 1.0)
