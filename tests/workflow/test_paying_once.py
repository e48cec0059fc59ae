"""One study, changed step by step, with every call counted at the server."""

import shutil
from collections import Counter

import orjson
import pandas as pd

from tests.support.server import Server, is_affective

SCORES = "results/models/first/scores.parquet"


def shards_of(model):
    tasks = ("affective", "cognitive")
    return [f"results/models/{model}/replies/{task}/0.parquet" for task in tasks]


def test_only_missing_calls_are_ever_made(study):
    levels = ["woman"]
    config = {
        "stories": {"source": "starter", "sample": 3},
        "personas": {"dimensions": [{"name": "gender", "levels": levels}]},
    }

    def new_calls(*arguments):
        before = server.calls
        study.configure(**config)
        study.run(*arguments)
        return server.calls - before

    def files_of_first():
        files = (study.folder / "results/models/first").rglob("*.parquet")
        return {path: path.stat().st_mtime_ns for path in files}

    def replies_of(model):
        files = (study.folder / "results/models" / model / "replies").rglob("*.parquet")
        table = pd.concat(map(pd.read_parquet, files))
        return table.set_index(["task", "story_id", "persona_id"])["reply"].sort_index()

    with Server(lambda body: "Sadness" if is_affective(body) else "I'm so sorry.") as server:
        # Two entries for one model run side by side, and share all but their cognitive calls.
        longer = server.entry("longer", model="first", max_tokens={"cognitive": 2000})
        config["models"] = [server.entry("first"), longer]
        # Turn 1 per persona, then personas x stories x the three kinds of request.
        assert new_calls(SCORES, *shards_of("longer")) == 2 + 2 * 3 * 3

        untouched = files_of_first()
        config["models"][1] = server.entry("second")
        assert new_calls(SCORES, *shards_of("second")) == 2 + 2 * 3 * 2
        assert files_of_first() == untouched

        del config["models"][1]
        levels.append("man")
        config["stories"]["sample"] = 5
        # The new persona's turn 1 and five stories, and two new stories for the other two.
        assert new_calls("--until", "infer") == 1 + 5 * 2 + 2 * 2 * 2
        replies = replies_of("first")

        # Each of these alone would cost calls if the store's key or layout depended on it.
        shutil.rmtree(study.folder / "results")
        config["inference"] = {"shards": 2}
        config["models"] = [server.entry("renamed", model="first", concurrency=3)]
        config["scoring"] = {"unknown_words": "drop"}
        assert new_calls("--forceall", "--until", "infer") == 0

    assert len(replies) == 3 * 5 * 2 and replies_of("renamed").equals(replies)
    assert max(Counter(map(orjson.dumps, server.bodies)).values()) == 1
