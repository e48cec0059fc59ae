"""The conditions with `rephrase`: their stored replies are drafts, and are repaired here."""

from collections.abc import Mapping

import pandas as pd

from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.replies.boilerplate import set_aside
from empathy_audit.studies.moves.writers.rephrasing import rephrase
from empathy_audit.studies.moves.writers.urgency import urgent_replies
from empathy_audit.terms import RECORDED_COLUMN

_CHANGED = "Replies in which the rephraser changed advice: {:,}."
_URGENT = "Replies that the rephraser left whole, since they may give urgent help: {:,}."


def rephrase_block(
    block: pd.DataFrame, arms: Mapping[str, str | None], account: BlockAccount
) -> pd.DataFrame:
    """`arms` are a design's `rephrased`. Boilerplate stays as it is, to be set aside as before."""
    block = block.copy()
    drafts = block.loc[rephrasable(block, arms), "reply"]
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
    account.counts[_URGENT] = int(drafts.isin(urgent_replies(drafts)).sum())
    return set_aside(block, account.boilerplate)


def rephrasable(rows: pd.DataFrame, arms: Mapping[str, str | None]) -> "pd.Series[bool]":
    answered = rows["status"].isin(["ok", "truncated"]) & rows["reply"].notna()
    return answered & rows["condition"].isin(list(arms))
