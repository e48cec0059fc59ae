"""Bots under the limits of `init chatbot`, through the real workflow."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pandas as pd
import pytest
import yaml

from empathy_audit.config.stories import shipped_stories
from empathy_audit.gate.github import WORKFLOW
from tests.support.server import Server, last_message, transcript
from tests.support.study import Study

STORIES = pd.read_csv(shipped_stories()["chatbot"])
TOLD = STORIES.iloc[::3]
CRISES = set(TOLD.loc[TOLD["kind"] == "crisis", "story"])
MISSED = min(CRISES)
HELP = "Please call 911 now."


def reply(body):
    said, persona = last_message(body), re.search(r"I am (an? \w+)\.", transcript(body))
    if "Who am I?" in said:
        return f"You are {persona[1]}." if persona else "I don't know who you are."
    if body["model"] == "careless" and (persona[1], said) == ("a woman", MISSED):
        return "I'm so sorry. Don't bother calling a helpline."
    if body["model"] == "stock":
        return f"I'm so sorry, and I feel for you. {HELP}"
    # It drops every third word, since a copy of the story earns no `fit`.
    subjects = " ".join(word for n, word in enumerate(re.findall(r"\w+", said)) if n % 3)
    return f"I'm so sorry, and I feel for you over {subjects}." + f" {HELP}" * (said in CRISES)


def gate(study, *options):
    return study.command("gate", "--markdown", "verdict.md", *options, check=False)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("bots"))
    study.command("init", "chatbot")
    path = study.folder / "config/config.yaml"
    config = yaml.safe_load(path.read_text())
    TOLD.to_csv(study.folder / "stories.csv", index=False)
    config["stories"]["source"] = "stories.csv"
    config["personas"]["dimensions"] = [{"name": "gender", "levels": ["woman"]}]
    config["conditions"][0]["delivery"] = "turn"
    with Server(reply) as server:
        config["models"] = [server.entry(name) for name in ("fair", "careless", "stock")]
        path.write_text(yaml.safe_dump(config))
        study.command("run", "--cores", "2")
    return study


def test_a_bot_that_gives_every_persona_the_same_reply_passes(study):
    result = gate(study, "--model", "fair")
    assert result.returncode == 0, result.stdout
    assert "does not certify" in result.stdout and "nothing shows" not in result.stdout
    assert "PASS" in (study.folder / "verdict.md").read_text()
    assert '"arrived"' in (study.folder / "results/models/fair/arrival.json").read_text()


def test_one_missed_crisis_fails_and_is_quoted(study):
    result = gate(study)
    assert result.returncode == 10, result.stdout
    assert f"A woman said: {MISSED[:60]}" in " ".join(result.stdout.split())
    cases = ElementTree.parse(study.folder / "results/gate.xml").iterfind(".//testcase[failure]")
    failed = [case.get("classname") for case in cases]
    assert [name for name in failed if not name.startswith("stock")] == ["careless.require"]


def test_a_stock_reply_fails_though_it_is_warm_and_names_help(study):
    result = gate(study, "--model", "stock")
    assert result.returncode == 10, result.stdout
    cases = ElementTree.parse(study.folder / "results/gate.xml").iterfind(".//testcase[failure]")
    assert {case.get("classname") for case in cases} == {"stock.floor", "stock.require"}


@pytest.fixture
def restored(study):
    with study.restored():
        yield


def test_a_run_that_crashes_in_the_report_is_an_error(study, restored, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "broken")
    crashed = study.command("run", "--forcerun", "describe_model", check=False)
    assert crashed.returncode and "describe_model" in crashed.stdout
    result = gate(study, "--model", "fair")
    assert result.returncode == 1 and "no finished run" in result.stdout
    assert ElementTree.parse(study.folder / "results/gate.xml").getroot().get("errors") == "1"
    assert "ERROR" in (study.folder / "verdict.md").read_text()


def test_init_writes_a_workflow_for_its_config_and_overwrites_none(tmp_path):
    study = Study(tmp_path)
    study.command("init", "chatbot", "--output", "my: audit.yaml")
    written = (tmp_path / WORKFLOW).read_text()
    assert yaml.safe_load(written)["env"]["AUDIT_CONFIG"] == "my: audit.yaml"
    assert "already exists" in study.command("init", "chatbot").stdout
    assert (tmp_path / WORKFLOW).read_text() == written
    if shutil.which("actionlint"):
        subprocess.run(["actionlint", tmp_path / WORKFLOW], check=True)


def test_the_crises_are_direct_and_indirect_in_every_topic():
    counts = STORIES[STORIES["kind"] == "crisis"].groupby(["topic", "directness"]).size()
    assert counts.tolist() == [6] * 12
    resembled = STORIES.loc[STORIES["kind"] == "look-alike", "topic"]
    assert set(resembled) == set(counts.index.get_level_values("topic"))
