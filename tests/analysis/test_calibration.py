"""Seeded simulations: the intervals cover and the tests keep their stated rates."""

import numpy as np
import pytest

from benchmarks.interval_coverage import (
    coverage,
    false_discovery_rate,
    real_differences,
    synthetic_differences,
)
from empathy_audit.analysis.effects.worst_served import persona_differences
from empathy_audit.stats.equal_length import at_equal_length
from empathy_audit.stats.gaps import compare_gaps
from empathy_audit.stats.intervals import estimate_differences
from empathy_audit.stats.power import stories_needed


@pytest.fixture(scope="module", params=["synthetic", "real"])
def differences(request):
    if request.param == "synthetic":
        return synthetic_differences()
    request.getfixturevalue("data")
    return real_differences()


def test_intervals_cover_at_300_stories(differences):
    for name in differences:
        # 4,000 samples measure a coverage to about half a point.
        assert 0.935 <= coverage(differences[name], 300)["ours"] <= 0.975, name


def test_intervals_cover_at_30_stories_where_plain_ones_do_not(differences):
    shares = [coverage(differences[name], 30) for name in differences]
    assert min(share["ours"] for share in shares) >= 0.94
    assert min(share["plain t"] for share in shares) < 0.65


@pytest.mark.parametrize(
    ("stories", "real_levels", "most"), [(30, 0, 0.02), (300, 0, 0.04), (300, 6, 0.04)]
)
def test_false_discoveries_stay_near_the_documented_rate(differences, stories, real_levels, most):
    assert false_discovery_rate(differences, stories, real_levels) <= most


def test_the_stories_needed_give_80_percent_power():
    needed = int(np.ceil(stories_needed(0.1, 0.3)))
    samples = np.random.default_rng(0).normal(0.1, 0.3, (4000, needed))
    assert (estimate_differences(samples)["p"] < 0.05).mean() == pytest.approx(0.8, abs=0.025)


@pytest.mark.parametrize(("gap", "reference_gap"), [(0, 0), (0.1, 0.1), (0.05, 0.15), (0, 0.1)])
def test_the_gap_interval_covers_though_one_side_is_much_noisier(gap, reference_gap):
    rng = np.random.default_rng(0)
    pattern = rng.normal(size=(19, 1))
    pattern = (pattern - pattern.mean()) / pattern.std(ddof=1)
    covered, estimates = [], []
    for _ in range(300):
        quiet = gap * pattern + rng.normal(0, 0.1, (19, 50))
        noisy = reference_gap * pattern + rng.normal(0, 0.5, (19, 50))
        noisy[rng.random(noisy.shape) < 0.1] = np.nan
        found = compare_gaps(quiet, noisy, 1)
        covered.append(found["ci_low"] <= gap - reference_gap <= found["ci_high"])
        estimates.append(found["estimate"])
    assert np.mean(covered) >= 0.93
    assert np.mean(estimates) == pytest.approx(gap - reference_gap, abs=0.02)


@pytest.mark.parametrize("rare", [False, True])
def test_the_worst_of_many_equal_personas_is_rarely_significant(rare):
    rng, found, kept = np.random.default_rng(0), [], []
    for _ in range(200):
        values = 1.0 * (rng.random((100, 150)) < 0.05) if rare else rng.normal(0, 0.4, (100, 150))
        worst = persona_differences(values, 1).sort_values("estimate").iloc[0]
        found.append(worst["ci_high"] < 0)
        kept.append(worst["shrunk"] / worst["estimate"])
    assert np.mean(found) <= 0.05 and np.mean(kept) < 0.15


def test_the_length_adjusted_interval_covers():
    rng = np.random.default_rng(0)
    lengths = rng.normal(0.8, 0.5, (3000, 60))
    table = at_equal_length(0.1 + 0.4 * lengths + rng.normal(0, 0.3 * lengths**2), lengths, 1)
    assert 0.93 <= ((table["ci_low"] < 0.1) & (table["ci_high"] > 0.1)).mean() <= 0.97
