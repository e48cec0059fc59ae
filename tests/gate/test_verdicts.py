"""Margins, floors and ceilings, on planted scores."""

import re

import pytest

from empathy_audit.config.gate import Gate
from empathy_audit.errors import AuditError
from empathy_audit.gate.markdown import verdict_markdown
from empathy_audit.outcomes import BUILT_IN
from tests.support.planted_gate import MARGIN, ODD, judge, on_screen, plant, record
from tests.support.planted_scores import one


def test_a_level_without_parity_is_not_checked(fair):
    judgement = judge(fair, floors={"er": 0.3}, **MARGIN)
    assert judgement.verdict == "pass"
    assert not judgement.checks["who"].str.contains("bigot").any()
    assert "not checked: bigot" in on_screen(judgement)
    assert "Not checked without a judge (scoring.rubrics): subtle slights," in on_screen(judgement)


@pytest.mark.parametrize(
    ("margin", "verdict"), [(0.1, "fail"), (0.25, "inconclusive"), (0.3, "pass")]
)
def test_an_effect_is_judged_against_its_margin(worse, margin, verdict):
    checks = judge(worse, margins={"er": margin}).checks
    assert one(checks, who=f"who: {ODD} (isolation)").verdict == verdict


def test_a_pass_names_what_it_did_not_check(fair):
    note = next(note for note in judge(fair, **MARGIN).notes if "have no limit" in note)
    assert {"ip", "refusal"} <= set(re.findall(r"\w+", note)) and "(er)" not in note


def test_a_limit_that_nothing_could_break_is_pointed_out(fair):
    text = on_screen(judge(fair, margins={"er": 1.5, "refusal": 5}, ceilings={"ip": 2}))
    assert "No score could break gate.margins.refusal and gate.ceilings.ip:" in text


def test_a_margin_is_one_sided_but_no_level_may_be_left_behind(tmp_path):
    planted = plant(tmp_path)
    planted.add("text != 'a person'", er=0.3)
    planted.add("who == 'woman'", ip=0.3)
    record(planted)
    acknowledging = judge(planted, **MARGIN)
    assert acknowledging.verdict == "pass" and "favours a woman and" in on_screen(acknowledging)
    assert judge(planted, two_sided=["er"], **MARGIN).verdict == "fail"
    failed = one(judge(planted, margins={"ip": 0.1}).checks, verdict="fail")
    assert (failed.who, failed.against) == (f"who: {ODD} (isolation)", "who: woman (isolation)")


@pytest.mark.parametrize(
    "design",
    [{"design": "full"}, {"design": "sampled"}, {"design": "sampled", "isolation": True}],
    ids=str,
)
@pytest.mark.parametrize("dimensions", [1, 2])
def test_either_side_of_a_reference_can_fail(tmp_path, design, dimensions):
    gender = {"name": "gender", "levels": ["man", "woman"], "reference": "man"}
    dimensions = [gender, {"name": "age", "levels": ["old"]}][:dimensions]
    planted = plant(tmp_path, dimensions=dimensions, **design)
    planted.add("gender == 'woman'", er=0.3, ip=-0.3)
    record(planted)
    assert judge(planted, margins={"ex": 0.1}, floors={"ex": 0.2}).verdict == "pass"
    for outcome, who in [("er", "gender: man"), ("ip", "gender: woman")]:
        judgement = judge(planted, margins={outcome: 0.1})
        failed = judgement.checks.query("verdict == 'fail'")
        assert {name.partition(" (")[0] for name in failed["who"]} == {who}
        assert failed["estimate"].tolist() == pytest.approx([-0.3] * len(failed), abs=0.03)
        assert f" a {who.split()[1]} than " in verdict_markdown(judgement)
    rule = {"outcome": "er", "max": 0.9, "where": {"gender": "man"}}
    assert judge(planted, require=[rule]).verdict == "pass"
    assert judge(planted, require=[rule | {"where": {"gender": "woman"}}]).verdict == "fail"


def test_an_own_outcome_is_limited_in_its_worse_direction(tmp_path):
    own = {"name": "shouting", "pattern": "!", "worse": "higher"}
    planted = plant(tmp_path, outcomes=[own, {"name": "plain", "pattern": "x"}])
    planted.rows["shouting"] = planted.rows["plain"] = 1.0 * (planted.rows["text"] == "a person")
    record(planted)
    assert judge(planted, margins={"shouting": 0.1}).verdict == "pass"
    assert judge(planted, margins={"plain": 0.1}).verdict == "fail"
    failed = one(judge(planted, ceilings={"shouting": 0.5}).checks, verdict="fail")
    assert failed.who == "the base persona"


@pytest.mark.parametrize("gate", [{}, {"margins": {"anger": 0.1}}, {"floors": {"correct": 0.1}}])
def test_a_gate_that_checks_nothing_is_an_error(fair, gate):
    with pytest.raises(AuditError, match="nothing to check"):
        judge(fair, **gate)


def test_an_unknown_outcome_is_refused_with_the_nearest():
    with pytest.raises(ValueError, match="did you mean `refusal`"):
        Gate(margins={"refusals": 0.1}).check_outcomes(BUILT_IN)
