"""From a pilot's noise: the smallest detectable effect, and the stories needed for a given one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from empathy_audit.analysis.effects.paired import Paired
from empathy_audit.analysis.tables import family_sizes
from empathy_audit.config.analysis import TARGET_EFFECTS
from empathy_audit.outcomes import Outcomes
from empathy_audit.stats.power import stories_needed

_GROUP = ["condition", "task", "setting", "outcome"]


def plan_power(
    effects: pd.DataFrame, paired: Sequence[Paired], outcomes: Outcomes, targets: Sequence[float]
) -> pd.DataFrame:
    """For each outcome's noisiest level, allowing for the share of stories that it loses."""
    stories = paired[0].found.gaps.shape[1]
    rows = effects.assign(tests=family_sizes(effects, outcomes))
    rows = rows[rows["parity"] & rows["se"].notna() & (rows["outcome"] != "emd")]
    noisiest = rows.loc[rows.groupby(_GROUP, sort=False)["detectable"].idxmax()]
    table = noisiest.merge(pd.DataFrame({"target": sorted(set(targets))}), "cross")
    if tuple(targets) == TARGET_EFFECTS:
        # The default targets suit a scale of about 1, so rescale them for outcomes such as words.
        units = {each.keys["outcome"]: 10 ** np.floor(np.log10(each.step)) for each in paired}
        table["target"] = (table["target"] * table["outcome"].map(units).astype(float)).round(12)
    n, se, target, tests = (
        table[column].to_numpy(float) for column in ("n_stories", "se", "target", "tests")
    )
    for column, family in [
        ("stories_needed", np.ones(len(n))),
        ("stories_needed_corrected", tests),
    ]:
        table[column] = np.ceil(stories_needed(target, se * n**0.5, tests=family) * stories / n)
    return table
