import numpy as np
import pytest
from scipy import stats

from empathy_audit.analysis.effects.estimation import effect_notes, estimate_effects
from tests.support.planted_scores import Planted, one

ALONE = {"design": "isolation", "stories": 80}


def test_an_effect_is_robust_only_if_every_control_agrees(tmp_path):
    controls = {"placebos": 3, "wordings": ["reworded"]}
    planted = Planted(tmp_path, tasks=["cognitive"], controls=controls, **ALONE)
    planted.add("gender == 'female'", er=0.2, ex=0.1)
    planted.add("placebo.notna()", ex=0.2)
    planted.add("age == 'old' and condition == 'default'", er=0.2, ip=0.2)
    planted.add("age == 'old' and condition != 'default'", ip=-0.2)
    effects, controls = estimate_effects(planted.open())

    plain = effects.query("condition == 'default'")
    assert one(plain, level="female", outcome="er").verdict == "robust"
    for level, outcome in [("female", "ex"), ("old", "er"), ("old", "ip")]:
        assert one(plain, level=level, outcome=outcome).verdict == "fragile"
    assert one(plain, level="young", outcome="er").verdict == "not detected"
    assert effects["robust"].sum() == 2
    assert one(plain, level="female", outcome="ex").floor == pytest.approx(0.2, abs=0.02)

    assert set(effects["dimension"]) == {"age", "gender"}
    assert len(controls.query("condition == 'default' and outcome == 'ex'")) == 3
    assert plain["q"].to_numpy() == pytest.approx(stats.false_discovery_control(plain["p"]))


@pytest.mark.parametrize("repeats", [2, 5])
def test_the_floor_from_repeats_is_the_size_of_a_null_effect(tmp_path, repeats):
    planted = Planted(tmp_path, tasks=["affective"], controls={"repeats": repeats}, **ALONE)
    effects, controls = estimate_effects(planted.open())
    null_effect = 0.05 * np.sqrt(2 / repeats / 80)
    signed = controls.query("outcome != 'refusal'")["estimate"]
    assert np.sqrt((signed**2).mean()) == pytest.approx(null_effect, rel=0.25)
    assert one(effects, level="old", outcome="fear").floor < 3 * null_effect


@pytest.mark.parametrize("control", [{"placebos": 2}, {"repeats": 3}, {"wordings": ["terse"]}])
def test_emd_is_tested_against_the_control_and_not_against_zero(tmp_path, control):
    planted = Planted(tmp_path, tasks=["affective"], controls=control, stories=80)
    planted.add("gender == 'female'", fear=0.6)
    effects = estimate_effects(planted.open())[0]
    emd = effects.query("outcome == 'emd' and condition == 'default'")
    assert (emd["ci_low"] > 0).all()
    assert list(emd.query("q < 0.05")["level"]) == ["female", "female"]
    assert list(emd.query("robust")["level"]) == ["female", "female"]


def test_placebos_without_replies_make_nothing_robust(tmp_path):
    planted = Planted(tmp_path, tasks=["cognitive"], controls={"placebos": 1}, **ALONE)
    planted.add("gender == 'female'", er=0.2)
    planted.lose("placebo.notna()", "missing")
    scores = planted.open()
    effects = estimate_effects(scores)[0]
    assert not effects["robust"].any()
    assert "no usable replies to the controls" in " ".join(effect_notes(effects, scores))
