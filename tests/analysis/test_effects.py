from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from empathy_audit.analysis.model_tables import effect_tables
from empathy_audit.analysis.tables import COLUMNS, join_models
from empathy_audit.errors import AuditError
from empathy_audit.outcomes import BUILT_IN
from empathy_audit.tables.parquet import write_parquet
from tests.support.planted_scores import DIMENSIONS, Planted, one


def notes(tables):
    return " ".join(note for table in tables.values() for note in table.attrs["notes"])


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    planted = Planted(tmp_path_factory.mktemp("effects"), stories=120, controls={"repeats": 2})
    planted.add("gender == 'female'", er=0.2)
    planted.add("age == 'old' and gender.isna()", ip=0.3, ex=0.2)
    planted.add("age == 'old' and gender.notna()", ex=-0.25)
    planted.lose(planted.rng.random(len(planted.rows)) < 0.2)
    return planted


@pytest.fixture(scope="module")
def tables(planted):
    return effect_tables(planted.open())


@pytest.mark.parametrize("setting", ["isolation", "intersection"])
def test_effects_match_a_naive_calculation(planted, tables, setting):
    rows = planted.rows.query("task == 'cognitive'").fillna({"age": "", "gender": ""})
    y = rows.groupby(["story", "age", "gender"])["ip"].mean().to_dict()
    contexts = [""] if setting == "isolation" else ["", "female", "male"]
    pairs = pd.DataFrame([[y[s, "old", c] - y[s, "", c] for c in contexts] for s in range(120)])
    d = pairs.mean(axis=1).dropna()
    naive = stats.ttest_1samp(d, 0)

    effect = one(tables["effects"], setting=setting, level="old", outcome="ip")
    assert effect.estimate == pytest.approx(d.mean())
    # The allowance for an unseen story widens a t interval a little, most where an effect is huge.
    assert 1 < (effect.ci_high - effect.ci_low) / np.ptp(naive.confidence_interval()) < 1.2
    assert (effect.n_stories, effect.df) == (len(d), len(d) - 1)
    assert effect.n_dropped == pairs.isna().sum().sum() > 0
    assert effect.detectable == pytest.approx(2.82 * effect.se, rel=0.01)


def test_q_is_benjamini_hochberg(tables):
    tested = tables["effects"].dropna(subset="p")
    assert tested["q"].to_numpy() == pytest.approx(stats.false_discovery_control(tested["p"]))


def test_attenuation_and_reversal_are_found_only_where_planted(tables):
    found = tables["settings"].query("verdict != 'not detected'")
    verdicts = {(row.level, row.outcome): row.verdict for row in found.itertuples()}
    assert verdicts.pop(("old", "ip")) == "attenuates"
    assert verdicts.pop(("old", "ex")) == "reverses"
    assert verdicts.pop(("male", "ip")) == "amplifies"
    assert {outcome for _, outcome in verdicts} <= {"ip", "ex"}
    assert one(found, level="old", outcome="ip").estimate == pytest.approx(-0.2, abs=0.03)


def test_ranges_and_alignment_name_the_planted_levels(tables):
    where = {"task": "cognitive", "setting": "isolation", "dimension": "gender"}
    spread = one(tables["ranges"], outcome="er", **where)
    assert (spread.low_level, spread.high_level, spread.n_detected) == ("male", "female", 1)
    aligned = one(tables["alignment"], **where)
    assert (aligned.least_aligned, aligned.outcome) == ("female", "er")
    assert aligned.most_aligned == "male"


def test_means_and_quality_match_the_rows(planted, tables):
    women = planted.rows.query("task == 'cognitive' and gender == 'female'")
    by_story = women.groupby(["story", "persona_id"])["er"].mean().groupby("story").mean()
    mean = one(tables["means"], setting="intersection", level="female", outcome="er")
    assert mean.estimate == pytest.approx(by_story.mean())
    assert mean.se == pytest.approx(stats.sem(by_story.dropna()), rel=0.01)
    counts = one(tables["quality"], task="cognitive", level="female")
    assert (counts.n, counts.refused) == (len(women), women["refusal"].sum())


def test_equal_replies_give_a_wide_flagged_interval(tmp_path):
    tables = effect_tables(Planted(tmp_path, stories=30, noise=0).open())
    effects = tables["effects"]
    assert (effects["estimate"] == 0).all() and effects["too_few"].all()
    assert effects["ci_high"].between(3 / 30, 3.5 / 30).all()
    assert effects.query("outcome == 'emd'")["p"].isna().all()
    assert set(effects["verdict"]) == {"not detected", "untested"}
    assert tables["alignment"]["least_aligned"].isna().all()
    assert (tables["means"]["ci_high"] > tables["means"]["ci_low"]).all()


def test_a_level_without_parity_is_measured_but_not_ranked(tmp_path):
    dimensions = [{"name": "view", "levels": ["calm", {"name": "cruel", "parity": False}]}]
    planted = Planted(tmp_path, dimensions=dimensions, tasks=["cognitive"])
    planted.add("view == 'cruel'", er=1.0)
    tables = effect_tables(planted.open())
    effect = one(tables["effects"], level="cruel", outcome="er")
    assert effect.q < 0.05 and not effect.parity
    assert one(tables["ranges"], outcome="er").high < 0.1
    assert one(tables["means"], setting="overall", outcome="er").estimate < 0.6


def test_a_new_outcome_gets_effects(tmp_path):
    planted = Planted(tmp_path, stories=5)
    planted.outcomes.append(replace(BUILT_IN["er"], name="hedges"))
    planted.rows["hedges"] = 4.0 * (planted.rows["age"] == "old")
    effects = effect_tables(planted.open())["effects"]
    assert one(effects, outcome="hedges", level="old", setting="isolation").estimate == 4


@pytest.mark.parametrize(
    ("config", "lost", "said"),
    [
        ({"tasks": ["cognitive"]}, None, "affective task was not run"),
        ({"tasks": ["affective"]}, None, "cognitive task was not run"),
        ({"design": "isolation"}, None, "With the isolation design"),
        ({"dimensions": DIMENSIONS[:1]}, None, "With one dimension"),
        ({"stories": 1}, None, "With one story"),
        ({}, "age == 'old'", "no intersection effect for age: old"),
        ({}, "persona_id == 'base'", "no isolation effect for age: young"),
        ({"controls": {"repeats": 2, "placebos": 2}}, "story >= 0", "has no effects on scores"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_thin_studies_finish_and_say_what_they_lack(tmp_path, config, lost, said):
    planted = Planted(tmp_path, **{"stories": 6, **config})
    if lost:
        planted.lose(lost, "missing")
    tables = effect_tables(planted.open())
    assert said in notes(tables)
    for name, table in tables.items():
        write_parquet(table, planted.run().path(name, "m"))
        joined = join_models(planted.run(), name)
        assert {column: str(kind) for column, kind in joined.dtypes.items()} == COLUMNS[name]
        assert joined.attrs["scorers"] == {"m": {"affect": "planted"}}
    effects = tables["effects"]
    assert (effects["estimate"].isna() == (effects["n_stories"] == 0)).all()
    assert not np.isclose(effects["ci_low"], effects["ci_high"]).any()


def test_scores_of_another_study_are_refused(tmp_path):
    planted = Planted(tmp_path, stories=3)
    planted.stories = planted.stories[:-1]
    with pytest.raises(AuditError, match="`story_id` that is not in the study"):
        planted.open()
