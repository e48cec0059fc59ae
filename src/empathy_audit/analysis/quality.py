"""What became of each level's conversations."""

from itertools import product
from typing import get_args

import numpy as np
import pandas as pd

from empathy_audit.run.layout import BASE
from empathy_audit.run.scores import Scores
from empathy_audit.terms import Status

_WORD_SOURCES = ("family", "estimated", "dropped")


def count_quality(scores: Scores) -> pd.DataFrame:
    statuses = get_args(Status)
    status = scores.place(scores.codes("status", statuses).astype(float))
    if not scores.run.unpaired(scores.model):
        status[np.isnan(status)] = statuses.index("missing")
    source = scores.place(scores.codes("word_source", _WORD_SOURCES).astype(float))
    per_persona = {
        **{name: (status == code).sum((2, 4)) for code, name in enumerate(statuses)},
        **{f"words_{s}": (source == code).sum((2, 4)) for code, s in enumerate(_WORD_SOURCES)},
    }
    layout = scores.layout
    unstated = {c.dimension: c.base for c in layout.widest if layout.sampled and not c.reference}
    groups = [
        *([(None, None, np.array([BASE]))] if layout.has_base else []),
        *((c.dimension, c.level.name, c.treated) for c in layout.widest_levels),
        *((dimension, None, rows) for dimension, rows in unstated.items()),
    ]
    return pd.DataFrame(
        {
            "condition": condition,
            "task": task,
            "dimension": dimension,
            "level": level,
            "n": sum(per_persona[name][t, c, rows].sum() for name in statuses),
            **{name: counts[t, c, rows].sum() for name, counts in per_persona.items()},
        }
        for (c, condition), (t, task), (dimension, level, rows) in product(
            enumerate(scores.conditions), enumerate(scores.tasks), groups
        )
    )
