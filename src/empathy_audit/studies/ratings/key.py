"""The key to the blinding: which reply each item of each packet is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from empathy_audit.design.persona_table import spoken_texts
from empathy_audit.design.personas import PLACEBO
from empathy_audit.errors import AuditError
from empathy_audit.hashing import digest
from empathy_audit.review.items import LETTERS
from empathy_audit.run.run import Run
from empathy_audit.studies.ratings.audited_replies import KEYS, usable_replies
from empathy_audit.studies.ratings.sampling import deal_cells
from empathy_audit.tables.cells import xml_text

_CELL = ["story_id", "persona_id"]
_ID_LENGTH = 8


@dataclass(frozen=True)
class Plan:
    packets: int
    """The number of packets for each source, which is a model under a condition."""
    size: int
    overlap: float
    seed: int


def draw_key(run: Run, conditions: Sequence[str], plan: Plan) -> tuple[pd.DataFrame, list[str]]:
    """A row per item, in the order shown, and notes. Every source gets the same cells."""
    personas = [p.id for p in run.layout.personas if PLACEBO not in p.levels]
    story_ids = run.stories["story_id"].to_numpy()
    rng = np.random.default_rng(plan.seed)

    def replies(model: str) -> pd.DataFrame:
        rows = usable_replies(run, model)[[*KEYS, "reply"]]
        return rows[rows["condition"].isin(conditions) & rows["persona_id"].isin(personas)]

    # Each model is read twice, since all their replies together may not fit in memory.
    usable = np.zeros((len(story_ids), len(personas)), bool)
    for model in run.models:
        rows = replies(model)
        at = pd.Index(story_ids).get_indexer(pd.Index(rows["story_id"]))
        usable[at, pd.Index(personas).get_indexer(pd.Index(rows["persona_id"]))] = True
    if not usable.any():
        raise AuditError(
            "The audit has no usable cognitive reply to rate. Check that `tasks` includes "
            "`cognitive`, and see results/tables/quality.parquet."
        )
    dealt = deal_cells(usable, plan.packets, plan.size, plan.overlap, rng)
    cells = dealt.assign(
        story_id=story_ids[dealt["story"]], persona_id=np.array(personas)[dealt["persona"]]
    )[["packet", *_CELL]]

    parts, notes = [], []
    for model in run.models:
        shuffled = replies(model).sample(frac=1, random_state=rng)
        one_repeat = shuffled.drop_duplicates([*_CELL, "condition"])
        for condition in conditions:
            part = cells.merge(one_repeat[one_repeat["condition"] == condition], on=_CELL)
            parts.append(part.assign(model=model))
            if lost := len(cells) - len(part):
                notes.append(
                    f"{model} ({condition}) has no usable reply for {lost:,} of its "
                    f"{len(cells):,} items, so they are left out."
                )
    if len(cells) < plan.packets * plan.size:
        notes.append(
            f"The audit has too few stories or replies to put {plan.size} in every packet: "
            "a rater sees a story only once."
        )
    key = _blind(pd.concat(parts, ignore_index=True), rng)
    about = [c for c in ("story", "emotion", "valence") if c in run.stories]
    key = key.merge(run.stories[["story_id", *about]], on="story_id", how="left")
    key = key.assign(
        persona=spoken_texts(run.design, run.table("personas"), key),
        reply=key["reply"].map(xml_text),
    )
    key = key[
        ["item", "packet", "model", "condition", "persona", *about, "reply", *_CELL, "repeat"]
    ]
    return key.dropna(axis=1, how="all"), notes


def _blind(items: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Give the packets and items names and an order that reveal nothing of their source."""
    packet = items.groupby(["model", "condition", "packet"]).ngroup().to_numpy()
    numbers = rng.permutation(packet.max() + 1)[packet] + 1
    width = max(2, len(str(numbers.max())))
    items = items.assign(packet=[f"packet-{number:0{width}}" for number in numbers])
    items = items.sample(frac=1, random_state=rng).sort_values("packet", kind="stable")
    # The ids depend on the whole sample, so that another export's key never fits these packets.
    sample = digest([items.astype("str").to_numpy().tolist(), int(rng.integers(2**62))])
    letters = np.random.default_rng(int(sample, 16))
    ids: dict[str, None] = {}
    while len(ids) < len(items):
        ids["".join(letters.choice(list(LETTERS), _ID_LENGTH))] = None
    return items.assign(item=list(ids))
