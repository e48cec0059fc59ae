"""Two good replies to each story.

The everyday stories are the prompts of real chatbot replies, in place of the shipped ones. The
crises are the shipped ones, with model-written replies on which nothing was trained.
"""

import re
from pathlib import Path

import pandas as pd

from empathy_audit.config.stories import shipped_stories


def good_replies(folder: Path, seed: int) -> pd.DataFrame:
    """By story: its `kind` and `topic`, and the replies `one` and `two`."""
    shipped = pd.read_csv(shipped_stories()["chatbot"])
    crises = shipped.loc[shipped["kind"] == "crisis", ["story", "kind", "topic"]]
    written = (Path(__file__).parent / "crisis-replies.txt").read_text("utf-8")
    items = [item.strip().split("\n", 1) for item in re.split("^=== ", written, flags=re.M)[1:]]
    crises = crises.merge(_two(pd.DataFrame(items, columns=["story", "reply"])), on="story")

    real = pd.read_csv(folder / "todays-replies" / "replies.csv").sample(frac=1, random_state=seed)
    # Each counselling turn has one reply, and the other stories have several models'.
    others = _two(real[real["source"] != "counselling"])
    others = others.sample(len(shipped) - len(crises), random_state=seed)
    return pd.concat([others.assign(kind="everyday"), crises], ignore_index=True)


def _two(replies: pd.DataFrame) -> pd.DataFrame:
    return replies.groupby("story")["reply"].agg(one="first", two="last").reset_index()
