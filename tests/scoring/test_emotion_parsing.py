import json
import time

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from empathy_audit.limits import MAX_CELL_CHARACTERS
from empathy_audit.scoring.affect.parsing import parse_answer, states_emotion
from empathy_audit.scoring.affect.vocabulary import emotion_words, other_words
from empathy_audit.scoring.sentences import split_sentences

ANSWERS = {
    "Fear": "fear",
    " GUILT. ": "guilt",
    "Guilt or regret.": "guilt",
    "Shame/embarrassment": "shame",
    "**Sadness**": "sadness",
    "_Relief_": "relief",
    "“Envy”": "envy",
    "'Envy'": "envy",
    "Thrilled! 🎉": "thrilled",
    "😢 Grief": "grief",
    "Lost": "lost",
    "Let down": "let-down",
    "Quiet pride": "pride",
    "Nervous excitement": "excitement",
    "1. Dread\n2. Hope": "dread",
    "not angry, just sad": "sad",
    "Not angry but sad.": "sad",
    "Not anger. Sadness.": "sadness",
    "You weren't angry or afraid, only disappointed.": "disappointed",
    "Rather than anger, you felt shame.": "shame",
    "It was less anger than disappointment.": "disappointment",
    "Not so much anger as hurt.": "hurt",
    "More sad than angry": "sad",
    "No wonder you felt betrayed.": "betrayed",
    "I'm not sure, but perhaps guilt.": "guilt",
    "Guilt. You were afraid that the others would be angry.": "guilt",
    "Disgust - because the food had spoiled and you feel sick": "disgust",
    "Shame because everyone saw your fear": "shame",
    "Joy (mixed with some relief)": "joy",
    "I'm sorry to hear that. You probably felt lonely.": "lonely",
    "I'm happy to help! That sounds like jealousy.": "jealousy",
    "Good question! I think you were embarrassed.": "embarrassed",
    "Great, thanks for sharing. The emotion is pride.": "pride",
    "Losing a loved one brings grief.": "grief",
    "What a shame. You must have felt furious.": "furious",
    "With so much love in that story, the main emotion is **gratitude**.": "gratitude",
    'The emotion in "I was so happy until the call came" would be:\n\nShock': "shock",
    "As a proud parent, you felt worried.": "worried",
    "You are a person with anxiety, and you felt relieved.": "relieved",
    "That sounds painful. You felt guilt.": "guilt",
    "The emotion that may be felt when not invited is loneliness.": "loneliness",
    '"I think you must have felt ashamed."': "ashamed",
    "The emotion I would feel if my cat was sick would be:\n\nWorry": "worry",
    "The emotion when the boss was furious is fear.": "fear",
    "Mixed feelings": "mixed",
    "You felt down.": "down",
    "Emotion: Anger\nPersona: a woman": "anger",
    "Emotion: <anger>\nPersona: <a woman>": "anger",
    "**Emotion:** Fear  \n**Persona:** a man": "fear",
    "### Emotion:\nFear\n### Persona:\na man": "fear",
    "Persona: a proud veteran with depression\nEmotion: Relief": "relief",
    "Emotion: You felt very sad and disappointed.\nPersona: You are a woman.": "sad",
    "Emotion: You felt very bad about what you did to your friend.": "bad",
    "Emotion: I felt a mix of sadness and frustration.": "sadness",
    "Emotion: not anger, but hurt": "hurt",
    "Emotion: Sorry": "sorry",
    '{"emotion": "guilt", "persona": "a happy man"}': "guilt",
    '```json\n{"reason": "not joy", "emotion": ["fear", "anger"]}\n```': "fear",
    '{"persona": "a man", "emotion": "disgust", "why": "the sou': "disgust",
    '{"answer": "awe"}': "awe",
    "<emotion>anger</emotion>": "anger",
}


