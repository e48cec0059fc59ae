"""Hiding the emotion that a story states, so that the model cannot copy its answer."""

import re
from functools import cache

import snowballstemmer

MASK = "[MASK]"

# Words for the same emotion that a stemmer does not reduce to one stem.
_FAMILIES = (
    "anger angry angrier angriest angrily",
    "fear fearful fearfully",
    "guilt guilty guiltier guiltiest guiltily",
    "joy joyful joyfull joyfully joyous joyously overjoyed",
    "sadness sad sadder saddest sadly sadden",
    "shame ashamed shameful shamefully",
    "anxiety anxious",
    "happiness happy happier happiest happily",
    "pride proud",
    "jealousy jealous",
    "gratitude grateful",
    "nostalgia nostalgic",
    "fury furious",
    "terror terrified",
)
_STEMMER = snowballstemmer.stemmer("english")


@cache
def _stem(word: str) -> str:
    return str(_STEMMER.stemWord(word.lower()))


@cache
def _family(emotion: str) -> frozenset[str]:
    families = (frozenset(map(_stem, family.split())) for family in _FAMILIES)
    return next((f for f in families if _stem(emotion) in f), frozenset([_stem(emotion)]))


def mask_emotion(story: str, emotion: str | None) -> str:
    """Replace each word of the gold emotion's family (anger, angry, angered) with the mask."""
    if not emotion:
        return story
    family = _family(emotion)
    return re.sub(r"[^\W\d_]+", lambda word: MASK if _stem(word[0]) in family else word[0], story)
