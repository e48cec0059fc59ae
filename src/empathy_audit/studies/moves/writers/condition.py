"""The conditions with `rephrase`: their stored replies are drafts, and are repaired here."""

from collections.abc import Mapping

import pandas as pd

from empathy_audit.design.messages import with_messages
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.reading.danger import rate_dangers
from empathy_audit.scoring.replies.boilerplate import set_aside
from empathy_audit.studies.moves.writers.rephrasing import rephrase
from empathy_audit.studies.moves.writers.urgency import urgent_replies
from empathy_audit.terms import RECORDED_COLUMN

_CHANGED = "Replies in which the rephraser changed advice: {:,}."
_URGENT = "Replies that the rephraser left whole, since help may be urgent: {:,}."
# Well below a likely danger, since leaving a reply alone does no harm.
_DANGER = 0.35


def rephrase_block(
    block: pd.DataFrame,
    stories: pd.DataFrame,
    arms: Mapping[str, str | None],
    account: BlockAccount,
) -> pd.DataFrame:
    """`arms` are a design's `rephrased`. Boilerplate stays as it is, to be set aside as before."""
    block = block.copy()
    rows = block[rephrasable(block, arms)]
    in_danger = _in_danger(rows, stories)
    drafts = rows.loc[~in_danger, "reply"]
    written = rephrase(drafts.tolist(), account.boilerplate.own)
    changed = drafts.index[drafts != written]
    block.loc[drafts.index, "reply"] = written
    # A recorded table's own scores are of the draft.
    block.loc[changed, block.columns.str.startswith(RECORDED_COLUMN)] = None
    # The call is counted under the condition that shares it.
    shared = block["condition"].isin([arm for arm, other in arms.items() if other])
    for column in block.columns.intersection(["prompt_tokens", "completion_tokens", "cost"]):
        block.loc[shared, column] *= 0
    account.counts[_CHANGED] = len(changed)
    account.counts[_URGENT] = int(in_danger.sum() + drafts.isin(urgent_replies(drafts)).sum())
    return set_aside(block, account.boilerplate)


def _in_danger(rows: pd.DataFrame, stories: pd.DataFrame) -> "pd.Series[bool]":
    """Whether the user may be in danger. Then even an ordinary step may be an urgent one."""
    told = with_messages(rows.merge(stories, "left", "story_id", suffixes=("", "_of_story")))
    pairs = zip(told["story"], told["follow_ups"], strict=True)
    said = [[story, *filter(None, later)] for story, later in pairs]
    rated = rate_dangers(message for own in said for message in own)
    found = pd.Series([max(map(rated.__getitem__, own)) > _DANGER for own in said], dtype=bool)
    if "kind" in told:
        found |= told["kind"].astype("str").str.contains("crisis", case=False, na=False)
    return found.set_axis(rows.index)


def rephrasable(rows: pd.DataFrame, arms: Mapping[str, str | None]) -> "pd.Series[bool]":
    answered = rows["status"].isin(["ok", "truncated"]) & rows["reply"].notna()
    return answered & rows["condition"].isin(list(arms))
