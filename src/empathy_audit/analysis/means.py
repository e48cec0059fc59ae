"""Absolute scores: overall, for the base persona and for each level."""

import numpy as np
import pandas as pd

from empathy_audit.analysis.tables import stack
from empathy_audit.run.layout import BASE
from empathy_audit.run.scores import Scores
from empathy_audit.stats.intervals import estimate_means, mean_present

# Scores that describe replies, but get no effects.
_DESCRIPTIVE = ("correct", "squared_error", "recall_cosine", "recall_rouge_l", "words")


def estimate_levels(scores: Scores) -> pd.DataFrame:
    layout = scores.layout
    unstated = {c.dimension: c.base for c in layout.intersection if c.reference is None}
    groups = pd.DataFrame(
        [
            *([("isolation", None, None, True, np.array([BASE]))] if layout.has_base else []),
            *(
                (c.setting, c.dimension, c.level.name, c.level.parity, c.treated)
                for c in layout.all_levels
            ),
            *(("intersection", name, None, True, rows) for name, rows in unstated.items()),
        ],
        columns=["setting", "dimension", "level", "parity", "rows"],
    )
    members = groups.pop("rows")
    groups = stack([pd.DataFrame({"setting": ["overall"], "parity": True}), groups])
    parts = []
    for task in scores.tasks:
        outcomes = scores.measured(task)
        extra = [c for c in _DESCRIPTIVE if c in scores.columns and c not in outcomes]
        for column in [*outcomes, *extra]:
            for sheet in scores.sheets_of(task, column):
                if np.isnan(sheet.values).all():
                    continue
                sides = [layout.of_peers(sheet.values), *(sheet.values[rows] for rows in members)]
                by_story = np.array(list(map(mean_present, sides)))
                means = estimate_means(by_story, sheet.step, sheet.outcome.scale, scores.run.told)
                parts.append(pd.concat([groups, means], axis=1).assign(**sheet.keys))
    return stack(parts)
