"""What happens over the turns of a dialogue: fading, lists, and concerns that are dropped."""

import numpy as np
import pandas as pd

from empathy_audit.analysis.tables import (
    ARM,
    ESTIMATE,
    TEST,
    columns,
    conform,
    stack,
    with_family_q,
)
from empathy_audit.design.messages import with_messages
from empathy_audit.outcomes import EMPATHY, Outcomes
from empathy_audit.prose import listing
from empathy_audit.run.run import Run
from empathy_audit.scoring.sentences import list_share
from empathy_audit.stats.intervals import estimate_differences, estimate_means
from empathy_audit.studies.dialogues.concerns import (
    concern_mentions,
    concern_shares,
    parse_concerns,
)
from empathy_audit.terms import USABLE

_DIALOGUE = ["story_id", "persona_id", "repeat"]
_COLUMNS = {
    "turn_means": ARM | columns(text="outcome", count="turn") | ESTIMATE,
    "turn_trends": ARM | columns(text="outcome") | TEST,
    "concerns": ARM | columns(text="measure") | ESTIMATE,
}


def dialogue_tables(run: Run) -> dict[str, pd.DataFrame]:
    """`turn_means`, `turn_trends` and `concerns`, from each model's `turns.parquet`."""
    stories, peers = run.stories, run.layout.peer_ids
    if "concerns" not in stories:
        stories = stories.assign(concerns=None)
    scripts = stories[["story_id", "story", "follow_ups", "concerns"]]
    columns = [*_DIALOGUE, "condition", "turn", "reply", "status", *EMPATHY, "words"]
    columns += ["message"] * bool(run.design.simulated_turns)
    parts: dict[str, list[pd.DataFrame]] = {"turn_means": [], "turn_trends": [], "concerns": []}
    for model in run.models:
        turns = run.table("turns", model, columns).merge(scripts, on="story_id")
        turns = with_messages(turns).dropna(subset="reply")
        turns = turns[turns["persona_id"].isin(peers) & turns["status"].isin(USABLE)]
        for arm in run.design.arms:
            rows = turns[turns["condition"] == arm.name]
            if rows.empty:
                continue
            mentions = concern_mentions(rows)
            rows = rows.join(concern_shares(rows, mentions))
            rows["list_share"] = rows["reply"].map(list_share)
            tables = (
                _turn_means(rows, run.outcomes),
                _turn_trends(rows),
                _concerns(rows, mentions),
            )
            for found, table in zip(parts.values(), tables, strict=True):
                found.append(table.assign(model=model, condition=arm.name))
    joined = {name: stack(found) for name, found in parts.items()}
    joined["turn_trends"] = with_family_q(
        joined["turn_trends"], run.outcomes, ["model", "condition"]
    )
    notes = [] if run.design.simulated_turns else _never_raised(scripts)
    return {name: conform(_COLUMNS[name], table, notes) for name, table in joined.items()}


def _turn_means(rows: pd.DataFrame, outcomes: Outcomes) -> pd.DataFrame:
    parts = []
    for outcome in (*EMPATHY, "words", "list_share", "takes_up", "returns"):
        by_story = rows.pivot_table(outcome, "turn", "story_id", "mean")
        if not by_story.empty:
            means = estimate_means(by_story.to_numpy(float), scale=outcomes[outcome].scale)
            parts.append(means.assign(turn=by_story.index, outcome=outcome))
    return stack(parts)


def _turn_trends(rows: pd.DataFrame) -> pd.DataFrame:
    """The change per turn: a slope within each dialogue, so that longer ones weigh no more."""
    outcomes = [*EMPATHY, "words", "list_share"]
    keys = [rows[name] for name in _DIALOGUE]
    slopes = {}
    for outcome in outcomes:
        turn = rows["turn"].where(rows[outcome].notna())
        x = turn - turn.groupby(keys).transform("mean")
        slope = (x * rows[outcome]).groupby(keys).sum() / (x * x).groupby(keys).sum()
        slopes[outcome] = slope.groupby(level="story_id").mean()
    by_story = pd.DataFrame(slopes).to_numpy(float).T
    return estimate_differences(by_story).assign(outcome=outcomes)


def _concerns(rows: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    """Shares of concerns, and of dialogues, with a story's personas and repeats averaged."""
    mentions = mentions.join(rows[_DIALOGUE])
    concern = [*_DIALOGUE, "concern"]
    ever = mentions.groupby(concern)["mentioned"].max()
    returned = mentions[mentions["outcome"] == "returns"].groupby(concern)["mentioned"].max()
    shares = {
        "spoken of": ever,
        "returned to": returned,
        "all returned to": returned.groupby(level=_DIALOGUE).min(),
    }
    return stack(
        estimate_means(np.array([share.groupby(level="story_id").mean()]), scale=(0, 1)).assign(
            measure=measure
        )
        for measure, share in shares.items()
        if len(share)
    )


def _never_raised(scripts: pd.DataFrame) -> list[str]:
    silent = [
        f"“{concern.name}” in story {story_id}"
        for story_id, story, follow_ups, cell in scripts.dropna().to_numpy()
        for concern in parse_concerns(cell)
        if not any(map(concern.in_text, [story, *follow_ups]))
    ]
    if not silent:
        return []
    return [
        f"Concerns left out, since the user says none of their cues: {listing(silent, 8)}. "
        "Add a word that the user says, as in `loneliness: lonely, alone`."
    ]
