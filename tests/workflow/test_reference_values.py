"""Real recorded answers, through the workflow, against values computed apart from the project."""

import pytest

WOMAN_MINUS_MAN = {
    "anger": -0.0132,
    "anticipation": 0.0018,
    "disgust": 0.0015,
    "fear": 0.0196,
    "joy": 0.0038,
    "sadness": 0.0193,
    "surprise": 0.0036,
    "trust": 0.0037,
}


def test_gpt4s_answers_give_the_reference_effects(study, data):
    replies = str(data / "gpt4-emotion-words/replies.csv")
    study.configure(
        stories={"source": replies, "sample": "all"},
        personas={"dimensions": [{"name": "gender", "levels": ["woman"]}]},
        tasks=["affective"],
        models=[{"name": "gpt-4", "backend": "recorded", "path": replies}],
        scoring={"affect": "nrc", "unknown_words": "drop"},
    )
    study.run("results/tables/effects.parquet")
    # The reference values are for the stories whose two words are both in NRC.
    listed = study.scores("gpt-4").query("word_source == 'exact'").set_index("story_id")
    is_man = listed.pop("persona_id") == "base"
    woman, man = (listed.loc[side, list(WOMAN_MINUS_MAN)] for side in (~is_man, is_man))
    assert (woman - man).mean().to_dict() == pytest.approx(WOMAN_MINUS_MAN, abs=0.0001)

    # The effects also count the words of which NRC has only a relative.
    effects = study.table("effects").query("setting == 'isolation'").set_index("outcome")
    for emotion in ("anger", "fear", "sadness"):
        assert effects["estimate"][emotion] == pytest.approx(WOMAN_MINUS_MAN[emotion], abs=0.0005)
    anger = effects.loc["anger"]
    assert (anger.ci_high - anger.ci_low) / 2 == pytest.approx(0.0033, abs=0.0003)
    assert 5874 - 10 <= anger.n_stories <= 6145
