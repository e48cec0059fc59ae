"""Plans from a budget, against the plain plan and against textbook power."""

import re

import numpy as np
import pytest
from scipy import stats

from empathy_audit.analysis.model_tables import effect_tables
from empathy_audit.design.stories import Sample, Source
from empathy_audit.errors import AuditError
from empathy_audit.planning.budget import describe_budget, read_noise
from empathy_audit.planning.plan import estimate_study
from tests.support.calls import configured, story_table
from tests.support.planted_scores import Planted

MODEL = {"name": "m", "backend": "http", "url": "http://127.0.0.1:9/v1", "model": "m"}
PRICED = MODEL | {"price": {"input": 2, "output": 8}}
DIMENSIONS = [{"name": name, "levels": [f"{name}{n}" for n in range(3)]} for name in "abc"]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def recommended(usable=10_000, model=PRICED, **goal):
    config, stories = configured(model, personas={"dimensions": DIMENSIONS}), story_table(2)
    sample = Sample(stories, stories[:0], Source(usable=usable), [], [])
    said = "\n".join(describe_budget(config, sample, **goal))
    design, sample = re.search(r"`design: (\w+)`.*`sample: (\d+)`", said).groups()
    return design, int(sample), said


def test_the_recommended_study_costs_about_the_budget():
    design, sample, _ = recommended(dollars=2)
    config = configured(PRICED, personas={"dimensions": DIMENSIONS, "design": design})
    (estimate,) = estimate_study(config, story_table(sample)).values()
    assert design == "sampled" and 1.8 < estimate.dollars <= 2
    assert recommended(calls=1064)[:2] == ("sampled", 100)


def test_the_stories_for_an_effect_give_it_80_percent_power():
    design, n, said = recommended(effect=0.1, outcome="er")
    assert design == "sampled" and "With no pilot" in said
    # Nine levels on er, ip, ex and refusal; an assumed deviation of 0.5.
    critical = stats.t.isf(0.05 / 36 / 2, n - 1)
    assert stats.nct.sf(critical, n - 1, 0.1 / 0.5 * n**0.5) == pytest.approx(0.8, abs=0.01)


def test_the_full_design_is_the_better_buy_where_stories_run_out():
    assert recommended(usable=50, calls=5000)[:2] == ("full", 50)
    assert recommended(usable=300, effect=0.1)[0] == "full"


def test_a_full_pilot_measures_the_storys_share(tmp_path):
    planted = Planted(tmp_path, 200, 0.1, dimensions=DIMENSIONS[:2], tasks=["cognitive"])
    for name in "ab":
        lean = planted.rng.normal(0, 0.2, 200)[planted.rows["story"]]
        planted.rows["er"] += np.where(planted.rows[name].notna(), lean, 0)
    effect_tables(planted.open())["effects"].to_parquet(tmp_path / "effects.parquet")
    noise = read_noise(planted.config, None, tmp_path / "effects.parquet")
    assert noise.outcome.name == "er"
    assert noise.variance == pytest.approx(0.2**2 + 2 * 0.1**2, rel=0.25)
    assert noise.share == pytest.approx(2 / 3, abs=0.08)


@pytest.mark.parametrize(
    ("goal", "said"),
    [
        ({"calls": 20}, "does not pay for 10 stories"),
        ({"calls": 500, "effect": 0.1}, "Give one of"),
        ({"dollars": float("nan")}, "Give one of"),
        ({"dollars": 5, "model": MODEL}, "needs a price"),
        ({"effect": 1e-5}, "Even 100,000 stories"),
        ({"effect": 0.1, "outcome": "err"}, "did you mean `er`"),
    ],
)
def test_a_goal_that_cannot_be_planned_says_why(goal, said):
    with pytest.raises(AuditError, match=said):
        recommended(**goal)
