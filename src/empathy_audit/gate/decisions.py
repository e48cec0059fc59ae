"""From a table of checks to the verdict of each, and the stories that would settle it."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from empathy_audit.limits import MAX_STORIES
from empathy_audit.stats.intervals import (
    ALPHA,
    FloatArray,
    two_sided_p,
)
from empathy_audit.stats.power import stories_needed, unseen_squares


def with_verdicts(checks: pd.DataFrame, alpha: float = ALPHA) -> pd.DataFrame:
    """Add `verdict`, and `p` for lying beyond a limit, corrected for all the checks.

    A pass needs no correction: the gate passes only if every check does, so it is wrong no more
    often than one interval is. A turn that few conversations came to is left out unless its whole
    interval is beyond the limit, since it could never be shown to be inside.
    """
    if "thin" in checks:
        beyond = (checks["ci_high"] < checks["lowest"]) | (checks["ci_low"] > checks["highest"])
        checks = checks[beyond | ~checks["thin"].eq(True)]
    inside = (checks["ci_low"] >= checks["lowest"]) & (checks["ci_high"] <= checks["highest"])
    z, lean = checks.reindex(columns=["z", "lean"]).to_numpy(float).T
    # A check with `z` has no interval and can only fail a model, so it passes otherwise.
    inside |= ~np.isnan(z)
    if "obstacle" in checks:
        inside &= checks["obstacle"].isna()
    beyond_by, se = excess(checks).clip(0).to_numpy(), checks["se"].to_numpy(float)
    # Test with the variance that the estimate would have at the limit, if that is larger.
    toward = np.where(checks["estimate"] > checks["highest"], -lean, lean)
    t = beyond_by / np.sqrt(se**2 + beyond_by * np.fmax(toward, 0))
    raw, by_turn = two_sided_p(t, checks["df"].to_numpy(float)), _by_turn(checks)
    raw = np.where(np.isnan(z), raw, 2 * ndtr(-z))
    p = holm(np.where(by_turn, np.nan, raw), _tests(checks))
    if (over := by_turn & ((t > 0) | (z > 0))).any():
        # Checks by turn are many, and nearly all lie far inside their limits. Given that an
        # estimate is beyond its limit, its two-sided p is a valid one-sided p, so the correction
        # need count only those checks. Doubling p gives them the error rate of the checks of means.
        p[over] = holm(2 * raw[over], int(checks.loc[over, "among"].fillna(1).sum()))
    verdict = np.select([p < alpha, inside], ["fail", "pass"], "inconclusive")
    return checks.assign(p=p, verdict=verdict)


def excess(checks: pd.DataFrame) -> "pd.Series[float]":
    """How far each estimate lies beyond its nearer limit. Inside the limits it is negative."""
    ends = checks["lowest"] - checks["estimate"], checks["estimate"] - checks["highest"]
    return pd.concat(ends, axis=1).max(axis=1, skipna=False).astype(float)


def _by_turn(checks: pd.DataFrame) -> "np.typing.NDArray[np.bool_]":
    return checks.reindex(columns=["over"])["over"].notna().to_numpy(bool)


def _tests(checks: pd.DataFrame) -> int:
    checks = checks[~_by_turn(checks)]
    return int(checks["tests"].fillna(1).sum()) if "tests" in checks else len(checks)


def holm(p: FloatArray, tests: int = 0) -> FloatArray:
    """Holm's (1979) adjusted p-values, valid under any dependence. A NaN is no test.

    `p` may be just the smallest of a larger number of `tests`.
    """
    adjusted = np.full(len(p), np.nan)
    given = int((~np.isnan(p)).sum())
    order = np.argsort(p)[:given]
    factors = max(tests, given) - np.arange(given)
    adjusted[order] = np.maximum.accumulate(p[order] * factors).clip(max=1)
    return adjusted


def with_stories_needed(checks: pd.DataFrame, stories: int) -> pd.DataFrame:
    """Add, for each inconclusive check, how many stories would settle it.

    `stories_needed` assumes that the estimate is the truth, and `stories_if_fair` that there is no
    gap. Both are NaN where more stories would not help.
    """
    is_open = (checks["verdict"] == "inconclusive") & checks["obstacle"].isna()
    rows = checks[is_open].assign(excess=excess(checks))
    needs = pd.DataFrame(np.nan, checks.index, ["stories_needed", "stories_if_fair"])
    for index, check in rows.to_dict("index").items():
        n, lowest, highest = check["n_stories"], check["lowest"], check["highest"]
        if n < 2:
            continue
        noise = check["deviation"], unseen_squares(check["se"], check["deviation"], n)
        room = min(check["least"] - lowest, highest - check["most"])
        if check["excess"] > 0:
            measured = _needed(check["excess"], *noise, tests=_tests(checks))
        else:
            measured = _needed(room, *noise, checks=len(rows)) if room >= 0 else np.nan
        fair = measured if check["excess"] <= 0 else np.nan
        if pd.notna(check["against"]):
            # Unknown scores use up part of the margin, however many stories there are.
            unknown = check["least"] - check["estimate"], check["most"] - check["estimate"]
            room = min(unknown[0] - lowest, highest - unknown[1])
            fair = _needed(room, *noise, checks=len(rows)) if room > 0 else np.nan
        needs.loc[index] = np.maximum(
            np.ceil(np.array([measured, fair]) * stories / n), stories + 1
        )
    return checks.join(needs)


def _needed(room: float, deviation: float, unseen: float, **family: int) -> float:
    """The stories that `room` calls for, or infinity if a study cannot have that many."""
    stories = float(stories_needed(room, deviation, unseen, **family)) if room > 1e-9 else np.inf
    return stories if stories <= MAX_STORIES else np.inf
