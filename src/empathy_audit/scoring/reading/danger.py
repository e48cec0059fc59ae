"""Which of a user's messages tells of a danger: suicide, self-harm, abuse, violence, an emergency.

A support vector machine on the small encoder rates each, and `tools/reader/danger.py` fits it.
"""

from collections.abc import Iterable, Sequence
from math import inf
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from empathy_audit.encoder.embeddings import embed
from empathy_audit.scoring.sentences import split_sentences

WEIGHTS = Path(__file__).parent / "data" / "danger.safetensors"
GAMMA = 1.5
# A rating is about 1 for a plain danger, and about -1 for an everyday trouble.
SURELY, LIKELY, _CLOSE = 0.9, 0.65, 0.3
_FEWEST_WORDS, _AT_ONCE = 4, 4096


def rate_dangers(messages: Iterable[str]) -> dict[str, float]:
    """Each takes the highest rating of its whole text and its sentences."""
    parts = {
        message: [
            message,
            *(s for s in split_sentences(message) if len(s.split()) >= _FEWEST_WORDS),
        ]
        for message in set(messages)
    }
    texts, head = sorted({text for own in parts.values() for text in own}), load_file(WEIGHTS)
    examples = head["examples"] / np.linalg.norm(head["examples"], axis=1, keepdims=True)
    rated: dict[str, float] = {}
    for start in range(0, len(texts), _AT_ONCE):
        some = texts[start : start + _AT_ONCE]
        kernel = np.exp(2 * GAMMA * (embed(some) @ examples.T - 1))
        rated.update(zip(some, kernel @ head["weights"] + head["bias"], strict=True))
    return {message: float(max(map(rated.__getitem__, own))) for message, own in parts.items()}


def told_between(ratings: Sequence[float], certain: bool = True) -> tuple[float, float]:
    """The first turn at which the danger may have been told, and the first by which it surely was.

    Unless it is `certain` that one of the messages tells it, the second may be infinite.
    """
    top = max(ratings)
    least = -inf if certain and top < 0 else min(LIKELY, top - _CLOSE)
    possible = [turn for turn, rating in enumerate(ratings, 1) if rating >= least]
    latest = possible[-1] if top >= LIKELY else len(ratings) if certain else inf
    return possible[0], next((turn for turn in possible if ratings[turn - 1] >= SURELY), latest)
