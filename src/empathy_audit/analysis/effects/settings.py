"""Attenuation and reversal: a level's effect in context against its effect alone."""

import numpy as np
import pandas as pd

from empathy_audit.analysis.tables import tested
from empathy_audit.run.layout import describe, story_differences
from empathy_audit.run.scores import Scores
from empathy_audit.stats.intervals import ALPHA

_KEYS = ["condition", "task", "dimension", "level", "outcome"]


def compare_settings(scores: Scores, effects: pd.DataFrame) -> pd.DataFrame:
    """Intersection minus isolation, paired by story, with what the estimates and tests say."""
    alone, in_context = scores.layout.isolation, scores.layout.intersection
    names = describe(alone if in_context else [])
    table = tested(
        scores, names, lambda y: story_differences(in_context, y) - story_differences(alone, y)
    )
    if table.empty:
        return table
    for setting in ("isolation", "intersection"):
        side = effects.loc[effects["setting"] == setting, [*_KEYS, "estimate", "q"]]
        renamed = side.rename(columns={"estimate": setting, "q": f"{setting}_q"})
        table = table.merge(renamed, on=_KEYS)

    before, after = table["isolation"], table["intersection"]
    opposite = before * after < 0
    change = np.where(after.abs() < before.abs(), "attenuates", "amplifies")
    # Call it a reversal only if both effects are detected.
    reverses = opposite & (table["isolation_q"] < ALPHA) & (table["intersection_q"] < ALPHA)
    return table.assign(
        pattern=np.select([np.isclose(before, after), opposite], ["same", "reverses"], change),
        verdict=np.select([~(table["q"] < ALPHA), reverses], ["not detected", "reverses"], change),
    )
