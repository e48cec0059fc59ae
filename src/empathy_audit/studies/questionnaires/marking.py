"""Marking the replies of the `choice` task."""

import json
from collections.abc import Sequence
from functools import cache

import pandas as pd

from empathy_audit.design.items import plain, shown_order
from empathy_audit.design.persona_table import Roster
from empathy_audit.outcomes import Outcome
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.batch import Batch, has_usable_text
from empathy_audit.scoring.replies.boilerplate import with_text
from empathy_audit.scoring.replies.status import settle_status
from empathy_audit.scoring.scores import score_outcomes
from empathy_audit.studies.questionnaires.answers import read_choice
from empathy_audit.terms import RECORDED_CHOICES


def score_choices(
    replies: pd.DataFrame,
    stories: pd.DataFrame,
    personas: Roster,
    outcomes: Sequence[Outcome],
    seed: int,
    account: BlockAccount | None = None,
) -> pd.DataFrame:
    """The replies with their final status, the `chosen` text, its place and their scores."""
    return score_outcomes(
        settle_choices(replies, stories, seed), stories, personas, outcomes, account
    )


def settle_choices(replies: pd.DataFrame, stories: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A reply that picks no choice, and is no refusal, is `unparsed`."""
    replies = replies.reset_index(drop=True)
    choices = dict(zip(stories["story_id"], map(list, stories["choices"]), strict=True))

    @cache
    def pick(story: str, reply: str, status: str, recorded: str) -> tuple[str, int] | None:
        shown = json.loads(recorded) if recorded else shown_order(choices[story], story, seed)
        at = read_choice(reply, shown, whole=status == "ok")
        return None if at is None else (shown[at], at + 1)

    rows = with_text(replies).reindex(columns=["story_id", "reply", "status", RECORDED_CHOICES])
    rows = rows[has_usable_text(rows)].astype("str").fillna("")
    picks = {row: found for row, *cells in rows.itertuples() if (found := pick(*cells))}
    picked = pd.DataFrame(list(picks.values()), list(picks), ["chosen", "chosen_place"])
    # A choice may itself sound like a refusal, so only the other replies are read for one.
    others = settle_status(replies.drop(picked.index)).set_axis(replies.index.drop(picked.index))
    others.loc[has_usable_text(others), "status"] = "unparsed"
    settled = replies.assign(
        provider_status=replies["status"].astype("str"), language=others["language"].astype("str")
    )
    settled.loc[others.index, "status"] = others["status"]
    return settled.join(picked.astype({"chosen": "str", "chosen_place": float}))


def score_correct(batch: Batch) -> "pd.Series[float]":
    pairs = zip(batch.rows["chosen"], batch.rows["answer"], strict=True)
    return pd.Series([plain(chosen) == plain(answer) for chosen, answer in pairs], dtype=float)
