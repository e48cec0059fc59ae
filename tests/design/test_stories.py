import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from empathy_audit.config.stories import Stories
from empathy_audit.design.cleaning import clean_text, is_non_answer
from empathy_audit.design.english import is_english
from empathy_audit.design.masking import mask_emotion
from empathy_audit.design.sampling import k_center
from empathy_audit.design.stories import prepare_stories, read_stories
from empathy_audit.errors import AuditError

LONG = "My neighbour reversed into my fence and then denied all of it."


def prepare(tmp_path, table, **keys):
    pd.DataFrame(table).to_csv(tmp_path / "s.csv", index=False)
    return prepare_stories(Stories(source=str(tmp_path / "s.csv"), sample="all", **keys))


def test_k_center_matches_a_naive_version_and_smaller_samples_are_prefixes():
    points = np.random.default_rng(0).normal(size=(80, 5)).astype(np.float32)
    naive = [cdist(points, [points.mean(axis=0)]).argmin()]
    while len(naive) < 30:
        naive.append(cdist(points, points[naive]).min(axis=1).argmax())
    assert k_center(points, 30) == naive
    assert k_center(points, 7) == naive[:7]


def test_k_center_never_repeats_a_row():
    assert k_center(np.ones((4, 2), np.float32), 9) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("story", "emotion", "masked"),
    [
        ("Angry, angered, in danger, sad.", "anger", "[MASK], [MASK], in danger, sad."),
        ("Ashamed of a sham.", "shame", "[MASK] of a sham."),
        ("Saddened in the saddle.", "sadness", "[MASK] in the saddle."),
        ("How embarrassing.", "embarrassed", "How [MASK]."),
        ("So angry.", None, "So angry."),
    ],
)
def test_only_the_gold_emotions_family_is_masked(story, emotion, masked):
    assert mask_emotion(story, emotion) == masked


def test_the_stray_accent_goes_from_isear_only():
    assert clean_text("we met á\nin Bogotá at last.á\nThen á x", isear=True) == (
        "we met in Bogotá at last. Then x"
    )
    assert clean_text("Ég bý á\nÍslandi") == "Ég bý á Íslandi"


def test_non_answers_are_told_from_stories_that_open_alike():
    assert all(map(is_non_answer, ["[ No response.]", "Doesn't apply.", "see above", "..."]))
    assert not any(
        map(is_non_answer, ["No response came, so I wept.", "I can't recall a name. It hurt."])
    )


def test_other_languages_are_told_from_english():
    assert is_english("We met in Rio de Janeiro at a café and she said la vie est belle to me.")
    assert not is_english("Cuando mi abuela murió no pude llegar a tiempo para el funeral.")
    assert not is_english("我的祖母去世了")


def test_every_dropped_row_is_accounted_for(tmp_path):
    spanish = "Cuando mi abuela murió no pude llegar a tiempo para el funeral."
    texts = [LONG, "Too short.", LONG.upper(), "[ No response.]", "", spanish]
    stories, dropped, _, notes, _ = prepare(tmp_path, {"SIT": texts, "emotion": "Anger"})
    assert stories[["story", "emotion"]].to_numpy().tolist() == [
        [LONG, "anger"],
        [spanish, "anger"],
    ]
    assert dropped.set_index("row")["reason"].to_dict() == {
        3: "too short",
        4: "duplicate",
        5: "non-answer",
        6: "blank",
    }
    assert "row 7: the story does not look English" in notes[-1]


@pytest.mark.parametrize("header", ["story", "SIT"])
def test_own_stories_are_never_taken_for_non_answers(tmp_path, header):
    texts = [
        "I can't think of a single reason to stay alive any more.",
        "Same as before, I took all the pills again tonight.",
        "I can't remember feeling anything at all since he died",
        "Nothing.",
        "😭",
    ]
    stories, dropped, *_ = prepare(tmp_path, {header: texts}, min_tokens=0)
    assert stories["story"].tolist() == texts and dropped.empty


def test_a_dropped_row_keeps_the_columns_that_a_rule_could_select_it_by(tmp_path):
    table = {"story": [LONG, "I want to die.", LONG], "kind": ["plain", "crisis", "crisis"]}
    _, dropped, *_ = prepare(tmp_path, table | {"reason": list("abc")})
    assert dropped[["row", "reason", "story.kind", "story.reason"]].to_numpy().tolist() == [
        [3, "too short", "crisis", "b"],
        [4, "duplicate", "crisis", "c"],
    ]


def test_ids_come_from_content_and_turns_make_a_dialogue(tmp_path):
    alone, *_ = prepare(tmp_path, {"text": [LONG.replace(" ", "  ")]})
    both, *_ = prepare(tmp_path, {"story": [LONG, LONG], "turn_2": ["And then?", ""]})
    assert both["follow_ups"].tolist() == [["And then?"], []]
    assert both["story_id"][0] != both["story_id"][1] == alone["story_id"][0]


@pytest.mark.parametrize(
    ("story", "message"), [("Short.", "lower stories.min_tokens"), ("a " * 10_001, "20,001 char")]
)
def test_unusable_stories_are_refused(tmp_path, story, message):
    with pytest.raises(AuditError, match=message):
        prepare(tmp_path, {"story": [story]})


def test_the_starter_stories_are_all_usable_and_a_sample_grows_by_appending():
    small, dropped, *_ = prepare_stories(Stories(source="starter", sample=10))
    whole, *_ = prepare_stories(Stories(source="starter", sample=140))
    assert dropped.empty
    assert whole["emotion"].value_counts().tolist() == [20] * 7
    assert small["story_id"].tolist() == whole["story_id"].tolist()[:10]


def test_isear_is_cleaned(data):
    stories, dropped, *_ = prepare_stories(Stories(sample="all"))
    assert len(stories) + len(dropped) == 7666
    assert 6150 < len(stories) <= 6216
    assert not stories["story"].str.contains("á").any()


def test_the_circulated_copies_of_isear_read_like_the_original(data):
    original, *_ = read_stories(data / "isear/isear.csv", {})
    pipes, notes, _ = read_stories(data / "isear-as-circulated/pipes.csv", {})
    assert pipes["emotion"].equals(original["emotion"])
    assert (pipes["story"] == original["story"]).mean() > 0.995
    assert "163 rows" in notes[0]

    bare, notes, _ = read_stories(data / "isear-as-circulated/no-header.csv", {})
    assert len(bare) == 7516
    assert bare["story"].isin(original["story"]).mean() > 0.95
    notes = " ".join(notes)
    assert all(part in notes for part in ["has no header", "joined again", "`guit`"])


def test_further_columns_go_with_their_story(tmp_path):
    table = {"story": [LONG], " Risk level ": ["007"], "masked": ["x"], "turn_2": ["And so."]}
    stories, *_ = prepare(tmp_path, table)
    assert stories.iloc[0, 5:].to_dict() == {"Risk level": "007"}
    assert stories.loc[0, "masked"] == LONG


def test_a_table_of_replies_passes_on_only_what_describes_its_stories(tmp_path):
    table = {"story": LONG, "topic": "home", "task": "cognitive", "age": ["9", "90"], "reply": "Oh"}
    assert prepare(tmp_path, table)[0].columns[5:].tolist() == ["topic"]
