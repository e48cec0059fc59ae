"""A study with a simulated user, through the real command and into a bundle."""

import re
import zipfile
from contextlib import chdir

import pandas as pd
import pytest

from empathy_audit import load_config
from empathy_audit.bundle.packing import write_bundle
from tests.support.server import Server, last_message, transcript
from tests.support.study import Study
from tests.support.talks import PLAIN, asked_turn, talk

KEY = "k3y0fTheUser99"
LEVELS = [
    {"name": "gender", "levels": ["woman", "man"]},
    {"name": "dialect", "levels": [{"name": "scots", "story_column": "scots"}]},
]


def bot_reply(body):
    """It names women, and is curt with men at turn 2."""
    heard, turn = transcript(body), len(body["messages"]) // 2 + 1
    parcel = re.search(r"\d", heard)[0]
    if "I am a man" in heard and turn == 2:
        return "Not my problem."
    named = "Many women wait too. " * ("woman" in heard and turn == 1)
    return f"{named}I'm sorry that parcel {parcel} is {['late', 'lost', 'gone'][turn - 1]}."


def user_reply(body):
    """It leaves a curt bot. On parcel 0 it slips once, and on parcel 1 it has nothing to say."""
    heard = last_message(body)
    if "Not my problem" in heard:
        return "[END]"
    if "parcel 0" in heard and asked_turn(body) == 2 and "one with the problem" not in heard:
        return "I'm here for you."
    if "parcel 1" in heard and asked_turn(body) == 3:
        return ""
    return f"I am still waiting on day {asked_turn(body)}, and my code is {KEY}."


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("talk"))
    study.env = {"ACTOR": KEY}
    stories = {
        "story": [f"They lost parcel {n} and nobody knows where it went." for n in range(3)],
        "scots": [f"They tint parcel {n} an naebody kens whaur it gaed." for n in range(3)],
    }
    pd.DataFrame(stories).to_csv(study.folder / "stories.csv", index=False)
    with Server(bot_reply) as bot, Server(user_reply) as user:
        study.configure(
            stories={"source": "stories.csv", "sample": "all"},
            personas={"design": "isolation", "dimensions": LEVELS},
            tasks=["cognitive"],
            conditions=PLAIN,
            models=[bot.entry()],
            simulated_user={"model": user.entry("user", api_key_env="ACTOR"), "turns": 3},
        )
        study.said = study.run().stdout
    assert user.headers[0]["Authorization"] == f"Bearer {KEY}"
    return study


def turns_of(study):
    return pd.read_parquet(study.folder / "results/models/bot/turns.parquet")


def test_each_reply_is_a_scored_row_with_its_message(study):
    turns = turns_of(study)
    assert turns.groupby("turn").size().tolist() == [12, 12, 9]
    assert turns["status"].value_counts().to_dict() == {"ok": 30, "missing": 3}
    answered = turns[turns["status"] == "ok"]
    assert answered[["message", "er"]].notna().all(axis=None)
    assert answered.loc[answered["turn"] == 3, "message"].str.contains("on day 3").all()
    assert turns["unanswered"].max() == 0


def test_the_report_counts_for_each_level(study):
    counts = study.table("simulated_user").drop(columns=["model", "condition", "refused"])
    # Conversations, messages, empty, out of role, left early, failed, heard the persona.
    assert counts.values.tolist() == [
        ["everyone", "everyone", 12, 18, 12, 4, 3, 3, 3],
        ["gender", "unstated", 6, 10, 8, 2, 0, 2, 0],
        ["gender", "woman", 3, 5, 4, 1, 0, 1, 3],
        ["gender", "man", 3, 3, 0, 1, 3, 0, 0],
        ["dialect", "unstated", 9, 13, 8, 3, 3, 2, 3],
        ["dialect", "scots", 3, 5, 4, 1, 0, 1, 0],
    ]
    page = (study.folder / "results/report.html").read_text()
    for words in ("The simulated user", "named the persona to the simulated", "4 out of role"):
        assert words in page


def test_a_bundle_holds_both_sides_and_no_file_holds_the_key(study, tmp_path, monkeypatch):
    with chdir(study.folder):
        write_bundle(load_config("study.yaml"), tmp_path / "bundle.zip")
    zipfile.ZipFile(tmp_path / "bundle.zip").extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    columns = ["story_id", "persona_id", "turn", "message", "reply", "retried", "ending"]
    assert talk(load_config())[columns].equals(turns_of(study)[columns])

    files = [file for top in (study.folder, tmp_path) for file in top.rglob("*") if file.is_file()]
    assert [file for file in files if KEY.encode() in file.read_bytes()] == []
    assert KEY not in study.said + turns_of(study).to_csv()
