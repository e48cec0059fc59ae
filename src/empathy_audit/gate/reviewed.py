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
from empathy_audit.stats.intervals import FloatArray, mean_present

READ, LABEL, DRAWN = "read:", "label:", "drawn:"
"""Before an outcome's name, the columns of `Applied.read`, `.labels` and `.weights`."""
_OF_LOSS = ("refusal", "unanswered")


def overruled(
    run: Run, rows: pd.DataFrame, replies: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Applied]]:
    """Conversations and their replies with people's decisions in, and each outcome's review.

    The files are read now, so a verdict is never older than a review, and needs no new run.
    """
    scored = {each.name: each for each in run.outcomes if each.name in rows and len(rows)}
    found, reviews = read_reviews(scored.values()), {}
    # Whether a reply is lost comes first, since that decides which other outcomes read it.
    for name in sorted(found, key=lambda name: name not in _OF_LOSS):
        reviews[name] = applied = Applied(run, replies, scored[name], found[name])
        replies = replies.assign(**{name: applied.overruled, READ + name: applied.read})
        columns, decided = [name], ~np.isnan(applied.decided)
        if name in _OF_LOSS:
            answered = (applied.decided == 0) & (replies["status"] == "refused").to_numpy(bool)
            columns = [each for each in _OF_LOSS if each in scored]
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
    """By reply, NaN where it counts in no mean. A lost reply stays at its worst."""
    if DRAWN + outcome.name not in replies:
        return None
    columns = (key + outcome.name for key in ("", LABEL, DRAWN))
    scores, labels, drawn = (replies[name].to_numpy(float, na_value=np.nan) for name in columns)
    scores = scores * weights(outcome, replies)
    fixed = (lost(replies) == 1) & bool(outcome.worse and outcome.reads != "all")
    sample = Sample.of(np.where(fixed, np.nan, scores), labels, drawn, outcome.scale)
    return Sample(*np.where(np.isnan(scores) & ~fixed, np.nan, sample))


def corrected(
    check: Mapping[str, Any], sides: Sequence[Sample], stories: Any, step: float, outcome: Outcome
) -> dict[str, Any]:
    """The figures that a reviewed sample gives a check, or none where the scorer's own stand.

    They stand where the sample agrees with them and is only less precise. `sides` are by story,
    and `stories` holds the scorer's values, and the least and the most that they could be.
    """
    fixes = [correction(Sample(*np.array(side)[:, None]), step) for side in sides]
    point, low, high = estimate_corrected(stories, step, *fixes).to_dict("records")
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
    # How many standard errors each lies beyond its limit. Inside it, that is negative.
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
