"""The random sample: the first replies in an order that their texts fix once and for all.

This is priority sampling (Duffield, Lund and Thorup 2007). Any start of the order is a sample with
known chances, so it can be filled in part, enlarged later, and drawn again when replies change,
and nothing has to be kept but the labels. The scores have no part in it.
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
    """`id`, `size` and `rank` for each of one model's replies that can be drawn, the first first.

    `ids` is for some rows of `replies`. Replies with the same text are drawn together.
    """
    rows = replies.loc[ids.index, _ARM].assign(id=ids, size=_sizes(run, replies))
    rows = rows[rows["size"] > 0]
    rows["size"] = rows.groupby([*_ARM, "id"])["size"].transform("max")
    luck = rows["id"].map({id_: int(digest(id_), 16) / 16**16 for id_ in rows["id"].unique()})
    return rows.assign(rank=luck.astype(float) / rows["size"]).sort_values("rank", kind="stable")


def _sizes(run: Run, replies: pd.DataFrame) -> "pd.Series[float]":
    """A reply's chance goes with its weight in the effects: the base is in every one of them."""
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
    """1 over the chance of each reply in the sample, and 0 for the rest.

    Under each condition, the sample runs as far down the order as the labels make it worth it: a
    label narrows an interval, and a blank before it widens that.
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
