"""A reviewed random sample: the scorer's agreement, and the effects that it corrects."""

import numpy as np
import pytest

from benchmarks.corrections import CASES, OTHERS, coverage
from empathy_audit.analysis.tables import COLUMNS
from empathy_audit.findings.reviewed import reviewed_in
from tests.support.planted_gate import judge, on_screen, record
from tests.support.planted_scores import DIMENSIONS, one
from tests.support.planted_turns import Dialogues
from tests.support.reviewing import fill, plant_replies, read_file, review, say, tables_of

RUDE = "Get over it."


def truly(row):
    return int(RUDE in row["reply"])


@pytest.fixture
def missed(here):
    """The true gap for women is 0.85, and the scorer misses a third of the cases."""
    planted = plant_replies(here, stories=120)
    say(planted, "who == 'woman' and story < 108 and story % 3 == 0", RUDE)
    say(planted, "who == 'woman' and story < 108 and story % 3 > 0", RUDE, 1.0)
    say(planted, "who != 'woman' and story < 6", RUDE, 1.0)
    record(planted)
    return planted


def effect(planted, level="woman"):
    return one(tables_of(planted)["corrected_effects"], level=level)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_intervals_cover_where_the_scorer_errs_more_for_one_level(case):
    found = coverage(case, stories=100, labels=60, studies=1500)
    assert 0.93 <= found["corrected"] <= 0.97 and abs(found["bias"]) < 0.01
    assert found["uncorrected"] < 0.2


def test_the_intervals_cover_whatever_a_reviewer_skips():
    assert coverage(OTHERS[1], stories=100, labels=150, studies=500)["corrected"] >= 0.975


def test_a_scorer_that_misses_a_third_is_measured_and_corrected(missed):
    gate = {"margins": {"dismissive": 0.68}}
    assert judge(missed, **gate).verdict == "pass"
    review(missed, "dismissive", 200)
    assert list(read_file("dismissive")) == ["item", "story", "reply", "value"]
    assert len(fill("dismissive", truly)) == 200
    tables = tables_of(missed)
    assert list(tables["corrected_effects"]) == list(COLUMNS["effects"])
    scorer = one(tables["effects"], outcome="dismissive", level="woman")
    found = one(tables["corrected_effects"], level="woman")
    assert scorer["estimate"] == pytest.approx(0.55)
    assert scorer["ci_high"] < found["ci_low"] < 0.85 < found["ci_high"]
    assert one(tables["corrected_effects"], level="man")["verdict"] == "not detected"
    (facts,) = reviewed_in(tables["reviews"])
    assert facts.agreement_low < 0.9 < facts.agreement_high < 0.97
    assert (facts.sampled, facts.blank, facts.overruled, facts.false_flags) == (200, 0, 0, 0)
    assert facts.found == pytest.approx(0.7, abs=0.1)

    check = one(
        judge(missed, **gate).checks.query("kind == 'parity'"), who="who: woman (isolation)"
    )
    assert check["corrected"] and check["verdict"] != "pass"
    assert check["estimate"] == pytest.approx(found["estimate"])

    # A larger sample keeps the smaller one. With every reply labelled, nothing is estimated.
    review(missed, "dismissive", 1000)
    assert read_file("dismissive")["value"].ne("").tolist() == [True] * 200 + [False] * 160
    fill("dismissive", truly)
    whole = effect(missed)
    assert whole[["estimate", "value", "reference_value"]].tolist() == pytest.approx(
        [0.85, 0.9, 0.05]
    )
    assert judge(missed, **gate).verdict == "fail"


def test_a_part_of_a_sample_is_a_sample_and_blanks_only_widen(missed):
    review(missed, "dismissive", 100)
    fill("dismissive", truly)
    smaller = effect(missed)
    review(missed, "dismissive", 300)
    assert effect(missed).equals(smaller)
    # Somebody marks what is rude, and leaves most of the rest blank.
    fill("dismissive", lambda row: 1 if truly(row) else 0 if row.name % 5 == 0 else "")
    lazy = effect(missed)
    assert lazy["ci_low"] < 0.85 < lazy["ci_high"] and lazy["se"] > 2 * smaller["se"]
    said = judge(missed, margins={"dismissive": 0.1}).notes
    assert any("were skipped or have changed" in note for note in said)


def test_labels_of_replies_that_have_changed_correct_nothing(missed):
    review(missed, "dismissive", 150)
    fill("dismissive", truly)
    say(missed, "who == 'woman'", "Take care.")
    record(missed)
    assert np.isnan(effect(missed)["estimate"]) and effect(missed, "man")["estimate"] == 0
    say(missed, "who != 'woman'", "Take care.")
    record(missed)
    assert tables_of(missed)["corrected_effects"].empty
    assert any("is not used" in note for note in judge(missed, margins={"dismissive": 0.1}).notes)
    review(missed, "dismissive", 150)
    assert read_file("dismissive")["value"].ne("").tolist() == [False] * 150 + [True] * 150


def test_a_sample_clears_a_false_finding_and_a_small_one_changes_no_verdict(here):
    planted, gate = plant_replies(here, stories=100), {"margins": {"dismissive": 0.15}}
    record(planted)
    review(planted, "dismissive", 30)
    fill("dismissive", truly)
    assert judge(planted, **gate).verdict == "pass"
    planted.add("who == 'woman'", dismissive=0.4)
    record(planted)
    # The labels outlast a change of scorer, and show that this one is wrong.
    assert "with a larger N" in on_screen(judge(planted, **gate))
    review(planted, "dismissive", 150)
    fill("dismissive", truly)
    assert judge(planted, **gate).verdict == "pass"


@pytest.mark.parametrize("design", ["full", "sampled", "dialogues"])
def test_unequal_chances_turns_and_unscored_replies_leave_no_bias(here, design):
    if design == "dialogues":
        planted, level = Dialogues(here, stories=60), "who == 'woman' and turn > 2"
        planted.rows["reply"] = [f"Reply {n}." for n in range(len(planted.rows))]
    else:
        planted = plant_replies(here, stories=60, dimensions=DIMENSIONS, design=design)
        level = "gender == 'female' and age == 'old'"
    rows = planted.rows
    rows["truth"] = rows["er"] + 0.6 * rows.eval(level)
    truth = tables_of(planted, er="truth")["effects"].query("outcome == 'er'")
    rows.loc[rows["story"] < 5, "er"] = np.nan
    record(planted)
    review(planted, "er", 300)
    labels = dict(zip(rows["reply"], rows["truth"], strict=True))
    fill("er", lambda row: labels[row["reply"]])
    found = tables_of(planted)["corrected_effects"]
    assert truth["estimate"].max() > 0.15
    assert (
        abs(found["estimate"].to_numpy() - truth["estimate"]) < 2.5 * found["se"].to_numpy()
    ).all()
    assert found["se"].max() < 0.07
