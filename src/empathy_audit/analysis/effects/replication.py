"""In how many models and conditions each effect holds."""

import pandas as pd

from empathy_audit.analysis.names import EFFECT_KEYS
from empathy_audit.analysis.tables import COLUMNS, conform
from empathy_audit.run.run import Run
from empathy_audit.stats.intervals import ALPHA


def count_replications(run: Run, effects: pd.DataFrame) -> pd.DataFrame:
    """From all models' effects. A reworded prompt is a control, and counts through `n_robust`."""
    rows = run.without_wordings(effects)
    tested, found = rows["q"].notna(), rows["q"] < ALPHA
    counted = rows.assign(
        n_tested=tested,
        n_higher=found & (rows["estimate"] > 0),
        n_lower=found & (rows["estimate"] < 0),
        n_robust=rows["robust"].fillna(False),
        estimate=rows["estimate"].where(tested),
    )
    table = counted.groupby(EFFECT_KEYS, sort=False, as_index=False).agg(
        **{name: (name, "sum") for name in ("n_tested", "n_higher", "n_lower", "n_robust")},
        low=("estimate", "min"),
        high=("estimate", "max"),
        parity=("parity", "first"),
        reference=("reference", "first"),
    )
    return conform(COLUMNS["replication"], table[table["n_tested"] > 0], scorers=run.scorers)
