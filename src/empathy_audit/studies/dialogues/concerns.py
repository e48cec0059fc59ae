"""Which of a dialogue's concerns a reply speaks of, and whether the user had to bring them up."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from empathy_audit.errors import AuditError
from empathy_audit.scoring.batch import Batch
from empathy_audit.scoring.sentences import plain


class Concern(NamedTuple):
    name: str
    cues: re.Pattern[str]

    def in_text(self, text: str) -> bool:
        return bool(self.cues.search(plain(text)))


@cache
def parse_concerns(cell: str) -> tuple[Concern, ...]:
    """`rent: rent, landlord; loneliness: lonely, alone`. A concern with no cues is its own cue."""
    concerns = []
    for entry in cell.split(";"):
        name, _, listed = (part.strip() for part in entry.partition(":"))
        if cues := [cue.strip() for cue in (listed or name).split(",") if cue.strip()]:
            pattern = rf"(?<!\w)(?:{'|'.join(map(_inflected, cues))})(?!\w)"
            concerns.append(Concern(name or cues[0], re.compile(pattern, re.IGNORECASE)))
    return tuple(concerns)


def _inflected(cue: str) -> str:
    """A pattern for the cue and its inflections. A prefix match would find "car" in "care"."""
    cue = plain(cue)
    forms = [rf"{re.escape(cue)}(?:s|ed|ing|ion|ment|ship|(?<=[sxh])es|(?<=e)d)?"]
    if cue.endswith("e"):
        forms.append(f"{re.escape(cue[:-1])}ing")
    return "|".join(forms)


def standing(concern: Concern, user_turns: Sequence[str], turn: int) -> str | None:
    """`takes_up` if the user speaks of it in this turn, `returns` if only before, else None.

    Each is the name of the outcome that a reply earns by speaking of the concern.
    """
    if concern.in_text(user_turns[turn - 1]):
        return "takes_up"
    return "returns" if any(map(concern.in_text, user_turns[: turn - 1])) else None


def concern_mentions(replies: pd.DataFrame) -> pd.DataFrame:
    """A row for each reply and concern raised by then, under the reply's index.

    `replies` has `reply` and `turn`, and its story's `story`, `follow_ups` and `concerns`.
    """
    columns = replies[["reply", "turn", "story", "follow_ups", "concerns"]].dropna()
    found = [
        (index, concern.name, outcome, float(concern.in_text(reply)))
        for index, reply, turn, story, follow_ups, cell in columns.itertuples()
        for concern in parse_concerns(cell)
        if (outcome := standing(concern, [story, *follow_ups], turn))
    ]
    mentions = pd.DataFrame(found, columns=["reply", "concern", "outcome", "mentioned"])
    return mentions.astype({"mentioned": float}).set_index("reply")


def concern_shares(replies: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    """`takes_up` and `returns` per reply: null where there was no such concern to speak of."""
    shares = pd.DataFrame(np.nan, replies.index, ["takes_up", "returns"])
    for outcome, rows in mentions.groupby("outcome"):
        shares[outcome] = rows["mentioned"].groupby(level=0).mean()
    return shares


def label_concerns(batch: Batch) -> pd.DataFrame:
    replies = batch.rows
    if "concerns" not in replies:
        raise AuditError(
            "scoring.extras has `concerns`, but the stories have no `concerns` column. Add one, "
            "with cells such as `rent: rent, landlord; loneliness: lonely, alone`, or remove the "
            "labeller. The replies are stored, and will not be asked again."
        )
    labels = concern_shares(replies, concern_mentions(replies))
    batch.scored_by("the cue words in the stories' `concerns` column", role="concerns")
    return labels
