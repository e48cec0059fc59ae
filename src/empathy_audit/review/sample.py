"""The random sample: the first replies in an order that their texts alone decide.

This is priority sampling (Duffield, Lund and Thorup 2007). Any prefix of the order is a sample with
known probabilities. So it can be labelled in part, enlarged later, or drawn again when replies
change, and only the labels need be stored. The scores play no part in the order.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa

from empathy_audit.hashing import digest
from empathy_audit.run.pairs import Pairs
from empathy_audit.run.run import Run
from empathy_audit.terms import CONVERSATION

_ARM = ["task", "condition"]


def draw_order(run: Run, replies: pd.DataFrame, ids: "pd.Series[str]") -> pd.DataFrame:
    """`id`, `size` and `rank` for each reply that can be drawn, in the order of the draw.

    `ids` covers some rows of `replies`. Replies with the same text are drawn together.
    """
    rows = replies.loc[ids.index, _ARM].assign(id=ids, size=_sizes(run, replies))
    rows = rows[rows["size"] > 0]
    rows["size"] = rows.groupby([*_ARM, "id"])["size"].transform("max")
    luck = rows["id"].map({id_: int(digest(id_), 16) / 16**16 for id_ in rows["id"].unique()})
    return rows.assign(rank=luck.astype(float) / rows["size"]).sort_values("rank", kind="stable")


def _sizes(run: Run, replies: pd.DataFrame) -> "pd.Series[float]":
    """Each reply's relative chance: its weight in the effects. The base is in all of them."""
    layout = run.layout
    squares = np.full(len(layout.cast), float(not layout.comparisons))
    for comparison in layout.comparisons:
        for side in (comparison.treated, comparison.base):
            squares[side] += 1 / len(side) ** 2
    owners = replies.groupby(list(CONVERSATION), sort=False).ngroup().to_numpy()
    conversations = replies.drop_duplicates(list(CONVERSATION))
    source = Pairs(run, lambda name: pa.array(conversations[name]), run.folder).source
    held = source >= 0
    each = np.broadcast_to(squares[:, None], source.shape)[held]
    sizes = np.sqrt(np.bincount(source[held], each, len(conversations)))
    return pd.Series(sizes[owners], replies.index)


def sample_weights(order: pd.DataFrame, labelled: Collection[str]) -> "pd.Series[float]":
    """1 over each sampled reply's probability, and 0 for the rest.

    For each task and condition, the sample is the prefix of the order that gives the narrowest
    interval. Each label narrows it, and each blank before a label widens it.
    """
    weights = pd.Series(0.0, order.index)
    for _, rows in order.groupby(_ARM):
        texts = rows.drop_duplicates("id")
        has = texts["id"].isin(list(labelled)).to_numpy()
        if not has.any():
            continue
        labels, drawn = has.cumsum(), np.arange(1, len(has) + 1)
        width = 2 / np.sqrt(labels.clip(1)) + (drawn - labels) / drawn
        last = int(np.where(has, width, np.inf).argmin())
        threshold = np.append(texts["rank"], np.inf)[last + 1]
        inside = rows[rows["rank"] < threshold]
        weights[inside.index] = 1 / np.minimum(1, inside["size"] * threshold)
    return weights
