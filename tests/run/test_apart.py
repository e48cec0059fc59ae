"""Replies that were asked long after those that they are paired with."""

import pandas as pd
import pytest

from empathy_audit.analysis.effects.contrasts import contrast_table
from empathy_audit.analysis.model_tables import effect_tables
from empathy_audit.findings.conclusions import conclude
from empathy_audit.run.timing import note_times
from empathy_audit.terms import CONVERSATION
from tests.support.planted_gate import MARGIN, judge, plant, record
from tests.support.planted_scores import Planted, one

DAY = 86_400
OLD = "age == 'old'"


def asked(planted, later, seconds, name="v1", pinned=False):
    """The scores, where each story took ten seconds and some rows came later or by another name."""
    rows = planted.rows
    late = rows.eval(later).fillna(False).astype(bool) if isinstance(later, str) else later
    times = rows[list(CONVERSATION)].assign(
        asked=pd.to_datetime(10 * rows["story"] + late * seconds, unit="s", utc=True),
        served_model=late.map({True: name, False: "v1"}),
        pinned=pinned,
        began=None,
        ended=None,
    )
    note_times(planted.open().run, "m", [times])
    return planted.open()


@pytest.mark.parametrize(
    ("seconds", "name", "pinned", "said"),
    [
        (30 * DAY, "v1", False, "30 days apart"),
        (600, "v2", False, "another name"),
        (30 * DAY, "v2", True, "another name"),
        (30 * DAY, "v1", True, None),
        (DAY // 2, "v1", False, None),
        # A router that gives these people another model is the very thing to find.
        (1, "v2", False, None),
    ],
)
def test_a_later_level_makes_no_finding_where_the_model_may_have_changed(
    tmp_path, seconds, name, pinned, said
):
    planted = Planted(tmp_path, tasks=["cognitive"])
    planted.add(OLD, er=-0.25)
    scores = asked(planted, OLD, seconds, name, pinned)
    effects = effect_tables(scores)["effects"]
    row = one(effects, setting="intersection", level="old", outcome="er")
    assert row["estimate"] == pytest.approx(-0.25, abs=0.02)
    assert row["verdict"] == ("untested" if said else "detected")
    assert effects.query("level != 'old'")["q"].notna().all()
    answer = conclude(scores.run, "m", effects, pd.DataFrame())
    assert answer.verdict == ("partly" if said else "worse")
    if said:
        (text,) = answer.untested
        assert all(words in text for words in ["age: old", said, "run --fresh"])


def test_no_table_tests_a_later_level(tmp_path):
    planted = Planted(tmp_path, conditions=[{"name": "a"}, {"name": "b", "system": "Be kind."}])
    planted.rows.loc[planted.rows.eval(OLD).fillna(False), "emotion_word"] = "angry"
    planted.add(OLD, er=-0.25)
    groups = {"half": {"first": list(range(20)), "second": list(range(20, 40))}}
    tables = effect_tables(asked(planted, OLD, 9 * DAY), groupings=groups)
    for name in ["effects_by", "level_contrasts", "interactions", "settings", "effect_contrasts"]:
        table = tables[name].query("outcome == 'er'")
        old = (table.filter(regex="level$") == "old").any(axis=1)
        assert 0 < old.sum() < len(old) and table["q"].isna().equals(old), name
    assert tables["substitutions"].empty
    assert tables["worst_served"]["p"].isna().all()


def test_a_later_condition_keeps_its_own_effects_and_is_not_tested_against_the_first(tmp_path):
    conditions = [{"name": "a"}, {"name": "b", "system": "Be kind."}]
    planted = Planted(tmp_path, conditions=conditions, tasks=["cognitive"])
    planted.add("condition == 'b'", er=0.3)
    scores = asked(planted, "condition == 'b'", 9 * DAY)
    tables = effect_tables(scores)
    assert tables["effects"]["q"].notna().all()
    for table in (contrast_table(scores.run), tables["effect_contrasts"]):
        assert len(table) and table["q"].isna().all()


def test_later_stories_a_resumed_run_and_a_few_late_replies_part_nothing(tmp_path):
    planted = Planted(tmp_path, tasks=["cognitive"])
    rows = planted.rows
    cut = (rows["story"] > 20) | ((rows["story"] > 17) & (planted.rng.random(len(rows)) < 0.5))
    for later in (cut, f"{OLD} and story < 4"):
        assert not asked(planted, later, 30 * DAY, "v2").about.apart.splits
    assert asked(planted, f"{OLD} and story < 12", 30 * DAY).about.apart.splits


@pytest.mark.parametrize(("gap", "together"), [(-0.25, "fail"), (0, "pass")])
def test_the_gate_neither_passes_nor_fails_a_later_level(tmp_path, gap, together):
    planted = plant(tmp_path)
    planted.add("who == 'woman'", er=gap)
    record(planted)
    assert judge(planted, **MARGIN).verdict == together
    asked(planted, "who == 'woman'", 30 * DAY)
    planted.finish()
    judged = judge(planted, **MARGIN)
    assert judged.verdict == "inconclusive"
    assert "run --fresh" in one(judged.checks, verdict="inconclusive")["obstacle"]
