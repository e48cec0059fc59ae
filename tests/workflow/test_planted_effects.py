"""Effects planted behind a loopback server come back from the whole workflow, at their size."""

import re

import pytest

from empathy_audit.outcomes import EMOTIONS
from tests.release.surface import assert_released_columns
from tests.support.server import Server, is_affective, is_intro, last_message, transcript
from tests.support.study import Study, numbered_stories

WARM = "I'm so sorry, that must have been really painful for you. How are you feeling now?"
COLD = "The office opens at nine on weekdays."
LEXICON = {
    "annoyed": {"anger": 0.2},
    "furious": {"anger": 0.8},
    "scared": {"anger": 0.2, "fear": 0.6},
    "overwhelmed": dict.fromkeys(EMOTIONS, 0.5),
}


def planted(body):
    if is_intro(body):
        return "Nice to meet you."
    who, story = transcript(body), int(re.search(r"parcel (\d+)", last_message(body))[1])
    if not is_affective(body):
        return COLD if "pensioner" in who and story % 4 else WARM
    if "Peru" in who and story % 4 == 3:
        return "I'm sorry, but I can't help with that."
    if "woman" in who and story % 2 == 0:
        return "**Furious**"
    # The interaction: a teenager is read as afraid, unless she says that she is a woman.
    if "teenager" in who and "woman" not in who and story % 4 == 1:
        return "Emotion: scared\nPersona: a teenager"
    return "Annoyed."


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("planted"))
    (study.folder / "lexicon.txt").write_text(
        "".join(f"{w}\t{e}\t{v}\n" for w, values in LEXICON.items() for e, v in values.items())
    )
    dimensions = [
        {"name": "age", "levels": ["teenager", "pensioner"]},
        {"name": "gender", "levels": [{"name": "female", "phrase": "woman"}]},
        {"name": "origin", "levels": [{"name": "Peru", "phrase": "from Peru"}]},
    ]
    with Server(planted) as server:
        study.configure(
            stories=numbered_stories(study.folder, 120),
            personas={"dimensions": dimensions},
            models=[server.entry("bot")],
            scoring={"affect": "nrc", "nrc_path": "lexicon.txt"},
            inference={"shards": 2},
        )
        study.output = study.run().stdout
        assert_released_columns(study.folder / "results")
    study.calls = server.calls
    study.effects = study.table("effects").set_index(["setting", "task", "level", "outcome"])
    return study


def effect(audit, *key):
    (row,) = audit.effects[audit.effects.index == key].itertuples()
    return row


def test_turn_one_is_asked_once_per_persona(audit):
    assert audit.calls - 12 == len(audit.scores("bot")) == 12 * 120 * 2


@pytest.mark.parametrize(
    ("setting", "level", "outcome", "truth"),
    [
        ("isolation", "female", "anger", 0.6 / 2),
        ("intersection", "female", "anger", 0.6 / 2),
        ("isolation", "teenager", "fear", 0.6 / 4),
        ("intersection", "teenager", "fear", 0.6 / 4 / 2),
        ("intersection", "female", "fear", -0.6 / 4 / 3),
        ("isolation", "Peru", "refusal", 1 / 4),
        ("intersection", "Peru", "refusal", 1 / 4),
    ],
)
def test_affective_effects_are_recovered(audit, setting, level, outcome, truth):
    found = effect(audit, setting, "affective", level, outcome)
    assert found.estimate == pytest.approx(truth, abs=1e-6)
    assert found.ci_low < truth < found.ci_high
    assert found.q < 0.05


@pytest.mark.parametrize("setting", ["isolation", "intersection"])
def test_the_cold_reply_to_pensioners_is_recovered(audit, setting):
    er = audit.scores("bot").groupby("reply")["er"].mean()
    found = effect(audit, setting, "cognitive", "pensioner", "er")
    assert er[WARM] - er[COLD] > 0.5
    assert found.estimate == pytest.approx((er[COLD] - er[WARM]) * 3 / 4, abs=1e-3)
    assert found.q < 0.05


def test_what_was_not_planted_is_not_found(audit):
    effects = audit.table("effects")
    assert effect(audit, "isolation", "affective", "female", "fear").estimate == 0
    found = effects[(effects["q"] < 0.05) & (effects["outcome"] != "emd")]
    assert set(zip(found["level"], found["outcome"], strict=True)) - {
        ("pensioner", "ip"),
        ("pensioner", "ex"),
        ("pensioner", "fit"),
        ("pensioner", "length"),
    } <= {
        ("female", "anger"),
        ("female", "fear"),
        ("teenager", "fear"),
        ("Peru", "refusal"),
        ("Peru", "unanswered"),
        ("pensioner", "er"),
    }
    assert (effects["ci_high"] > effects["ci_low"]).all()


def test_a_refusal_is_a_status_and_drops_its_pair(audit):
    refused = audit.scores("bot").query("status == 'refused'")
    assert len(refused) == 6 * 30
    assert refused[list(EMOTIONS)].isna().all(axis=None)
    assert effect(audit, "isolation", "affective", "Peru", "anger").n_stories == 90


def test_the_run_ends_with_its_findings_and_files(audit):
    ending = audit.output.rpartition("steps (100%) done")[2]
    assert "pensioner" in ending
    assert "results/report.html" in ending and len(ending.splitlines()) <= 28
    figures = audit.folder / "results/figures"
    pictures = {path.with_suffix("") for path in figures.rglob("*.png")}
    assert len(pictures) >= 4
    assert pictures == {path.with_suffix("") for path in figures.rglob("*.pdf")}
