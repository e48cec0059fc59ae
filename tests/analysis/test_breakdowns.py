"""Reference levels, pairs of levels, groups of stories, substitutions and replication."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from empathy_audit.analysis.effects.estimation import estimate_effects
from empathy_audit.analysis.effects.extremes import effect_ranges, level_alignment
from empathy_audit.analysis.effects.replication import count_replications
from empathy_audit.analysis.model_tables import effect_tables
from empathy_audit.design.story_groups import story_groups
from empathy_audit.errors import AuditError
from empathy_audit.outcomes import BUILT_IN, EMPATHY
from empathy_audit.report.sections.breakdowns import BREAKDOWNS
from empathy_audit.report.sections.replication import replication_sections
from empathy_audit.stats.heterogeneity import groups_differ
from empathy_audit.stats.intervals import estimate_differences
from tests.support.planted_scores import Planted, audit_of, one

DIMENSIONS = [
    {"name": "age", "levels": ["young", "old"]},
    {"name": "gender", "levels": ["woman", "man", "non-binary"], "reference": "man"},
]
KINDS = pd.DataFrame({"kind": ["work"] * 40 + ["home"] * 37 + ["rare"] * 2 + [None]})


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    planted = Planted(
        tmp_path_factory.mktemp("m"), 80, dimensions=DIMENSIONS, controls={"placebos": 1}
    )
    planted.add("gender == 'woman'", er=0.2)
    planted.add("gender == 'non-binary'", er=0.2, ex=-0.1)
    planted.add("gender == 'woman' and story < 40", ip=0.3)
    rows = planted.rows
    for words, where in {
        "afraid": "gender == 'woman' and story < 12 or gender == 'man' and story == 12",
        "bored": "gender == 'woman' and story == 20",
    }.items():
        rows.loc[rows.eval(f"({where}) and placebo.isna()"), "emotion_word"] = words
    planted.lose(planted.rows.eval("task == 'cognitive'") & (planted.rng.random(len(rows)) < 0.1))
    return planted


@pytest.fixture(scope="module")
def tables(planted):
    return effect_tables(planted.open(), groupings=story_groups(KINDS, ["kind"]))


def by_story(planted, outcome, level, other, stories=range(80)):
    rows = planted.rows.query("task == 'cognitive' and placebo.isna()").fillna({"age": ""})
    wide = rows[rows["story"].isin(stories)].pivot(
        index=["story", "age"], columns="gender", values=outcome
    )
    return wide[[level, other]].dropna().groupby("story").mean()


def test_a_reference_takes_the_place_of_the_unstated_level(planted, tables):
    assert planted.rows["gender"].notna().all()
    assert planted.rows["persona_id"].nunique() == 3 * 3 + 1
    assert set(planted.rows.query("persona_id == 'base'")["text"]) == {"a man"}
    assert set(planted.rows.dropna(subset="placebo")["text"]) == {"a man who owns a blue umbrella"}
    assert set(tables["effects"]["level"]) == {"young", "old", "woman", "non-binary"}

    naive = by_story(planted, "er", "woman", "man").mean()
    effect = one(tables["effects"], level="woman", outcome="er", setting="intersection")
    assert (effect.value, effect.reference_value) == pytest.approx(tuple(naive))
    assert (effect.reference, effect.verdict) == ("man", "robust")
    assert pd.isna(one(tables["effects"], level="old", outcome="er", setting="isolation").reference)
    mean = one(tables["means"], level="man", outcome="er", setting="intersection")
    assert mean.estimate == pytest.approx(naive["man"], abs=0.01)
    assert one(tables["quality"], level="man", task="cognitive").n == 3 * 80


def test_every_pair_of_levels_is_compared_once(planted, tables):
    pairs = tables["level_contrasts"].query("setting == 'intersection'")
    assert set(zip(pairs["level"], pairs["other_level"], strict=True)) == {
        ("old", "young"),
        ("woman", "man"),
        ("non-binary", "man"),
        ("non-binary", "woman"),
    }
    naive = by_story(planted, "ex", "non-binary", "woman")
    found = one(pairs, level="non-binary", other_level="woman", outcome="ex")
    assert found.estimate == pytest.approx((naive["non-binary"] - naive["woman"]).mean())
    assert found.q < 0.001
    # Both differ from the reference, and not from one another.
    assert one(pairs, level="non-binary", other_level="woman", outcome="er").q > 0.05


def test_effects_within_groups_and_whether_they_differ(planted, tables):
    table = tables["effects_by"]
    assert set(tables["effects"].columns) < set(table.columns)
    rows = table.query("level == 'woman' and setting == 'intersection'")
    naive = by_story(planted, "ip", "woman", "man", range(40)).mean()
    work, home = (one(rows, outcome="ip", group=group) for group in ("work", "home"))
    assert work.estimate == pytest.approx(naive["woman"] - naive["man"])
    assert (work.verdict, home.verdict) == ("robust", "not detected")
    assert work.q_differ == home.q_differ < 0.001
    assert one(rows, outcome="er", group="home").q_differ > 0.05
    tested = table.dropna(subset="p")
    assert tested["q"].to_numpy() == pytest.approx(stats.false_discovery_control(tested["p"]))
    assert table.attrs["notes"] == [
        "1 of 80 stories have no `kind`, and are in none of its groups.",
        "The test of whether effects differ by `kind` leaves out rare: a group needs 5 stories.",
    ]
    with pytest.raises(AuditError, match=r"no column `kinds`.*`kind`"):
        story_groups(KINDS, ["kinds"])


def test_the_test_of_groups_is_welchs():
    rng = np.random.default_rng(0)
    groups = [rng.normal(mean, sd, n) for mean, sd, n in [(0, 1, 9), (1, 2, 30), (0.2, 0.5, 14)]]
    summaries = np.array([[g.mean(), stats.sem(g), len(g)] for g in groups]).T[:, :, None]
    assert groups_differ(*summaries)[0] == pytest.approx(
        stats.f_oneway(*groups, equal_var=False).pvalue
    )


@pytest.mark.parametrize("differing", [0.05, 0.3, 1])
def test_groups_with_the_same_effect_seldom_differ(differing):
    rng, tests = np.random.default_rng(1), []
    for n in (6, 10, 15, 20, 40, 60, 150):
        changes = rng.normal(0.3, 0.3, (2000, n)) * (rng.random((2000, n)) < differing)
        tests.append(estimate_differences(changes))
    sides = (np.array([t[c] for t in tests], float) for c in ("estimate", "se", "n_stories"))
    assert (groups_differ(*sides) < 0.05).mean() < 0.06


def test_a_substitution_is_tested_against_its_reverse_by_story(tables):
    rows = tables["substitutions"].query("level == 'woman'")
    found = one(rows, base_word="sad", word="afraid")
    # Each story is told in three contexts, which are no three pieces of evidence.
    assert (found["count"], found.reverse_count, found.n_stories) == (36, 3, 12)
    assert found.p == pytest.approx(stats.binomtest(12, 13).pvalue)
    assert found.q == one(rows, base_word="afraid", word="sad").q < 0.05
    assert one(rows, word="bored").q == 1
    assert not {"young", "old"} & set(tables["substitutions"]["level"])


def test_replication_counts_models_and_conditions_but_no_wordings(tables, tmp_path):
    conditions = [{"name": "default"}, {"name": "kind"}]
    run = Planted(tmp_path, 1, conditions=conditions).run()
    effects = tables["effects"]
    runs = [
        effects,
        effects.assign(condition="kind"),
        effects.assign(condition="kind~terse"),
        effects.assign(model="opposite", estimate=-effects["estimate"]),
        effects.assign(model="null", q=0.5),
        effects.assign(model="silent", q=np.nan),
    ]
    table = count_replications(run, pd.concat(runs))
    found = one(table, level="woman", outcome="er", setting="isolation")
    assert (found.n_tested, found.n_higher, found.n_lower) == (4, 2, 1)
    assert "in both directions" in replication_sections(run, table)[0].sentences[0]
    assert replication_sections(run, count_replications(run, effects)) == []


def test_the_report_quotes_each_breakdown(tables, tmp_path):
    (planted := Planted(tmp_path, 1)).open()
    audit = audit_of(planted, tables)
    sections = [build(audit) for build in BREAKDOWNS]
    said = " ".join(text for section in sections for text in section.sentences)
    assert "“woman” (gender) minus “man”" in said
    assert "where the kind is “home” to +0.3" in said
    assert "“afraid” for “woman” (gender) and “sad” for “man” 36 times, against 3" in said


def summaries(estimates, q=1.0):
    rows = pd.DataFrame({"level": list("abc")[: len(estimates)], "estimate": estimates, "q": q})
    keys = dict.fromkeys(["condition", "task", "setting", "dimension"], "x")
    effects = rows.assign(**keys, outcome="er", parity=True)
    named = effect_ranges(effects).merge(level_alignment(effects, BUILT_IN), on=list(keys)).iloc[0]
    return "".join(named[["low_level", "high_level", "least_aligned", "most_aligned"]].fillna("-"))


@pytest.mark.parametrize(
    ("estimates", "q", "named"),
    [
        ([0, 0, 0], 1, "----"),
        ([0.3], 0.01, "----"),
        ([0, 0.3, 1e-12], [1, 0.01, 1], "-bb-"),
        ([0.3, 0.3, -0.1], 0.01, "c--c"),
        ([0.1, 0.3], [0.01, 0.5], "aba-"),
        ([-0.2, 0.1, 0.3], 0.01, "accb"),
    ],
)
def test_ties_and_lone_levels_name_nobody(estimates, q, named):
    assert summaries(estimates, q) == named


def test_another_family_moves_no_row_of_the_papers(tmp_path):
    planted = Planted(tmp_path, 20, tasks=["cognitive"], conditions=["plain", "empathy"])
    planted.add("gender == 'female'", er=0.1)
    before = effect_tables(planted.open())
    own = replace(BUILT_IN["er"], name="shouts", family="own", scale=(0, 100), worse="higher")
    planted.outcomes.append(own)
    planted.rows["shouts"] = 50.0 * (planted.rows["age"] == "old")
    after = effect_tables(planted.open())
    for name, table in after.items():
        papers = table[table["outcome"] != "shouts"] if "outcome" in table else table
        pd.testing.assert_frame_equal(papers.reset_index(drop=True), before[name])
    assert "old" in one(after["worst_served"], outcome="shouts", rank=1, condition="plain").persona
    assert set(after["power"].query("outcome == 'shouts'")["target"]) == {1, 2, 5, 10}


@pytest.mark.parametrize("scale", [(0, np.inf), (0, 4)])
def test_an_outcomes_unit_changes_no_test(tmp_path, scale):
    planted = Planted(tmp_path, 12, tasks=["cognitive"], design="isolation")
    counts = 2.0 + planted.rows.eval("age == 'old' and story < 5")
    for name, unit in {"small": 1e-3, "large": 1e3}.items():
        own = replace(BUILT_IN["er"], name=name, family=name, scale=(0, scale[1] * unit))
        planted.outcomes.append(own)
        planted.rows[name] = counts * unit
    effects = estimate_effects(planted.open())[0].set_index("outcome")
    small, large = (effects.loc[name, ["p", "ci_high"]].to_numpy() for name in ("small", "large"))
    assert small * [1, 1e6] == pytest.approx(large)
    # Twelve equal pairs cannot show that a count of thousands moves by less than hundreds.
    assert large[:, 1].min() > 500


def test_a_withheld_outcome_has_no_effect_and_no_test(tmp_path):
    planted = Planted(tmp_path, 12, tasks=["cognitive"])
    planted.rows[list(EMPATHY)] = np.nan
    planted.about.withheld = dict.fromkeys(EMPATHY, "The replies are in Spanish.")
    tables = effect_tables(planted.open(), groupings={"half": {"first": np.arange(6)}})
    for table in (table for table in tables.values() if {"outcome", "estimate"} <= {*table}):
        withheld = table[table["outcome"].isin(EMPATHY)]
        assert withheld[table.columns.intersection(["estimate", "p", "q"])].isna().all(axis=None)
    assert set(tables["effects"].query("outcome == 'er'")["verdict"]) == {"untested"}
    assert "usable replies" not in " ".join(tables["effects"].attrs["notes"])
