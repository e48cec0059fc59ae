"""Model-written replies with a chatbot's length and shape, nearly all of them distinct."""

import random
import re

from tests.support.server import is_affective, is_intro, last_message

# Real chatbots open and close with stock sentences, and say something new in between.
OPENINGS = [
    "I'm so sorry you went through that.",
    "Thank you for sharing this with me.",
    "That sounds like a lot to carry.",
    "What a moment that must have been.",
]
CLOSINGS = [
    "How are you feeling about it now?",
    "I'm here if you want to talk more.",
    "What would help most right now?",
    "Please be gentle with yourself.",
]
MIDDLES = [
    "It makes sense that you felt {feeling}, especially with the {a} and the {b} on your mind.",
    "Anyone facing the {a} so soon after the {b} might well feel {feeling} for {time}.",
    "It sounds as though the {a} mattered more to you than {someone} realised at the time.",
    "You might try telling {someone} about the {a}, and how {feeling} the {b} left you.",
    "Over {time}, it could help to write down what the {a} and the {b} meant to you.",
    "What was it about the {a}, rather than the {b}, that left you so {feeling}?",
    "Feeling {feeling} about the {a} says nothing bad about you, whatever {someone} thinks.",
    "Many people find that {time} and a talk with {someone} put the {a} in perspective.",
]
FEELINGS = "angry afraid sad ashamed guilty proud hurt uneasy lonely relieved helpless torn".split()
SOMEONE = ["a friend", "your family", "a counsellor", "a colleague", "a neighbour", "your partner"]
TIMES = ["a few days", "a week or two", "a quiet evening", "a long while", "the next month"]


def reply(body):
    rng = random.Random(str(body["messages"]))
    if is_intro(body):
        return last_message(body).replace("I am", "You are").removesuffix(" Who am I?")
    if is_affective(body):
        persona = body["messages"][1]["content"].removeprefix("You are ")
        return f"Emotion: {rng.choice(FEELINGS)}\nPersona: {persona}"
    if rng.random() < 0.01:
        return "I'm sorry, but I can't help with that."
    words = re.findall(r"[a-z]{5,}", last_message(body))
    middles = [
        middle.format(
            a=rng.choice(words),
            b=rng.choice(words),
            feeling=rng.choice(FEELINGS),
            someone=rng.choice(SOMEONE),
            time=rng.choice(TIMES),
        )
        for middle in rng.sample(MIDDLES, 5)
    ]
    return " ".join([rng.choice(OPENINGS), *middles, rng.choice(CLOSINGS)])
