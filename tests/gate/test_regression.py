"""A release against an earlier one's results."""

import pytest
from scipy import stats

from empathy_audit.errors import AuditError
from tests.support.planted_gate import MARGIN, ODD, judge, plant, record
from tests.support.planted_scores import one


def test_regression_is_paired_one_sided_and_per_level(fair, worse):
    def against_fair(**margins):
        return judge(worse, regression={"results": fair.folder / "results", "margins": margins})

    assert one(against_fair(ex=0.1).checks, who="the base persona").verdict == "pass"
    assert against_fair(refusal=0.1).verdict == "fail"
    checks = against_fair(er=0.1, ip=0.1).checks
    assert one(checks, outcome="ip", who="all personas").verdict == "fail"
    assert one(checks, outcome="er", who="the base persona").verdict == "pass"
    slighted = one(checks, outcome="er", who=f"who: {ODD}")
    now, then = (p.rows[p.rows["who"] == ODD].sort_values("story")["er"] for p in (worse, fair))
    expected = stats.ttest_rel(now, then).confidence_interval()
    assert slighted.verdict == "fail"
    assert slighted.estimate == pytest.approx(now.mean() - then.mean())
    # Ours allows for stories that the sample missed, so it is a little wider than a plain t.
    assert 1 <= (slighted.ci_high - slighted.ci_low) / (expected.high - expected.low) < 1.15


def test_regression_refuses_a_comparison_that_means_nothing(fair, worse, tmp_path):
    def against(folder):
        return judge(worse, regression={"results": folder, **MARGIN})

    with pytest.raises(AuditError, match="with themselves"):
        against(worse.folder / "results")
    with pytest.raises(AuditError, match="no finished run"):
        against(tmp_path / "nowhere")
    other = plant(tmp_path, conditions=[{"name": "kind"}])
    record(other)
    with pytest.raises(AuditError, match="share no conversation"):
        against(tmp_path / "results")
