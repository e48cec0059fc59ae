"""The published ratings, as a table that the other commands read."""

import pandas as pd

from empathy_audit.downloads import human_ratings
from empathy_audit.studies.ratings.sources import chi_square
from empathy_audit.studies.ratings.table import read_ratings
from tests.support.rated_audit import ratings, read_csv

SOURCES = {"human": "human", "gpt-4": "chatgpt", "gpt-4-empathy": "chatgpt_empathy"}


def test_the_download_becomes_a_row_per_reply_without_the_raters_ids(here, monkeypatch):
    wide = {"dialog_id": "d", "speaker_uttr": "I won", "emotion": "proud", "sentiment": "positive"}
    for rating, suffix in enumerate(SOURCES.values(), start=1):
        wide |= {f"response_{suffix}": "None", f"rating_{suffix}": rating}
        wide |= {f"annotator_{suffix}": f"account-{rating}", f"empathy_propensity_{suffix}": 40}
    path = here / "dataset_and_ratings.csv"
    pd.DataFrame([wide]).to_csv(path, index=False)
    monkeypatch.setattr(human_ratings, "dataset_files", lambda _: {path.name: path})

    ratings("fetch")
    assert read_csv("human-ratings/ratings.csv").to_numpy().tolist() == [
        ["d", "I won", "proud", "positive", model, "None", f"r00{row}", row + 1, 40]
        for row, model in enumerate(SOURCES)
    ]


def test_the_fetched_table_gives_the_published_chi_square(here, data):
    ratings("fetch")
    rows = read_ratings(here / "human-ratings/ratings.csv").rows
    assert round(chi_square(rows).statistic, 2) == 178.12
