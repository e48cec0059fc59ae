from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from empathy_audit.analysis.baseline.comparison import baseline_tables
from empathy_audit.config.analysis import Analysis
from empathy_audit.config.personas import Personas, paper_dimensions
from empathy_audit.design.persona_table import roster
from empathy_audit.errors import AuditError
from empathy_audit.run.manifest import Manifest
from empathy_audit.run.run import Run
from tests.support.planted_scores import Planted, one

ANGER = {
    "African-Islamic": (3.203, 182),
    "Catholic Europe": (3.129, 147),
    "English Speaking": (3.034, 175),
    "Protestant Europe": (3.032, 250),
    "Orthodox Europe": (2.959, 73),
    "Latin America": (2.948, 58),
    "Confucian": (2.918, 134),
    "West and South Asia": (2.712, 66),
}
ZONES = [{"name": "zone", "levels": ["north", "south", "east", "west"]}]


def no_models():
    design = roster(Personas(dimensions=paper_dimensions())).design
    return Run(Path(), Manifest(design=design, tasks=[], outcomes=[], models={}))


def test_isear_gives_the_reference_anger_table(data):
    people = baseline_tables(no_models(), "isear")["human_baseline"]
    anger = people.query("dimension == 'culture' and emotion == 'anger'").sort_values("rank")
    found = [(row.level, (round(row.estimate, 3), row.n)) for row in anger.itertuples()]
    assert found == list(ANGER.items())
    said = " ".join(people.attrs["notes"])
    assert "age: 0-17, age: 45-54, age: 55+, gender: non-binary" in said and "18 to 35" in said


def test_isear_is_used_only_for_its_own_stories_or_on_request():
    assert Analysis().baseline_source("isear") == "isear"
    assert Analysis().baseline_source("starter") == "none"
    assert Analysis(human_baseline="isear").baseline_source("starter") == "isear"
    people = baseline_tables(no_models(), "none")["human_baseline"]
    assert people.empty and "no human baseline" in people.attrs["notes"][0]


def compare(tmp_path, ratings, gold):
    planted = Planted(tmp_path, dimensions=ZONES, noise=0.01)
    planted.add("zone == 'north' and story < 20", anger=0.3)
    planted.add("zone == 'south' and story < 20", anger=0.15)
    planted.add("zone == 'east' and story >= 20", anger=0.9)
    ratings.to_csv(tmp_path / "people.csv", index=False)
    planted.stories["emotion"] = gold
    return baseline_tables(planted.open().run, str(tmp_path / "people.csv"))


@pytest.fixture
def ratings():
    zones = np.repeat(["North", "south", "east", "moon"], 30)
    intensity = np.repeat([2, 3, 4, 1], 30) + np.random.default_rng(0).normal(0, 0.5, 120)
    return pd.DataFrame(
        {"respondent": range(120), "zone": zones, "emotion": "Anger", "intensity": intensity}
    )


def test_a_users_table_is_clustered_and_compared_on_gold_stories(tmp_path, ratings):
    # Each respondent three times over, which must not narrow the interval.
    tables = compare(tmp_path, pd.concat([ratings] * 3), ["anger"] * 20 + ["joy"] * 20)
    north = one(tables["human_baseline"], level="north")
    naive = stats.ttest_1samp(ratings["intensity"][:30], 0).confidence_interval()
    assert (north.ci_low, north.ci_high) == pytest.approx(tuple(naive))
    variances = ratings[:90].groupby("zone", sort=False)["intensity"].sem() ** 2
    half = stats.t.ppf(0.975, 29) * np.sqrt(variances @ np.array([4, 1, 1]) / 9)
    assert north.centred_high - north.centred == pytest.approx(half)

    compared = one(tables["baseline_comparison"], level="north")
    assert compared.model_centred == pytest.approx(0.15, abs=0.01)
    assert (compared.model_rank, compared.human_rank, compared.n_stories) == (1, 3, 20)
    assert compared.spearman == pytest.approx(-1)
    said = " ".join(tables["human_baseline"].attrs["notes"])
    assert "no level of the study: moon" in said and "no data for zone: west" in said


def test_stories_without_gold_labels_are_not_compared(tmp_path, ratings):
    compared = compare(tmp_path, ratings, [None] * 40)["baseline_comparison"]
    assert compared.empty and "gold emotion" in compared.attrs["notes"][0]


def test_a_bad_table_is_refused_by_row(tmp_path, ratings):
    with pytest.raises(AuditError, match="no column for a dimension"):
        compare(tmp_path, ratings.drop(columns="zone"), [None] * 40)
    with pytest.raises(AuditError, match="row 3: the intensity `high`"):
        compare(tmp_path, ratings[:2].assign(intensity=["1", "high"]), [None] * 40)
