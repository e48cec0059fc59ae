"""The tables of replies that scoring reads, whichever backend they came from."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from empathy_audit.config.hosted_model import Price
from empathy_audit.design.conversations import Conversation
from empathy_audit.inference.chains import Turn
from empathy_audit.inference.prices import dollars
from empathy_audit.inference.store import Record
from empathy_audit.secrecy import Hider
from empathy_audit.terms import OF_SIMULATED_USER

_ANSWER = {
    "reply": "str",
    "status": "str",
    "finish_reason": "str",
    "served_model": "str",
    "prompt_tokens": "Int64",
    "completion_tokens": "Int64",
    "cost": "float64",
}
_REPLIES = {
    **dict.fromkeys(["story_id", "persona_id", "task", "condition"], "str"),
    **dict.fromkeys(["repeat", "turn"], "int64"),
    **_ANSWER,
}
_INTROS = {**dict.fromkeys(["persona_id", "condition", "prompt"], "str"), **_ANSWER}

MISSING = Turn(None, "missing")


def reply_table(
    held: Iterable[tuple[Conversation, Sequence[Turn]]], price: Price | None = None
) -> pd.DataFrame:
    """A row for each scored turn of each conversation.

    Turns that were not reached are `missing`, unless a simulated user chose to leave before them.
    """
    rows, columns, held = [], dict(_REPLIES), list(held)
    # A draft that is revised can be another condition's reply or draft, and was bought only once.
    counted = {turn.last.key for _, turns in held for turn in turns if turn.last}
    for each, turns in held:
        lost = 0 if turns and turns[-1].ending == "user left" else len(each.turns) - len(turns)
        for number, turn in enumerate([*turns, *[MISSING] * lost], 1):
            of_user = turn.message, ", ".join(turn.retried) or None, turn.ending
            paid = tuple(call for call in turn.paid if call is turn.last or call.key not in counted)
            counted.update(call.key for call in paid)
            rows.append((*each.key, number, *_answer(turn._replace(paid=paid), price), *of_user))
        if each.told:
            columns |= dict.fromkeys(["message", *(OF_SIMULATED_USER if each.role else ())], "str")
    return _table([row[: len(columns)] for row in rows], columns)


def intro_table(
    intros: Iterable[tuple[str, str, str, Turn]], price: Price | None = None
) -> pd.DataFrame:
    """A row for each persona id, condition, prompt and its answer."""
    return _table([(*asked, *_answer(turn, price)) for *asked, turn in intros], _INTROS)


def served_model_notes(name: str, replies: pd.DataFrame) -> list[str]:
    """A router can serve one id from several back ends, and a provider can swap the build."""
    served = replies["served_model"].value_counts()
    if len(served) < 2:
        return []
    shares = ", ".join(f"{model} ({count / served.sum():.1%})" for model, count in served.items())
    return [f"{name} was served by a mixture of models, which its effects average over: {shares}."]


def _table(rows: list[tuple[Any, ...]], columns: dict[str, str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=list(columns), dtype=object)
    # Hide secrets here too, because recorded replies and those in older stores were never scrubbed.
    for name in table.columns.intersection(["reply", "message"]):
        table[name] = table[name].map(Hider().prose, na_action="ignore")
    return table.astype(columns)


def _answer(turn: Turn, price: Price | None) -> tuple[Any, ...]:
    if turn.last is None:
        return (turn.reply, turn.status, None, None, None, None, None)
    return (
        turn.reply,
        turn.status,
        turn.last.finish_reason,
        turn.last.served_model or None,
        _total([record.prompt_tokens for record in turn.paid]),
        _total([record.completion_tokens for record in turn.paid]),
        _total([_cost(record, price) for record in turn.paid]),
    )


def _cost(record: Record, price: Price | None) -> float | None:
    """At the config's price if it has one, which corrects a price that was wrong or unknown."""
    if price is None or record.prompt_tokens is None or record.completion_tokens is None:
        return record.cost
    return dollars(price, record.prompt_tokens, record.completion_tokens, record.batch)


def _total(values: list[Any]) -> Any:
    return None if None in values else sum(values)
