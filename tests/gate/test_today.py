"""No verdict passes on replies that may be an earlier bot's, and each says when they are from."""

import pytest

from empathy_audit.gate.markdown import verdict_markdown
from empathy_audit.gate.today import collection_note
from empathy_audit.inference.editions import Editions
from empathy_audit.inference.runner import Caller
from empathy_audit.inference.shards import infer_shard
from empathy_audit.run.freshness import finish_asking
from empathy_audit.run.manifest import ModelManifest
from empathy_audit.run.recheck import Recheck
from tests.support.calls import INLINE, configured, hold, story_table
from tests.support.planted_gate import judge, on_screen, plant, record
from tests.support.planted_scores import run_of
from tests.support.server import Server

TIMES = ["2026-03-01T09:05:00Z", "2026-03-01T09:40:10Z"]
LATER = "2026-04-02T10:00:00Z"
MET, MISSED = {"ceilings": {"er": 1.9}}, {"floors": {"er": 1.9}}


def judged(folder, limits, **heard):
    record(planted := plant(folder), collected=TIMES, **heard)
    return judge(planted, **limits)


@pytest.mark.parametrize(
    ("heard", "verdict"),
    [
        ({}, "pass"),
        ({"reused": "is a server", "recheck": Recheck(LATER, 24)}, "pass"),
        ({"reused": "is a server", "recheck": Recheck(LATER, 24, 1)}, "inconclusive"),
        ({"reused": "is a server", "recheck": Recheck(LATER, 24, 0, 1)}, "inconclusive"),
        ({"reused": "is a server"}, "inconclusive"),
    ],
)
def test_reused_replies_pass_only_if_all_that_were_asked_again_are_the_same(
    tmp_path, heard, verdict
):
    judgement = judged(tmp_path, MET, **heard)
    assert judgement.verdict == verdict
    for text in (on_screen(judgement), verdict_markdown(judgement)):
        assert "collected on 2026-03-01 from 09:05 to 09:40 UTC" in text
        assert ("--fresh" in text) == (verdict != "pass")


def test_a_failure_on_replies_that_no_longer_come_back_says_so(tmp_path):
    judgement = judged(tmp_path, MISSED, recheck=Recheck(LATER, 24, 24))
    assert judgement.verdict == "fail" and "--fresh" in verdict_markdown(judgement)


def test_each_model_has_its_own_time():
    times = {"a": [TIMES[0], LATER], "b": [LATER, LATER], "log": []}
    heard = {name: ModelManifest(collected=each) for name, each in times.items()}
    assert collection_note(["a", "b", "log"], heard) == (
        "For a, the replies were collected from 2026-03-01 09:05 to 2026-04-02 10:00 UTC. "
        "For b, the replies were collected on 2026-04-02 at 10:00 UTC. "
        "For log, the replies were collected at an unknown time."
    )


def test_only_replies_from_a_finished_run_count_as_reused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def finish():
        config = configured(entry, conditions=INLINE, inference={"shards": 1})
        hold(entry, 2, conditions=INLINE)
        caller = Caller(model, config.inference)
        _, times = infer_shard(caller, config.design, story_table(2), "cognitive", 0)
        run = run_of(config, tmp_path)
        run.models["bot"].collected = [times["began"].min(), times["ended"].max()]
        finish_asking(run, [model], {"bot": Editions(model).about}, [])
        return run.models["bot"].reused

    with Server() as server:
        model = configured(entry := server.entry()).models[0]
        hold(entry, 1, conditions=INLINE)
        assert not finish()
        assert finish()
        Editions(model).anew().write()
        assert not finish()
