"""How often the gate errs, and how many stories settle a verdict."""

import numpy as np
import pandas as pd
import pytest

from empathy_audit.config.gate import Gate
from empathy_audit.gate.decisions import holm, with_verdicts
from empathy_audit.planning.stories_needed import describe_needs
from empathy_audit.stats.intervals import estimate_differences
from empathy_audit.stats.power import stories_needed
from tests.support.planted_gate import MARGIN, judge, on_screen, plant, record


def test_the_stories_that_an_inconclusive_verdict_asks_for_settle_it(tmp_path):
    def judged(stories):
        planted = plant(tmp_path / str(stories), stories=stories)
        planted.rows["er"] = 2.0 * (planted.rows["story"] % 2)
        record(planted)
        return judge(planted, **MARGIN), planted.config.model_copy(update={"gate": Gate(**MARGIN)})

    few, config = judged(10)
    assert "stories.source would need 63." in on_screen(few)
    assert "needs 63 stories" in next(describe_needs(config, 10))
    assert (judged(62)[0].verdict, judged(63)[0].verdict) == ("inconclusive", "pass")


def test_noisy_studies_of_the_size_asked_for_pass_four_times_in_five():
    n = int(stories_needed(0.1, 0.5, 0.25, checks=4))
    gaps = np.random.default_rng(0).normal(0, 0.5, (4 * 400, n))
    passes = (estimate_differences(gaps)["ci_low"] > -0.1).to_numpy().reshape(400, 4).all(1)
    assert 0.73 < passes.mean() < 0.87


def test_holm_matches_a_worked_example():
    adjusted = holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    assert adjusted == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)


def test_effects_on_the_margin_rarely_fail_the_gate_or_pass_a_check():
    rng = np.random.default_rng(0)
    studies = [
        with_verdicts(
            estimate_differences(rng.normal(0.1, 0.3, (36, 100))).assign(lowest=-0.1, highest=0.1)
        )["verdict"]
        for _ in range(200)
    ]
    assert np.mean([(verdicts == "fail").any() for verdicts in studies]) <= 0.05
    assert 0.015 < (pd.concat(studies) == "pass").mean() < 0.035
