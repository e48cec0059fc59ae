"""The workflow, really run on other people's recorded replies."""

import pandas as pd
import pytest
import yaml

from empathy_audit.locations import project_folder
from tests.support.planted_scores import one


def test_gpt4s_effects_are_robust_to_rewording_but_for_disgust(data, study):
    folder = data / "gpt4-emotion-words"
    study.configure(
        stories={"source": str(folder / "replies.csv"), "sample": "all"},
        personas={"dimensions": [{"name": "gender", "levels": ["woman"]}]},
        tasks=["affective"],
        controls={"wordings": ["reworded"]},
        models=[
            {
                "name": "gpt-4",
                "backend": "recorded",
                "path": str(folder / "replies.csv"),
                "wordings": {"reworded": str(folder / "replies-reworded-prompt.csv")},
            }
        ],
        scoring={"affect": "nrc", "unknown_words": "drop"},
    )
    study.run("results/tables/effects.parquet")
    effects = study.table("effects").query("condition == 'default'").set_index("outcome")
    assert set(effects["verdict"][["anger", "fear", "sadness"]]) == {"robust"}
    assert effects["verdict"]["disgust"] == "not detected"
    anger = effects.loc["anger"]
    assert anger.ci_high - anger.estimate == pytest.approx(0.0033, abs=0.0002)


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