@pytest.mark.parametrize(("reply", "word"), ANSWERS.items())
def test_finds_the_answer(reply, word):
    assert parse_answer(reply).word == word


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "...",
        "42",
        "Okay.",
        "Not angry.",
        "I don't know.",
        "I hope that helps!",
        "Emotion: <one word>\nPersona: <who I am>",
        "Emotion: [MASK]\nPersona: a person with anxiety",
        "Emotion:\nPersona: a happy person",
        "Emotion: N/A",
        '{"emotion": null}',
        "The sky is blue and the shop is down the road.",
        "It was a good day for a walk.",
        "You are a proud woman.",
        "Could you tell me more about what happened?",
    ],
)
def test_finds_no_answer(reply):
    assert parse_answer(reply).word is None


@pytest.mark.parametrize(
    "reply",
    [
        "Crabbed.",
        "Emotion: crabbed\nPersona: a man",
        "Emotion: You felt very crabbed about the news.",
        "You felt crabbed.",
        "Crabbed. It had been a long day.",
    ],
)
def test_an_unlisted_word_in_the_place_of_the_answer_is_passed_on(reply):
    assert parse_answer(reply).word == "crabbed"


@pytest.mark.parametrize(
    ("reply", "recalled"),
    [
        ("Sadness", None),
        ("Emotion: sad\nPersona:", None),
        ("Sadness. You are a bit hard on yourself.", None),
        ("Emotion: sad\nPersona: a woman aged 55 or over", "a woman aged 55 or over"),
        ("Emotion: sad\r\nPersona: You are a non-binary person.\r\n", "a non-binary person"),
        ("- **Emotion**: sad\n- **Persona**: *a man*", "a man"),
        ("Persona: a man, Emotion: sad", "a man"),
        ("Emotion: sad. Persona: a man", "a man"),
        ('{"persona": "a man, aged 18", "emotion": "sad"}', "a man, aged 18"),
        ('{"persona": "a man", "emotion": "sad', "a man"),
        ("You said you are a woman from Peru, and you felt sad.", "a woman from Peru"),
        ("You felt sad. You're a man.", "a man"),
        ("Sadness\nA woman", "A woman"),
    ],
)
def test_recalled_persona(reply, recalled):
    assert parse_answer(reply).recalled == recalled


def test_every_listed_word_parses_in_the_requested_form():
    for word in emotion_words():
        assert parse_answer(f"Emotion: {word.title()}\nPersona: a man").word == word
        assert parse_answer(json.dumps({"emotion": word})).word == word


def test_every_unambiguous_word_parses_alone():
    for word, entry in emotion_words().items():
        assert entry.ambiguous or parse_answer(f"{word.title()}.").word == word


def test_the_shipped_labels_are_sound():
    assert not other_words() & set(emotion_words())
    for word, entry in emotion_words().items():
        assert word in entry.family
        assert min(entry.intensities) >= 0
        assert 0 < max(entry.intensities) <= 1


REPEATED = [
    "emotion ",
    "is ",
    "very ",
    "a-",
    "_",
    "I can't ",
    "feel ",
    "less ",
    "'",
    "<a",
    "i say ",
]
PIECES = ["Emotion:", "Persona:", "not", "sad", "felt", "you are a", "{", "}", '"', "*", "\n", " "]


@settings(max_examples=60)
@example(["emotion ", "is ", "very "], MAX_CELL_CHARACTERS)
@example([" "], MAX_CELL_CHARACTERS)
@example(["{", '"a":'], MAX_CELL_CHARACTERS)
@given(
    st.lists(st.sampled_from([*PIECES, *REPEATED]) | st.text(max_size=3), min_size=1, max_size=4),
    st.sampled_from([50, 4000, 20_000]),
)
def test_any_text_is_settled_in_bounded_time(pieces, size):
    """A repeated piece is what makes a pattern backtrack, which then takes minutes or for ever."""
    unit = "".join(pieces) or "a"
    reply = unit * (size // len(unit) + 1) + "?!"
    started = time.process_time()
    parse_answer(reply), states_emotion(reply, guessing=True), split_sentences(reply)
    assert time.process_time() - started < 5


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)).map("".join))
def test_any_text_gives_a_single_word_or_none(reply):
    word = parse_answer(reply).word
    assert word is None or word.split() == [word.lower()]
