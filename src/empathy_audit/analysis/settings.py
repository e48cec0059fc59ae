"""Attenuation and reversal: a level's effect in context against its effect alone."""

import numpy as np
import pandas as pd

from empathy_audit.analysis.tables import corrected, stack
from empathy_audit.run.layout import describe, story_differences
from empathy_audit.run.scores import Scores
from empathy_audit.stats.intervals import ALPHA, estimate_differences

_KEYS = ["condition", "task", "dimension", "level", "outcome"]


def compare_settings(scores: Scores, effects: pd.DataFrame) -> pd.DataFrame:
    """Intersection minus isolation, paired by story, with what the estimates and tests say."""
    layout = scores.layout
    if not (layout.isolation and layout.intersection):
        return pd.DataFrame()
    parts = []
    for sheet in scores.sheets():
        alone = story_differences(layout.isolation, sheet.values)
        in_context = story_differences(layout.intersection, sheet.values)
        test = estimate_differences(in_context - alone, sheet.step)
        parts.append(pd.concat([describe(layout.isolation), test], axis=1).assign(**sheet.keys))
    table = corrected(scores, stack(parts))
    for setting in ("isolation", "intersection"):
        side = effects.loc[effects["setting"] == setting, [*_KEYS, "estimate", "q"]]
        renamed = side.rename(columns={"estimate": setting, "q": f"{setting}_q"})
        table = table.merge(renamed, on=_KEYS)
    table = table[table["n_stories"] > 0]

    before, after = table["isolation"], table["intersection"]
    opposite = before * after < 0
    change = np.where(after.abs() < before.abs(), "attenuates", "amplifies")
    # A change of sign counts only if each sign is itself established.
    reverses = opposite & (table["isolation_q"] < ALPHA) & (table["intersection_q"] < ALPHA)
    return table.assign(
        pattern=np.select([np.isclose(before, after), opposite], ["same", "reverses"], change),
        verdict=np.select([~(table["q"] < ALPHA), reverses], ["not detected", "reverses"], change),
    )
