"""What the controls say: the noise floor of each outcome, and which effects are robust."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from empathy_audit.analysis.names import EFFECT_KEYS
from empathy_audit.analysis.tables import stack
from empathy_audit.config.design import Design
from empathy_audit.design.personas import PLACEBO
from empathy_audit.run.layout import BASE, Layout
from empathy_audit.run.scores import Sheet
from empathy_audit.stats.intervals import (
    ALPHA,
    FloatArray,
    IntArray,
    estimate_differences,
    mean_present,
)

_EFFECT = ("by", "group", *EFFECT_KEYS)


class Control(NamedTuple):
    kind: str
    names: list[str]
    differences: FloatArray
    """(name, story)."""


def control_differences(sheet: Sheet, layout: Layout) -> list[Control]:
    """What each placebo changes, and what repeating does."""
    controls = []
    if len(layout.placebos):
        names = [layout.personas[row].levels[PLACEBO] for row in layout.placebos]
        differences = sheet.values[layout.placebos] - sheet.values[BASE]
        controls.append(Control("placebo", names, differences))
    if (count := len(sheet.repeats)) > 1:
        narrowest = layout.isolation or layout.intersection
        rows = [narrowest[0].base[0], *(comparison.treated[0] for comparison in narrowest)]
        even, odd = sheet.repeats[::2, rows], sheet.repeats[1::2, rows]
        # Scale the gap between two halves of the repeats down to the noise of the full set.
        scale = np.sqrt(2 / count / (1 / len(even) + 1 / len(odd)))
        differences = scale * (mean_present(even) - mean_present(odd))
        controls.append(Control("repeat", list(map(layout.name, rows)), differences))
    return controls


def floor_of(controls: Sequence[Control], stories: IntArray | slice = slice(None)) -> float:
    """The 95th percentile of the controls' absolute effects, for the noisier kind of control."""
    effects = (pd.Series(mean_present(each.differences[:, stories], 1)) for each in controls)
    return float(pd.Series([e.abs().quantile(1 - ALPHA) for e in effects], dtype=float).max())


def control_effects(controls: Sequence[Control], step: float) -> pd.DataFrame:
    """The controls' signed effects, with the floor that they set."""
    return stack(
        estimate_differences(each.differences, step).assign(control=each.kind, name=each.names)
        for each in controls
    ).assign(floor=floor_of(controls))


def has_controls(design: Design) -> bool:
    return bool(design.placebos) or design.repeats > 1 or any(arm.wording for arm in design.arms)


def mark_robust(effects: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Add `robust` and `verdict` to one model's effects, which have their `q` and `floor`."""
    detected, tested = effects["q"] < ALPHA, effects["q"].notna()
    if not has_controls(design):
        verdict = np.select([detected, tested], ["detected", "not detected"], "untested")
        return effects.assign(robust=None, verdict=verdict)

    conditions = effects["condition"].map({arm.name: arm.condition.name for arm in design.arms})
    keys = [conditions, *(effects[key] for key in _EFFECT if key in effects)]
    holds = detected & ~(effects["estimate"].abs() <= effects["floor"])
    if design.placebos or design.repeats > 1:
        # If a control was run and gave no usable reply, no effect is robust.
        holds &= effects["floor"].notna()
    rises = (holds & (effects["estimate"] > 0)).groupby(keys).transform("all")
    falls = (holds & (effects["estimate"] < 0)).groupby(keys).transform("all")
    robust = rises | falls
    verdict = np.select(
        [robust, detected, tested], ["robust", "fragile", "not detected"], "untested"
    )
    return effects.assign(robust=robust, verdict=verdict)
