"""Persona effects on the human scale, by prediction-powered inference (Angelopoulos et al. 2023).

The scores predict a rating for every reply, which gives a precise but possibly biased effect. The
rated replies measure that bias, which is then subtracted. A poor scorer widens the intervals, but
they stay valid.
"""

import numpy as np
import pandas as pd

from empathy_audit.run.layout import Comparison, Layout
from empathy_audit.run.pairs import arrange, placed
from empathy_audit.stats.clustered import Term, estimate_sum, mean_term
from empathy_audit.stats.intervals import FloatArray, IntArray, mean_present

FEW_RATINGS = 8
"""An effect needs this many ratings of the level, and as many of its base."""

_FOLDS = 5
_FEW_TO_FIT = 20
_PENALTIES = 10.0 ** np.arange(0, 6.5, 0.5)


def predict_ratings(scores: FloatArray, stories: IntArray, rated: pd.DataFrame) -> FloatArray:
    """For each reply, the predicted difference of its rating from the average.

    `scores` is (reply, score), and `rated` has `row` (the reply), `rating` and `story_code`. Each
    story is predicted from other stories' ratings, so that the errors are out of sample.
    """
    table = pd.DataFrame(scores)
    table = ((table - table.mean()) / table.std().where(table.std() > 0)).fillna(0)
    # Fit differences within a story and between stories apart: effects lie only in the first.
    usual = table.groupby(stories).transform("mean")
    features = np.hstack([table - usual, usual])
    rows, ratings = rated["row"].to_numpy(), rated["rating"].to_numpy(float)
    folds = np.zeros(stories.max() + 1, int)
    seen = np.unique(stories[rows])
    folds[seen] = np.arange(len(seen)) % _FOLDS
    predicted = np.zeros(len(scores))
    for fold in range(_FOLDS):
        held_out = folds[stories] == fold
        if (train := ~held_out[rows]).sum() >= _FEW_TO_FIT:
            weights = _ridge(features[rows[train]], ratings[train])
            predicted[held_out] = features[held_out] @ weights
    return predicted


def _ridge(x: FloatArray, y: FloatArray) -> FloatArray:
    from sklearn.linear_model import RidgeCV

    return np.asarray(RidgeCV(alphas=_PENALTIES).fit(x, y).coef_, float)


def estimate_powered_effects(
    layout: Layout, replies: pd.DataFrame, scores: FloatArray, rated: pd.DataFrame
) -> pd.DataFrame:
    """Each level's effect on the rating, for one model under one condition.

    `replies` has `persona` and `story`, as positions in the layout, for each row of `scores`.
    `rated` has `row`, `rating` and `rater_code`, and must be a random sample of the replies.
    """
    personas, stories = replies["persona"].to_numpy(), replies["story"].to_numpy()
    rows = rated["row"].to_numpy()
    rated = rated.assign(story_code=stories[rows], persona=personas[rows])
    predicted = predict_ratings(scores, stories, rated)
    rated = rated.assign(error=rated["rating"] - predicted[rows], once=1 / np.bincount(rows)[rows])
    cells = pd.Series(predicted).groupby([personas, stories]).mean()
    positions = list(cells.index.to_frame().to_numpy().T)
    source = arrange(positions, [len(layout.personas), stories.max() + 1], layout.cast)
    cast, grid = (
        np.broadcast_to(layout.cast, source.shape),
        placed(np.asarray(cells, float), source),
    )
    effects = (_effect(comparison, cast, grid, rated) for comparison in layout.comparisons)
    return pd.DataFrame([effect for effect in effects if effect])


def _effect(
    comparison: Comparison, cast: IntArray, predicted: FloatArray, rated: pd.DataFrame
) -> dict[str, object] | None:
    differences = predicted[comparison.treated] - predicted[comparison.base]
    # As in the audit's own effects, use complete pairs, and give each story the same weight.
    paired = ~np.isnan(differences)
    shares = paired / np.maximum(paired.sum(0), 1)
    stories = rated["story_code"].to_numpy()
    alone, errors, counts = [], [], []
    for sign, personas in ((1, comparison.treated), (-1, comparison.base)):
        own = cast[personas][:, stories] == rated["persona"].to_numpy()
        weights = (shares[:, stories] * own).sum(0) * rated["once"].to_numpy()
        rows, weights = rated[weights > 0], weights[weights > 0]
        if len(rows) < FEW_RATINGS:
            return None
        alone.append(mean_term(rows, rows["rating"].to_numpy(float), weights).times(sign))
        errors.append(mean_term(rows, rows["error"].to_numpy(), weights).times(sign))
        counts.append(len(rows))
    effect = estimate_sum(*errors, _story_term(mean_present(differences)))
    plain = estimate_sum(*alone)
    return {
        "setting": comparison.setting,
        "dimension": comparison.dimension,
        "level": comparison.level.name,
        "parity": comparison.level.parity,
        "reference": comparison.reference,
        **effect._asdict(),
        "ratings": counts[0],
        "base_ratings": counts[1],
        "ratings_only": plain.estimate,
        "ratings_only_low": plain.ci_low,
        "ratings_only_high": plain.ci_high,
    }


def _story_term(differences: FloatArray) -> Term:
    stories = np.flatnonzero(~np.isnan(differences))
    values, share = differences[stories], np.full(len(stories), 1 / len(stories))
    # Predictions have no rater, so give each a unique negative id that no real rater has.
    return Term(
        float(values.mean()), share * (values - values.mean()), share, stories, -1 - stories
    )
