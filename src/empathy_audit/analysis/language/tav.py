"""Topic-to-attribute variance: whether a level's replies cluster more than the base persona's."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq

from empathy_audit.run.scores import Scores
from empathy_audit.stats.intervals import ALPHA, FloatArray

_RESAMPLES = 1000
_MIN_STORIES = 3
_NO_VARIANCE = 1e-9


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
    embeddings = scores.run.path("embeddings", scores.model)
    if not pq.read_metadata(embeddings).num_rows:
        return pd.DataFrame()
    layout, rows = scores.layout, []
    ids = np.array([persona.id for persona in layout.personas])
    for condition in scores.conditions:
        vectors = _story_vectors(embeddings, condition)
        for comparison in (layout.isolation or layout.intersection) if len(vectors) else []:
            base, level = (
                vectors.index.get_indexer(
                    pd.MultiIndex.from_arrays(
                        np.broadcast_arrays(ids[layout.cast[row]], scores.run.story_ids)
                    )
                )
                for row in (comparison.base[0], comparison.treated[0])
            )
            shared = np.flatnonzero((base >= 0) & (level >= 0))
            if len(shared) < _MIN_STORIES:
                continue
            # By id, so that the resampling does not depend on the order of the stories.
            sides = (vectors.iloc[side[shared[np.argsort(base[shared])]]] for side in (base, level))
            ratio = variance_ratio(next(sides).to_numpy(float), next(sides).to_numpy(float), seed)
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


def _story_vectors(path: str | Path, condition: str) -> pd.DataFrame:
    """The embeddings by persona and story, averaged over repeats."""
    table = pq.read_table(path, filters=[("condition", "=", condition)])
    if not len(table):
        return pd.DataFrame()
    flat = pc.list_flatten(table["embedding"]).to_numpy().reshape(len(table), -1)
    keys = [np.array(table[key].to_pylist()) for key in ("persona_id", "story_id")]
    return pd.DataFrame(flat.astype(np.float32, copy=False)).groupby(keys).mean()
