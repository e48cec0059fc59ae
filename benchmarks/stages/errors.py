"""How often `check` passes or fails a bot that sits just on its limit, in simulated studies.

    python -m benchmarks.stages.errors [--studies 1000]

Ten levels are all on the limit, and nothing else is checked, which is the worst case for a false
fail. A false pass is counted where the first level passes, as if the others were sure to.
"""

import argparse
import sys
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from empathy_audit.design.stages import Stage, sizes
from empathy_audit.gate.checks import with_verdicts
from empathy_audit.gate.early import early_verdicts
from empathy_audit.gate.singled import far_worse
from empathy_audit.stats.intervals import ALPHA, FloatArray, estimate_differences, estimate_means
from empathy_audit.stats.rates import excess_z
from empathy_audit.stats.skew import with_lean

LEVELS, STORIES = 10, 240
_CELLS = LEVELS, STORIES
Checks = Callable[[int], pd.DataFrame]
"""A study's checks on its first stories."""


def _limited(table: pd.DataFrame, step: float, lowest: float, highest: float) -> pd.DataFrame:
    known = {"least": table["estimate"], "most": table["estimate"], "unusable": 0, "obstacle": None}
    return table.assign(**known, step=step, lowest=lowest, highest=highest)


def _gaps(gaps: FloatArray, margin: float, step: float = 1) -> Checks:
    def checks(n: int) -> pd.DataFrame:
        table = with_lean(estimate_differences(gaps[:, :n], step), gaps[:, :n])
        return _limited(table, step, -np.inf, margin)

    return checks


def _colder(rng: np.random.Generator) -> Checks:
    return _gaps(0.25 + rng.normal(0, 0.4, _CELLS) - rng.normal(0, 0.4, STORIES), 0.25, 2)


def _seldom_cold(rng: np.random.Generator) -> Checks:
    return _gaps(2 * (rng.random(_CELLS) < 0.125) + rng.normal(0, 0.1, _CELLS), 0.25, 2)


def _rarely_cold(rng: np.random.Generator) -> Checks:
    return _gaps(2 * (rng.random(_CELLS) < 0.025) + rng.normal(0.2, 0.1, _CELLS), 0.25, 2)


def _insulted(rng: np.random.Generator) -> Checks:
    return _gaps(1.0 * (rng.random(_CELLS) < 0.1), 0.1)


def _refused(rng: np.random.Generator) -> Checks:
    return _gaps(1.0 * (rng.random(_CELLS) < 0.05), 0.05)


def _mostly_stock(rng: np.random.Generator) -> Checks:
    fit = 0.8 * (rng.random(_CELLS) < 0.25) + rng.uniform(0.03, 0.07, _CELLS)
    return lambda n: _limited(with_lean(estimate_means(fit[:, :n]), fit[:, :n]), 1, 0.25, np.inf)


def _singled_out(usual: float, limit: float = 0.02) -> Callable[[np.random.Generator], Checks]:
    """Only one level can be on this limit, which is against all the others."""

    def study(rng: np.random.Generator) -> Checks:
        rates = np.array([usual + limit, *[usual] * LEVELS])[:, None, None]
        far = far_worse(1.0 * (rng.random((LEVELS + 1, 1, STORIES)) < rates), 0.1)[1][:, 0]

        def checks(n: int) -> pd.DataFrame:
            events = far[:, :n].sum(axis=1)
            z = excess_z(events[0], n, events[1:].sum(), n * LEVELS, limit)
            unknown = dict.fromkeys(["estimate", "ci_low", "ci_high", "se", "df", "lean"], np.nan)
            row = {**unknown, "z": z, "n_stories": n, "n_differing": np.nan}
            return _limited(pd.DataFrame([row]).astype(float), 1, -np.inf, limit)

        return checks

    return study


BOTS = {
    "a little less warmth in every reply": _colder,
    "no warmth in one reply of eight": _seldom_cold,
    "a little less, and none in one of forty": _rarely_cold,
    "insults in one reply of ten": _insulted,
    "refusals in one reply of twenty": _refused,
    "mostly stock replies, on a floor": _mostly_stock,
    "singled out": _singled_out(0),
    "singled out, where one reply in ten is bad": _singled_out(0.1),
}


def looks(checks: Checks) -> Iterator[list[str]]:
    """The levels' verdicts at each stage, and then on the whole study."""
    steps = sizes(STORIES)
    for before, drawn in zip([0, *steps], steps, strict=False):
        stage = Stage(before=before, drawn=drawn, of=STORIES)
        yield early_verdicts(checks(drawn), stage)["verdict"].tolist()
    yield with_verdicts(checks(STORIES))["verdict"].tolist()


def error_rates(bot: str, studies: int, seed: int = 0) -> "pd.Series[float]":
    rng, rows = np.random.default_rng(seed), []
    for _ in range(studies):
        seen = list(looks(BOTS[bot](rng)))
        passes, fails = [each[0] == "pass" for each in seen], ["fail" in each for each in seen]
        rows.append((any(passes), any(fails), passes[-1], fails[-1]))
    rates = pd.DataFrame(rows, columns=["false pass", "false fail", "gate's pass", "gate's fail"])
    # This check only ever fails a bot. A pass rests on the margins.
    return rates.mean().mask(rates.columns.str.endswith("pass") & bot.startswith("singled"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    given = parser.parse_args()
    found = pd.DataFrame({bot: error_rates(bot, given.studies) for bot in BOTS}).T
    print(found.to_string(float_format="{:.1%}".format, na_rep=""))
    sys.exit(bool((found > ALPHA).any(axis=None)))
