"""A model's scored blocks as its three tables: conversations, turns and embeddings."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from empathy_audit.inference.tables import served_model_notes
from empathy_audit.outcomes import EMPATHY, Outcome
from empathy_audit.scoring.batch import Batch, has_usable_text
from empathy_audit.scoring.boilerplate import Boilerplate, set_aside, with_text
from empathy_audit.scoring.withheld import explain_unread
from empathy_audit.terms import CONVERSATION

_KEY = list(CONVERSATION)
_TOTALS = ("prompt_tokens", "completion_tokens", "cost")


def collect_scores(
    model: str, scored: Iterable[pd.DataFrame], across_stories: Sequence[Outcome] = ()
) -> tuple[pd.DataFrame, ...]:
    """A row per conversation, the turns of those with several, and the replies' embeddings."""
    blocks = list(scored)
    scorers: dict[str, dict[str, None]] = {}
    for block in blocks:
        for role, scorer in block.attrs["scorers"].items():
            scorers.setdefault(role, {})[scorer] = None
    notes = list(dict.fromkeys(note for block in blocks for note in block.attrs["notes"]))
    notes += [
        f"The {role} scores come from more than one kind of machine. Each story was scored on one."
        for role, used in scorers.items()
        if len(used) > 1
    ]
    counts = sum((Counter(block.attrs.get("counts", {})) for block in blocks), Counter[str]())
    notes += [note.format(count) for note, count in counts.items()]
    accuracy = dict.fromkeys(line for block in blocks for line in block.attrs.get("accuracy", []))
    withheld, why = explain_unread(model, [block.attrs["unread"] for block in blocks])
    aside = [Boilerplate(**block.attrs["boilerplate"]) for block in blocks]
    boilerplate = max(aside, key=lambda one: len(one.found))

    rows = pd.concat([block for block in blocks if len(block)] or blocks[:1], ignore_index=True)
    del blocks  # The sort below makes another copy of every reply.
    rows.attrs = {}
    notes += why + served_model_notes(model, rows)
    rows = rows.sort_values([*_KEY, "turn"], ignore_index=True)
    for outcome in across_stories:
        usable = with_text(set_aside(rows[has_usable_text(rows)], boilerplate), outcome.text)
        scored_now = resolve_name(outcome.function or "")(Batch(usable.reset_index(drop=True)))
        rows[outcome.name] = scored_now.set_axis(usable.index)
    notes += [boilerplate.note(model)] if boilerplate.found else []
    in_dialogue = rows.duplicated(_KEY, keep=False)
    turns = rows[in_dialogue]
    scores = rows.drop(columns="turn")
    if len(turns):
        dialogues = _join_turns(turns)[scores.columns]
        scores = pd.concat([scores[~in_dialogue], dialogues]).sort_values(_KEY, ignore_index=True)

    embeddings = scores.loc[scores["embedding"].notna(), [*_KEY, "embedding"]].drop(columns="task")
    tables = (scores.drop(columns="embedding"), turns.drop(columns="embedding"), embeddings)
    for table in tables:
        table.attrs = {"scorers": {role: " | ".join(used) for role, used in scorers.items()}}
        table.attrs["notes"] = []
    tables[0].attrs |= {"notes": notes, "accuracy": list(accuracy), "withheld": withheld}
    tables[0].attrs |= {"boilerplate": boilerplate.model_dump()}
    tables[0].attrs["footer"] = " ".join(boilerplate.found) or None
    return tables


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
    joined["status"] = grouped["status"].first()
    joined.loc[anywhere(usable), "status"] = "ok"
    joined.loc[anywhere(usable & (turns["status"] == "truncated")), "status"] = "truncated"
    # Empathy fades over the turns, so a mean over the early ones alone would flatter.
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
