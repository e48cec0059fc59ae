"""People's labels in a verdict: the scores that they overrule, and the checks that they correct."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from empathy_audit.outcomes import Outcome
from empathy_audit.review.applied import Applied, read_reviews
from empathy_audit.run.run import Run
from empathy_audit.run.scores import weights
from empathy_audit.stats.correction import Sample, correction, estimate_corrected, supersedes
from empathy_audit.stats.intervals import FloatArray, IntArray, mean_present

READ, LABEL, DRAWN = "read:", "label:", "drawn:"
"""Prefixes to an outcome's name, for columns that hold `Applied.read`, `.labels` and `.weights`."""
LOSS_OUTCOMES = ("refusal", "unanswered")
"""The outcomes that count lost replies."""


def overruled(
    run: Run, rows: pd.DataFrame, replies: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Applied]]:
    """The conversations and replies with people's decisions applied, and each outcome's review.

    The review files are read here, so a new review changes the verdict without a new run.
    """
    scored = {each.name: each for each in run.outcomes if each.name in rows and len(rows)}
    found, reviews = read_reviews(scored.values()), {}
    # Apply reviews of lost replies first: they decide which replies count for the other outcomes.
    for name in sorted(found, key=lambda name: name not in LOSS_OUTCOMES):
        reviews[name] = applied = Applied(run, replies, scored[name], found[name])
        replies = replies.assign(**{name: applied.overruled, READ + name: applied.read})
        columns, decided = [name], ~np.isnan(applied.decided)
        if name in LOSS_OUTCOMES:
            answered = (applied.decided == 0) & (replies["status"] == "refused").to_numpy(bool)
            columns = [each for each in LOSS_OUTCOMES if each in scored]
            for column, value in {"status": "ok", **dict.fromkeys(columns, 0.0)}.items():
                replies[column] = replies[column].mask(answered, value)
            restored = applied.by_conversation(answered.astype(float), rows) > 0
            rows = rows.assign(status=rows["status"].mask(restored, "ok"))
        changed = applied.by_conversation(decided.astype(float), rows) > 0
        for each in columns:
            means = applied.by_conversation(replies[each].to_numpy(float, na_value=np.nan), rows)
            rows = rows.assign(**{each: np.where(changed, means, rows[each].astype(float))})
        if applied.review.sampled:
            replies[LABEL + name], replies[DRAWN + name] = applied.labels, applied.weights
        if (column := f"{name}_evidence") in replies:
            replies[column] = pd.Series(applied.evidence, dtype=object)
            rows[column] = applied.evidence_of(rows)
    return rows, replies, reviews


def sample_in(
    replies: pd.DataFrame, outcome: Outcome, lost: Callable[[pd.DataFrame], FloatArray]
) -> Sample | None:
    """The reviewed sample by reply, with NaN for a reply that counts in no mean.

    Labels do not correct a lost reply, which keeps its worst score.
    """
    if DRAWN + outcome.name not in replies:
        return None
    columns = (key + outcome.name for key in ("", LABEL, DRAWN))
    scores, labels, drawn = (replies[name].to_numpy(float, na_value=np.nan) for name in columns)
    scores = scores * weights(outcome, replies)
    fixed = (lost(replies) == 1) & bool(outcome.worse and outcome.reads != "all")
    sample = Sample.of(np.where(fixed, np.nan, scores), labels, drawn, outcome.scale)
    return Sample(*np.where(np.isnan(scores) & ~fixed, np.nan, sample))


def corrected(
    check: Mapping[str, Any],
    sides: Sequence[Sample],
    stories: Any,
    step: float,
    outcome: Outcome,
    told: IntArray | None,
) -> dict[str, Any]:
    """A check's figures as corrected by a reviewed sample, or {} to keep the scorer's own.

    The scorer's are kept if the sample agrees with them and is only less precise. `sides` are by
    story. `stories` has three rows: the scorer's values, and the least and the most they could be.
    """
    fixes = [correction(Sample(*np.array(side)[:, None]), step) for side in sides]
    point, low, high = estimate_corrected(stories, step, *fixes, clusters=told).to_dict("records")
    if np.isnan(point["estimate"]):
        return {}
    span = outcome.scale[1] - outcome.scale[0]
    ends = (-span, span) if len(sides) > 1 else outcome.scale
    found = {"estimate": point["estimate"], "least": low["estimate"], "most": high["estimate"]}
    found |= {"ci_low": low["ci_low"], "ci_high": high["ci_high"]}
    found = {key: float(np.clip(value, *ends)) for key, value in found.items()}
    found |= {"se": point["se"], "df": point["df"]}
    for key, fix in zip(("mean", "other_mean"), fixes, strict=False):
        shift = mean_present(np.where(np.isnan(stories[0]), np.nan, fix.by_story[0]))
        found[key] = float(np.clip(check[key] + shift, *outcome.scale))

    lowest, highest = check["lowest"], check["highest"]
    # How many standard errors each estimate lies beyond its limit (negative if inside).
    ours, theirs = (
        max(lowest - each["estimate"], each["estimate"] - highest) / each["se"]
        for each in (found, check)
    )
    if not (supersedes(found, check) or ours * theirs < 0 or abs(ours) > abs(theirs)):
        return {}
    if not check["obstacle"] and any(
        found["ci_low"] < e < found["ci_high"] for e in (lowest, highest)
    ):
        found["obstacle"] = (
            f"The reviewed sample on `{outcome.name}` leaves a check unsettled. Label more of it: "
            f"`empathy-audit review --outcome {outcome.name} --sample N`, with a larger N."
        )
    return found | {"corrected": True}
