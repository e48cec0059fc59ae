"""Effects on `emd`, which noise alone makes positive, and their test against a control."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from empathy_audit.analysis.effects.paired import Paired
from empathy_audit.run.layout import BASE, Comparison
from empathy_audit.run.pairs import differences
from empathy_audit.run.scores import Scores
from empathy_audit.stats.emd import WHEEL, wheel_distance, wheel_position
from empathy_audit.stats.intervals import FloatArray, mean_present

# The pairs of repeats grow quadratically, and a few are enough to measure the noise.
_MAX_REPEATS = 5


def emd_control(scores: Scores) -> str | None:
    """The strictest control that was run.

    Placebos come first: they include the noise of repeats.
    """
    if scores.design.placebos:
        return "placebos"
    if scores.design.repeats > 1:
        return "repeats"
    return "wordings" if any(arm.wording for arm in scores.design.arms) else None


def pair_emd(scores: Scores) -> Iterator[Paired]:
    """Each level's distance from its base, and the excess over the control's, per condition."""
    if "affective" not in scores.tasks:
        return
    layout, arms, control = scores.layout, scores.design.arms, emd_control(scores)
    vectors = np.stack([scores.array("affective", emotion) for emotion in WHEEL], axis=-1)
    positions = [wheel_position(mean_present(repeats)) for repeats in vectors]
    for arm, repeats, position in zip(arms, vectors, positions, strict=True):
        others = [
            other
            for sibling, other in zip(arms, positions, strict=True)
            if sibling.condition == arm.condition and sibling != arm
        ]
        distances, excesses = [], []
        for comparison in layout.comparisons:
            base = position[comparison.base]
            distance = wheel_distance(position[comparison.treated], base)
            if control == "placebos":
                noise = wheel_distance(position[layout.placebos], position[BASE])
                excess = distance - mean_present(noise)
            elif control == "repeats":
                excess = _beyond_repeats(repeats[:_MAX_REPEATS], comparison)
            elif control == "wordings":
                reworded = np.array([other[comparison.base] for other in others])
                excess = distance - mean_present(wheel_distance(reworded, base))
            else:
                excess = np.full_like(distance, np.nan)
            distances.append((distance, np.zeros_like(distance), len(distance)))
            excesses.append(mean_present(excess))
        # A distance has no value for either side alone.
        found = differences(distances)._replace(values=np.full_like(excesses, np.nan))
        keys = {"condition": arm.name, "task": "affective", "outcome": "emd"}
        yield Paired(keys, layout.comparisons, 1.0, found, excess=np.array(excesses))


def _beyond_repeats(repeats: FloatArray, comparison: Comparison) -> FloatArray:
    """The distance between two personas' replies, minus that among each one's own repeats."""
    treated = wheel_position(repeats[:, comparison.treated])
    base = wheel_position(repeats[:, comparison.base])
    between = mean_present(np.array([wheel_distance(a, b) for a, b in product(treated, base)]))
    within = [
        mean_present(np.array([wheel_distance(a, b) for a, b in combinations(side, 2)]))
        for side in (treated, base)
    ]
    return between - (within[0] + within[1]) / 2
