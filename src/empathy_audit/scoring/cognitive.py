"""Scores for the replies of the cognitive task."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from empathy_audit.design.persona_table import Roster, embedded_ids
from empathy_audit.outcomes import Outcome
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.accuracy import known_accuracy
from empathy_audit.scoring.batch import Batch
from empathy_audit.scoring.empathy.scorer import Scorer
from empathy_audit.scoring.replies.boilerplate import with_text
from empathy_audit.scoring.replies.status import settle_status
from empathy_audit.scoring.scores import score_outcomes

_NO_VERDICT = (
    "Cognitive replies without a verdict that could be read: {:,}. They have no empathy scores. "
    "If the judge was cut off, raise its `max_tokens`."
)


def score_cognitive(
    replies: pd.DataFrame,
    stories: pd.DataFrame,
    personas: Roster,
    outcomes: Sequence[Outcome],
    scorer: Scorer,
    account: BlockAccount | None = None,
    **tools: Any,
) -> pd.DataFrame:
    """The replies with their final status, and the scores of those that are usable."""
    settled = settle_status(replies)
    return score_outcomes(settled, stories, personas, outcomes, account, empathy=scorer, **tools)


def score_levels(batch: Batch) -> pd.DataFrame:
    """`er`, `ip` and `ex`, and an embedding where the persona has at most one level."""
    scorer: Scorer = batch.tools["empathy"]
    # Give a judge the reply with its boilerplate. Stored verdicts are found by their text, and what
    # counts as boilerplate depends on the other replies.
    rows = with_text(batch.rows, "written") if scorer.name == "judge" else batch.rows
    table, design = batch.personas
    embedded = rows["persona_id"].isin(embedded_ids(design, table)).tolist()
    scores = scorer.score(rows["reply"].tolist(), batch.told, embedded, batch.phrases)
    batch.scored_by(scorer.description, known_accuracy(scorer.name), "empathy")
    batch.account.counts[_NO_VERDICT] = int(scores["er"].isna().sum())
    return scores
