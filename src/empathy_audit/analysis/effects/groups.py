"""Effects within groups of stories, and whether the groups differ."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from empathy_audit.analysis.effects.controls import mark_robust
from empathy_audit.analysis.effects.estimation import with_detectable
from empathy_audit.analysis.effects.paired import Paired
from empathy_audit.analysis.names import EFFECT_KEYS
from empathy_audit.analysis.tables import corrected, stack
from empathy_audit.design.story_groups import Groups
from empathy_audit.prose import listing
from empathy_audit.run.scores import Scores
from empathy_audit.stats.heterogeneity import MIN_STORIES, tests_differ

_EFFECT = ["condition", "by", *EFFECT_KEYS]


def effects_by(
    scores: Scores, paired: Sequence[Paired], groupings: Mapping[str, Groups]
) -> pd.DataFrame:
    """Effects by group. A column's groups share one correction, so more add no false findings."""
    parts = []
    for by, groups in groupings.items():
        for each in paired if groups else ():
            p = tests_differ([each.test(stories) for stories in groups.values()])
            parts += [
                each.effects(stories).assign(by=by, group=group, p_differ=p)
                for group, stories in groups.items()
            ]
    if not parts:
        return pd.DataFrame()
    table = with_detectable(corrected(scores, stack(parts), ["condition", "by"]))
    once = table.drop_duplicates(_EFFECT)
    once = corrected(scores, once[_EFFECT].assign(p=once["p_differ"]), ["condition", "by"])
    table = table.merge(once.drop(columns="p").rename(columns={"q": "q_differ"}), on=_EFFECT)
    return mark_robust(table, scores.design)


def group_notes(groupings: Mapping[str, Groups], stories: int) -> Iterator[str]:
    for by, groups in groupings.items():
        if blank := stories - sum(map(len, groups.values())):
            yield f"{blank:,} of {stories:,} stories have no `{by}`, and are in none of its groups."
        if small := [name for name, members in groups.items() if len(members) < MIN_STORIES]:
            yield (
                f"The test of whether effects differ by `{by}` leaves out {listing(small, 8)}: "
                f"a group needs {MIN_STORIES} stories."
            )
