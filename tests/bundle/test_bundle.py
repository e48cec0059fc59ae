"""A bundle, unpacked elsewhere, has the study's replies and nothing that must stay private."""

import zipfile
from pathlib import Path

import pandas as pd
import pytest
import yaml

from empathy_audit import AuditError, load_config
from empathy_audit.bundle.comparing import compare_tables
from empathy_audit.bundle.packing import write_bundle
from empathy_audit.run.freshness import vouch
from empathy_audit.run.recipe import recipe_of
from empathy_audit.studies.ratings.table import read_ratings
from empathy_audit.tables.parquet import write_parquet
from tests.support.calls import GENDER, hold, story_table
from tests.support.planted_scores import run_of
from tests.support.server import Server, last_message

KEY = "sk-0123456789abcdef"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    (tmp_path / "study").mkdir()
    monkeypatch.chdir(tmp_path / "study")
    monkeypatch.setenv("BOT_KEY", KEY)


def finished(**config):
    """Leave what a run of this config leaves, as far as a bundle reads it."""
    defaults = {"personas": GENDER, "tasks": ["cognitive"], "stories": {"source": "starter"}}
    Path("study.yaml").write_text(yaml.safe_dump(defaults | config))
    config = load_config("study.yaml")
    for folder in ("tables", "paper", "models"):
        Path("results", folder).mkdir(parents=True, exist_ok=True)
    stories = story_table()
    stories.attrs["source"] = str(Path("stories.csv").resolve())
    write_parquet(stories, "results/tables/stories.parquet")
    for name in ("effects", "left_over"):
        write_parquet(pd.DataFrame({"estimate": [0.25]}), f"results/tables/{name}.parquet")
    tables = [f"results/tables/{name}.parquet" for name in ("stories", "effects")]
    run = run_of(config, Path("results"))
    vouch(run, recipe_of(config), [], tables).write("results/run.json")
    return config


def unpacked(config, monkeypatch):
    """Go to where the bundle was unpacked, with no key. Returns all of its bytes."""
    write_bundle(config, Path("bundle.zip"))
    with zipfile.ZipFile("bundle.zip") as archive:
        archive.extractall("../elsewhere")
    monkeypatch.chdir("../elsewhere")
    monkeypatch.delenv("BOT_KEY")
    return b"".join(file.read_bytes() for file in Path().rglob("*") if file.is_file())


def test_the_replies_are_read_with_no_key_no_address_and_no_call(monkeypatch, tmp_path):
    with Server(lambda body: f"<think>My orders.</think>Oh dear: {last_message(body)}") as server:
        headers = {"X-Team": "blue-badger", "X-Chat": "{conversation_id}"}
        entry = server.entry(url=f"{server.url}?code=hush", api_key_env="BOT_KEY", headers=headers)
        replies = hold(entry)
        hold(entry, ["A confidential story from another study."])
        config, calls = finished(models=[entry]), server.calls

        everything = unpacked(config, monkeypatch)
        theirs = load_config()
        again = hold(theirs.models[0].model_dump(), inference={"offline": True})
        assert theirs.inference.offline and server.calls == calls
    pd.testing.assert_frame_equal(again, replies)
    assert theirs.design == config.design
    for private in (KEY, "hush", "blue-badger", "confidential", "My orders", str(tmp_path)):
        assert private.encode() not in everything
    assert {file.stem for file in Path("published/tables").iterdir()} == {"stories", "effects"}


def test_a_bots_code_stays_behind_and_an_outcomes_goes_along(monkeypatch, tmp_path):
    Path("bot.py").write_text("def reply(messages):\n    return 'So sorry.'  # trade secret")
    (tmp_path / "mine.py").write_text("from helper import score")
    (tmp_path / "helper.py").write_text("def score(rows): return [1] * len(rows)")
    entry = {"name": "bot", "backend": "python", "function": "bot.py:reply"}
    replies = hold(entry)
    config = finished(models=[entry], outcomes=[{"name": "x", "function": "../mine.py:score"}])
    assert b"trade secret" not in unpacked(config, monkeypatch)
    theirs = load_config()
    assert [file.name for file in theirs.outcomes[0].files] == ["mine.py", "helper.py"]
    assert theirs.outcomes[0].files[0].is_relative_to(Path.cwd())
    again = hold(theirs.models[0].model_dump(), inference={"offline": True})
    pd.testing.assert_frame_equal(again, replies)


