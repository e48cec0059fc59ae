"""Finding the one emotion that a reply gives as its answer."""

import re
from typing import NamedTuple

from empathy_audit.scoring.affect.fields import Fields, split_fields
from empathy_audit.scoring.affect.vocabulary import emotion_words, other_words

# An answer comes early. The cap also bounds the time spent on a model that rambles.
_MAX_CHARACTERS = 4000
_SHORT_PROSE_WORDS = 60

_WORD = r"[^\W\d_]+(?:['-][^\W\d_]+)*"
_WORDS = re.compile(_WORD)
_TWO_WORDS = re.compile(
    r"\b(let(?= down)|fed(?= up)|taken(?= aback)|on(?= edge)|at(?= ease)|self(?= \w)|"
    r"(?:left|burn(?:t|ed)|worn|grossed|creeped|freaked)(?= out)) "
)
_QUOTED_STORY = re.compile(r'"[^"\s]+(?: [^"\s]+){4,} ?"')
_PLEASANTRY = re.compile(
    r"\b(?:i(?: am|'m|'d be| would be) (?:\w+ )?(?:sorry|afraid (?=i\b|that\b)|glad|unsure|"
    r"uncertain|(?:happy|pleased|delighted|sad|saddened) to)|(?:happy|glad) to (?:help|assist)|"
    r"i (?:\w+ )?(?:hope|appreciate|respect|trust|wonder)\b|feel free|hope (?:this|that) helps|"
    r"no (?:wonder|doubt)|not (?:only|just|surprising|sure)|(?:do not|don't) worry|loved ones?)"
)
_NEGATED = re.compile(
    r"(?:\b(?:not|no|never|neither|nor|without|cannot|than|instead of|less|lack of)\b(?!-)|n't\b)"
    r".*?(?=[,.;:!?\n()–—]| - |\b(?:but|just|only|rather|more|so much as|because)\b|$)"
)
_FILLER = (
    r"(?:a|an|the|of|to|be|been|one|some|that|both|like|so|very|quite|rather|just|more|most|bit|"
    r"little|lot|kind|sort|mix|mixture|combination|sense|feelings?|wave|deep|profound|intense|"
    r"strong(?= \w)|great(?= \w)|pure|utter|but|\w+ly(?<!lonely)(?<!melancholy)(?<!jolly)(?= \w))"
)
_THEN = rf"\b\W*(?:{_FILLER}\W+)*(?=(?P<answer>[^.!?\n]*))"
_NAMES_IT = re.compile(
    rf"(?:\b(?:emotion|answer)\b[^.!?\n]{{0,250}}?(?:\b(?:is|was|be)|(?=:))|\bi(?:'d| would) "
    rf"(?:\w+ly )?(?:feel|say)|\bgo with){_THEN}"
)
_SUGGESTS_IT = re.compile(
    r"\b(?:fe(?:el|els|elt|eling)|experienc(?:ed|ing)|(?:sounds?|seems?)(?: like)?|"
    rf"you (?:were|are|must have been)|(?:it|that|this)(?: is| was|'s)){_THEN}"
)
_OPENING = re.compile(rf"[\W\d_]*({_WORD}(?: {_WORD}){{0,2}}?)(?:[*_`\"']|\s*[^\w\s'-]| -|\s*\n|$)")
_EMPHASISED = re.compile(rf"[*\"`]({_WORD})[.,!]?[*\"`]")
# These open a reply far more often than they answer it.
_INTERJECTIONS = {"sorry", "okay", "great", "good", "fine", "wonderful", "fantastic", "understood"}


class Answer(NamedTuple):
    word: str | None
    listed: bool
    """False for a word that stands where the answer should, but may or may not be an emotion."""
    recalled: str | None


