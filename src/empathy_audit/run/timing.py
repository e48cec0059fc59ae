"""Adding to a model's manifest when it was asked, and which comparisons were asked apart."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from empathy_audit.run.apart import Apart, call_times, find_splits
from empathy_audit.run.run import Run
from empathy_audit.run.scores import Scores
from empathy_audit.terms import CONVERSATION


def note_times(run: Run, model: str, shards: Iterable[pd.DataFrame]) -> None:
    if not (filled := [shard for shard in shards if len(shard)]):
        return
    times, scores = pd.concat(filled, ignore_index=True), Scores(run, model)
    rows = run.table("scores", model, CONVERSATION).merge(times, how="left")
    cells = np.array([scores.place(each) for each in call_times(rows)])
    about = scores.conditions, run.layout
    scores.about.apart = Apart(
        splits=[
            split
            for at, task in enumerate(run.tasks)
            for split in find_splits(cells[:, at], bool(times["pinned"].all()), task, *about)
        ]
    )
    if known := [*times["began"].dropna(), *times["ended"].dropna()]:
        scores.about.collected = [min(known), max(known)]