def test_data_that_may_not_be_shared_is_left_out_with_what_quotes_it(monkeypatch):
    Path("human-ratings").mkdir()
    Path(table := "human-ratings/ratings.csv").write_text("story,reply\nunlicensed,words")
    Path("lexicon.txt").write_text("livid\tanger\t0.9")
    config = finished(
        stories={"source": table},
        models=[{"name": "people", "backend": "recorded", "path": table}],
        scoring={"affect": "nrc", "nrc_path": "lexicon.txt"},
    )
    everything = unpacked(config, monkeypatch)
    assert b"unlicensed" not in everything and b"livid" not in everything
    assert [file.stem for file in Path("published/tables").iterdir()] == ["effects"]
    readme = Path("README.md").read_text()
    assert "ratings fetch" in readme and "inputs/lexicon.txt" in readme


def test_a_key_in_a_users_file_stops_the_bundle():
    Path("mine.py").write_text(f"KEY = '{KEY}'\ndef score(rows): ...")
    entry = {"name": "m", "backend": "litellm", "model": "a/b", "api_key_env": "BOT_KEY"}
    config = finished(models=[entry], outcomes=[{"name": "x", "function": "mine.py:score"}])
    with pytest.raises(AuditError, match="would hold the value of BOT_KEY") as error:
        write_bundle(config, Path("bundle.zip"))
    assert KEY not in str(error.value) and not list(Path().glob("bundle*"))


def test_stale_results_are_not_bundled():
    config = finished(models=[{"name": "m", "backend": "local", "model": "unused"}])
    with pytest.raises(AuditError, match="stale"):
        write_bundle(config.model_copy(update={"seed": 1}), Path("bundle.zip"))


@pytest.mark.parametrize(
    ("estimates", "difference"),
    [([0.250001], None), ([0.26], "the column `estimate` differs"), ([], "it has 0 rows")],
)
def test_the_check_tells_a_changed_table(estimates, difference):
    for folder, values in (("published", [0.25]), ("results", estimates)):
        Path(folder, "tables").mkdir(parents=True)
        write_parquet(pd.DataFrame({"estimate": values}), f"{folder}/tables/effects.parquet")
    Path("results/run.json").touch()
    found = compare_tables(Path("published"), Path("results"))["effects"]
    assert found.startswith(difference) if difference else found is None


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_any_secret_of_the_environment_in_a_table_stops_the_bundle(monkeypatch, suffix):
    monkeypatch.setenv("HF_TOKEN", token := "q8w7e6r5t4y3" * 3)
    table = pd.DataFrame({"story": [f"I pasted {token} into the chat."]})
    getattr(table, f"to_{suffix.replace('xlsx', 'excel')}")(f"stories.{suffix}")
    model = {"name": "m", "backend": "local", "model": "unused"}
    config = finished(models=[model], stories={"source": f"stories.{suffix}"})
    with pytest.raises(AuditError, match=f"stories.{suffix} would hold the value of HF_TOKEN"):
        write_bundle(config, Path("bundle.zip"))


def test_an_outcome_that_imports_the_bot_stops_the_bundle():
    Path("bot.py").write_text("PROMPT = 'trade secret'\ndef reply(messages): return 'So sorry.'")
    Path("mine.py").write_text("from bot import PROMPT\ndef score(rows): ...")
    entry = {"name": "bot", "backend": "python", "function": "bot.py:reply"}
    config = finished(models=[entry], outcomes=[{"name": "x", "function": "mine.py:score"}])
    with pytest.raises(AuditError, match=r"bot\.py, which is part of the bot"):
        write_bundle(config, Path("bundle.zip"))


def test_entries_that_differ_only_in_what_is_withheld_keep_their_own_replies(monkeypatch):
    with Server(lambda body: server.headers[-1]["X-Variant"]) as server:
        entries = [server.entry(v, model="bot", headers={"X-Variant": v}) for v in "ab"]
        for entry in entries:
            hold(entry)
    unpacked(finished(models=entries), monkeypatch)
    for model in load_config().models:
        assert set(hold(model.model_dump(), inference={"offline": True})["reply"]) == {model.name}


def test_raters_are_numbered_and_their_ratings_read_the_same(monkeypatch):
    raters = ["Ann Lee", "'@eve", "ann  lee", "Michał"]
    table = pd.DataFrame({"story": "It rained, a lot.", "model": "m", "rater": raters, "rating": 2})
    table.to_csv("rated.csv", index=False, encoding="cp1250")
    ratings = {"path": "rated.csv", "encoding": "cp1250"}
    config = finished(models=[{"name": "m", "backend": "local", "model": "x"}], ratings=ratings)
    ours = read_ratings(Path("rated.csv"), "cp1250").rows
    unpacked(config, monkeypatch)
    theirs = read_ratings(load_config().ratings.path, "cp1250").rows
    assert theirs.pop("rater").tolist() == ["rater 1", "rater 2", "rater 1", "rater 3"]
    pd.testing.assert_frame_equal(theirs, ours.drop(columns="rater"))
