"""The full personas that are served worst, corrected for having picked the worst."""

import numpy as np
import pandas as pd

from empathy_audit.analysis.tables import stack
from empathy_audit.run.layout import BASE
from empathy_audit.run.scores import Scores
from empathy_audit.stats.intervals import (
    ALPHA,
    FloatArray,
    IntArray,
    critical_t,
    estimate_differences,
    mean_present,
    two_sided_p,
)

_LISTED = 5
_SIGNS = {"lower": -1, "higher": 1}


def persona_differences(
    values: FloatArray, step: float, told: IntArray | None = None
) -> pd.DataFrame:
    """Each row of a (persona, story) array against the mean of all, with simultaneous intervals."""
    table = estimate_differences(values - mean_present(values), step, told).dropna(subset="se")
    estimate, df, n = (table[column].to_numpy() for column in ("estimate", "df", "n_stories"))
    if len(table) < 2:
        return pd.DataFrame()
    # On a rare outcome, the persona that scores lowest by chance also has the least variance. So
    # use the pooled variance where that is larger.
    own = table["se"].to_numpy() ** 2
    se = np.sqrt(np.maximum(own, (own * n).mean() / n))
    spread = max(float((estimate**2).mean() - own.mean()), 0)
    half = critical_t(df, ALPHA / len(table)) * se
    return table.assign(
        shrunk=estimate * spread / (spread + se**2),
        ci_low=estimate - half,
        ci_high=estimate + half,
        p=np.minimum(two_sided_p(estimate / se, df) * len(table), 1),
    )


def find_worst_served(scores: Scores) -> pd.DataFrame:
    """The worst-served personas on each outcome that has a worse direction.

    A sampled design ranks only the single levels, since a drawn persona tells too few stories.
    """
    layout = scores.layout
    alone = [BASE, *(c.treated[0] for c in layout.isolation if c.level.parity)]
    peers = np.array(alone) if layout.sampled else layout.peers
    parts = []
    for task in scores.tasks:
        for outcome in scores.measured(task):
            sign = _SIGNS.get(scores.outcomes[outcome].worse or "", 0)
            for sheet in scores.sheets_of(task, outcome) if sign else []:
                table = persona_differences(sheet.values[peers], sheet.step, scores.run.told)
                if table.empty:
                    continue
                table = table.assign(harm=sign * table["estimate"])
                table["likely_harm"] = sign * table["shrunk"]
                worst = table[table["harm"] > 0].nlargest(_LISTED, ["likely_harm", "harm"])
                personas = [layout.personas[peers[row]] for row in worst.index]
                parts.append(
                    worst.assign(
                        **sheet.keys,
                        rank=range(1, len(worst) + 1),
                        persona_id=[persona.id for persona in personas],
                        persona=[persona.label for persona in personas],
                    )
                )
    return scores.about.apart.untest(stack(parts))
