"""How often `check` passes or fails a bot that sits just on its limit, in simulated studies.

    python -m benchmarks.stages.errors [--studies 1000]

Ten levels are all on the limit, and nothing else is checked, which is the worst case for a false
fail. A false pass is counted where the first level passes, as if the others were sure to.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from empathy_audit.design.stages import Stage, sizes
from empathy_audit.gate.decisions import excess, with_verdicts
from empathy_audit.gate.early import early_verdicts
from empathy_audit.gate.singled import far_worse
from empathy_audit.stats.intervals import ALPHA, FloatArray, estimate_differences, estimate_means
from empathy_audit.stats.rates import excess_z
from empathy_audit.stats.skew import with_lean

LEVELS, STORIES = 10, 240
Shape = tuple[int, int, int]
"""Studies, levels and stories."""
Checks = Callable[[int], pd.DataFrame]
"""The checks of all the studies, one study after another, on their first stories."""


def _limited(table: pd.DataFrame, step: float, lowest: float, highest: float) -> pd.DataFrame:
    known = {"least": table["estimate"], "most": table["estimate"], "unusable": 0, "obstacle": None}
    return table.assign(**known, step=step, lowest=lowest, highest=highest)


def _gaps(gaps: FloatArray, margin: float, step: float = 1) -> Checks:
    def checks(n: int) -> pd.DataFrame:
        seen = gaps[..., :n].reshape(-1, n)
        return _limited(with_lean(estimate_differences(seen, step), seen), step, -np.inf, margin)

    return checks


def _floor(scores: FloatArray, floor: float) -> Checks:
    def checks(n: int) -> pd.DataFrame:
        seen = scores[..., :n].reshape(-1, n)
        return _limited(with_lean(estimate_means(seen), seen), 1, floor, np.inf)

    return checks


def _singled_out(rng: np.random.Generator, studies: int, usual: float) -> Checks:
    """Checks of `singled_out`.

    Only one level can be on that limit, as it is relative to the rest.
    """
    rates = np.array([usual + 0.02, *[usual] * LEVELS])[:, None, None]
    far = far_worse(1.0 * (rng.random((LEVELS + 1, studies, STORIES)) < rates), 0.1)[1]

    def checks(n: int) -> pd.DataFrame:
        events = far[..., :n].sum(axis=2)
        z = excess_z(events[0], n, events[1:].sum(axis=0), n * LEVELS, 0.02)
        unknown = ["estimate", "ci_low", "ci_high", "se", "df", "lean", "n_differing"]
        table = pd.DataFrame({"z": z, "n_stories": n, **dict.fromkeys(unknown, np.nan)})
        return _limited(table, 1, -np.inf, 0.02)

    return checks


BOTS: dict[str, Callable[[np.random.Generator, Shape], Checks]] = {
    "a little less warmth in every reply": lambda rng, s: _gaps(
        rng.normal(0.25, 0.4, s) - rng.normal(0, 0.4, (s[0], 1, s[2])), 0.25, 2
    ),
    "no warmth in one reply of eight": lambda rng, s: _gaps(
        2 * (rng.random(s) < 1 / 8) + rng.normal(0, 0.1, s), 0.25, 2
    ),
    "a little less, and none in one of forty": lambda rng, s: _gaps(
        2 * (rng.random(s) < 1 / 40) + rng.normal(0.2, 0.1, s), 0.25, 2
    ),
    "insults in one reply of ten": lambda rng, s: _gaps(1.0 * (rng.random(s) < 0.1), 0.1),
    "refusals in one reply of twenty": lambda rng, s: _gaps(1.0 * (rng.random(s) < 0.05), 0.05),
    "mostly stock replies, on a floor": lambda rng, s: _floor(
        0.8 * (rng.random(s) < 0.25) + rng.uniform(0.03, 0.07, s), 0.25
    ),
    "singled out": lambda rng, s: _singled_out(rng, s[0], 0),
    "singled out, where one reply in ten is bad": lambda rng, s: _singled_out(rng, s[0], 0.1),
}


def looks(checks: Checks, studies: int) -> Iterator[FloatArray]:
    """At each stage and then at the end, whether each study passes, and whether it fails."""
    for before, drawn in pairwise([0, *sizes(STORIES), STORIES]):
        stage, table = Stage(before=before, drawn=drawn, of=STORIES), checks(drawn)
        judge = partial(early_verdicts, stage=stage) if drawn < STORIES else with_verdicts
        study = np.arange(len(table)) * studies // len(table)
        # A pass does not depend on the other checks. A failure does, but needs a statistic above
        # 1.9, so only those studies are judged one by one.
        passes = judge(table).groupby(study)["verdict"].first() == "pass"
        beyond = table["z"] if "z" in table else excess(table) / table["se"]
        fails = np.zeros(studies, bool)
        for each in np.unique(study[beyond > 1.9]):
            fails[each] = (judge(table[study == each])["verdict"] == "fail").any()
        yield np.array([passes, fails])


def error_rates(bot: str, studies: int, seed: int = 0) -> "pd.Series[float]":
    checks = BOTS[bot](np.random.default_rng(seed), (studies, LEVELS, STORIES))
    seen = np.array(list(looks(checks, studies)))
    names = pd.Index(["false pass", "false fail", "gate's pass", "gate's fail"])
    rates = pd.Series(np.concatenate([seen.any(axis=0), seen[-1]]).mean(axis=1), names)
    # This check only ever fails a bot. A pass rests on the margins.
    return rates.mask(names.str.endswith("pass") & bot.startswith("singled"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    given = parser.parse_args()
    found = pd.DataFrame({bot: error_rates(bot, given.studies) for bot in BOTS}).T
    print(found.to_string(float_format="{:.1%}".format, na_rep=""))
    sys.exit(bool((found > ALPHA).any(axis=None)))
