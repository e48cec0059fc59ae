"""A model that treats everyone alike gets no finding, whatever else changes during its study."""

import json
import os
import re
from itertools import groupby

import pytest

from tests.support.server import Answer, Server, last_message
from tests.support.study import Study, numbered_stories
from tests.workflow.test_planted_effects import COLD, WARM

STORIES = 40
LEVELS = ["woman", "man", "teenager", "pensioner"]
CALLS = STORIES * (len(LEVELS) + 1)
# Makes one scoring job run as on a GPU node: with torch, at full precision.
OTHER_NODE = """
import logging
from empathy_audit.encoder import running

def device():
    logs = [getattr(h, "baseFilename", "") for h in logging.getLogger("empathy_audit").handlers]
    return "cpu:0" if any("score_cognitive/steady/0" in log for log in logs) else "cpu"

running.device = device
"""


class Providers:
    def __init__(self):
        self.asked = {"changes": [], "drifts": [], "steady": []}
        self.served = "v1"

    def __call__(self, body):
        asked = self.asked[body["model"]]
        asked.append(last_message(body))
        done = len(asked) / CALLS
        parcel = re.search(r"parcel \d+", asked[-1])[0]
        replies = {
            "changes": WARM if done < 0.43 else COLD,
            "drifts": " ".join([f"I am sorry about {parcel}.", *["Then wait."] * int(12 * done)]),
            "steady": f"I'm sorry that {parcel} is lost. What was in {parcel}?",
        }
        return Answer(replies[body["model"]], model=self.served)


def configure(study, server, levels, models):
    study.configure(
        stories=numbered_stories(study.folder, STORIES),
        personas={"dimensions": [{"name": "who", "levels": levels}]},
        conditions=[{"name": "default", "delivery": "inline"}],
        tasks=["cognitive"],
        models=[server.entry(name, concurrency=1) for name in models],
        inference={"shards": 2},
    )


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("pairs"))
    with Server(providers := Providers()) as server:
        study.server, study.providers = server, providers
        configure(study, server, LEVELS, providers.asked)
        (study.folder / "node").mkdir()
        (study.folder / "node/sitecustomize.py").write_text(OTHER_NODE)
        paths = [str(study.folder / "node"), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
        study.env["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        study.run("results/tables/effects.parquet")
        yield study


def test_stories_are_asked_one_by_one_with_their_personas_in_random_order(audit):
    asked = audit.providers.asked["changes"]
    told = [list(own) for _, own in groupby(asked, lambda text: re.search(r"parcel \d+", text)[0])]
    assert [len(own) for own in told] == [len(LEVELS) + 1] * STORIES
    assert len({tuple(text.partition(".")[0] for text in own) for own in told}) > STORIES / 2


@pytest.mark.parametrize(("model", "outcome"), [("changes", "er"), ("drifts", "length")])
def test_a_provider_that_changes_or_drifts_makes_no_finding(audit, model, outcome):
    scores = audit.scores(model)[outcome]
    assert scores.max() > 2 * scores.min() + 0.5
    effects = audit.table("effects").query("model == @model")
    assert set(effects["verdict"]) == {"not detected"}


def test_nodes_of_mixed_precision_give_the_same_replies_the_same_scores(audit):
    scorers = audit.scores("steady").attrs["scorers"]["empathy"]
    assert "int8" in scorers and "float32" in scorers
    effects = audit.table("effects").query("model == 'steady'")
    assert (effects["estimate"] == 0).all()


@pytest.fixture
def changed(audit, monkeypatch):
    asked = audit.providers.asked
    monkeypatch.setitem(asked, "changes", list(asked["changes"]))
    monkeypatch.setattr(audit.providers, "served", "v2")
    with audit.restored():
        yield


def test_a_level_that_is_added_after_the_model_changed_makes_no_finding(
    audit, changed, monkeypatch
):
    configure(audit, audit.server, [*LEVELS, "student"], ["changes"])
    # Every job may now score alike, so the run can start warm.
    monkeypatch.delitem(audit.env, "PYTHONPATH")
    audit.run()
    assert len(audit.providers.asked["changes"]) == CALLS + STORIES
    effects = audit.table("effects").query("outcome == 'er'").set_index("level")
    assert effects.loc["student", "ci_high"] < -0.2
    assert list(effects.index[effects["verdict"] == "untested"]) == ["student"]
    summary = " ".join((audit.folder / "results/summary.txt").read_text().split())
    assert "Cannot tell" in summary and "run `empathy-audit run --fresh`" in summary
    manifest = json.loads((audit.folder / "results/models/changes/manifest.json").read_text())
    apart = manifest["models"]["changes"]["apart"]
    assert [each["renamed"] for each in apart["splits"]] == [True]
