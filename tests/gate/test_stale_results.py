"""The gate judges only whole results that a fresh run would give."""

import json
import shutil
from pathlib import Path

import pytest

from empathy_audit.config.gate import Gate
from empathy_audit.errors import AuditError
from empathy_audit.gate.verdict import judge_results
from empathy_audit.pipeline.specs import spec
from empathy_audit.run.opening import open_run
from empathy_audit.run.stamps import contents, write_stamp
from tests.support.planted_gate import MARGIN, judge, plant, record


def test_only_a_setting_that_decides_results_makes_them_stale(fair):
    model = {"name": "m", "backend": "local", "model": "unused"}
    same = {"models": [{**model, "batch_size": 2}], "inference": {"shards": 3}}
    assert judge(fair, same, **MARGIN).verdict == "pass"
    with pytest.raises(AuditError, match=r"differs in models\[0\]\.release"):
        judge(fair, {"models": [{**model, "release": "2"}]}, **MARGIN)


def test_an_edited_input_makes_results_stale(tmp_path):
    replies = tmp_path / "replies.csv"
    replies.write_text("story,reply\n")
    planted = plant(tmp_path, models=[{"name": "m", "backend": "recorded", "path": replies}])
    record(planted)
    assert judge(planted, **MARGIN).verdict == "pass"
    replies.write_text("story,reply\na,b\n")
    with pytest.raises(AuditError, match=r"stale: .*replies\.csv changed"):
        judge(planted, **MARGIN)


def test_the_code_behind_the_tables_is_known_from_their_stamps(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record(planted := plant(tmp_path))
    scores, block, page = str(planted.run().path("scores", "m")), "block", "page"
    for script, read, wrote in [
        ("score_cognitive", [], block),
        ("collect_scores", [block], scores),
        ("write_report", [scores], page),
    ]:
        Path(wrote).touch()
        write_stamp(spec(script), contents(read), [wrote])
    planted.finish()
    manifest = open_run(tmp_path / "results").manifest
    assert set(manifest.made_by) == {"score_cognitive", "collect_scores"}
    assert judge(planted, **MARGIN).verdict == "pass"
    manifest.made_by["score_cognitive"] = "an earlier digest"
    manifest.write("results/run.json")
    with pytest.raises(AuditError, match="other code made them"):
        judge(planted, **MARGIN)


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("tables/stories.parquet", lambda path: path.unlink(), "incomplete"),
        ("models/m/scores.parquet", lambda path: path.write_text("other"), "stale"),
        ("run.json", lambda path: path.write_text("{"), "damaged"),
        (
            "run.json",
            lambda path: path.write_text(
                json.dumps(json.loads(path.read_text()) | {"version": "0"})
            ),
            "version 0 made them",
        ),
    ],
)
def test_damaged_results_are_an_error(fair, tmp_path, file, damage, message):
    results = shutil.copytree(fair.folder / "results", tmp_path / "moved")
    config = fair.config.model_copy(update={"gate": Gate(**MARGIN)})
    assert judge_results(config, results).verdict == "pass"
    damage(results / file)
    with pytest.raises(AuditError, match=message):
        judge_results(config, results)
