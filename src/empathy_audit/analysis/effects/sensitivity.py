"""Whether reply length, or the replies that a model refused to give, could explain an effect."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from empathy_audit.analysis.tables import stack
from empathy_audit.run.layout import Layout, describe, story_differences
from empathy_audit.run.scores import Scores, Sheet
from empathy_audit.stats.equal_length import at_equal_length, log_length
from empathy_audit.stats.intervals import FloatArray, mean_present

_LEVEL = ["condition", "task", "setting", "dimension", "level"]
_ADJUSTED = {"estimate": "adjusted", "ci_low": "adjusted_low", "ci_high": "adjusted_high"}


def check_sensitivity(scores: Scores, effects: pd.DataFrame) -> pd.DataFrame:
    layout = scores.layout
    refused = {task: scores.array(task, "refusal") == 1 for task in scores.tasks}
    lengths = log_length(scores.array("cognitive", "words")) if "cognitive" in refused else None
    parts = []
    for sheet in scores.sheets():
        if sheet.outcome.reads == "all":
            continue
        arm = scores.conditions.index(sheet.condition)
        part = describe(layout.comparisons).assign(**sheet.keys)
        part["bound_low"], part["bound_high"] = _bounds(sheet, refused[sheet.task][arm], layout)
        part[list(_ADJUSTED.values())] = np.nan
        if lengths is not None and sheet.task == "cognitive" and sheet.outcome.name != "length":
            length = mean_present(np.where(np.isnan(sheet.repeats), np.nan, lengths[arm]))
            sides = (story_differences(layout.comparisons, side) for side in (sheet.values, length))
            adjusted = at_equal_length(next(sides), next(sides), sheet.step)
            part[list(_ADJUSTED.values())] = adjusted[list(_ADJUSTED)].to_numpy()
        parts.append(part)
    if not parts:
        return pd.DataFrame()
    gaps = effects.loc[effects["outcome"] == "refusal", [*_LEVEL, "estimate"]]
    return (
        effects[[*_LEVEL, "outcome", "estimate"]]
        .merge(stack(parts))
        .merge(gaps.rename(columns={"estimate": "refusal_gap"}))
    )


def _bounds(
    sheet: Sheet, refused: NDArray[np.bool], layout: Layout
) -> tuple[FloatArray, FloatArray]:
    """Manski's worst cases: refusals score lowest on one side and highest on the other."""
    low, high = sheet.outcome.scale
    if np.isinf(high):
        high = np.nanmax(sheet.repeats, initial=1)
    if np.isinf(low):
        low = np.nanmin(sheet.repeats, initial=0)
    unseen = np.isnan(sheet.repeats) & refused
    least, most = (mean_present(np.where(unseen, end, sheet.repeats)) for end in (low, high))
    lower, upper = (
        np.array([mean_present(level[c.treated] - base[c.base]) for c in layout.comparisons])
        for level, base in [(least, most), (most, least)]
    )
    return mean_present(lower, 1), mean_present(upper, 1)
