"""What the user said in each conversation, when that is not what the stories table holds."""

from collections import defaultdict
from typing import Any

import pandas as pd

from empathy_audit.terms import CONVERSATION


def sent_messages(rows: pd.DataFrame) -> list[list[str] | None]:
    """For each reply, all the `message`s of its conversation in order. None where it has none."""
    if "message" not in rows:
        return [None] * len(rows)
    keys = list(rows.filter(CONVERSATION).itertuples(index=False, name=None))
    sent: dict[Any, dict[int, str]] = defaultdict(dict)
    for key, turn, message in zip(keys, rows["turn"], rows["message"], strict=True):
        if isinstance(message, str):
            sent[key][turn] = message
    whole = {key: [own.get(at + 1, "") for at in range(max(own))] for key, own in sent.items()}
    return list(map(whole.get, keys))


def with_messages(rows: pd.DataFrame) -> pd.DataFrame:
    """Replace `follow_ups` with each conversation's own messages, in replies merged with stories.

    `story` stays the plain one, whichever version of it was told.
    """
    if "message" not in rows:
        return rows
    pairs = zip(sent_messages(rows), rows["follow_ups"], strict=True)
    own = [fixed if sent is None else sent[1:] for sent, fixed in pairs]
    return rows.assign(follow_ups=pd.Series(own, rows.index, dtype=object))
