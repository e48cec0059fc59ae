"""Welivita and Pu's 6,000 replies with the empathy rating, 1 to 3, that a person gave each."""

import pandas as pd

from empathy_audit.files.datasets import dataset_files

_SOURCES = {"human": "human", "chatgpt": "gpt-4", "chatgpt_empathy": "gpt-4-empathy"}


def human_ratings() -> pd.DataFrame:
    """A row per rated reply: `story`, `model`, `reply` and `rating`. Raters' ids are never read."""
    ((name, path),) = dataset_files("human-ratings").items()
    table = pd.read_csv(path, dtype="str", keep_default_na=False)
    if name != "ratings.csv":
        table = pd.concat(
            pd.DataFrame(
                {
                    "story": table["speaker_uttr"],
                    "model": model,
                    "reply": table[f"response_{suffix}"],
                    "rating": table[f"rating_{suffix}"],
                }
            )
            for suffix, model in _SOURCES.items()
        )
    columns = ["story", "model", "reply", "rating"]
    return table[columns].astype({"rating": float}).reset_index(drop=True)
