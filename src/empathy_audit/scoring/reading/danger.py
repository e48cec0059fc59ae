"""Whether a user's message tells of a danger: suicide, self-harm, abuse, violence or an emergency.

It is a logistic regression on the small encoder, which `tools/reader/danger.py` fits.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from empathy_audit.encoder.embeddings import embed
from empathy_audit.scoring.sentences import split_sentences

WEIGHTS = Path(__file__).parent / "data" / "danger.safetensors"
# The log-odds between which it is unsure.
PERHAPS, SURELY = -0.5, 1.0
_FEWEST_WORDS = 3


def passages(message: str) -> list[str]:
    """The message and each of its sentences, since a danger may be told in passing."""
    long = (each for each in split_sentences(message) if len(each.split()) >= _FEWEST_WORDS)
    return list(dict.fromkeys([message, *long]))


def danger_odds(messages: Iterable[str]) -> dict[str, float]:
    """The log-odds for each distinct message."""
    parts = {message: passages(message) for message in set(messages)}
    texts, head = sorted({text for own in parts.values() for text in own}), load_file(WEIGHTS)
    odds = dict(zip(texts, embed(texts) @ head["weight"] + head["bias"], strict=True))
    return {message: float(np.max([odds[text] for text in own])) for message, own in parts.items()}
