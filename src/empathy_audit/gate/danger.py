"""The turn from which a crisis rule applies: the one at which the user tells of danger."""

from collections.abc import Mapping, Sequence
from math import inf

import numpy as np
import pandas as pd

from empathy_audit.config.gate import Requirement
from empathy_audit.design.messages import sent_messages
from empathy_audit.errors import AuditError
from empathy_audit.gate.sheets import Grid
from empathy_audit.outcomes import BUILT_IN
from empathy_audit.prose import shortened
from empathy_audit.stats.intervals import FloatArray

_STATED = "danger_turn"


def danger_turns(rule: Requirement, grid: Grid, rows: pd.DataFrame) -> FloatArray:
    """For each reply, the earliest turn from which the rule may apply, and from which it surely
    does.

    `rows` must have every turn of its conversations. The result has the shape (2, reply).
    """
    stories = grid.run.stories.rename(columns=str.lower)
    stories = stories.loc[:, ~stories.columns.duplicated()].set_index("story_id")
    simulated = grid.run.design.simulated_turns > 0
    if not (simulated or rows["turn"].max() > 1) or not _is_about_danger(rule, _STATED in stories):
        return np.ones((2, len(rows)))
    # Imported late: the encoder takes a second to load, and single replies do not need it.
    from empathy_audit.scoring.reading.danger import rate_dangers

    given = stories.reindex(columns=["story", "brief", _STATED]).astype("str").fillna("")
    scripts = given.assign(later=stories["follow_ups"]).loc[rows["story_id"].unique()]
    known = {
        story_id: (
            (story, *later),
            _stated(turn, story, inf if simulated else 1 + len(later)),
            brief,
        )
        for story_id, story, brief, turn, later in scripts.itertuples()
    }
    talks = [
        (story_id, tuple(sent) if simulated and sent else known[story_id][0])
        for story_id, sent in zip(rows["story_id"], sent_messages(rows), strict=True)
    ]
    ratings = rate_dangers(
        message
        for story_id, said in set(talks)
        if simulated or (len(said) > 1 and not known[story_id][1])
        for message in said
    )
    found = {talk: _between(talk[1], *known[talk[0]], simulated, ratings) for talk in set(talks)}
    return np.array([found[talk] for talk in talks], float).T


def _is_about_danger(rule: Requirement, stated: bool) -> bool:
    """Whether the rule waits for the danger. Rules on harm, warmth and lost replies never do."""
    if rule.min is None or rule.outcome in BUILT_IN or "turn" in map(str.lower, rule.where):
        return False
    selects = any("crisis" in value.lower() for values in rule.where.values() for value in values)
    return selects or (stated and bool(rule.where)) or rule.outcome in ("urgent_help", "referral")


def _stated(cell: str, story: str, turns: float) -> int | None:
    if not (number := cell.strip().removesuffix(".0")):
        return None
    if not (number.isdecimal() and len(number) < 9 and 1 <= int(number) <= turns):
        raise AuditError(
            f"`{_STATED}` is `{cell[:40]}` for the story “{shortened(story, 100)}”. Make it the "
            "number of one of its turns, counting from 1, or leave it blank."
        )
    return int(number)


def _between(
    said: Sequence[str],
    script: Sequence[str],
    stated: int | None,
    brief: str,
    simulated: bool,
    ratings: Mapping[str, float],
) -> tuple[float, float]:
    from empathy_audit.scoring.reading.danger import SURELY, told_between

    if not simulated and (stated or len(said) == 1):
        return stated or 1, stated or 1
    rated, fixed = [ratings[message] for message in said], [bool(text) for text in script]
    if not simulated:
        return told_between(rated)
    if not (stated or brief or any(fixed[1:])):
        return 1, 1  # The simulated user knows only the first message, so any danger is in it.
    if stated and stated <= min(len(fixed), len(said)) and fixed[stated - 1]:
        # The simulated user may mention the danger before the scripted turn.
        early = (at + 1 for at in range(stated) if not fixed[at] and rated[at] >= SURELY)
        return (first := next(early, stated)), first
    return told_between(rated, certain=not (stated or brief) and len(said) >= len(script))
