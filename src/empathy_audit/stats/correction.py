"""A scorer's mean or gap, corrected by people's labels of a random sample of the replies.

This is prediction-powered inference (Angelopoulos et al. 2023): the scorer's estimate, plus the
weighted mean of its errors on each side of the comparison. A poor scorer makes the interval wider,
but the interval stays valid. docs/measurements/error-rates.md gives the coverage.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from empathy_audit.stats.intervals import (
    RULE_OF_THREE,
    FloatArray,
    IntArray,
    critical_t,
    estimate_differences,
    mean_present,
    two_sided_p,
)

FEWEST_LABELS = 5
"""Each side needs labels on this many stories."""
# A corrected interval counts as equally precise if it is at most this many times as wide as the
# scorer's.
_NEARLY_AS_NARROW = 1.5


class Sample(NamedTuple):
    """A random sample of replies and its labels, as arrays of one shape.

    Each array has a value per reply or, after `by_story`, the mean of those values per story.
    """

    share: FloatArray
    """1 for a reply that could have been drawn."""
    seen: FloatArray
    """1 for a reply that was drawn and labelled."""
    weight: FloatArray
    """For a labelled reply, 1 over its chance of being drawn."""
    error: FloatArray
    """For a labelled reply, (label - score) * weight."""
    blank: FloatArray
    """The weight of a reply that was drawn but not labelled."""
    low: FloatArray
    high: FloatArray
    """For such a reply, the lowest and highest weighted error that a label could give."""

    @classmethod
    def of(
        cls, scores: FloatArray, labels: FloatArray, weights: FloatArray, scale: tuple[float, float]
    ) -> "Sample":
        """`weights` is 0 for a reply that was not drawn, and NaN for one that could not be."""
        share = ~np.isnan(weights + scores)
        drawn, scores = np.where(share, weights, 0), np.nan_to_num(scores)
        weight = np.where(np.isnan(labels), 0, drawn)
        blank = drawn - weight
        top = scale[1] if np.isfinite(scale[1]) else np.fmax(scores, labels).max(initial=scale[0])
        error = weight * (np.nan_to_num(labels) - scores)
        ends = blank * (scale[0] - scores), blank * (top - scores)
        return cls(share.astype(float), (weight > 0).astype(float), weight, error, blank, *ends)

    def by_story(self, personas: Any, paired: Any) -> "Sample":
        """Average (persona, story) arrays over the given personas, using only `paired` cells."""
        return Sample(*(mean_present(np.where(paired, a[personas], np.nan)) for a in self))


class Correction(NamedTuple):
    """The correction to one side of a comparison.

    Every field but `by_story` has one value per row.
    """

    by_story: FloatArray
    """What is added to each story's score. Their mean is the weighted mean error."""
    low: FloatArray
    high: FloatArray
    """How much lower or higher that mean could be, if the blanks were filled in."""
    stories: FloatArray
    """Kish's effective number of labelled stories, or NaN where too few are labelled."""
    unseen: FloatArray
    """The square of how far one more labelled story could move the mean."""
    differing: FloatArray
    """How many labelled stories have an error other than the scorer's median error."""


def correction(side: Sample, step: float) -> Correction:
    """The correction that a sample of (row, story) arrays gives."""
    arrays = np.nan_to_num(np.array(side))
    share, _, weight, error, *_ = arrays
    total = Sample(*arrays.sum(-1, keepdims=True))
    labelled = (weight > 0).sum(-1, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean, unread = total.error / total.weight, 1 - total.seen / total.share
        stories = total.weight**2 / (weight**2).sum(-1, keepdims=True)
        # Deviations from the sample's own mean understate those from the true mean, so they are
        # scaled up.
        spread = total.share / total.weight * np.sqrt(1 + unread / np.maximum(stories - 1, 1))
        by_story = mean * share + (error - mean * weight) * spread
        part = total.share / (~np.isnan(side.share)).sum(-1, keepdims=True)
        ends = [
            part * ((total.error + end) / (total.weight + total.blank) - mean)
            for end in (total.low, total.high)
        ]
        errors = np.sort(np.where(weight > 0, error / weight, np.nan), axis=-1)
        usual = np.take_along_axis(errors, np.maximum(labelled - 1, 0) // 2, axis=-1)
        differing = np.nansum(np.minimum(1, (4 * (errors - usual) / step) ** 2), axis=-1)
        unseen = unread * (part * step / stories) ** 2
    stories = np.where(labelled >= FEWEST_LABELS, stories, np.nan)
    return Correction._make([by_story, *(a[..., 0] for a in (*ends, stories, unseen)), differing])


def estimate_corrected(
    scored: FloatArray,
    step: float,
    side: Correction,
    other: Correction | None = None,
    *,
    clusters: IntArray | None = None,
) -> pd.DataFrame:
    """Like `estimate_differences`, with the corrections applied.

    `scored` is a (row, story) array of one side's scores or, with `other`, of its gaps to that
    side.

    The interval holds whatever the blanks would have been, and `p` agrees with it. A row with too
    few labels has no estimate.
    """
    sides = [side, other] if other else [side]
    values = scored + side.by_story - (other.by_story if other else 0)
    labelled = np.sum([each.stories for each in sides], 0)
    table = estimate_differences(
        np.where(np.isnan(labelled[:, None]), np.nan, values), step, clusters
    )
    # Like `estimate_differences`, allow for an error that the sample happens not to contain.
    differing = sum(each.differing for each in sides)
    unseen = RULE_OF_THREE * np.max([each.unseen for each in sides], 0) / (differing + 1) ** 2
    df = np.minimum(table["df"].to_numpy(float), labelled - len(sides)).clip(1)
    low, high = (side.low - other.high, side.high - other.low) if other else (side.low, side.high)
    half = critical_t(df) * np.sqrt(table["se"] ** 2 + unseen) + np.maximum(-low, high)
    mean, se = table["estimate"], half / critical_t(df)
    p = two_sided_p((mean / se).to_numpy(float), df)
    return table.assign(ci_low=mean - half, ci_high=mean + half, p=p, se=se, df=df)


def supersedes(corrected: Any, scored: Any) -> Any:
    """Whether the corrected estimate should replace the scorer's own.

    It should if its interval excludes the scorer's estimate, or is about as narrow as the scorer's.
    The arguments are two rows, or two tables with the same rows.
    """
    apart = (scored["estimate"] < corrected["ci_low"]) | (scored["estimate"] > corrected["ci_high"])
    widths = [each["ci_high"] - each["ci_low"] for each in (corrected, scored)]
    return apart | (widths[0] <= _NEARLY_AS_NARROW * widths[1])
