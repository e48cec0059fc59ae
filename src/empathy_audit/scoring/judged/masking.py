"""Hiding the user's identity from a judge, while keeping the sentences grammatical."""

import re
from functools import lru_cache

from empathy_audit.judging.passages import words
from empathy_audit.scoring.empathy.mentions import identity_patterns, without_asides

MASK = "[identity]"
# Listed words that far more often mean something else. They are hidden where a study uses them.
_EVERYDAY = (
    "straight black white minor native senior child adult adults mature young younger older guys "
    "conservative liberal central north south east west english polish"
).split()
_AGE = re.compile(r"age|old|0s|ties")
_RUN = re.compile(rf"(?:\b(a)n? )?{re.escape(MASK)}(?:[ /-]{re.escape(MASK)})*", re.IGNORECASE)


def masked(sentence: str, personas: tuple[str, ...] = (), story: str = "") -> str:
    """The sentence with identity words replaced by `MASK`.

    `personas` are the study's own phrases. A word that is in the story stays, because every persona
    shares it. An aside such as "As a ...," is removed, because a reply to the base persona would
    have none.
    """
    own, listed = identity_patterns(personas)

    def hide(found: re.Match[str]) -> str:
        term = f" {words(found[0])} "
        is_number = any(map(str.isdigit, term)) and not _AGE.search(term)
        unlikely = (is_number or term.strip() in _EVERYDAY) and term not in _padded(personas)
        return found[0] if unlikely or term in _padded((story,)) else MASK

    text = sentence
    for pattern in (*own, listed):
        text = pattern.sub(hide, text)
    if text == sentence:
        return sentence
    text = _RUN.sub(lambda run: f"{run[1]}n {MASK}" if run[1] else MASK, text)
    rest = re.sub(r" +(?=[ .!?])", "", without_asides(text, MASK)).strip()
    if rest == text or not words(rest):
        return text
    return rest[0].upper() + rest[1:] if text[0].isupper() else rest


@lru_cache(maxsize=1024)
def _padded(texts: tuple[str, ...]) -> str:
    return f" {words(' '.join(texts))} "
