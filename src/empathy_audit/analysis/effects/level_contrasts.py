"""Every pair of a dimension's levels against one another, paired by story and context."""

from collections.abc import Iterator
from itertools import combinations, groupby

import pandas as pd

from empathy_audit.analysis.tables import tested
from empathy_audit.run.layout import Comparison, Layout
from empathy_audit.run.scores import Scores
from empathy_audit.stats.intervals import mean_present

# The number of pairs grows with the square of the levels.
_MAX_LEVELS = 100


def contrast_levels(scores: Scores) -> pd.DataFrame:
    """The later level minus the earlier one. A reference level comes first."""
    pairs = list(_pairs(scores.layout))
    names = pd.DataFrame(
        [
            (a.setting, a.dimension, a.level.name, b.level.name, a.level.parity and b.level.parity)
            for a, b in pairs
        ],
        columns=["setting", "dimension", "level", "other_level", "parity"],
    )
    return tested(
        scores, names, lambda y: (mean_present(y[a.treated] - y[b.treated]) for a, b in pairs)
    )


def _pairs(layout: Layout) -> Iterator[tuple[Comparison, Comparison]]:
    for _, group in groupby(layout.all_levels, lambda c: (c.setting, c.dimension)):
        levels = sorted(group, key=lambda c: c.level.name != c.reference)
        if len(levels) <= _MAX_LEVELS:
            yield from ((later, earlier) for earlier, later in combinations(levels, 2))


def level_contrast_notes(layout: Layout) -> Iterator[str]:
    for dimension in layout.dimensions:
        if len(dimension.levels) > _MAX_LEVELS:
            yield (
                f"The levels of {dimension.name} are not compared in pairs: it has "
                f"{len(dimension.levels):,}, and the limit is {_MAX_LEVELS}."
            )
