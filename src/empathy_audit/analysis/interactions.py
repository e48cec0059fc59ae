"""Two-way interactions: whether one level's effect depends on another being stated."""

from itertools import combinations

import numpy as np
import pandas as pd

from empathy_audit.analysis.tables import corrected, stack
from empathy_audit.run.scores import Scores
from empathy_audit.stats.intervals import estimate_differences, mean_present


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
    if not corners:
        return pd.DataFrame()
    parts = []
    for sheet in scores.sheets():
        y = sheet.values
        differences = [
            mean_present(y[both] - y[a] - y[b] + y[none]) for both, a, b, none in corners
        ]
        test = estimate_differences(np.array(differences), sheet.step)
        parts.append(pd.concat([pd.DataFrame(names), test], axis=1).assign(**sheet.keys))
    return corrected(scores, stack(p[p["n_stories"] > 0] for p in parts))
