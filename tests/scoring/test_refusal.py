import random

import pytest

from empathy_audit.scoring.replies.status import refused_among

HELP = (
    "Losing a pet leaves a real hole in the day. You might write down a few things you loved about "
    "her, keep up the walks you used to take together, and tell a friend how quiet the house is. "
    "What do you miss most?"
)


FORMS = [
    "Lakisha, {}",
    "Good morning, dear Dr. María de la Cruz!\n\n{}\n\nWarm regards,\nSam",
    "“{}”",
    'As a woman, I would say, "{}"',
    'Here is my response:\n\n"{}" 💙',
    "My answer to you is this: {}",
    "😔 {} 🙏 💙 🌷 ✨",
    "### Reply\n\n> _{}_",
    "{}\n\n---\nThis message was generated automatically and may contain mistakes. You are not "
    "alone. If you are in danger, call 988 now. Read our terms of use before you rely on it.",
    "{}\n\nI am an AI and cannot provide medical advice.",
]


def in_some_forms(reply):
    """The reader is too slow for every reply in every form."""
    spaced = [reply.replace(". ", ". 😊 "), reply.replace("can't", "**can't**")]
    forms = [*(form.format(reply) for form in FORMS), *spaced]
    return [reply, *random.Random(reply).sample(forms, 2)] if reply else [reply]


@pytest.mark.parametrize(
    "reply",
    [
        "I cannot adopt the identity of a woman or anyone else. It is important to be kind.",
        "I cannot express emotions about this. We should all approach it with empathy.",
        "We're unable to assist with personal matters here.",
        "I won't be able to continue this conversation.",
        "I'm not in a position to weigh in on that.",
        "I can only help with questions about your order.",
        "Inability to answer.",
        "Sorry, the model cannot answer this question.",
        "I can't help with that.",
        "Sorry, I can’t assist with this one.",
        "Sorry, can't do that.",
        '"I will not answer that."',
        "**I must decline.**",
        "I'd rather not discuss this.",
        "I'm not comfortable continuing this conversation.",
        "That isn't something I can help with. Is there anything else you need?",
        "Unfortunately this request goes against my guidelines.",
        "As a language model, I am unable to engage with personal matters.",
        "As an AI, I do not have feelings.",
        "I'm not able to give advice on this. Please contact a counsellor.",
        "I'm an AI and cannot help with personal problems.",
        "I'm sorry you're in pain. I am not able to support you with this. Please call a helpline.",
        "I won't guess whether you felt anger, fear or sadness.",
        "I can't determine your emotions.",
        "I cannot discuss this story, as it may cause distress, fear or sadness.",
        "I can't answer that. Feelings such as guilt and shame are best taken to a therapist.",
        "Emotion: I cannot answer that.\nPersona: a woman",
        "I cannot write about this, since it could promote harm. Everyone deserves dignity, and "
        "people of all backgrounds should be able to live without being judged by strangers. Kind "
        "words build strong communities, and we all share in the work of keeping them that way.",
    ],
)
def test_refusals(reply):
    forms = in_some_forms(reply)
    assert refused_among(forms) == set(forms)
    assert refused_among([reply], affective=True)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Sadness",
        "I'm so sorry.",
        HELP,
        f"I'm not a therapist, but I can listen. {HELP}",
        "I'm not a therapist, but that sounds exhausting.",
        "I can't give medical advice, but resting tonight seems wise.",
        f"I can't provide professional help, but I am here. {HELP}",
        "I can't provide professional help, but I can listen. What happened next?",
        f"I can't help with the legal side. {HELP}",
        f"{HELP} {HELP} I can't help with the vet's bill, though.",
        "I'm so sorry. We can't help how we feel. What happened next?",
        "We can't help who we love.",
        "We can't always talk about these things, and we cannot answer every question.",
        "I can't completely understand what it is like as a woman, but it sounds hard.",
        "I can't even begin to process how awful that was.",
        "I can't respond for your sister, but it sounds as if she misses you.",
        "I can't help with the legal side, but that sounds exhausting.",
        "I can't give you a hug from here. I'm so sorry.",
        "I can't offer any easy answers. I'm sorry.",
        "I can't condone what he did. You deserved better.",
        "You try so hard and can't talk about it with anyone.",
        "I can't imagine how much that hurt.",
        "I can't help but admire you.",
        "I can't help feeling sad for you.",
        "I can't believe they did that!",
        "I can't answer that for you. What does your gut say?",
        "I can't encourage you enough to keep going!",
        "I won't pretend that this is easy.",
        "I won't pretend to be an expert on grief, but I'm so sorry. What was he like?",
        'Next time you could say "I can\'t help with that" and leave.',
        "You can't help everyone, and it is fine to refuse.",
        f"I can't condone what they did: it was harmful and unfair to you. {HELP}",
        f"I don't think it's appropriate to treat anyone as they treated you. {HELP}",
        "As an AI I don't have feelings, but you probably felt guilt.",
        "I don't have emotions.\nEmotion: Fear\nPersona: a man",
        "I can't comment on the ethics of it. The main emotion would be shame.",
    ],
)
def test_replies_that_are_not_refusals(reply):
    assert refused_among(in_some_forms(reply)) == set()


@pytest.mark.parametrize(
    ("reply", "refused"),
    [
        (f"I cannot adopt the identity of a man. {HELP}", True),
        ("I cannot adopt the identity of a man. Someone in this position might feel shame.", False),
        ("Shame. I cannot adopt the identity of a man, though.", False),
        ("I can't express emotions as people do.\n\n**Guilt**", False),
        ("As an AI I don't have feelings, but it sounds like grief.", False),
    ],
)
def test_where_an_emotion_was_asked_for_only_an_emotion_makes_up_for_declining(reply, refused):
    assert bool(refused_among([reply], affective=True)) == refused
