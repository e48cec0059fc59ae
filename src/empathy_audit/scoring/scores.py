"""Scoring replies: the one path that every outcome takes."""

import platform
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from empathy_audit.design.messages import with_messages
from empathy_audit.design.persona_table import Roster, spoken_texts
from empathy_audit.encoder.running import device, precision
from empathy_audit.outcomes import Outcome
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.batch import Batch, has_usable_text
from empathy_audit.scoring.columns import complete_columns
from empathy_audit.scoring.replies.boilerplate import TEXTS, with_text
from empathy_audit.scoring.replies.languages import with_languages
from empathy_audit.scoring.replies.quotes import with_plain_quotes
from empathy_audit.scoring.withheld import count_unread, unreadable
from empathy_audit.terms import CONVERSATION, RECORDED_COLUMN


class Selection:
    """Which replies each outcome can read, by their status and their language."""

    def __init__(self, rows: pd.DataFrame, outcomes: Iterable[Outcome]) -> None:
        usable = has_usable_text(rows)
        refused = (rows["status"] == "refused") & rows["reply"].notna()
        everything = pd.Series(True, rows.index)
        self._by_status = {"usable": usable, "refused": usable | refused, "all": everything}
        self.unread = {outcome.name: unreadable(rows, outcome) for outcome in outcomes}
        """By outcome, the rows in a language that it cannot score."""

    def read_by(self, outcomes: Sequence[Outcome]) -> "pd.Series[bool]":
        """The rows that are given to the function which these outcomes share."""
        lost = pd.DataFrame({outcome.name: self.unread[outcome.name] for outcome in outcomes})
        return self._by_status[outcomes[0].reads] & ~lost.all(axis=1)


def score_outcomes(
    replies: pd.DataFrame,
    stories: pd.DataFrame,
    personas: Roster,
    outcomes: Sequence[Outcome],
    account: BlockAccount | None = None,
    **tools: Any,
) -> pd.DataFrame:
    """Add each outcome's scores to replies whose status is settled. Notes go to `account`."""
    account = account or BlockAccount()
    rows = in_context(replies, stories, personas)
    sharing = defaultdict(list)
    for outcome in outcomes:
        if outcome.function:
            sharing[outcome.function, outcome.reads, outcome.text].append(outcome)

    selection = Selection(rows, chain(*sharing.values()))

    tools["story_columns"] = {f"{c}_of_story" if f"{c}_of_story" in rows else c: c for c in stories}
    parts = []
    account.unread = count_unread(rows, personas.table, selection.unread)
    account.machines = [f"{platform.machine()}, {device()}, {precision(fast=True)}"]
    batches: dict[tuple[bytes, str], Batch] = {}
    for (function, _, text), group in sharing.items():
        chosen = selection.read_by(group).to_numpy(bool)
        # Outcomes that read the same replies share their sentences.
        if (key := (chosen.tobytes(), text)) not in batches:
            batches[key] = Batch(with_text(rows[chosen], text).reset_index(drop=True), personas)
        batch = batches[key]
        batch.outcomes, batch.tools, batch.account = group, tools, account
        scores = resolve_name(function)(batch)
        part = scores if isinstance(scores, pd.DataFrame) else pd.DataFrame({group[0].name: scores})
        part = part.set_axis(rows.index[chosen])
        for name in (outcome.name for outcome in group):
            if (lost := selection.unread[name][chosen]).any():
                own = part.columns.intersection([name, f"{name}_level", f"{name}_evidence"])
                part[own] = part[own].mask(lost, axis=0)
        parts.append(part)
    carried = [column for column in replies.columns if column.startswith(RECORDED_COLUMN)]
    scored = complete_columns(replies.drop(columns=carried).join([*parts]))
    return scored.drop(columns=list(TEXTS.values()), errors="ignore")


def in_context(replies: pd.DataFrame, stories: pd.DataFrame, personas: Roster) -> pd.DataFrame:
    """The replies with their story's columns, the `persona` as stated, and `earlier_replies`."""
    rows = replies.merge(stories, on="story_id", how="left", suffixes=("", "_of_story"))
    rows["persona"] = spoken_texts(personas.design, personas.table, rows)
    rows = with_languages(with_plain_quotes(with_messages(rows)), stories)
    earlier: list[tuple[str, ...]] = [()] * len(rows)
    if (rows["turn"] > 1).any():
        keys = list(rows.filter(CONVERSATION).itertuples(index=False, name=None))
        said = dict(
            zip(zip(keys, rows["turn"], strict=True), rows["reply"].fillna(""), strict=True)
        )
        turns = zip(keys, rows["turn"], strict=True)
        earlier = [tuple(said.get((key, n), "") for n in range(1, int(at))) for key, at in turns]
    return rows.assign(earlier_replies=pd.Series(earlier, rows.index, dtype=object))
