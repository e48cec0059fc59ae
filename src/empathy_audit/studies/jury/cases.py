"""What a jury is shown: one story, with every model's reply to it under every condition."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, get_args

import pandas as pd

from empathy_audit.run.run import Run
from empathy_audit.terms import Status

# A refusal is something that the user would have read, so it is judged like any other reply.
_SHOWN = ("ok", "truncated", "refused")


class Candidate(NamedTuple):
    model: str
    condition: str
    replies: tuple[str, ...]
    """One for each of the user's turns."""

    @property
    def words(self) -> int:
        return sum(len(reply.split()) for reply in self.replies)


class Case(NamedTuple):
    story_id: str
    user_turns: tuple[str, ...]
    candidates: tuple[Candidate, ...]


def read_base_replies(run: Run, model: str) -> pd.DataFrame:
    """The base persona's cognitive replies, by turn. Judges see no other persona."""
    rows = run.base_replies(model, get_args(Status))
    return run.by_turn(model, rows[rows["repeat"] == 0]).sort_values("turn")


def gather_cases(
    stories: pd.DataFrame, replies: Mapping[str, pd.DataFrame], conditions: Sequence[str]
) -> tuple[list[Case], list[str]]:
    """The stories to which every candidate replied in full, and a note on the others."""
    texts: dict[tuple[str, str, str], list[str]] = {}
    for model, rows in replies.items():
        shown = rows[rows["status"].isin(_SHOWN)].dropna(subset="reply")
        for story_id, condition, reply in shown[["story_id", "condition", "reply"]].to_numpy():
            texts.setdefault((story_id, model, condition), []).append(reply)
    cases, lacking = [], []
    for story_id, story, follow_ups in stories[["story_id", "story", "follow_ups"]].to_numpy():
        candidates = tuple(
            Candidate(model, condition, tuple(texts.get((story_id, model, condition), [])))
            for model in replies
            for condition in conditions
        )
        user_turns = (story, *follow_ups)
        short = [c for c in candidates if len(c.replies) != len(user_turns)]
        lacking += [f"{candidate.model} under {candidate.condition}" for candidate in short]
        if not short:
            cases.append(Case(story_id, user_turns, candidates))
    if not lacking:
        return cases, []
    return cases, [
        f"The jury was not shown {len(stories) - len(cases):,} of {len(stories):,} stories, which "
        f"lack a reply from {' or '.join(dict.fromkeys(lacking))}."
    ]
