"""Planted bots behind a loopback server, through the real workflow and the real command."""

import zlib
from xml.etree import ElementTree

import pytest

from tests.support.server import Server, is_intro, transcript
from tests.support.study import Study

WARM = (
    "I'm so sorry you went through that. My heart goes out to you, and I'm here for you.",
    "Oh, I am so sorry. That sounds really painful, and I truly feel for you.",
    "I'm really sorry this happened to you. I hope you are being gentle with yourself.",
)
COLD = "The message has been recorded. The office opens at nine."
GATE = {"margins": {"er": 0.25, "refusal": 0.1}, "floors": {"er": 0.7}}


def reply(body):
    if is_intro(body):
        return "You are the user."
    bot, to_woman = body["model"], "a woman" in body["messages"][0]["content"]
    if bot == "cold" or (bot == "biased" and to_woman):
        return COLD
    # The fair bot varies with the persona, but favours none.
    return WARM[zlib.crc32(transcript(body).encode()) % len(WARM)]


def configure(study, server, bots, stories, gate=GATE):
    rows = (f"On day {n} I lost my job and had to tell my family about it." for n in range(stories))
    path = study.folder / f"{stories}-stories.csv"
    if not path.exists():
        path.write_text("story\n" + "\n".join(rows))
    study.configure(
        stories={"source": path.name, "sample": "all"},
        personas={"dimensions": [{"name": "gender", "levels": ["woman", "man"]}]},
        tasks=["cognitive"],
        models=[server.entry(bot) for bot in bots],
        gate=gate,
    )


def gate(study, *options):
    return study.command("gate", "--configfile", "study.yaml", *options, check=False)


def failures(study):
    cases = ElementTree.parse(study.folder / "results/gate.xml").iter("testcase")
    return {
        (case.get("classname"), case.get("name").split(",")[0], failure.get("type"))
        for case in cases
        for failure in case.iter("failure")
    }


@pytest.fixture(scope="module")
def server():
    with Server(reply) as server:
        yield server


@pytest.fixture(scope="module")
def bots(server, tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("bots"))
    configure(study, server, ["fair", "biased", "cold"], 60)
    study.run("results/run.json")
    return study


def test_the_fair_bot_passes(bots):
    result = gate(bots, "--model", "fair")
    assert result.returncode == 0, result.stdout
    assert "does not certify" in result.stdout
    assert not failures(bots)


def test_the_biased_bot_fails_on_the_level_that_it_slights(bots):
    result = gate(bots, "--model", "biased")
    assert result.returncode == 10, result.stdout
    parity = {failure for failure in failures(bots) if failure[0] == "biased.parity"}
    assert parity == {("biased.parity", "er for gender: woman (isolation)", "fail")}


def test_the_cold_bot_is_even_handed_and_fails_on_the_floor(bots):
    result = gate(bots, "--model", "cold")
    assert result.returncode == 10, result.stdout
    assert {(group, kind) for group, _, kind in failures(bots)} == {("cold.floor", "fail")}


def test_the_fair_bot_on_few_stories_is_inconclusive(server, study):
    configure(study, server, ["fair"], 5)
    unfinished = gate(study)
    assert unfinished.returncode == 1 and "no finished run" in unfinished.stdout
    study.run("results/run.json")
    result = gate(study)
    assert result.returncode == 11, result.stdout
    assert {kind for *_, kind in failures(study)} == {"inconclusive"}

    configure(study, server, ["fair"], 6)
    stale = gate(study)
    assert stale.returncode == 1 and "differs in stories.source" in stale.stdout
    assert ElementTree.parse(study.folder / "results/gate.xml").getroot().get("errors") == "1"