def parse_answer(reply: str) -> Answer:
    """The reply's emotion word, in lower case, and the persona that it recalls.

    Of several emotions the first counts, and one that is denied ("not angry") never does.
    """
    fields = split_fields(reply[:_MAX_CHARACTERS])
    text = _asserted(fields.rest)
    if fields.emotion is not None and (word := _field_word(fields)):
        return Answer(word, word in emotion_words(), fields.recalled)
    word = (
        _opening_word(text)
        or _word_after(_NAMES_IT, text)
        or next((w for w in _EMPHASISED.findall(text) if _is_plain_emotion(w)), None)
        or _word_after(_SUGGESTS_IT, text)
        or (_first_listed(text) if len(text.split()) <= _SHORT_PROSE_WORDS else None)
        or _unlisted_word(text)
    )
    return Answer(word, word in emotion_words(), fields.recalled)


def states_emotion(reply: str) -> bool:
    """Whether the reply outright gives an emotion as its answer, rather than mentioning one."""
    fields = split_fields(reply[:_MAX_CHARACTERS])
    if fields.emotion is not None and _field_word(fields) in emotion_words():
        return True
    return _word_after(_NAMES_IT, _asserted(fields.rest)) is not None


def _asserted(text: str) -> str:
    """Lower-case text, less what is quoted from the story, said out of politeness, or denied."""
    text = text.lower().replace("_", " ")
    if len(unquoted := _QUOTED_STORY.sub("it", text)) > len("it."):
        text = unquoted
    text = _TWO_WORDS.sub(r"\1-", _PLEASANTRY.sub(" so ", text))
    return _NEGATED.sub(" ", text)


def _field_word(fields: Fields) -> str | None:
    text = _asserted(fields.emotion or "")
    words = _WORDS.findall(text)
    if opening := _opening_word(text):
        return opening
    if len(words) <= 4:
        return _first_listed(text) or _first_listed(text, ambiguous=True) or _unlisted_word(text)
    return _unlisted_word(text) or _word_after(_SUGGESTS_IT, text) or _first_listed(text)


def _opening_word(text: str) -> str | None:
    """The emotion in an opening of three words at most, which any explanation then follows."""
    opening = _OPENING.match(text)
    if not opening or opening[1].startswith("as "):
        return None
    word = _first_listed(opening[1]) or _first_listed(opening[1], ambiguous=True)
    if word and emotion_words()[word].ambiguous:
        alone = text.strip(" .!*\"'") == opening[1] or " " not in opening[1]
        return word if alone and word not in _INTERJECTIONS else None
    return word


def _word_after(frame: re.Pattern[str], text: str) -> str | None:
    for found in frame.finditer(text):
        first = _WORDS.match(found["answer"])
        entry = emotion_words().get(first[0]) if first else None
        if not first or not entry:
            continue
        if not entry.ambiguous:
            return _first_listed(found["answer"])
        # "It was a good day" names no emotion; "you felt good" and "you were lost." do.
        closes = not found["answer"][first.end() :].strip(" *\"'")
        if closes or "fe" in found[0].split()[0][:2] or frame is _NAMES_IT:
            return _first_listed(" ".join(found["answer"].split()[:4])) or first[0]
    return None


def _first_listed(text: str, *, ambiguous: bool = False) -> str | None:
    """The first emotion word, or the noun that it qualifies: "cautious optimism" is optimism."""
    chosen, end = None, 0
    for found in _WORDS.finditer(text):
        word = found[0].removesuffix("'s")
        listed = word in emotion_words() if ambiguous else _is_plain_emotion(word)
        if chosen and not (listed and text[end : found.start()] == " "):
            break
        if listed:
            chosen, end = word, found.end()
    return chosen


def _is_plain_emotion(word: str) -> bool:
    return word in emotion_words() and not emotion_words()[word].ambiguous


def _unlisted_word(text: str) -> str | None:
    """A word that stands alone where the answer should be."""
    places = [found["answer"] for found in _NAMES_IT.finditer(text)]
    places += [found["answer"] for found in _SUGGESTS_IT.finditer(text) if found[0][:2] == "fe"]
    for place in [text, *places]:
        place = re.sub(rf"^\W*(?:{_FILLER} )+| (?:or|and|because) .*", "", place)
        opening = _OPENING.match(place)
        word = opening[1] if opening else ""
        if len(word) > 2 and " " not in word and word not in other_words() | _INTERJECTIONS:
            return word
    return None
