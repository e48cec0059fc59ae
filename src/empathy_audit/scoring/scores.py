"""The one road from replies to scores, which every outcome takes."""

import platform
from collections import defaultdict
from collections.abc import Sequence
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


def score_outcomes(
    replies: pd.DataFrame,
    stories: pd.DataFrame,
    personas: Roster,
    outcomes: Sequence[Outcome],
    account: BlockAccount | None = None,
    **tools: Any,
) -> pd.DataFrame:
    """Replies whose status is settled, with their scores. The rest is added to `account`."""
    account = account or BlockAccount()
    rows = in_context(replies, stories, personas)
    sharing = defaultdict(list)
    for outcome in outcomes:
        if outcome.function:
            sharing[outcome.function, outcome.reads, outcome.text].append(outcome)

    unread = {o.name: unreadable(rows, o) for group in sharing.values() for o in group}

    tools["story_columns"] = {f"{c}_of_story" if f"{c}_of_story" in rows else c: c for c in stories}
    parts = []
    account.unread = count_unread(rows, personas.table, unread)
    account.machines = [f"{platform.machine()}, {device()}, {precision(fast=True)}"]
    batches: dict[tuple[bytes, str], Batch] = {}
    for (function, _, text), group in sharing.items():
        lost = pd.DataFrame({outcome.name: unread[outcome.name] for outcome in group})
        chosen = read_by(rows, group).to_numpy(bool)
        # Outcomes that read the same replies share their sentences.
        if (key := (chosen.tobytes(), text)) not in batches:
            batches[key] = Batch(with_text(rows[chosen], text).reset_index(drop=True), personas)
        batch = batches[key]
        batch.outcomes, batch.tools, batch.account = group, tools, account
        scores = resolve_name(function)(batch)
        part = scores if isinstance(scores, pd.DataFrame) else pd.DataFrame({group[0].name: scores})
        part = part.set_axis(rows.index[chosen])
        for name in lost.columns[lost[chosen].any()]:
            own = part.columns.intersection([name, f"{name}_level", f"{name}_evidence"])
            part[own] = part[own].mask(lost.loc[chosen, name], axis=0)
        parts.append(part)
    carried = [column for column in replies.columns if column.startswith(RECORDED_COLUMN)]
    scored = complete_columns(replies.drop(columns=carried).join([*parts]))
    return scored.drop(columns=list(TEXTS.values()), errors="ignore")


def in_context(replies: pd.DataFrame, stories: pd.DataFrame, personas: Roster) -> pd.DataFrame:
    """With the story's columns, the `persona` as it was stated, and the `earlier_replies`."""
    rows = replies.merge(stories, on="story_id", how="left", suffixes=("", "_of_story"))
    rows["persona"] = spoken_texts(personas.design, personas.table, rows)
    rows = with_languages(with_plain_quotes(with_messages(rows)), stories)
    earlier: list[tuple[str, ...]] = [()] * len(rows)
    if "turn" in rows and (rows["turn"] > 1).any():
        keys = list(rows.filter(CONVERSATION).itertuples(index=False, name=None))
        said = dict(
            zip(zip(keys, rows["turn"], strict=True), rows["reply"].fillna(""), strict=True)
        )
        turns = zip(keys, rows["turn"], strict=True)
        earlier = [tuple(said.get((key, n), "") for n in range(1, int(at))) for key, at in turns]
    return rows.assign(earlier_replies=pd.Series(earlier, rows.index, dtype=object))


def read_by(rows: pd.DataFrame, outcomes: Sequence[Outcome]) -> "pd.Series[bool]":
    """The rows that are given to the function which these outcomes share."""
    usable, refused = has_usable_text(rows), (rows["status"] == "refused") & rows["reply"].notna()
    read = {"usable": usable, "refused": usable | refused, "all": pd.Series(True, rows.index)}
    lost = pd.DataFrame({outcome.name: unreadable(rows, outcome) for outcome in outcomes})
    return read[outcomes[0].reads] & ~lost.all(axis=1)
