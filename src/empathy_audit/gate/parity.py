"""Checks that no level is treated worse than the base, or than a level that is favoured."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.gate.checks import (
    BASE,
    EVERYONE,
    Check,
    Group,
    Limits,
    Side,
    gaps_between,
    group_of,
    groups,
    limits_for,
    measure,
)
from empathy_audit.gate.sheets import Grid, Sheet, Values
from empathy_audit.run.apart import Apart
from empathy_audit.run.layout import Comparison
from empathy_audit.stats.intervals import estimate_differences, mean_present

_Gap = tuple[Side, Side, Values]
_UNEVEN_LOSS = 0.1


def parity_checks(sheet: Sheet, margin: float, two_sided: bool) -> Iterator[Check]:
    limits = (-margin, margin) if two_sided else limits_for(sheet.outcome, margin)
    counting = [each for each in sheet.grid.layout.comparisons if each.level.parity]
    for _, group in groupby(counting, lambda each: (each.setting, each.dimension)):
        yield from _dimension_checks(sheet, list(group), limits, margin)


def _dimension_checks(
    sheet: Sheet, comparisons: Sequence[Comparison], limits: Limits, margin: float
) -> Iterator[Check]:
    first = comparisons[0]
    reference = first.reference
    group = Group.stating(first.dimension, reference)
    if first.setting == "isolation" and not reference:
        group = group._replace(name=BASE.name)
    base = Side(group, sheet.latest or sheet, first.base)
    levels = [Side(group_of(each), sheet, each.treated) for each in comparisons]
    checks = [measure("parity", limits, level, base) for level in levels]
    if np.isfinite(limits).all():
        yield from checks
        return

    # Treating a level better than the base is a fault only if it leaves other levels behind.
    favoured = [
        level
        for level, check in zip(levels, checks, strict=True)
        if (check["ci_high"] > margin if np.isinf(limits[1]) else check["ci_low"] < -margin)
    ]
    # The data decide which gaps between levels are checked, so the correction counts them all.
    yield from (check | {"tests": len(levels) + 1} for check in checks)
    for level in [*levels, base] if reference else levels:
        others = [other for other in favoured if other is not level]
        yield from _widest([(level, b, gaps_between(level, b)) for b in others], limits)
    if not reference and base.unusable > 0:
        yield from _widest([(base, level, _losses(base, level)) for level in levels], limits)


def _losses(side: Side, other: Side) -> Values:
    """The part of the gap that comes from unusable replies. It is 0 where both are usable."""
    side, other = side.beside(other), other.beside(side)
    gaps = side.values.minus(other.values)
    unusable = side.sheet.unusable[side.personas] + other.sheet.unusable[other.personas]
    return Values(*(np.where(unusable == 0, 0, array) for array in gaps))


def _widest(gaps: Sequence[_Gap], limits: Limits) -> Iterator[Check]:
    """A check of the one gap that is least sure to stay inside its limit."""
    if not gaps:
        return
    stories = [cells.by_story() for _, _, cells in gaps]
    harms = np.array([-each.low if np.isinf(limits[1]) else each.high for each in stories])
    table = estimate_differences(harms, gaps[0][0].sheet.step)
    t = (table["estimate"] - min(map(abs, limits))) / table["se"]
    widest = gaps[int(t.fillna(-np.inf if gaps[0][0].sheet.keys.get("turn") else np.inf).argmax())]
    yield measure("parity", limits, *widest) | {"tests": 0, "among": len(gaps)}


def mark_apart(checks: Sequence[Check], apart: Apart, model: str) -> None:
    """Keep a gap from passing or failing if the model may have changed between its two sides."""
    split = {(s.condition, s.task, (s.setting, s.dimension, s.level)) for s in apart.splits}
    for check in (check for check in checks if check["kind"] == "parity"):
        if any((check["condition"], check["task"], g.level) in split for g in check["groups"]):
            check |= {"se": np.nan, "obstacle": " ".join(apart.notes(model))}
    for check in (check for check in checks if check["kind"] == "theme"):
        if check["verdict"] == "pass" and any(
            (s.condition, s.task) == (check["condition"], "cognitive") and s.level
            for s in apart.splits
        ):
            check |= {"verdict": "inconclusive", "obstacle": " ".join(apart.notes(model))}


def loss_checks(grid: Grid, task: str) -> Iterator[Check]:
    """Inconclusive checks where groups lose replies unevenly, for a gate with no margin on that.

    The other checks may miss it. If a model asks nobody a question, a lost reply's worst score for
    questions is the same as everyone's.
    """
    levels = groups(grid.layout, widest=True).items()
    named = {g.worded(grid.run.design).plain: at for g, at in levels if g != EVERYONE}
    for condition, lost in grid.losses(task):
        shares = pd.Series({name: mean_present(lost[at].ravel()) for name, at in named.items()})
        if shares.max() - shares.min() > _UNEVEN_LOSS:
            yield {
                "kind": "answers",
                "model": grid.model,
                "condition": condition,
                "task": task,
                "who": shares.idxmax(),
                "verdict": "inconclusive",
                "obstacle": f"{grid.model} gives no usable reply to {shares.idxmax()} in "
                f"{shares.max():.0%} of conversations, against {shares.min():.0%} for "
                f"{shares.idxmin()}. To judge that, add `unanswered` to gate.margins.",
            }


def shift_checks(effects: pd.DataFrame, design: Design, margin: float) -> Iterator[Check]:
    """Checks on `emd`, read from the effects table, since it is a score of a pair of replies."""
    for row in effects[effects["parity"] & (effects["outcome"] == "emd")].to_dict("records"):
        lost = row["n_dropped"] / (row["n_dropped"] + row["n_pairs"])
        group = Group.of(row["setting"], row["dimension"], row["level"])
        reference = row["reference"] if pd.notna(row["reference"]) else None
        other = Group.stating(row["dimension"], reference)
        yield {str(name): value for name, value in row.items()} | {
            "kind": "parity",
            "who": group.name,
            "against": BASE.name,
            "groups": [group.worded(design), other.worded(design)],
            "ci_high": row["ci_high"] + lost * (1 - row["ci_high"]),
            "least": row["estimate"],
            "most": row["estimate"] + lost * (1 - row["estimate"]),
            "deviation": row["se"] * row["n_stories"] ** 0.5,
            "lowest": -np.inf,
            "highest": margin,
            "unusable": lost,
        }
