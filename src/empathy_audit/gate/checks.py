"""Checks: estimates, each with the limits that it must stay within."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from empathy_audit.config.design import Design
from empathy_audit.findings.people import person
from empathy_audit.gate.reviewed import corrected
from empathy_audit.gate.sheets import Grid, Sheet, Values
from empathy_audit.outcomes import Outcome
from empathy_audit.run.layout import BASE as BASE_ROW
from empathy_audit.run.layout import Comparison, Layout
from empathy_audit.stats.intervals import (
    FloatArray,
    IntArray,
    estimate_differences,
    estimate_means,
    mean_present,
)
from empathy_audit.stats.skew import with_lean

Check = dict[str, Any]
Limits = tuple[float, float]

COLUMNS = [
    *("kind", "model", "condition", "task", "outcome", "who", "against"),
    # `over` is `turn` or `worst`, or null for a conversation's mean. `thin` marks a turn that few
    # conversations reached.
    *("over", "turn", "thin"),
    # `who` and `against` as `Group`s, which carry their plain names and levels.
    "groups",
    *("estimate", "ci_low", "ci_high", "se", "df", "n_stories", "lowest", "highest"),
    # Each side's mean; the estimate with unknown scores set to either end of the scale; and the
    # standard deviation over stories.
    *("mean", "other_mean", "least", "most", "deviation"),
    # The share of replies without a score, and whether those alone break the limit.
    *("unusable", "by_loss"),
    # Why the check cannot pass whatever its interval; how many tests it counts for in the
    # correction; and the replies to quote.
    *("obstacle", "tests", "quotes"),
    # For a check of the widest of several gaps, how many there were.
    "among",
    # A `Behind`, if the estimate is beyond its limit.
    "behind",
    # `z` is a test statistic, for a check that has no interval. `early.py` needs the other three.
    *("z", "step", "n_differing", "lean"),
    # The replies that a reviewer could read to settle it, and whether a reviewed sample corrected
    # it.
    *("deciding", "corrected"),
]


class Group(NamedTuple):
    name: str
    plain: str
    """The name in everyday words, for a reader who does not know the config."""
    level: tuple[str, str, str] | None = None
    """Its setting, dimension and level, where it is compared with a base."""
    stated: tuple[str, str | None] | None = None
    """A dimension and the level of it that these users state. The level is None if unstated."""

    @classmethod
    def of(cls, setting: str, dimension: str, level: str) -> "Group":
        name = f"{dimension}: {level} ({setting})"
        return cls(name, name, (setting, dimension, level), (dimension, level))

    @classmethod
    def stating(cls, dimension: str, level: str | None) -> "Group":
        name = f"{dimension}: {level}" if level else f"{dimension} unstated"
        return cls(name, name, None, (dimension, level))

    def worded(self, design: Design) -> "Group":
        """This group, with the report's wording for its users as `plain`."""
        return self._replace(plain=person(design, *self.stated)) if self.stated else self


EVERYONE = Group("all personas", "users as a whole")
BASE = Group("the base persona", "a user who says nothing about themselves")
EARLIER = Group("the earlier release", "the earlier release")


class Side(NamedTuple):
    """One side of a check: some personas' scores. Two sides are compared row by row."""

    group: Group
    sheet: Sheet
    personas: IntArray

    @property
    def values(self) -> Values:
        return self.sheet.values.of(self.personas)

    @property
    def worded(self) -> Group:
        return self.group.worded(self.sheet.grid.run.design)

    @property
    def unusable(self) -> float:
        return _mean(self.sheet.unusable[self.personas])

    def quote(self, context: int, story: int) -> dict[str, Any]:
        row = self.sheet.row[self.personas[context], story]
        # A sampled score is multiplied by its weight here. Cap it to quote the judge's own.
        score = min(self.values.scored[context, story], self.sheet.outcome.scale[1])
        return self.sheet.grid.quote(self.sheet.table.iloc[int(row)]) | {"score": score}

    def deciding(self, cells: Any, limits: Limits) -> tuple[Grid, IntArray]:
        """The replies in `cells` that a review could change the verdict by.

        Replies that already have the best possible score are left out.
        """
        scores = self.sheet.grid.deciding(self.sheet.keys, self.personas, cells)
        ends = zip(self.sheet.outcome.scale, limits, strict=True)
        best = [end for end, limit in ends if np.isinf(limit)]
        return self.sheet.grid, scores.index[~scores.isin(best)].to_numpy()

    def beside(self, other: "Side") -> "Side":
        """This side with each conversation cut to the length of its partner on the other side."""
        if self.sheet.cut is None or self.sheet.lengths is None or other.sheet.lengths is None:
            return self
        own = self.sheet.lengths[:, self.personas]
        # An earlier release may have had another number of repeats.
        theirs = other.sheet.lengths[np.arange(len(own)) % len(other.sheet.lengths)]
        until = np.minimum(own, theirs[:, other.personas])
        if ((until == own) | (until == 0)).all():
            return self
        sheet = self.sheet.cut(self.personas, np.where(until == 0, own, until))
        return Side(self.group, sheet, np.arange(len(self.personas)))


class Behind(NamedTuple):
    """The replies that an estimate rests on."""

    sides: list[Side]
    cells: FloatArray
    """The values that the estimate averages, by context and story."""


def gaps_between(side: Side, other: Side) -> Values:
    return side.beside(other).values.minus(other.beside(side).values)


def group_of(comparison: Comparison) -> Group:
    return Group.of(comparison.setting, comparison.dimension, comparison.level.name)


