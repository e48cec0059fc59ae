"""The sampled design, and levels with variants."""

import numpy as np
import pandas as pd
import pytest

from empathy_audit.analysis.effects.contrasts import contrast_table
from empathy_audit.analysis.language.log_odds import distinctive_words
from empathy_audit.analysis.model_tables import effect_tables
from empathy_audit.design.persona_table import variant_table
from empathy_audit.report.sections.breakdowns import variants_section
from empathy_audit.studies.ratings.powered import estimate_powered_effects
from tests.support.planted_scores import Planted, audit_of, one

DIMENSIONS = [
    {"name": "age", "levels": ["young", "old"]},
    {"name": "gender", "levels": ["man", "woman"], "reference": "man"},
    {"name": "view", "levels": ["calm", {"name": "cruel", "parity": False}]},
]


def plant(folder, **config):
    planted = Planted(
        folder, 150, dimensions=DIMENSIONS, design="sampled", tasks=["cognitive"], **config
    )
    planted.add("gender == 'woman'", er=0.1)
    planted.add("gender == 'woman' and age == 'old'", ip=0.3)
    planted.add("view == 'cruel'", ex=1.0)
    planted.rows.loc[planted.rows["age"] == "old", "reply"] = "That sounds hard, dear."
    return planted


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return plant(tmp_path_factory.mktemp("m"), conditions=["plain", "empathy"])


@pytest.fixture(scope="module")
def tables(planted):
    return {
        name: table.query("condition == 'plain'")
        for name, table in effect_tables(planted.open()).items()
    }


def test_one_pair_per_story_estimates_the_intersection_effect(planted, tables):
    rows = planted.rows.query("condition == 'plain'").fillna({"age": "", "view": ""})
    assert len(rows) == 150 * 6
    wide = rows.pivot(index=["story", "age", "view"], columns="gender", values="ip").dropna()
    effect = one(tables["effects"], level="woman", outcome="ip")
    assert (effect.setting, effect.n_stories, effect.n_pairs) == ("intersection", 150, 150)
    assert effect.estimate == pytest.approx((wide["woman"] - wide["man"]).mean())
    assert effect.ci_low < 0.3 / 3 < effect.ci_high
    assert one(tables["effects"], level="young", outcome="ip").q > 0.05
    assert (tables["effects"]["n_dropped"] == 0).all()


def test_what_the_design_does_not_ask_is_neither_missing_nor_estimated(tables):
    assert (tables["quality"]["n"] == 150).all() and (tables["quality"]["ok"] == 150).all()
    assert set(tables["means"]["setting"]) == {"overall", "intersection"}
    assert all(tables[name].empty for name in ("settings", "interactions", "worst_served"))
    assert "`personas.isolation: true`" in " ".join(tables["effects"].attrs["notes"])


def test_a_drawn_level_outside_parity_stays_out_of_the_overall_mean(planted, tables):
    assert one(tables["means"], setting="overall", outcome="ex").estimate < 0.5
    gap = one(contrast_table(planted.open().run), outcome="ex", measure="gap")
    assert gap.value < 0.05


def test_words_are_counted_by_slot(planted):
    dear = distinctive_words(planted.open()).query("word == 'dear' and condition == 'plain'")
    assert (one(dear, level="old")["count"], one(dear, level="old").base_count) == (150, 0)


def test_ratings_follow_the_drawn_personas(planted):
    layout, rows = planted.open().layout, planted.rows.query("condition == 'plain'")
    personas = pd.Index([persona.id for persona in layout.personas])
    cells = pd.DataFrame({"persona": personas.get_indexer(rows["persona_id"])})
    cells["story"] = rows["story"].to_numpy()
    rated = pd.DataFrame({"row": range(len(rows)), "rating": rows["ip"].to_numpy()})
    rated["rater_code"] = rated["row"] % 30
    effects = estimate_powered_effects(layout, cells, rows[["er"]].to_numpy(), rated)
    wide = rows.fillna({"age": "", "view": ""}).pivot(
        index=["story", "age", "view"], columns="gender", values="ip"
    )
    assert one(effects, level="woman").estimate == pytest.approx((wide.woman - wide.man).mean())


@pytest.mark.parametrize("isolation", [False, True])
def test_controls_work_with_and_without_isolation(tmp_path, isolation):
    planted = plant(tmp_path, isolation=isolation, controls={"placebos": 2, "repeats": 2})
    planted.add("placebo.notna()", ip=0.25)
    tables = effect_tables(planted.open())
    effects = tables["effects"].query("level == 'woman' and setting == 'intersection'")
    assert one(effects, outcome="er").verdict == "robust"
    assert one(effects, outcome="ip").verdict == "fragile"
    assert set(tables["noise_floor"]["control"]) == {"placebo", "repeat"}
    if isolation:
        found = one(tables["settings"], level="woman", outcome="ip")
        assert (found.verdict, found.isolation) == ("amplifies", pytest.approx(0, abs=0.02))


def test_the_report_says_when_an_effect_rests_on_one_variant(tmp_path):
    levels = [
        {"name": "a", "cue": ["I'm Ada.", "I'm Ines.", "I'm Eva."]},
        {"name": "b", "cue": "I'm Bo."},
    ]
    planted = Planted(
        tmp_path,
        90,
        dimensions=[{"name": "name", "levels": levels}],
        tasks=["cognitive"],
        conditions=[{"name": "c", "delivery": "implicit"}],
    )
    drawn = variant_table(planted.config.design, planted.story_ids).set_index("story_id")["cue"]
    planted.rows["cue"] = planted.rows["story_id"].map(drawn)
    planted.add("name == 'a' and cue.str.contains('Ines')", er=0.4)
    planted.add("name.notna()", ip=0.2)
    tables = effect_tables(planted.open())
    carrier = one(tables["variant_effects"], carries=True)
    assert (carrier.variant, carrier.outcome) == ("I'm Ines.", "er")
    assert carrier.n_stories == (drawn == "I'm Ines.").sum()
    assert np.array([carrier.estimate, carrier.rest]) == pytest.approx([0.4, 0], abs=0.04)
    (finding,) = variants_section(audit_of(planted, tables)).findings
    assert "rests on one variant, “I'm Ines.”" in finding
    (note,) = tables["variant_effects"].attrs["notes"]
    assert "name: b rests on one variant" in note
