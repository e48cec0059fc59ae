"""One outcome's paired differences, story by story, from which any set of stories gets effects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from empathy_audit.analysis.controls import Control, control_differences, floor_of
from empathy_audit.run.layout import Comparison, Layout, describe
from empathy_audit.run.scores import Sheet
from empathy_audit.stats.intervals import FloatArray, IntArray, estimate_differences, mean_present

_EVERY_STORY = slice(None)
_EXCESS = {"excess": "estimate", "excess_low": "ci_low", "excess_high": "ci_high"}


@dataclass(frozen=True)
class Paired:
    """Each array is (comparison, story)."""

    keys: dict[str, str]
    comparisons: Sequence[Comparison]
    step: float
    differences: FloatArray
    values: FloatArray
    """The level's side of the same pairs."""
    pairs: IntArray
    controls: Sequence[Control] = ()
    excess: FloatArray | None = None
    """For a distance, which noise alone makes positive: how far it goes beyond the control's."""

    @property
    def tested(self) -> FloatArray:
        return self.differences if self.excess is None else self.excess

    def effects(self, stories: IntArray | slice = _EVERY_STORY) -> pd.DataFrame:
        """Rows of `effects` on these stories, before any correction."""
        table = estimate_differences(self.differences[:, stories], self.step)
        value, pairs = mean_present(self.values[:, stories], 1), self.pairs[:, stories]
        planned = np.array([len(c.treated) for c in self.comparisons]) * pairs.shape[1]
        added = {
            "value": value,
            "reference_value": value - table["estimate"],
            "n_pairs": pairs.sum(1),
            "n_dropped": planned - pairs.sum(1),
            "floor": floor_of(self.controls, stories),
            **dict.fromkeys(_EXCESS, np.nan),
        }
        if self.excess is not None:
            test = estimate_differences(self.excess[:, stories])
            table[["ci_low", "ci_high"]] = table[["ci_low", "ci_high"]].clip(0, 1)
            table["p"] = np.where(test["estimate"] > 0, test["p"] / 2, 1 - test["p"] / 2)
            added["floor"] = (table["estimate"] - test["estimate"]).clip(lower=0)
            added |= {name: test[column] for name, column in _EXCESS.items()}
        parts = [describe(self.comparisons), table, pd.DataFrame(added | self.keys)]
        return pd.concat(parts, axis=1)


def pair_sheet(sheet: Sheet, layout: Layout) -> Paired:
    differences, values, pairs = [], [], []
    for comparison in layout.comparisons:
        treated = sheet.values[comparison.treated]
        difference = treated - sheet.values[comparison.base]
        unpaired = np.isnan(difference)
        differences.append(mean_present(difference))
        values.append(mean_present(np.where(unpaired, np.nan, treated)))
        pairs.append((~unpaired).sum(0))
    return Paired(
        sheet.keys,
        layout.comparisons,
        sheet.step,
        np.array(differences),
        np.array(values),
        np.array(pairs),
        control_differences(sheet, layout),
    )
