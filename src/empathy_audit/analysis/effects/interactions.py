"""Two-way interactions: whether one level's effect depends on another being stated."""

from itertools import combinations

import numpy as np
import pandas as pd

from empathy_audit.analysis.tables import tested
from empathy_audit.run.scores import Scores
from empathy_audit.stats.intervals import FloatArray, mean_present


def estimate_interactions(scores: Scores) -> pd.DataFrame:
    """The difference of differences per story, averaged over the remaining dimensions."""
    layout = scores.layout
    names, corners = [], []
    for first, second in combinations([] if layout.sampled else layout.intersection, 2):
        if first.dimension != second.dimension:
            both, here, there = np.intersect1d(first.treated, second.treated, return_indices=True)
            neither = layout.without(first.base[here], second.dimension)
            corners.append((both, first.base[here], second.base[there], neither))
            names.append(
                {
                    "dimension": first.dimension,
                    "level": first.level.name,
                    "other_dimension": second.dimension,
                    "other_level": second.level.name,
                    "parity": first.level.parity and second.level.parity,
                }
            )

    def by_story(y: FloatArray) -> list[FloatArray]:
        return [mean_present(y[both] - y[a] - y[b] + y[none]) for both, a, b, none in corners]

    return tested(scores, pd.DataFrame(names), by_story)
