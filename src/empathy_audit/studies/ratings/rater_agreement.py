"""How far raters agree with one another, and scorers with raters."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from empathy_audit.stats.clustered import estimate_spearman
from empathy_audit.stats.concordance import alpha_of_units
from empathy_audit.stats.intervals import ALPHA
from empathy_audit.studies.ratings.sources import by_source

ALL = "(all)"
FEW_REPLIES = 10
_RESAMPLES = 400


def _pooled_and_apart(ratings: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """All ratings, and then each source's alone, since differences between sources inflate
    agreement.
    """
    yield ALL, ratings
    if len(sources := by_source(ratings)) > 1:
        yield from sources.items()


def overlapping(ratings: pd.DataFrame) -> pd.DataFrame:
    """The ratings of replies that two or more raters rated."""
    once = ratings.drop_duplicates(["reply_code", "rater_code"])
    return once[once.duplicated("reply_code", keep=False)]


def rater_agreement(ratings: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Ordinal Krippendorff's alpha, and the share of pairs of ratings that are the same."""
    records = []
    for source, rows in _pooled_and_apart(overlapping(ratings)):
        sizes, alike = rows.value_counts("reply_code"), rows.value_counts(["reply_code", "rating"])
        if len(sizes) >= FEW_REPLIES:
            same = (alike * (alike - 1)).sum() / (sizes * (sizes - 1)).sum()
            alpha = alpha_of_units(rows["reply_code"], rows["rating"], "ordinal")
            records.append((source, len(sizes), same, alpha, *_alpha_interval(rows, seed)))
    return pd.DataFrame(
        records, columns=["source", "replies", "same_rating", "alpha", "ci_low", "ci_high"]
    )


def _alpha_interval(rows: pd.DataFrame, seed: int) -> tuple[float, float]:
    rng = np.random.default_rng(seed)
    stories = [np.asarray(at) for at in rows.groupby("story_code").indices.values()]
    replies, ratings = rows["reply_code"].to_numpy(), rows["rating"].to_numpy(float)
    alphas = np.empty(_RESAMPLES)
    for resample in range(_RESAMPLES):
        drawn = [stories[n] for n in rng.integers(len(stories), size=len(stories))]
        at = np.concatenate(drawn)
        # A story that is drawn twice must count as new replies, not as more raters of the same
        # ones.
        copy = np.repeat(np.arange(len(drawn)), list(map(len, drawn)))
        units = copy * (replies.max() + 1) + replies[at]
        alphas[resample] = alpha_of_units(units.tolist(), ratings[at].tolist(), "ordinal")
    alphas = alphas[~np.isnan(alphas)]
    if len(np.unique(alphas)) < 2:
        return np.nan, np.nan
    low, high = np.quantile(alphas, [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)


def scorer_agreement(ratings: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Spearman's correlation of each column of `scores`, indexed as `ratings` is, with them."""
    records = []
    for outcome in scores.columns:
        scored = ratings.assign(x=scores[outcome]).dropna(subset="x")
        for source, rows in _pooled_and_apart(scored):
            if len(rows) >= FEW_REPLIES and rows[["x", "rating"]].nunique().min() > 1:
                x, y = rows["x"].to_numpy(float), rows["rating"].to_numpy(float)
                records.append((outcome, source, len(rows), *estimate_spearman(rows, x, y)[:3]))
    return pd.DataFrame(
        records, columns=["outcome", "source", "ratings", "spearman", "ci_low", "ci_high"]
    )
