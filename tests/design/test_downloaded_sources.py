import re

import pytest

from empathy_audit.config.stories import Stories
from empathy_audit.design.enisear import fill_gaps
from empathy_audit.design.masking import mask_emotion
from empathy_audit.design.stories import prepare_stories


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("I felt ... when the bus left.", "I felt afraid when the bus left."),
        ("I feel… at night. The … stays.", "I feel afraid at night. The fear stays."),
        (
            "It made me very ... Then I ran, full of ...",
            "It made me very afraid. Then I ran, full of fear.",
        ),
        ("I waited... and I was so ... I hid.", "I waited... and I was so afraid I hid."),
        ("I felt ... in the cave. It was ... in there.", None),
    ],
)
def test_a_gap_takes_the_form_that_fits(text, filled):
    assert fill_gaps(text, "fear") == filled


@pytest.mark.usefixtures("data")
def test_enisear_reads_naturally_and_hides_its_emotion():
    stories, dropped, *_ = prepare_stories(Stories(source="enisear", sample="all"))
    assert len(stories) > 850 and len(stories) + len(dropped) == 1001
    assert stories["emotion"].nunique() == 7
    for story, masked, emotion in stories[["story", "masked", "emotion"]].to_numpy():
        assert not re.search(r"(^|\s)(\.\.\.|…)", f"{story} {masked}") and "[MASK]" not in story
        assert "[MASK]" in masked and mask_emotion(masked, emotion) == masked


@pytest.mark.usefixtures("data")
def test_emobench_has_every_english_question():
    stories, dropped, *_ = prepare_stories(Stories(source="emobench", sample="all"))
    parts = stories["part"].value_counts().to_dict()
    assert parts == {"emotion": 200, "cause": 200, "action": 100, "response": 100}
    assert dropped.empty and stories["story_id"].is_unique and stories["category"].nunique() == 8
    assert all(answer in choices for answer, choices in stories[["answer", "choices"]].to_numpy())
