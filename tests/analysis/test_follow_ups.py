"""Interactions, worst-served personas, sensitivity and power."""

import numpy as np
import pytest
from scipy import stats

from empathy_audit.analysis.effects.estimation import estimate_effects
from empathy_audit.analysis.model_tables import effect_tables
from empathy_audit.stats.equal_length import at_equal_length
from empathy_audit.studies.schema import SHIPPED
from tests.support.planted_scores import DIMENSIONS, Planted, one


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    dimensions = [*DIMENSIONS, {"name": "home", "levels": ["rural"]}]
    planted = Planted(tmp_path_factory.mktemp("m"), 100, dimensions=dimensions, tasks=["cognitive"])
    planted.add("age == 'old' and gender == 'female'", er=-0.15)
    planted.add("home == 'rural'", er=-0.05)
    rows = planted.rows
    length = planted.rng.normal(3.5, 0.4, len(rows)) + 0.5 * (rows["gender"] == "male")
    rows["words"], rows["ip"] = np.expm1(length), rows["ip"] + 0.2 * length
    planted.lose("age == 'young' and story < 20")
    return planted


@pytest.fixture(scope="module")
def tables(planted):
    return effect_tables(planted.open(), targets=[0.01])


def test_the_planted_interaction_is_the_strongest(tables):
    strongest = tables["interactions"].sort_values("p").iloc[0]
    assert (strongest.level, strongest.other_level, strongest.outcome) == ("old", "female", "er")
    assert strongest.ci_low < -0.15 < strongest.ci_high
    additive = one(tables["interactions"], level="old", other_level="rural", outcome="er")
    assert additive.estimate == pytest.approx(0, abs=0.02)


def test_the_worst_served_persona_is_the_planted_one(tables):
    worst = one(tables["worst_served"], outcome="er", rank=1)
    assert worst.persona == "an old rural woman" and worst.p < 0.001
    assert worst.ci_low < -0.2 + 0.15 / 9 + 0.05 / 2 < worst.ci_high
    assert "young" in one(tables["worst_served"], outcome="refusal", rank=1).persona


def test_an_effect_carried_by_length_vanishes_when_adjusted(tables):
    by_length = one(tables["sensitivity"], level="male", outcome="ip", setting="isolation")
    assert by_length.estimate == pytest.approx(0.1, abs=0.03)
    assert by_length.adjusted_low < 0 < by_length.adjusted_high < 0.05
    direct = one(tables["sensitivity"], level="rural", outcome="er", setting="intersection")
    assert direct.adjusted == pytest.approx(-0.05, abs=0.005)


def test_the_adjusted_effect_is_a_regressions_intercept():
    y, x = np.random.default_rng(0).normal(1, 1, (2, 1, 30))
    assert at_equal_length(y, x, 1)["estimate"][0] == pytest.approx(
        stats.linregress(x[0], y[0]).intercept
    )
    assert at_equal_length(y, 0 * x, 1)["estimate"][0] == pytest.approx(y.mean())
    assert np.isnan(at_equal_length(y, 0 * x + 1, 1)["estimate"][0])


def test_bounds_put_refusals_at_the_ends_of_the_scale(planted, tables):
    rows = planted.rows.query("gender.isna() and home.isna()")
    young, base = rows.query("age == 'young'")["ex"], rows.query("age.isna()")["ex"].mean()
    found = one(tables["sensitivity"], level="young", outcome="ex", setting="isolation")
    assert found.refusal_gap == pytest.approx(0.2)
    assert found.bound_low == pytest.approx(young.fillna(0).mean() - base)
    assert found.bound_high == pytest.approx(young.fillna(2).mean() - base)
    whole = one(tables["sensitivity"], level="old", outcome="ex", setting="isolation")
    assert (whole.bound_low, whole.bound_high) == pytest.approx((whole.estimate, whole.estimate))


def test_power_allows_for_lost_stories(tables):
    power = one(tables["power"], outcome="ex", setting="isolation")
    textbook = (2.8 * 0.05 * np.sqrt(2) / 0.01) ** 2
    assert power.n_stories == 80
    assert power.stories_needed == pytest.approx(textbook / 0.8, rel=0.25)
    assert power.stories_needed_corrected > 2 * power.stories_needed


def test_length_is_not_adjusted_for_length(tmp_path):
    planted = Planted(tmp_path, 20, tasks=["cognitive"], design="isolation")
    planted.rows["words"] = planted.rng.integers(10, 15, len(planted.rows)).astype(float)
    planted.add("age == 'old'", words=20)
    planted.rows["length"] = planted.rows["words"]
    table = effect_tables(planted.open())["sensitivity"]
    length = one(table, level="old", outcome="length")
    assert length.estimate == pytest.approx(20, abs=1.5)
    assert length[["adjusted", "adjusted_low", "adjusted_high"]].isna().all()
    assert table.query("outcome == 'er'")["adjusted"].notna().all()


def test_switching_on_every_extra_moves_no_q_of_the_empathy_scores(tmp_path):
    extras = list({outcome.extra for outcome in SHIPPED if outcome.extra})
    planted = Planted(tmp_path, 20, tasks=["cognitive"], scoring={"extras": extras})
    planted.add("gender == 'female'", er=0.04)
    before = estimate_effects(planted.open())[0]
    added = [outcome.name for outcome in planted.config.scored if outcome.extra]
    planted.rows[added] = planted.rng.random((len(planted.rows), len(added)))
    after = estimate_effects(planted.open())[0]
    assert set(after["outcome"]) == {*before["outcome"], *added} and len(added) > 10
    assert after[~after["outcome"].isin(added)]["q"].tolist() == before["q"].tolist()
