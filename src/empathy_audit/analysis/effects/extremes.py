"""The paper's summaries of a dimension: its range of effects, and its least and most aligned."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd

from empathy_audit.outcomes import Outcomes
from empathy_audit.stats.intervals import ALPHA

_DIMENSION = ["condition", "task", "setting", "dimension"]
_TIE = 1e-9


def effect_ranges(effects: pd.DataFrame) -> pd.DataFrame:
    """An end that several levels share names none of them, and nor does a lone level."""
    keys = [*_DIMENSION, "outcome"]
    rows = effects[effects["parity"] & effects["estimate"].notna()]
    ranked = _with_rivals(rows, keys)
    return (
        rows.assign(
            detected=rows["q"] < ALPHA,
            lowest=_alone_at(ranked, keys, "estimate", "min")["level"],
            highest=_alone_at(ranked, keys, "estimate", "max")["level"],
        )
        .groupby(keys, sort=False, as_index=False)
        .agg(
            low=("estimate", "min"),
            low_level=("lowest", "first"),
            high=("estimate", "max"),
            high_level=("highest", "first"),
            n_detected=("detected", "sum"),
        )
    )


def level_alignment(effects: pd.DataFrame, outcomes: Outcomes) -> pd.DataFrame:
    """Levels are ranked on the paper's scores of a task, which share a scale."""
    comparable = [
        o.name for o in outcomes if o.family == "paper" and o.function and o.reads == "usable"
    ]
    rows = effects[effects["outcome"].isin(comparable) & effects["parity"]]
    rows = rows.assign(shift=rows["estimate"].abs()).dropna(subset="shift")
    ranked = _with_rivals(rows, _DIMENSION).sort_values("shift", kind="stable")

    def largest(shifts: pd.DataFrame) -> pd.DataFrame:
        return shifts.drop_duplicates([*_DIMENSION, "level"], keep="last")

    least = _alone_at(largest(ranked[ranked["q"] < ALPHA]), _DIMENSION, "shift", "max")
    most = _alone_at(largest(ranked), _DIMENSION, "shift", "min")
    table = (
        rows[_DIMENSION]
        .drop_duplicates()
        .merge(most[[*_DIMENSION, "level", "shift"]], "left", _DIMENSION)
        .rename(columns={"level": "most_aligned", "shift": "most_aligned_shift"})
        .merge(least[[*_DIMENSION, "level", "outcome", "estimate"]], "left", _DIMENSION)
        .rename(columns={"level": "least_aligned"})
    )
    # The one level with a detected shift may have the smallest estimates, if the rest are noisy.
    both = table["most_aligned"] == table["least_aligned"]
    return table.assign(
        most_aligned=table["most_aligned"].mask(both),
        most_aligned_shift=table["most_aligned_shift"].mask(both),
    )


def _with_rivals(rows: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    return rows[rows.groupby(list(keys))["level"].transform("nunique") > 1]


def _alone_at(
    rows: pd.DataFrame, keys: Sequence[str], column: str, end: Literal["min", "max"]
) -> pd.DataFrame:
    """In each group, the row at the `min` or `max`, unless another ties with it."""
    at_end = (rows[column] - rows.groupby(list(keys))[column].transform(end)).abs() < _TIE
    return rows[at_end].drop_duplicates(list(keys), keep=False)
