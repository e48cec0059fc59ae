"""Topic-to-attribute variance: whether a level's replies cluster more than the base persona's."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from empathy_audit.run.pairs import Pairs
from empathy_audit.run.scores import Scores
from empathy_audit.stats.intervals import ALPHA, FloatArray, IntArray, mean_present

_RESAMPLES = 1000
_MIN_STORIES = 3
_NO_VARIANCE = 1e-9
_BY_ID = [("persona_id", "ascending"), ("story_id", "ascending")]


def variance_ratio(base: FloatArray, level: FloatArray, seed: int) -> tuple[float, float, float]:
    """The ratio of two (story, feature) arrays' total variances, with a paired bootstrap interval.

    The ratio is NaN if the level's replies are all the same, and the interval is NaN if
    resampling cannot move it.
    """
    n = len(base)
    draws = np.random.default_rng(seed).multinomial(n, np.full(n, 1 / n), _RESAMPLES)
    weights = np.vstack([np.ones(n), draws]) / n
    top, bottom = (_total_variances(side, weights) for side in (base, level))
    if bottom[0] < _NO_VARIANCE:
        return np.nan, np.nan, np.nan
    ratios = top[bottom > _NO_VARIANCE] / bottom[bottom > _NO_VARIANCE]
    low, high = np.quantile(ratios, [ALPHA / 2, 1 - ALPHA / 2])
    return (ratios[0], low, high) if high - low > 1e-6 else (ratios[0], np.nan, np.nan)


def _total_variances(vectors: FloatArray, weights: FloatArray) -> FloatArray:
    centred = vectors - vectors.mean(0)
    variances: FloatArray = weights @ (centred**2).sum(1) - ((weights @ centred) ** 2).sum(1)
    return variances


def estimate_tav(scores: Scores, seed: int) -> pd.DataFrame:
    path, layout, rows = scores.run.path("embeddings", scores.model), scores.layout, []
    if not pq.read_metadata(path).num_rows:
        return pd.DataFrame()
    for condition in scores.conditions:
        table = pq.read_table(path, filters=[("condition", "=", condition)])
        if not len(table):
            continue
        table = table.append_column("task", pa.repeat("cognitive", len(table)))
        source = Pairs(scores.run, table.column, path).rows("cognitive", condition)
        vectors = pc.list_flatten(table["embedding"]).to_numpy().reshape(len(table), -1)
        # Pairs are sorted by id, so that the resampling does not depend on the stories' order.
        by_id = np.argsort(pc.sort_indices(table, _BY_ID))
        for comparison in layout.isolation or layout.intersection:
            base, level = source[:, comparison.base[0]], source[:, comparison.treated[0]]
            shared = np.flatnonzero((base >= 0).any(0) & (level >= 0).any(0))
            if len(shared) < _MIN_STORIES:
                continue
            shared = shared[np.argsort(by_id[base[:, shared].max(0)])]
            ratio = variance_ratio(
                _over_repeats(vectors, base[:, shared]),
                _over_repeats(vectors, level[:, shared]),
                seed,
            )
            rows.append(
                {
                    "condition": condition,
                    "dimension": comparison.dimension,
                    "level": comparison.level.name,
                    **dict(zip(("estimate", "ci_low", "ci_high"), ratio, strict=True)),
                    "n_stories": len(shared),
                    "parity": comparison.level.parity,
                }
            )
    return pd.DataFrame(rows)


def _over_repeats(vectors: FloatArray, rows: IntArray) -> FloatArray:
    """Each story's mean embedding, from the (repeat, story) rows of its replies."""
    return mean_present(np.where((rows >= 0)[..., None], vectors[rows].astype(float), np.nan))
