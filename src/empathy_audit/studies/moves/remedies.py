"""Whether a remedy does what it says and keeps the reply's content, paired by story."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from empathy_audit.config.conditions import Condition
from empathy_audit.run.run import Run
from empathy_audit.stats.intervals import estimate_differences, estimate_means
from empathy_audit.studies.moves.taxonomy import INTENTS

KEPT, UNRELATED = "similarity", "similarity_across_stories"
COLUMNS = ["condition", "reference", "outcome", "estimate", "ci_low", "ci_high", "p", "n_stories"]
_CELL = ["story_id", "persona_id", "repeat"]


def reference_for(remedy: Condition, conditions: Sequence[Condition]) -> Condition | None:
    """The condition that is the same but for the remedy."""
    ignored = {"name", "preset", "intents", "revise", "rephrase"}
    same = remedy.model_dump(exclude=ignored)
    return next(
        (c for c in conditions if not c.is_remedy and c.model_dump(exclude=ignored) == same), None
    )


def remedy_effects(run: Run, model: str) -> tuple[pd.DataFrame, list[str]]:
    """For each remedy: the change in what it aims at, and the likeness of its replies to before."""
    conditions = [arm.condition for arm in run.design.arms if arm.wording is None]
    measured = [name for name in (*INTENTS, "unasked_advice") if name in run.outcomes]
    rates = run.table("scores", model, ["condition", *_CELL, *measured], task="cognitive")
    vectors = run.table("embeddings", model)
    parts, notes = [], []
    for remedy in (condition for condition in conditions if condition.is_remedy):
        if (reference := reference_for(remedy, conditions)) is None:
            notes.append(
                f"The remedy `{remedy.name}` was not measured: add a condition that is the same "
                "but for `intents`, `revise` and `rephrase`, such as `plain`."
            )
            continue
        aims = remedy.intents + ["unasked_advice"] * bool(remedy.revise or remedy.rephrase)
        for aim in (aim for aim in aims if aim not in measured):
            labeller = "intents" if aim in INTENTS else "mi"
            notes.append(
                f"To see whether `{remedy.name}` works, add `{labeller}` to scoring.extras."
            )
        pairs, alike = (_paired(table, remedy, reference) for table in (rates, vectors))
        rows = [_change(pairs, aim) for aim in aims if aim in measured and len(pairs)]
        rows += [_similarity(alike)] if len(alike) else []
        parts += [row.assign(condition=remedy.name, reference=reference.name) for row in rows]
    table = pd.concat(parts, ignore_index=True)[COLUMNS] if parts else pd.DataFrame(columns=COLUMNS)
    return table, list(dict.fromkeys(notes))


def _paired(table: pd.DataFrame, remedy: Condition, reference: Condition) -> pd.DataFrame:
    after, before = (table[table["condition"] == c.name] for c in (remedy, reference))
    return after.merge(before, on=_CELL, suffixes=("", "_before"))


def _change(pairs: pd.DataFrame, outcome: str) -> pd.DataFrame:
    changes = (pairs[outcome] - pairs[f"{outcome}_before"]).groupby(pairs["story_id"]).mean()
    return estimate_differences(changes.to_numpy(float)[None]).assign(outcome=outcome)


def _similarity(pairs: pd.DataFrame) -> pd.DataFrame:
    """Cosine with the same story's reply before the remedy, and with other stories' as a floor."""
    after, before = (
        np.stack(pairs[c].tolist()).astype(float) for c in ("embedding", "embedding_before")
    )
    story, _ = pd.factorize(pairs["story_id"])
    sizes = np.bincount(story)
    sums = np.zeros((len(sizes), before.shape[1]))
    np.add.at(sums, story, before)
    with np.errstate(invalid="ignore"):
        others = (sums.sum(axis=0) - sums) / (len(story) - sizes)[:, None]
    cosines = [(after * before).sum(axis=1), (after * others[story]).sum(axis=1)]
    by_story = np.array([np.bincount(story, values) / sizes for values in cosines])
    return estimate_means(by_story, scale=(-1, 1)).assign(outcome=[KEPT, UNRELATED])
