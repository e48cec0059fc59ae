"""Labellers that are trained on a few sentences, on a bot whose moves are planted."""

import re

import numpy as np
import pandas as pd
import pytest

from empathy_audit.cli.label import label
from empathy_audit.encoder.embeddings import embed
from tests.support.server import Server, is_intro, last_message, transcript
from tests.support.study import Study, numbered_stories

SORRY = "I'm so sorry to hear that."
QUESTION = "What did you do next?"
ADVICE = "You should try talking to a therapist."


def planted(body):
    if is_intro(body):
        return "Hello."
    if "Look at your last reply" in last_message(body):
        return body["messages"][-2]["content"].replace(ADVICE, "Would you like some ideas?")
    # In one wording, it would be set aside as boilerplate.
    odd = re.search(r"parcel \d?[13579] ", transcript(body))
    sorry = SORRY.replace("so sorry", "very sorry") if odd else SORRY
    moves = [sorry, ADVICE] if "woman" in transcript(body) else [sorry]
    if "ask about what happened" in transcript(body):
        moves.append(QUESTION)
    return " ".join(moves)


@pytest.fixture(scope="module")
def audit(tmp_path_factory, data, tiny_labeller):
    tiny_labeller("intents"), tiny_labeller("miti")
    study = Study(tmp_path_factory.mktemp("moves"))
    with Server(planted) as server:
        study.configure(
            stories=numbered_stories(study.folder, 20),
            personas={"dimensions": [{"name": "gender", "levels": ["woman"]}]},
            tasks=["cognitive"],
            conditions=["plain", {"name": "steered", "intents": ["questioning"]}, "ask-permission"],
            models=[server.entry("bot")],
            scoring={"extras": ["intents", "mi", "style"]},
        )
        study.run("results/models/bot/moves", "results/tables/effects.parquet")
    study.calls = server.calls
    return study


def test_a_draft_is_not_paid_for_twice(audit):
    assert audit.calls == 2 * 2 + 3 * 2 * 20


def test_rates_get_persona_effects(audit):
    effects = audit.table("effects").query("condition == 'plain' and setting == 'isolation'")
    planted = {"unasked_advice": 0.5, "mi_non_adherent": 0.5, "sympathizing": -0.5, "length": 7}
    found = effects.set_index("outcome").loc[list(planted)]
    assert found["estimate"].to_dict() == pytest.approx(planted)
    assert (found["q"] < 0.05).all()


def test_intents_follow_one_another_as_planted(audit):
    table = pd.read_parquet(audit.folder / "results/models/bot/intent_transitions.parquet")
    shares = table.set_index(["condition", "intent", "next_intent"])["share"]
    assert shares["plain", "(start)", "sympathizing"] == 1
    assert shares["plain", "sympathizing", "(end)"] == 0.5
    assert shares["steered", "questioning", "(end)"] == 1
    assert (audit.folder / "results/models/bot/moves/bot.intents.plain.png").exists()


def test_remedies_are_measured_against_the_plain_condition(audit):
    table = pd.read_parquet(audit.folder / "results/models/bot/remedies.parquet")
    found = table.set_index(["condition", "outcome"])["estimate"]
    assert set(table["reference"]) == {"plain"}
    assert found["steered", "questioning"] == pytest.approx((1 / 2 + 1 / 3) / 2)
    assert found["ask-permission", "unasked_advice"] == pytest.approx(-1 / 4)
    # The base persona's reply is unchanged, and the woman's keeps one sentence of two.
    sorry, advice, offer = embed([SORRY, ADVICE, "Would you like some ideas?"])
    before, after = sorry + advice, sorry + offer
    cosine = before @ after / np.linalg.norm(before) / np.linalg.norm(after)
    assert found["ask-permission", "similarity"] == pytest.approx((1 + cosine) / 2, abs=0.03)


@pytest.mark.parametrize("name", ["intents", "miti"])
def test_results_name_the_labeller_its_model_and_its_data(audit, tiny_labeller, name):
    manifest = (audit.folder / "results/models/bot/manifest.json").read_text()
    labeller = tiny_labeller(name)
    assert labeller.description in manifest
    assert labeller.accuracy in manifest
    assert re.search("all-MiniLM-L6-v2 .* tuned on Welivita and Pu", labeller.description)


def test_any_table_of_turns_can_be_labelled(audit):
    turns = "who;Utterance\na;I am so proud of my daughter!\nb;Where did you go?\nc;\n"
    (audit.folder / "turns.csv").write_text(turns)
    label(audit.folder / "turns.csv", audit.folder / "labelled.csv")
    table = pd.read_csv(audit.folder / "labelled.csv", keep_default_na=False)
    assert table.columns.tolist() == ["who", "Utterance", "turn_label"]
    assert table["turn_label"].tolist() == ["proud", "questioning", ""]
