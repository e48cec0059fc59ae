"""A model's scored blocks as its three tables: conversations, turns and embeddings."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from empathy_audit.inference.tables import served_model_notes
from empathy_audit.outcomes import EMPATHY, Outcome
from empathy_audit.scoring.account import Account, BlockAccount
from empathy_audit.scoring.batch import Batch, has_usable_text
from empathy_audit.scoring.replies.boilerplate import set_aside, with_text
from empathy_audit.scoring.withheld import explain_unread
from empathy_audit.terms import CONVERSATION, OF_SIMULATED_USER

_KEY = list(CONVERSATION)
_TOTALS = ("prompt_tokens", "completion_tokens", "cost")


class Collected(NamedTuple):
    scores: pd.DataFrame
    """A row per conversation."""
    turns: pd.DataFrame
    """A row per turn, for the conversations that have more than one."""
    embeddings: pd.DataFrame
    account: Account


def collect_scores(
    model: str,
    scored: Iterable[pd.DataFrame],
    accounts: Sequence[BlockAccount],
    across_stories: Sequence[Outcome] = (),
) -> Collected:
    account, blocks = _joined(model, accounts), list(scored)
    rows = pd.concat([block for block in blocks if len(block)] or blocks[:1], ignore_index=True)
    del blocks  # The sort below makes another copy of every reply.
    boilerplate = account.boilerplate
    account.notes += served_model_notes(model, rows)
    rows = rows.sort_values([*_KEY, "turn"], ignore_index=True)
    for outcome in across_stories:
        usable = with_text(set_aside(rows[has_usable_text(rows)], boilerplate), outcome.text)
        scored_now = resolve_name(outcome.function or "")(Batch(usable.reset_index(drop=True)))
        rows[outcome.name] = scored_now.set_axis(usable.index)
    account.notes += [boilerplate.note(model)] if boilerplate.found else []
    in_dialogue = rows.duplicated(_KEY, keep=False)
    if "ending" in rows:
        # A simulated user may leave after the first reply.
        in_dialogue |= rows["task"] == "cognitive"
    turns = rows[in_dialogue]
    scores = rows.drop(columns=["turn", *OF_SIMULATED_USER], errors="ignore")
    if len(turns):
        dialogues = _join_turns(turns)[scores.columns]
        scores = pd.concat([scores[~in_dialogue], dialogues]).sort_values(_KEY, ignore_index=True)

    embeddings = scores.loc[scores["embedding"].notna(), [*_KEY, "embedding"]].drop(columns="task")
    scores, turns = scores.drop(columns="embedding"), turns.drop(columns="embedding")
    shown: dict[Any, Any] = account.model_dump(include={"scorers", "notes", "withheld"})
    scores.attrs = shown | {"footer": " ".join(boilerplate.found) or None}
    turns.attrs = embeddings.attrs = {"scorers": account.scorers, "notes": []}
    return Collected(scores, turns, embeddings, account)


def _joined(model: str, blocks: Sequence[BlockAccount]) -> Account:
    def distinct(lists: Iterable[Iterable[str]]) -> list[str]:
        return list(dict.fromkeys(item for items in lists for item in items))

    roles = distinct(block.scorers for block in blocks)
    scorers = {r: distinct([b.scorers[r]] for b in blocks if r in b.scorers) for r in roles}
    notes = distinct(block.notes for block in blocks) + [
        f"The {role} scores come from more than one kind of machine. Each story was scored on one."
        for role, used in scorers.items()
        if len(used) > 1
    ]
    counts = sum((Counter(block.counts) for block in blocks), Counter[str]())
    withheld, why = explain_unread(model, (block.unread for block in blocks))
    return Account(
        scorers={role: " | ".join(used) for role, used in scorers.items()},
        machines=distinct(block.machines for block in blocks),
        accuracy={name: said for block in blocks for name, said in block.accuracy.items()},
        notes=[*notes, *(note.format(count) for note, count in counts.items()), *why],
        withheld=withheld,
        surplus=distinct(block.surplus for block in blocks),
        boilerplate=max((block.boilerplate for block in blocks), key=lambda one: len(one.found)),
    )


def _join_turns(turns: pd.DataFrame) -> pd.DataFrame:
    """Scores are means over the turns that have them; a dialogue that broke off has none."""
    grouped = turns.groupby(_KEY, sort=False)
    keys = [turns[name] for name in _KEY]

    def anywhere(flags: "pd.Series[bool]") -> "pd.Series[bool]":
        return flags.groupby(keys, sort=False).any()

    joined = grouped.last()
    scores = list(joined.select_dtypes(["number", "bool"]).columns.difference([*_TOTALS, "turn"]))
    joined[scores] = grouped[scores].mean()
    for name in EMPATHY:
        joined[f"{name}_level"] = np.floor(joined[f"{name}_level"] + 0.5)
    for name in _TOTALS:
        joined[name] = grouped[name].sum(skipna=False)
    joined["reply"] = (
        grouped["reply"].agg(lambda texts: "\n\n".join(texts.dropna())).replace("", None)
    )
    lists = [name for name in joined.columns if joined[name].map(is_list_like).any()]
    for name in lists:
        joined[name] = grouped[name].apply(_mean_vector if name == "embedding" else _chained)

    usable = has_usable_text(turns)
    for name in turns.columns.intersection(["status", "message"]):
        joined[name] = grouped[name].first()
    joined.loc[anywhere(usable), "status"] = "ok"
    joined.loc[anywhere(usable & (turns["status"] == "truncated")), "status"] = "truncated"
    # A dialogue that broke off gets no scores: empathy fades over the turns, so a mean of the early
    # ones would be too high.
    broken = anywhere(turns["status"] == "missing")
    joined.loc[broken, "status"] = "missing"
    joined.loc[broken, scores] = np.nan
    joined.loc[broken, lists] = None
    return joined.reset_index()


def _chained(lists: "pd.Series[Any]") -> list[Any] | None:
    present = lists.dropna()
    return [item for items in present for item in items] if len(present) else None


def _mean_vector(vectors: "pd.Series[Any]") -> Any:
    if vectors.isna().all():
        return None
    summed = np.sum(vectors.dropna().tolist(), axis=0)
    return summed / np.linalg.norm(summed)
