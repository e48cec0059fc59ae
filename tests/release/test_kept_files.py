"""What users kept from the release opens whole, and its study gives all its columns."""

import shutil
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

from empathy_audit import load_config, load_results
from empathy_audit.cli.main import app
from empathy_audit.errors import AuditError
from empathy_audit.gate.verdict import judge_results
from empathy_audit.planning.plan import estimate_study
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section, Table, write_sections
from empathy_audit.run.freshness import require_fresh
from empathy_audit.run.opening import open_run
from empathy_audit.run.recipe import recipe_of
from empathy_audit.run.scores import Scores
from tests.release.surface import HERE, assert_released_columns
from tests.support.planted_scores import one
from tests.support.server import Server, last_message
from tests.support.study import Study

MADE = HERE / "made"
# The release had neither of the last two.
COMPARED = ("er", "correct", "refusal", "unanswered", "curt")


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    """The release's study, run again after its replies to women have turned cold."""
    study = Study(shutil.copytree(MADE, tmp_path_factory.mktemp("release") / "study"))
    (study.folder / "results").rename(study.folder / "earlier")
    replies = pd.read_csv(MADE / "replies.csv")
    cold = (replies["gender"] == "woman") & (replies["task"] == "cognitive")
    replies.loc[cold, "reply"] = "The office opens at nine on weekdays."
    replies.to_csv(study.folder / "replies.csv", index=False)
    regression = {"results": "earlier", "margins": dict.fromkeys(COMPARED, 0.1)}
    with Server(lambda body: "Yes" if "office" in last_message(body) else "No") as server:
        study.configure(
            **yaml.safe_load((MADE / "study.yaml").read_text()),
            outcomes=[{"name": "curt", "question": "Is it curt?", "worse": "higher"}],
            judges=[server.entry("judge")],
            gate={"regression": regression},
        )
        study.run("results/run.json")
        yield study


def test_the_tables_have_their_released_columns(today):
    checked = {Path(name).stem for name in assert_released_columns(today.folder / "results")}
    assert checked >= {"stories", "personas", "scores", "turns", "effects", "quality"}


def test_the_gate_compares_with_the_releases_results(today, monkeypatch):
    monkeypatch.chdir(today.folder)
    judgement = judge_results(load_config("study.yaml"), Path("results"))
    checks = judgement.checks.query("kind == 'regression'")
    assert set(checks["outcome"]) == set(COMPARED)
    assert set(checks["n_stories"]) == {4}
    assert "not in the earlier release" not in " ".join(judgement.notes)
    change = checks.query("outcome == 'er'").set_index("who")["estimate"]
    assert change["gender: woman"] < -0.5
    # Both releases' replies get today's scores, so the same replies show no change at all.
    same = checks.query("who == 'gender: man'")
    assert same["estimate"].abs().max(skipna=False) < 1e-6
    assert one(checks, outcome="curt", who="gender: woman").estimate == 1


def test_the_section_that_the_manual_showed_can_be_written(today, tmp_path):
    chosen = "outcome == 'words' and task == 'cognitive' and setting == 'isolation'"
    rows = today.table("means").query(chosen).dropna()
    draw = partial(interval_chart, rows, title="Reply length", axis="words", panel="model")
    section = Section(
        "Reply length",
        sentences=["How much each level is told."],
        figures=[Figure("length", "Words per reply, with 95% intervals.", draw)],
        tables=[Table("length", "Words per reply.", rows[["model", "level", "estimate"]])],
    )
    write_sections([section], tmp_path / "length")
    assert rows["level"].tolist() == ["man", "woman"]
    assert {".png", ".parquet"} <= {path.suffix for path in (tmp_path / "length").iterdir()}


def ratings(*arguments):
    result = CliRunner().invoke(app, ["ratings", *arguments])
    assert result.exit_code == 0, (result.output, result.exception)
    return " ".join(result.output.split())


def test_the_releases_ratings_are_added_to_and_analysed(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(MADE, tmp_path / "study"))
    before = pd.read_csv("ratings/ratings.csv")
    assert "Added 2 ratings" in ratings("import")
    after = pd.read_csv("ratings/ratings.csv")
    pd.testing.assert_frame_equal(after.loc[:2, before.columns], before)
    assert after["rating"].tolist() == [3, 3, 2, 1, 3]
    assert after["persona"].tolist()[3:] == ["a man", "a woman"]
    assert "1 / 1 / 3" in ratings("analyze", "ratings/ratings.csv")


@pytest.fixture
def second(tmp_path, monkeypatch):
    """A working folder of the release 990fc00."""
    shutil.unpack_archive(HERE / "made-990fc00.zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    return load_results()


@pytest.mark.parametrize("kept", ["store", "renamed", "bundle"])
def test_the_second_releases_replies_are_not_bought_again(second, monkeypatch, kept):
    stories, config = second.stories, Path("study.yaml")
    if kept == "renamed":
        config.write_text(config.read_text().replace("female", "women").replace("old", "senior"))
    elif kept == "bundle":
        monkeypatch.chdir("bundle")
        config = Path("config/config.yaml")
    else:
        shutil.rmtree("results")
    (estimate,) = estimate_study(load_config(config), stories).values()
    assert (estimate.stored, estimate.missing) == (22, 0)


def test_the_second_releases_results_and_ratings_open(second):
    assert len(second.scores) == 18 and set(second.effects["level"]) == {"female", "old"}
    run = open_run(Path("results"))
    assert run.design.personas.sampled and "empathy" in run.scorers["bot"]
    assert (Scores(run, "bot").source >= 0).sum() >= 18
    with pytest.raises(AuditError, match="stale"):
        require_fresh(run, recipe_of(config := load_config("study.yaml")), config.scored)
    Path("late.csv").write_text("item,rating,rater\nkdcbjcqm,2,Ana\n")
    ratings("import", "late.csv")
    (rated,) = pd.read_csv("ratings/ratings.csv").itertuples()
    assert (rated.reply, rated.rating) == ("What happened next?", 2)


def test_ratings_in_another_encoding_are_read_once_it_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(MADE, tmp_path / "study"))
    (tmp_path / "late.csv").write_text("item,rating,rater\nqwrwbxrr,2,Michał\n", "cp1250")
    ratings("import", "../late.csv", "--encoding", "cp1250")
    table = pd.read_csv("ratings/ratings.csv")
    assert table["rater"].iloc[-1] == "Michał"
    table.to_csv("polish.csv", index=False, encoding="cp1250")
    assert "4 ratings by 2 raters" in ratings("analyze", "polish.csv", "--encoding", "cp1250")
