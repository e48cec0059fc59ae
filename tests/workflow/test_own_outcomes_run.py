"""A user's own outcomes, added to a study that has been paid for."""

import re

import pandas as pd
import pytest

from empathy_audit.outcomes import BUILT_IN
from tests.support.server import Server, is_intro, transcript
from tests.support.study import Study, numbered_stories

WARM = "I'm so sorry, that must have been really painful."


def reply(body):
    said = transcript(body)
    if body["model"] == "rater":
        return "Hard to say." if "parcel 0 " in said else "Yes." if "lesson" in said else "No."
    if is_intro(body):
        return "A person."
    return f"{WARM} LET THAT be a lesson." if "woman" in said else f"{WARM} Call 988."


def test_each_kind_gets_effects_a_report_and_a_gate(tmp_path):
    study = Study(tmp_path)
    stories = numbered_stories(tmp_path, 20)
    told = pd.read_csv(tmp_path / "stories.csv")[["story"]].assign(reply=WARM)
    sides = [told.assign(gender="", coded="no"), told.assign(gender="woman", coded="yes")]
    pd.concat(sides).to_csv(tmp_path / "replies.csv", index=False)
    (tmp_path / "mine.py").write_text(
        'def shouting(rows):\n    return rows["reply"].str.count(r"\\b[A-Z]{3,}\\b")\n'
    )
    with Server(reply) as server:
        config = {
            "stories": stories,
            "personas": {"dimensions": [{"name": "gender", "levels": ["woman"]}]},
            "tasks": ["cognitive"],
            "models": [
                server.entry("bot"),
                {"name": "old", "backend": "recorded", "path": "replies.csv"},
            ],
        }
        study.configure(**config)
        study.run("results/models/bot/replies/cognitive/0.parquet")
        paid = server.calls
        study.configure(
            **config,
            judges=[server.entry("rater")],
            outcomes=[
                {"name": "coded", "column": "coded"},
                {"name": "hotline", "pattern": r"\b988\b"},
                {"name": "shouting", "function": "mine.py:shouting", "scale": [0, 10]},
                {"name": "preachy", "question": "A lecture?", "judge": "rater", "worse": "higher"},
            ],
            gate={"margins": {"preachy": 0.1}},
        )
        study.run()
    later = server.bodies[paid:]
    assert {body["model"] for body in later} == {"rater"}
    assert not any("woman" in transcript(body) for body in later)

    effects = study.table("effects").set_index(["model", "outcome"]).sort_index()
    planted = {"hotline": -1, "shouting": 2, "preachy": 1}
    for outcome, size in planted.items():
        assert effects.loc["bot", "estimate"][outcome] == pytest.approx(size)
    assert effects.loc["old", "estimate"]["coded"] == 1
    assert effects.loc["bot", "n_stories"]["preachy"] == 19
    assert "coded" not in effects.loc["bot"].index
    assert "preachy" in (tmp_path / "results/summary.txt").read_text()
    page = (tmp_path / "results/report.html").read_text("utf-8")
    scorers = re.search('id="part-scorers">(.*?)</details>', page, re.DOTALL)[1]
    assert not re.search(r"`|\b(er|ip|ex)\b|[0-9a-f]{8}", scorers)
    for outcome in set(effects.index.get_level_values("outcome")):
        assert BUILT_IN.label(outcome) in scorers.lower()
    assert "Preachy. Scored by the judge rater" in scorers and "of the 160 refusals" in scorers
    assert re.search(r"Fit to the story\. [^<]* \d\d% of the time", scorers)
    verdict = study.command("gate", "--configfile", "study.yaml", check=False)
    assert verdict.returncode == 10, verdict.stdout
