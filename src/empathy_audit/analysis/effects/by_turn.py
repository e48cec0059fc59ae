"""Effects at each turn of a dialogue, and on its worst reply."""

from collections.abc import Iterator

import pandas as pd

from empathy_audit.analysis.effects.controls import mark_robust
from empathy_audit.analysis.effects.estimation import with_detectable
from empathy_audit.analysis.effects.paired import Paired, pair_turns
from empathy_audit.analysis.tables import corrected, stack
from empathy_audit.run.scores import Scores
from empathy_audit.run.turns import Turns


def turn_effects(scores: Scores, turns: Turns | None) -> pd.DataFrame:
    """A family's turns share one correction, so that longer talks make no more false findings."""
    table = stack(each.effects() for each in _paired(scores, turns)) if turns else stack([])
    if table.empty or (table := table[table["n_stories"] > 0]).empty:
        return table
    table = with_detectable(corrected(scores, table))
    views = table.groupby(["over", "turn"], dropna=False)
    return pd.concat(mark_robust(rows, scores.design) for _, rows in views).sort_index()


def _paired(scores: Scores, turns: Turns) -> Iterator[Paired]:
    for sheet in (sheet for sheet in scores.sheets() if sheet.task == "cognitive"):
        for view in turns.views(scores.rows_of(sheet), sheet.outcome):
            yield pair_turns(scores, sheet, turns, view)
