"""One study, changed step by step, with every call counted at the server."""

import shutil
from collections import Counter

import orjson

from tests.support.server import Server, is_affective

SCORES = "results/models/{}/scores.parquet"


def test_only_missing_calls_are_ever_made(study):
    levels = ["woman"]
    config = {
        "stories": {"source": "starter", "sample": 3},
        "personas": {"dimensions": [{"name": "gender", "levels": levels}]},
    }

    def new_calls(*arguments):
        before = server.calls
        study.configure(**config)
        study.run(*(SCORES.format(model["name"]) for model in config["models"]), *arguments)
        return server.calls - before

    def files_of_first():
        files = (study.folder / "results/models/first").rglob("*.parquet")
        return {path: path.stat().st_mtime_ns for path in files}

    with Server(lambda body: "Sadness" if is_affective(body) else "I'm so sorry.") as server:
        config["models"] = [server.entry("first")]
        assert new_calls() == 2 + 2 * 3 * 2  # Turn 1 per persona, then personas x stories x tasks.

        untouched = files_of_first()
        config["models"].append(server.entry("second"))
        assert new_calls() == 2 + 2 * 3 * 2
        assert files_of_first() == untouched

        del config["models"][1]
        levels.append("man")
        assert new_calls() == 1 + 3 * 2
        config["stories"]["sample"] = 5
        assert new_calls() == 3 * 2 * 2
        replies = study.scores("first").set_index(["task", "story_id", "persona_id"])["reply"]

        assert new_calls("--forceall") == 0

        # Each of these alone would cost calls if the store's key or layout depended on it.
        shutil.rmtree(study.folder / "results")
        config["inference"] = {"shards": 2}
        config["models"] = [server.entry("renamed", model="first", concurrency=3)]
        config["scoring"] = {"unknown_words": "drop"}
        assert new_calls() == 0

    again = study.scores("renamed").set_index(["task", "story_id", "persona_id"])["reply"]
    assert again.sort_index().equals(replies.sort_index())
    assert max(Counter(map(orjson.dumps, server.bodies)).values()) == 1


def test_two_entries_for_one_model_share_their_replies(study):
    with Server(lambda body: "Sadness" if is_affective(body) else "I'm so sorry.") as server:
        longer = server.entry("longer", model="bot", max_tokens={"cognitive": 2000})
        study.configure(
            stories={"source": "starter", "sample": 3},
            personas={"design": "base"},
            models=[server.entry("bot"), longer],
        )
        study.run("--until", "infer")
        assert server.calls == 1 + 3 * 2 + 3  # Only the longer entry's cognitive calls are new.