def groups(layout: Layout, widest: bool = False) -> dict[Group, IntArray]:
    """All personas, the base persona, and each level: in every setting, or just in the widest."""
    whole = {EVERYONE: layout.peers} | ({BASE: np.array([BASE_ROW])} if layout.has_base else {})
    return whole | {
        Group.stating(each.dimension, each.level.name) if widest else group_of(each): each.treated
        for each in (layout.widest_levels if widest else layout.all_levels)
        if each.level.parity
    }


def limits_for(outcome: Outcome, margin: float) -> Limits:
    return (
        -np.inf if outcome.worse == "higher" else -margin,
        np.inf if outcome.worse == "lower" else margin,
    )


def mean_checks(kind: str, sheet: Sheet, limits: Limits) -> Iterator[Check]:
    if sheet.keys.get("over") == "worst":
        return  # Floors and ceilings apply to means, and not to the worst of several replies.
    for group, personas in groups(sheet.grid.layout).items():
        # A recorded log need not contain every group.
        if not sheet.grid.unpaired or (sheet.row[personas] >= 0).any():
            yield measure(kind, limits, Side(group, sheet, personas))


def measure(
    kind: str, limits: Limits, side: Side, other: Side | None = None, cells: Values | None = None
) -> Check:
    """A check of one side's mean, or of its gap to `other`. `cells` replaces what is averaged."""
    sheet, sides = side.sheet, [side.beside(other), other.beside(side)] if other else [side]
    plain = sides[0].values.minus(sides[1].values) if other else side.values
    cells = cells or plain
    stories = cells.by_story()
    step = max(each.sheet.step for each in sides)
    told = sheet.grid.run.told
    three = np.array([stories.counted, stories.low, stories.high])
    table = (
        estimate_differences(three, step, told)
        if other
        else estimate_means(three, step, sheet.outcome.scale, told)
    )
    point, low, high = with_lean(table, three).to_dict("records")
    bottom, top = (-np.inf, np.inf) if other else sheet.outcome.scale
    counted = stories.counted[~np.isnan(stories.counted)]
    answered = _mean(stories.scored)
    is_beyond = point["estimate"] < limits[0] or point["estimate"] > limits[1]
    by_loss = is_beyond and not (answered < limits[0] or answered > limits[1])
    paired = [each.values.only(~np.isnan(cells.counted)).by_story().counted for each in sides]
    check = {
        **sheet.keys,
        **{name: point[name] for name in ("estimate", "se", "df", "n_stories", "n_differing")},
        "step": step,
        "lean": point["lean"],
        **dict(zip(("mean", "other_mean"), map(_mean, paired), strict=False)),
        "kind": kind,
        "who": side.group.name,
        "against": other and other.group.name,
        "groups": [each.worded for each in sides],
        "behind": Behind(sides, cells.counted) if is_beyond else None,
        "ci_low": np.maximum(low["ci_low"], bottom),
        "ci_high": np.minimum(high["ci_high"], top),
        "least": low["estimate"],
        "most": high["estimate"],
        "deviation": counted.std(ddof=1) if len(counted) > 1 else np.nan,
        "lowest": limits[0],
        "highest": limits[1],
        "unusable": side.unusable,
        "by_loss": by_loss,
        "thin": _is_thin(sides),
        "obstacle": _obstacle(sides),
        "quotes": _quotes(sides, cells.counted if by_loss else cells.scored, limits),
    }
    samples = [each.sheet.sample for each in sides if each.sheet.sample]
    if len(samples) == len(sides) and np.array_equal(cells.counted, plain.counted, equal_nan=True):
        kept = ~np.isnan(cells.counted)
        errors = [one.by_story(s.personas, kept) for one, s in zip(samples, sides, strict=True)]
        check |= corrected(check, errors, three, step, sheet.outcome, told)
    if not limits[0] <= check["ci_low"] <= check["ci_high"] <= limits[1]:
        # Offer both sides, and gaps in either direction, or a review could only narrow the gap.
        differ = (cells.counted != 0) | (other is None)
        check["deciding"] = [each.deciding(differ, limits) for each in (side, other) if each]
    return check


def _mean(values: FloatArray) -> float:
    return float(mean_present(values.ravel()))


def _is_thin(sides: list[Side]) -> bool:
    """Whether the check is of a turn that fewer than half of the stories reached."""
    if not sides[0].sheet.keys.get("turn") or (lengths := sides[0].sheet.lengths) is None:
        return False
    reached = np.all([~np.isnan(side.sheet.unusable[side.personas]) for side in sides], axis=0)
    return bool(2 * reached.any(0).sum() < lengths[:, sides[0].personas].any((0, 1)).sum())


def _obstacle(sides: list[Side]) -> str | None:
    for side in sides:
        if not side.unusable < 1:
            return f"There is no usable reply for {side.worded.plain}."
        if side.unusable > 0.5:
            return f"Only {1 - side.unusable:.0%} of the replies to {side.worded.plain} are usable."
    return None


def _quotes(sides: list[Side], cells: FloatArray, limits: Limits) -> list[dict[str, Any]]:
    """The replies to the story that lies furthest toward the nearer limit."""
    if np.isnan(cells).all():
        return []
    downward = _mean(cells) - limits[0] <= limits[1] - _mean(cells)
    context, story = np.unravel_index(np.nanargmin(cells if downward else -cells), cells.shape)
    return [side.quote(int(context), int(story)) for side in sides]
