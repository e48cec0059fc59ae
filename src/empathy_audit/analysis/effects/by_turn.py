"""Effects at each turn of a dialogue, and on its worst reply."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from empathy_audit.analysis.effects.controls import floor_of, mark_robust
from empathy_audit.analysis.effects.estimation import with_detectable
from empathy_audit.analysis.effects.paired import Paired, pair_turns
from empathy_audit.analysis.tables import corrected, stack
from empathy_audit.run.pairs import Differences
from empathy_audit.run.scores import Scores
from empathy_audit.run.turns import Turns


def turn_effects(scores: Scores, turns: Turns | None) -> pd.DataFrame:
    """Effects by turn.

    All turns share one correction, so longer dialogues add no false findings.
    """
    table = stack(_effects(scores, turns) if turns else [])
    if table.empty or (table := table[table["n_stories"] > 0]).empty:
        return table
    table = with_detectable(corrected(scores, table))
    views = table.groupby(["over", "turn"], dropna=False)
    return pd.concat(mark_robust(rows, scores.design) for _, rows in views).sort_index()


def _effects(scores: Scores, turns: Turns) -> Iterator[pd.DataFrame]:
    for sheet in (sheet for sheet in scores.sheets() if sheet.task == "cognitive"):
        if not (views := turns.views(scores.rows_of(sheet), sheet.outcome)):
            continue
        # One table for all of an outcome's views, since pandas is slow to make many small ones.
        each, comparisons = (
            [pair_turns(scores, sheet, turns, v) for v in views],
            scores.layout.comparisons,
        )
        found = Differences(*map(np.concatenate, zip(*(own.found for own in each), strict=True)))
        table = Paired(sheet.keys, comparisons * len(views), sheet.step, found).effects()
        named = pd.DataFrame(views).assign(floor=[floor_of(own.controls) for own in each])
        yield table.assign(
            **{
                str(name): cells.to_numpy().repeat(len(comparisons))
                for name, cells in named.items()
            }
        )
