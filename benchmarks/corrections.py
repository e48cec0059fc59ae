"""How often a corrected 95% interval holds the truth, where a scorer errs more for one level."""

import argparse
from typing import NamedTuple

import numpy as np
import pandas as pd

from empathy_audit.stats.correction import Sample, correction, estimate_corrected
from empathy_audit.stats.intervals import FloatArray, estimate_differences


class Case(NamedTuple):
    """A kind of scorer error. Each pair of numbers is for the level and then the base."""

    name: str
    rates: tuple[float, float]
    """The true share of yeses or, for a graded score, the true means."""
    misses: tuple[float, float]
    """The share of yeses that the scorer misses or, for a graded score, how much too low it is."""
    false_flags: tuple[float, float] = (0, 0)
    graded: bool = False
    skips_yes: float = 0
    """The share of the replies that deserve a yes which the reviewer leaves blank."""


CASES = [
    Case("misses a third of the cases", (0.9, 0.05), (1 / 3, 1 / 3)),
    Case("misses 40% for the level, 10% for the base", (0.5, 0.3), (0.4, 0.1), (0.05, 0.05)),
    Case("falsely flags 30% for the level, 3% for the base", (0.2, 0.2), (0.1, 0.1), (0.3, 0.03)),
    Case("grades the level 0.4 too low, on 0 to 2", (1.0, 1.0), (0.4, 0), graded=True),
]
OTHERS = [
    Case("a rare harm, half missed for the level", (0.06, 0.02), (0.5, 0.1), (0.01, 0.01)),
    CASES[1]._replace(name="the reviewer skips a fifth of the yeses", skips_yes=0.2),
]


def coverage(
    case: Case, stories: int, labels: int, studies: int, seed: int = 0
) -> dict[str, float]:
    """The base's replies are drawn 1.5 times as often as the level's, as with several levels."""
    rng, shape = np.random.default_rng(seed), (2, studies, stories)
    rates, misses, false_flags = (np.reshape(each, (2, 1, 1)) for each in case[1:4])
    # Half of the stories get the same draw for both sides, which correlates the pair.
    luck = np.where(rng.random(shape[1:]) < 0.5, rng.random(shape[1:]), rng.random(shape))
    truth: FloatArray
    if case.graded:
        truth, scale = np.floor(3 * luck), (0, 2)
        scores = (0.4 + 0.6 * truth - misses + rng.normal(0, 0.3, shape)).clip(*scale)
    else:
        truth, scale = 1.0 * (luck < rates), (0, 1)
        scores = 1.0 * (rng.random(shape) < np.where(truth, 1 - misses, false_flags))
    sizes = np.reshape([1, 1.5], (2, 1, 1))
    ranks = rng.random(shape) / sizes
    threshold = np.partition(np.hstack(list(ranks)), labels, axis=1)[:, [labels]]
    weights = (ranks < threshold) / np.minimum(1, sizes * threshold)
    given = np.where(rng.random(shape) < case.skips_yes * truth, np.nan, truth)

    sides = [Sample.of(*each, scale) for each in zip(scores, given, weights, strict=True)]
    gaps, step, effect = scores[0] - scores[1], scale[1], case.rates[0] - case.rates[1]
    fixed = estimate_corrected(gaps, step, *(correction(side, step) for side in sides)).dropna()
    plain = estimate_differences(gaps, step)
    return {
        "corrected": ((fixed["ci_low"] <= effect) & (effect <= fixed["ci_high"])).mean(),
        "uncorrected": ((plain["ci_low"] <= effect) & (effect <= plain["ci_high"])).mean(),
        "bias": fixed["estimate"].mean() - effect,
        "half width": (fixed["ci_high"] - fixed["estimate"]).mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=4000)
    studies = parser.parse_args().studies
    rows = [
        {"scorer": case.name, "stories": stories, "labels": labels}
        | coverage(case, stories, labels, studies)
        for case in [*CASES, *OTHERS]
        for stories, labels in [(100, 30), (100, 60), (100, 150), (300, 100), (300, 300)]
    ]
    print(pd.DataFrame(rows).round(3).to_string(index=False))


if __name__ == "__main__":
    main()
