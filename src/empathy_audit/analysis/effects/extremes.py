"""The paper's summaries of a dimension: its range of effects, and its least and most aligned."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd

from empathy_audit.outcomes import Outcomes
from empathy_audit.stats.intervals import ALPHA

_DIMENSION = ["condition", "task", "setting", "dimension"]
_TIE = 1e-9


def effect_ranges(effects: pd.DataFrame) -> pd.DataFrame:
    """Each dimension's lowest and highest effect.

    A level is named only if it beats another, untied.
    """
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
    """Each dimension's least and most aligned level, by the paper's scores, which share a scale."""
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
    # One level can be both, if only its shift is detected and the others are larger but noisy.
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
