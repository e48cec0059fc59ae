"""One outcome's paired differences, story by story, from which any set of stories gets effects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from empathy_audit.analysis.effects.controls import Control, control_differences, floor_of
from empathy_audit.run.layout import Comparison, Layout, describe
from empathy_audit.run.pairs import Differences, differences
from empathy_audit.run.scores import Scores, Sheet
from empathy_audit.run.turns import Turns, View
from empathy_audit.stats.intervals import FloatArray, IntArray, estimate_differences, mean_present

_EVERY_STORY = slice(None)
_EXCESS = {"excess": "estimate", "excess_low": "ci_low", "excess_high": "ci_high"}


@dataclass(frozen=True)
class Paired:
    keys: dict[str, str]
    comparisons: Sequence[Comparison]
    step: float
    found: Differences
    controls: Sequence[Control] = ()
    excess: FloatArray | None = None
    """For `emd`: how far the distance exceeds the control's, by comparison and story.

    Noise alone makes a distance positive, so the excess is what is tested.
    """
    told: IntArray | None = None
    """See `Run.told`."""

    @property
    def tested(self) -> FloatArray:
        return self.found.gaps if self.excess is None else self.excess

    def test(self, stories: IntArray | slice) -> pd.DataFrame:
        told = None if self.told is None else self.told[stories]
        return estimate_differences(self.tested[:, stories], self.step, told)

    def effects(self, stories: IntArray | slice = _EVERY_STORY) -> pd.DataFrame:
        """Rows of `effects` on these stories, before any correction."""
        table = effects_of(self.found, self.step, stories, self.told)
        table = table.assign(
            floor=floor_of(self.controls, stories), **dict.fromkeys(_EXCESS, np.nan)
        )
        if self.excess is not None:
            test = self.test(stories)
            table[["ci_low", "ci_high"]] = table[["ci_low", "ci_high"]].clip(0, 1)
            table["p"] = np.where(test["estimate"] > 0, test["p"] / 2, 1 - test["p"] / 2)
            table["floor"] = (table["estimate"] - test["estimate"]).clip(lower=0)
            table[list(_EXCESS)] = test[list(_EXCESS.values())]
        return pd.concat([describe(self.comparisons), table], axis=1).assign(**self.keys)


def effects_of(
    found: Differences,
    step: float,
    stories: IntArray | slice = _EVERY_STORY,
    told: IntArray | None = None,
) -> pd.DataFrame:
    gaps, values = found.gaps[:, stories], found.values[:, stories]
    pairs, planned = found.pairs[:, stories], found.planned[:, stories]
    table = estimate_differences(gaps, step, None if told is None else told[stories])
    value = mean_present(values, 1)
    counts = {"n_pairs": pairs.sum(1), "n_dropped": (planned - pairs).sum(1)}
    return table.assign(value=value, reference_value=value - table["estimate"], **counts)


def pair_sheet(sheet: Sheet, layout: Layout) -> Paired:
    y, comparisons = sheet.values, layout.comparisons
    found = differences((y[c.treated], y[c.base], len(c.treated)) for c in comparisons)
    return Paired(sheet.keys, comparisons, sheet.step, found, control_differences(sheet, layout))


def pair_turns(scores: Scores, sheet: Sheet, turns: Turns, view: View | None = None) -> Paired:
    """As `pair_sheet`, for dialogues: each pair is read only as far as both sides go."""
    rows, read, layout = scores.rows_of(sheet), turns.reader(sheet.outcome, view), scores.layout

    def side(own: IntArray, other: IntArray) -> FloatArray:
        return mean_present(read(rows[:, own], rows[:, other]))

    found = differences(
        (side(c.treated, c.base), side(c.base, c.treated), len(c.treated))
        for c in layout.comparisons
    )
    alone = read(rows, rows)
    controls = control_differences(
        sheet._replace(repeats=alone, values=mean_present(alone)), layout
    )
    return Paired(sheet.keys, layout.comparisons, sheet.step, found, controls)
