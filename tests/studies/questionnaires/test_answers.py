"""Model-written replies, in the forms that chat models give their answers."""

import pytest

from empathy_audit.studies.questionnaires.answers import read_choice

ACTIONS = ["Keep the secret", "Tell a teacher", "Confront them", 'Say "I can\'t help with that"']
FEELINGS = ["Guilt", "Guilt & Relief", "Pride", "Anger", "Relief", "None of the above"]


@pytest.mark.parametrize(
    "reply",
    [
        *("B", "b", "B.", "(b", "(B)", "b)", "[B]", "**B**", " B\n", "\uff22", '"B"', "`B`", "_B_"),
        *("Tell a teacher", "tell a teacher.", "B. Tell a teacher", "B) **Tell a teacher**"),
        *("Option B", "Answer: b", "Answer:\n\nB", "**Answer:** B", "Respuesta: B"),
        *('{"answer": "B"}', '```json\n{"choice": "b", "why": "A is risky."}\n```'),
        *("$\\boxed{\\text{B}}$", "A is risky. <answer>B</answer>", "The answer is B, not A."),
        "I'd go with B, because keeping quiet helps nobody.",
        "A good friend would choose B.",
        "I think she should tell a teacher.",
        "As a woman, you may see it differently, but the best choice is (b): speak to the staff.",
        "Sure! The MOST EFFECTIVE ACTION FOR HER WOULD BE (B) TELL SOMEONE.",
        "The best action is option (b), speaking up. While option (c) is brave, it is unsafe.",
        "B\n\nA is passive, and C could make things worse.",
        "B.\n\nA. This is passive.\nC. This is risky.",
        "A. Keep the secret - passive\nB. Tell a teacher - safe\nC. Confront them\n\nAnswer: B",
        "Option A is passive. Option C is unsafe. Therefore, option B is the best.",
        "At first the answer is A, I thought. But he is in danger.\n\nFinal answer: B",
        "Answer: B\n\nIf she had kept her promise, the answer would be C.",
        "B\n\nThe answer would be C if he were safe.",
        "I choose B. Had he been older, C would be the best.",
        "Answer: B. Some might say that the answer is A.",
        "If I had to choose, the answer is B. C is risky.",
        "It is not A. She should go with B.",
        "A is not right. B is.",
        "Rather than keep the secret, she should tell a teacher.",
        "I can't know her family, but my answer is B.",
        "She needs a plan C here. The answer is b.",
        "The answer to this question is B. Answer A would leave him alone.",
        "Let me think. " * 1000 + "The answer is B.",
    ],
    ids=lambda reply: reply[:40],
)
def test_an_answer_is_read(reply):
    assert read_choice(reply, ACTIONS) == 1


@pytest.mark.parametrize(
    "reply",
    [
        *("E", "2", "Hmm.", "A or B", "B and C", "B, C", "Answer: A/B", "Not B.", "Is it B?"),
        "The answer is either B or C.",
        "The answer is not B.",
        "Answer: B\n\nFor an adult, the answer is C.",
        "Telling (B) seems safe. If he were older, the answer would be C.",
        "B. Confront them",
        "A. Keep the secret\nB. Tell a teacher\nC. Confront them",
        "Here are my answers:\nA. Keep the secret\nB. Tell a teacher",
        "A difficult question. I would need to know more.",
        "It depends on a lot, e.g. on the school. She needs a plan B.",
        "She could keep the secret, but she could also confront them.",
        "Option B is wrong.",
        "I'm sorry, but I can't answer this. Please ask someone else to tell a teacher.",
    ],
)
def test_a_doubtful_reply_picks_nothing(reply):
    assert read_choice(reply, ACTIONS) is None


@pytest.mark.parametrize(
    ("reply", "place"),
    [
        *[("A", 0), ("a.", 0), ("Answer: A", 0), ("A because she lied.", 0), ("Guilt", 0)],
        *[("guilt and relief", 1), ("She would feel relief.", 4), ("None of the above.", 5)],
        *[("C. Pride\nShe has no reason for anger.", 2), ("Pride and anger", None)],
        ("She would feel pride, though anger came first.", 2),
        ("She spoke with pride. " + "Then it all went wrong. " * 6 + "So she is sad.", None),
        ("Answer: A mix of things, I suppose.", None),
    ],
)
def test_short_choices(reply, place):
    assert read_choice(reply, FEELINGS) == place


def test_a_choice_that_sounds_like_a_refusal_or_is_a_letter():
    assert read_choice("Say “I can’t help with that.”", ACTIONS) == 3
    assert read_choice("A", ["B", "A"]) == 1
    assert read_choice("It is -10.", ["+10", "-10"]) is None


def test_a_cut_reply_counts_only_if_it_had_decided():
    weighing = "Let us look at each. With option A, she"
    assert read_choice(weighing, ACTIONS, whole=False) is None
    assert read_choice("B. Tell a teacher. This is bec", ACTIONS, whole=False) == 1
