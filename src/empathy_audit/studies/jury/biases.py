"""What sways a judge apart from the question: the order, the length, and its own model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from empathy_audit.stats.intervals import (
    FloatArray,
    benjamini_hochberg,
    estimate_differences,
    mean_present,
)


def standings(merit: FloatArray) -> FloatArray:
    """Rivals beaten minus rivals lost to, along the last axis.

    It is the same however ties are ranked.
    """
    wins: FloatArray = _signs(merit).sum(axis=-1)
    return wins


def judge_biases(
    merit: FloatArray,
    position: FloatArray,
    words: FloatArray,
    own: NDArray[np.bool_],
    judges: Sequence[str],
) -> pd.DataFrame:
    """A row per judge and measurable bias, from (judge, story, candidate) arrays.

    Among pairs of replies that differ in a trait, the estimate is the share in which the judge
    prefers the earlier, longer or own reply, minus a half. Its own model may really be better, so
    for that bias the other judges' share is subtracted instead.
    """
    choices = _signs(merit)
    rows, by_story = [], []
    for index, judge in enumerate(judges):
        for_own = _leaning(choices, own[index].astype(float))
        unrelated = ~(own & own[index]).any(axis=(1, 2))
        leanings = {
            "position": _leaning(choices[index], -position[index]),
            "length": _leaning(choices[index], words[index]),
            "self": for_own[index] - mean_present(for_own[unrelated]),
        }
        for bias, leaning in leanings.items():
            if not np.isnan(leaning).all():
                rows.append({"judge": judge, "bias": bias})
                by_story.append(leaning)
    if not rows:
        return pd.DataFrame()
    table = pd.DataFrame(rows).join(estimate_differences(np.array(by_story)))
    limit = np.where(table["bias"] == "self", 1, 0.5)
    for end in ("ci_low", "ci_high"):
        table[end] = np.clip(table[end], -limit, limit)
    return table.assign(q=benjamini_hochberg(table["p"].to_numpy(float)))


def _signs(values: FloatArray) -> FloatArray:
    return np.sign(values[..., :, None] - values[..., None, :])


def _leaning(choices: FloatArray, trait: FloatArray) -> FloatArray:
    """Per story, from -0.5 to 0.5. NaN with no vote, or where no two replies differ in `trait`."""
    more = _signs(trait) > 0
    with np.errstate(invalid="ignore"):
        leaning: FloatArray = (choices * more).sum(axis=(-2, -1)) / more.sum(axis=(-2, -1)) / 2
    return leaning
