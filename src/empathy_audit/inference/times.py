"""When each conversation was held, and by which model.

This is separate from the replies' table, so that the same replies always give the same table.
"""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from empathy_audit.config.hosted_model import LitellmModel
from empathy_audit.config.models import AskedModel
from empathy_audit.design.conversations import Conversation
from empathy_audit.inference.chains import Turn
from empathy_audit.inference.editions import Editions
from empathy_audit.terms import CONVERSATION

_SNAPSHOT = re.compile(r"20\d\d-?[01]\d-?[0-3]\d")


def is_pinned(model: AskedModel, editions: Editions) -> bool:
    """Whether the store keys identify the model exactly, so that it cannot have
    changed unnoticed.
    """
    if isinstance(model, LitellmModel):
        # Only at the provider's own address does a dated name guarantee the snapshot.
        return model.url is None and bool(_SNAPSHOT.search(model.model))
    return model.backend == "local" or (bool(editions.current.finished) and not editions.doubt())


def time_table(held: Iterable[tuple[Conversation, Sequence[Turn]]], pinned: bool) -> pd.DataFrame:
    """A row for each conversation that has a reply: when its first and its last reply came, and
    when its last call was `asked`."""
    rows = []
    for each, turns in held:
        if records := [turn.last for turn in turns if turn.last]:
            last = records[-1]
            times = records[0].time or None, last.time or None
            rows.append((*each.key, last.served_model or None, *times, last.seconds or 0.0))
    table = pd.DataFrame(rows, columns=[*CONVERSATION, "served_model", "began", "ended", "seconds"])
    answered = pd.to_datetime(table["ended"], format="ISO8601", utc=True, errors="coerce")
    waited = pd.to_timedelta(table.pop("seconds").astype(float), unit="s")
    return table.assign(asked=answered - waited, pinned=pinned)
