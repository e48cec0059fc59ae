"""From the times of a model's calls to the comparisons that were asked apart."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from empathy_audit.run.apart import Apart, call_times, find_splits
from empathy_audit.run.scores import Scores
from empathy_audit.terms import CONVERSATION


def find_apart(scores: Scores, shards: Iterable[pd.DataFrame]) -> Apart:
    if not (filled := [shard for shard in shards if len(shard)]):
        return Apart()
    times = pd.concat(filled, ignore_index=True)
    rows = pd.read_parquet(scores.path, columns=list(CONVERSATION)).merge(times, how="left")
    cells = np.array([scores.place(each) for each in call_times(rows)])
    about = scores.conditions, scores.layout
    return Apart(
        splits=[
            split
            for at, task in enumerate(scores.tasks)
            for split in find_splits(cells[:, at], bool(times["pinned"].all()), task, *about)
        ]
    )
