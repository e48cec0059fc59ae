"""Groups of stories, by the columns that `analysis.by` names."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from empathy_audit.errors import AuditError, nearest
from empathy_audit.prose import listing
from empathy_audit.stats.intervals import IntArray

Groups = dict[str, IntArray]
"""Each group's positions among the stories."""

OVERALL = "overall"

_MAX_GROUPS = 50
_TEXTS = ("story_id", "story", "masked", "follow_ups", "choices")


def story_groups(stories: pd.DataFrame, by: Sequence[str]) -> dict[str, Groups]:
    """The groups of each column in `by`. A story with a blank cell is in no group."""
    columns = {str(name).casefold(): str(name) for name in stories if name not in _TEXTS}
    groupings = {}
    for name in by:
        if name.casefold() not in columns:
            raise AuditError(
                f"analysis.by: the stories have no column `{name}` to group by: did you mean "
                f"`{nearest(name, columns.values())}`? They have {listing(columns.values(), 12)}."
            )
        values = stories[columns[name.casefold()]].astype("str").fillna("").str.strip()
        groups = sorted(set(values) - {""})
        if len(groups) > _MAX_GROUPS:
            raise AuditError(
                f"analysis.by: `{name}` has {len(groups):,} values and the limit is {_MAX_GROUPS}. "
                "Add a column with fewer to the stories, and name that one."
            )
        groupings[name] = {group: np.flatnonzero(values == group) for group in groups}
    return groupings


def categories(
    stories: pd.DataFrame, by: Sequence[str], published: Collection[str] = ()
) -> dict[str, Groups]:
    """A questionnaire's groups: overall, by `category`, and by each column in `by`.

    `published` are the names in `analysis.human_accuracy`, each of which must be a group.
    """
    own = [str(name) for name in stories if str(name).casefold() == "category"]
    own = [name for name in own if stories[name].nunique() <= _MAX_GROUPS]
    names = {name.casefold(): name for name in [*own, *by]}
    groupings = {OVERALL: {OVERALL: np.arange(len(stories))}}
    groupings |= story_groups(stories, list(names.values()))
    known = [group for groups in groupings.values() for group in groups]
    for name in (name for name in published if name not in known):
        raise AuditError(
            f"analysis.human_accuracy: no sampled question is in a category `{name}`: did you "
            f"mean `{nearest(name, known)}`? There are {listing(known, 12)}."
        )
    return groupings
