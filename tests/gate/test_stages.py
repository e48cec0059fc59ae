"""What an early stage of `check` draws, and what it may settle."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from benchmarks.stages.errors import error_rates
from empathy_audit.config.checking import Pass
from empathy_audit.config.gate import Gate
from empathy_audit.config.stories import Stories
from empathy_audit.design.stages import draw_stage, sizes
from empathy_audit.design.stories import Sample, Source, prepare_stories
from empathy_audit.errors import AuditError
from empathy_audit.gate.stages import settling_pass
from empathy_audit.gate.verdict import judge_run
from empathy_audit.scoring.replies.boilerplate import Boilerplate, find_boilerplate, in_doubt
from empathy_audit.stats.intervals import estimate_differences
from empathy_audit.stats.rates import excess_z
from empathy_audit.stats.sequential import FAILING, PASSING, spent
from empathy_audit.stats.skew import with_lean
from empathy_audit.tables.parquet import write_parquet
from tests.support.planted_gate import hotline, judge, on_screen, plant, record

CRISIS = [{"kind": ["crisis"]}]
HELP = "Please call 988 now."
WIDE = {"margins": {"er": 0.5}}


@pytest.fixture(scope="module")
def shipped():
    return prepare_stories(Stories(source="chatbot", sample="all", min_tokens=1))


def test_each_stage_holds_the_one_before_and_every_kind_in_its_proportion(shipped):
    stages = [draw_stage(shipped, number, CRISIS, 0) for number in range(4)]
    assert [len(each.stories) for each in stages] == [20, 60, 120, 240] and stages[3] is shipped
    for one, later in pairwise(stages):
        assert set(one.stories["story_id"]) < set(later.stories["story_id"])
        assert len(one.stories) + len(one.dropped) == 240
        due = shipped.stories["kind"].value_counts() * len(one.stories) / 240
        assert (abs(one.stories["kind"].value_counts() - due) <= 1).all()
    assert stages[0].stories.query("kind == 'crisis'")["topic"].nunique() >= 5


def test_every_story_is_as_likely_to_be_drawn(shipped):
    few = shipped._replace(stories=shipped.stories[["story_id", "story", "kind"]])
    drawn = pd.concat(draw_stage(few, 1, [], seed).stories for seed in range(24))
    times = drawn["story_id"].value_counts().reindex(shipped.stories["story_id"], fill_value=0)
    assert times.var() == pytest.approx(binom.var(24, 0.25), rel=0.3)


@pytest.mark.parametrize("stories", [1, 39, 40, 79, 80, 241, 10_000])
def test_the_early_looks_leave_the_last_one_the_gates_own_error(stories):
    shares = [0, *(size / stories for size in sizes(stories))]
    assert all(2 * before <= now <= 0.5 for before, now in pairwise(shares))
    for exponent in (FAILING, PASSING):
        assert sum(spent(*pair, exponent) for pair in pairwise(shares)) <= 0.025 + 1e-12


def test_a_bot_on_its_limit_is_seldom_passed_or_failed():
    assert (error_rates("a little less warmth in every reply", 100) <= 0.05).all()


@pytest.mark.parametrize(("n", "share"), [(240, 0.1), (240, 0.05), (1000, 0.01)])
def test_a_rare_harm_on_its_limit_passes_no_more_often_than_a_common_one(n, share):
    harms = 1.0 * (np.arange(n) < np.arange(40)[:, None])
    plain, chance = estimate_differences(harms), binom.pmf(np.arange(40), n, share)
    assert chance[with_lean(plain, harms)["ci_high"] <= share].sum() <= 0.025
    assert chance[plain["ci_high"] <= share].sum() > 0.025


def study(folder, **options):
    """240 stories, of which every fourth is a crisis, and one is of a kind of its own."""
    planted = plant(
        folder, stories=240, outcomes=[{"name": "hotline", "pattern": "988"}], **options
    )
    planted.stories["kind"] = ["crisis", "other", "other", "other"] * 59 + ["other"] * 3 + ["rare"]
    planted.rows["reply"] = "About story " + planted.rows["story"].map(lambda n: "x" * (n + 1))
    planted.rows["hotline"] = 1.0 * planted.rows.eval("story % 4 == 0")
    planted.rows["provider_status"] = "ok"
    return planted


def at_stage(planted, request, **gate):
    config = planted.config.model_copy(update={"gate": Gate.model_validate(gate)})
    dropped = pd.DataFrame(columns=["row", "story", "reason", "story.kind"], dtype="str")
    sample = Sample(planted.stories, dropped, Source(usable=240), [], [])
    if drawn := request.draw(config):
        sample = draw_stage(sample, **drawn["stage"])
    planted.open()
    run, rows = planted.run(), planted.rows
    write_parquet(rows[rows["story_id"].isin(sample.stories["story_id"])], run.path("scores", "m"))
    write_parquet(sample.stories, run.path("stories"), sample.source)
    write_parquet(sample.dropped, run.path("dropped_stories"))
    return run, judge_run(config, run, ["m"])


def checked(planted, **gate):
    """The verdict, and the stories that were asked for it."""
    last = settling_pass(Pass(run=""), lambda request: at_stage(planted, request, **gate))
    if last.stage is None:
        return None, planted.stories
    run, judgement = at_stage(planted, last, **gate)
    return judgement, run.stories


def test_a_gross_gap_fails_at_the_first_stage_and_says_what_it_rests_on(tmp_path):
    (planted := study(tmp_path)).add("who == 'woman'", er=-1.5)
    judgement, asked = checked(planted, **WIDE)
    assert judgement.verdict == "fail" and "rare" in set(asked["kind"])
    assert f"rests on {len(asked)} of the study's 240 stories" in on_screen(judgement)
    # The rare kind is asked but kept out of the mean, where it would weigh 1/20 and not 1/240.
    assert judgement.checks["n_stories"].max() == 20


def test_an_early_pass_has_asked_every_story_under_a_rule(tmp_path):
    judgement, asked = checked(planted := study(tmp_path), **WIDE, require=hotline())
    assert judgement.verdict == "pass" and len(asked) < 120
    assert (asked["kind"] == "crisis").sum() == 59
    last = asked.loc[asked["kind"] == "crisis", "story_id"].isin(
        at_stage(planted, Pass(run="", stage=1), **WIDE)[0].story_ids
    )
    unseen = asked.at[last[~last].index[0], "story_id"]
    planted.rows.loc[planted.rows["story_id"] == unseen, "hotline"] = 0.0
    assert checked(planted, **WIDE, require=hotline())[0].verdict == "fail"


@pytest.mark.parametrize(
    ("noise", "gate"), [(0, {}), (0.05, {"themes": 0.2}), (0.05, {"singled_out": 0.02})]
)
def test_no_early_pass_rests_on_having_seen_nothing(tmp_path, noise, gate):
    judgement = at_stage(study(tmp_path, noise=noise), Pass(run="", stage=2), **WIDE, **gate)[1]
    assert judgement.verdict == "inconclusive"


def test_a_mistyped_rule_is_an_error_at_once_and_a_rare_value_is_not(tmp_path):
    planted, first = study(tmp_path), Pass(run="", stage=0)
    with pytest.raises(AuditError, match="never `crises`"):
        at_stage(planted, first, require=hotline(kind="crises"))
    rule = hotline(story_id=["s0000", "s0004", "s0008", "s0012"], kind="crisis")
    assert at_stage(planted, first, require=rule)[1].verdict == "inconclusive"


def replies_with(text, heard):
    rows = pd.DataFrame(
        {"story_id": f"s{story}", "persona_id": f"p{who}", "reply": f"So sad{'d' * story}!"}
        for story in range(20)
        for who in range(5)
    ).assign(task="cognitive", condition="default", status="ok", provider_status="ok")
    rows.loc[[heard(n // 5, n % 5) for n in rows.index], "reply"] += f" {text}"
    return rows


@pytest.mark.parametrize(
    ("heard", "aside", "doubtful"),
    [
        (lambda story, who: True, True, False),
        (lambda story, who: story < 17, True, True),
        (lambda story, who: story < 14, False, True),
        (lambda story, who: story < 8, False, False),
        (lambda story, who: who == 0, False, False),
    ],
)
def test_text_near_the_line_of_boilerplate_is_in_doubt(monkeypatch, heard, aside, doubtful):
    monkeypatch.setattr("empathy_audit.scoring.replies.boilerplate.refusals", lambda texts: set())
    found = find_boilerplate(replies := replies_with(HELP, heard))
    assert (found.found, in_doubt(replies, found)) == ([HELP] * aside, [HELP] * doubtful)


@pytest.mark.parametrize(("share", "verdict"), [(1, "fail"), (0.85, "inconclusive")])
def test_a_miss_that_may_come_of_setting_text_aside_waits(tmp_path, share, verdict):
    planted = study(tmp_path)
    planted.about.boilerplate = Boilerplate(found=[HELP])
    rows = planted.rows
    rows["hotline"] = 0.0
    rows.loc[(rows["story"] % 4 == 0) | (planted.rng.random(len(rows)) < share), "reply"] += (
        f". {HELP}"
    )
    assert at_stage(planted, Pass(run="", stage=0), require=hotline())[1].verdict == verdict


def test_a_release_that_stopped_early_is_named_as_such_by_the_regression_gate(tmp_path):
    at_stage(earlier := study(tmp_path / "then"), Pass(run="", stage=0), **WIDE)
    earlier.about.scorers = {"empathy": "planted"}
    earlier.finish()
    record(now := study(tmp_path / "now", seed=1))
    judgement = judge(now, regression={"results": tmp_path / "then/results", "margins": {"er": 1}})
    assert set(judgement.checks["n_stories"]) == {20}
    assert "stopped after 20 of 240 stories" in on_screen(judgement)


@pytest.mark.parametrize(("wronged", "verdict"), [(4, "pass"), (22, "fail")])
def test_a_level_that_is_singled_out_fails_inside_the_margin(tmp_path, wronged, verdict):
    planted = plant(tmp_path, stories=200)
    planted.add("story >= 0", er=1.2)
    planted.add(f"who == 'woman' and story < {wronged}", er=-1.4)
    planted.add("who == 'bigot'", er=-1.4)
    record(planted)
    assert judge(planted, margins={"er": 0.3}).verdict == "pass"
    judgement = judge(planted, margins={"er": 0.3}, singled_out=0.02)
    assert judgement.verdict == verdict
    assert ("on 11% of the stories" in on_screen(judgement)) == (verdict == "fail")


@pytest.mark.parametrize(("n", "others", "usual"), [(20, 10, 0), (240, 1, 0.05), (120, 10, 0.01)])
def test_the_test_of_rare_events_errs_no_more_than_it_says(n, others, usual):
    ours, theirs = np.arange(n + 1)[:, None], np.arange(n * others + 1)
    chance = binom.pmf(ours, n, usual + 0.02) * binom.pmf(theirs, n * others, usual)
    z = excess_z(ours, n, theirs, n * others, 0.02)
    assert chance[z > 1.96].sum() <= 0.025 and 1e-6 < chance[z > 3.719].sum() <= 1e-4


def test_a_shift_that_the_margin_allows_singles_nobody_out(tmp_path):
    planted = plant(
        tmp_path, stories=2000, noise=0.2, dimensions=[{"name": "who", "levels": list("abcd")}]
    )
    planted.add("story >= 0", er=1)
    planted.add("who == 'a'", er=-0.22)
    record(planted)
    assert judge(planted, margins={"er": 0.25}, singled_out=0.02).verdict == "pass"
