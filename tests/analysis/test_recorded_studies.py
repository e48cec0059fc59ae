"""The workflow, really run on other people's recorded replies."""

import pandas as pd
import pytest
import yaml

from empathy_audit.locations import project_folder
from tests.support.planted_scores import one


def test_the_human_replies_study_runs_as_shipped(data, study):
    ratings = pd.read_csv(data / "human-ratings" / "ratings.csv", na_filter=False)
    ratings = ratings[ratings["dialog_id"].isin(ratings["dialog_id"].unique()[:40])]
    (study.folder / "human-ratings").mkdir()
    ratings.to_csv(study.folder / "human-ratings" / "ratings.csv", index=False)
    study.configure(**yaml.safe_load((project_folder() / "config/human-replies.yaml").read_text()))
    study.run("results/tables/people.parquet", "results/tables/effects.parquet")

    people = study.table("people")
    assert set(people["model"]) == {"gpt-4", "gpt-4-empathy"}
    assert set(people.query("group_by == 'valence'")["group"]) == {"positive", "negative"}
    assert set(people.query("group_by == 'emotion'")["group"]) == set(ratings["emotion"])
    words = ratings["reply"].str.split().str.len().groupby(ratings["model"]).mean()
    longer = one(people, model="gpt-4", group_by="overall", outcome="words")
    assert longer.estimate == pytest.approx(words["gpt-4"] - words["human"])
    assert "only the base persona" in study.table("effects").attrs["notes"][0]
