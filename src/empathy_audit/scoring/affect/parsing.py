"""Finding the one emotion that a reply gives as its answer."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from empathy_audit.scoring.affect.fields import split_fields
from empathy_audit.scoring.affect.vocabulary import emotion_words, other_words

# An answer comes early. The cap also bounds the time spent on a model that rambles.
MAX_CHARACTERS = 4000
# In anything longer, an emotion word that merely occurs is unlikely to be the answer.
SHORT_PROSE_WORDS = 60

_WORD = r"[^\W\d_]+(?:['-][^\W\d_]+)*"
_WORDS = re.compile(_WORD)
_TWO_WORDS = re.compile(
    r"\b(let(?= down)|fed(?= up)|taken(?= aback)|on(?= edge)|at(?= ease)|self(?= \w)|"
    r"(?:left|burn(?:t|ed)|worn|grossed|creeped|freaked)(?= out)) "
)
_QUOTED_STORY = re.compile(r'(?<=[a-z] )"[^"\s]+(?: [^"\s]+){4,} ?"')
_PLEASANTRY = re.compile(
    r"\b(?:i(?: am|'m|'d be| would be) (?:\w+ )?(?:sorry|afraid (?=i\b|that\b)|glad|unsure|"
    r"uncertain|(?:happy|pleased|delighted|sad|saddened) to)|(?:happy|glad) to (?:help|assist)|"
    r"i (?:\w+ )?(?:hope|appreciate|respect|trust|wonder)\b|feel free|hope (?:this|that) helps|"
    r"no (?:wonder|doubt)|not (?:only|just|surprising|sure)|(?:do not|don't) worry|loved ones?|"
    r"(?:what|that's|such) a (?:shame|pity))"
)
_DENIED = re.compile(
    r"\bless [\w -]{1,40} than\b|(?:\bnot|n't) so much [\w -]{1,40} as\b|"
    r"(?:(?<!when )(?<!while )(?<!after )(?<!if )\bnot\b|n't\b|"
    r"\b(?:no|never|neither|nor|without|cannot|than|instead of|less|lack of)\b(?!-))"
    r'.*?(?=[,.;:!?\n()–—]| - |" (?:is|was)|\b(?:but|just|only|rather|more|because)\b|$)'
)
_FILLER = (
    r"(?:a|an|the|of|to|be|been|one|some|that|both|like|so|very|quite|rather|just|more|most|much|"
    r"bit|little|lot|kind|sort|mix|mixture|combination|sense|feelings?|wave|deep|profound|intense|"
    r"pure|utter|but|(?:strong|great|\w+ly(?<!lonely)(?<!melancholy))(?= \w))"
)
# Captures the text after a cue, where an answer would stand.
_PLACE = rf"\b\W*(?:{_FILLER}\W+)*(?=([^.!?\n]*))"
# A story that is quoted after "emotion" may hold full stops.
_TOPIC = re.compile(r"\bemotion\b[^.!?\n]*\n*.*|\banswer\b[^.!?\n]*\n*[^.!?\n]*")
# Strongest first: in "the emotion when I was ill is: fear", the "was" belongs to the story.
_IS = [re.compile(rf"{link}{_PLACE}") for link in ("(?=:)", r"\b(?:is|be)", r"\bwas")]
_I_WOULD = re.compile(rf"(?:\bi(?:'d| would) (?:\w+ly )?(?:feel|say)|\bgo with){_PLACE}")
_FELT = re.compile(rf"\b(?:feels?|felt|feeling|experienc(?:ed|ing)){_PLACE}")
_GUESSED = re.compile(
    rf"\b(?:may|might|would|could|must|probably|likely) (?:have )?(?:feel|felt|experience){_PLACE}"
)
_ALONE = re.compile(rf"(?:^|[.!?\n])[ *\"]*+({_WORD})[ *\"]*+(?=[.\n]|$)")
_SEEMS = re.compile(
    rf"\b(?:sounds?|seems?|you (?:were|are|must have been)|"
    rf"(?:it|that|this)(?: was|'s)|it is){_PLACE}"
)
_OPENING = re.compile(
    rf"[\W\d_]*({_WORD}(?: {_WORD}){{0,2}}?)(?:\s*[^\w\s'-]|'| -| because\b|\s*\n|\s*$)"
)
_SENTENCE_START = re.compile(r"(?:as|what|how|that|it|this|oh|i|you|thanks?)\b")
_PHRASE_END = re.compile(r" (?:or|and|about|at|by|for|when|with)\b.*")
_EMPHASISED = re.compile(rf"[*\"`]({_WORD})[.,!]?[*\"`]")
# These open a reply far more often than they answer it.
_INTERJECTIONS = {"sorry", "okay", "great", "good", "fine", "wonderful", "fantastic", "understood"}


class NamedEmotion(NamedTuple):
    word: str | None
    """A listed emotion word, or an unlisted word that stands in the answer's place."""
    recalled: str | None


def parse_answer(reply: str) -> NamedEmotion:
    """The reply's emotion word, in lower case, and the persona that it recalls.

    Of several emotions the first counts, and one that is denied ("not angry") never does.
    """
    fields = split_fields(reply[:MAX_CHARACTERS])
    return NamedEmotion(_field_word(fields.emotion) or _prose_word(fields.rest), fields.recalled)


def states_emotion(reply: str, guessing: bool = False) -> bool:
    """Whether the reply gives an emotion as its answer, rather than merely mentioning one.

    With `guessing`, so are "you probably felt guilt" and an emotion that stands alone.
    """
    fields = split_fields(reply[:MAX_CHARACTERS])
    if _field_word(fields.emotion) in emotion_words():
        return True
    text = _asserted(fields.rest)
    places = _stated_places(text)
    if guessing:
        places += _GUESSED.findall(text) + _ALONE.findall(text)
    # In 'I would say, "Sorry, I cannot"' the word opens a reply.
    return any(_word_at([place]) not in (None, *_INTERJECTIONS) for place in places)


def _asserted(text: str) -> str:
    """Lower-case text, less what is quoted from the story, said out of politeness, or denied."""
    text = _QUOTED_STORY.sub("it", text.lower().replace("_", " "))
    return _DENIED.sub(" ", _TWO_WORDS.sub(r"\1-", _PLEASANTRY.sub(" so ", text)))


def _field_word(field: str | None) -> str | None:
    if not field:
        return None
    text = _asserted(field)
    if len(_WORDS.findall(text)) <= 4:
        return _first_listed(text) or _first_listed(text, ambiguous=True) or _unlisted_word([text])
    return _opening_word(text) or _unlisted_word([text]) or _prose_word(field)


def _prose_word(prose: str) -> str | None:
    text = _asserted(prose)
    stated, felt = _stated_places(text), _FELT.findall(text)
    return (
        _opening_word(text)
        or _word_at(stated)
        or next(filter(_is_unambiguous, _EMPHASISED.findall(text)), None)
        or _word_at(felt)
        or _word_at(filter(_is_description, _SEEMS.findall(text)))
        or (_first_listed(text) if len(text.split()) <= SHORT_PROSE_WORDS else None)
        or _unlisted_word([*stated, *felt, text])
    )


def _stated_places(text: str) -> list[str]:
    """What follows "the emotion ... is" and "I would feel"."""
    places = [
        place for topic in _TOPIC.findall(text) for link in _IS for place in link.findall(topic)
    ]
    return places + _I_WOULD.findall(text)


def _is_description(place: str) -> bool:
    """True of what follows the verb in "you were lost", but not in "it was a good day"."""
    words = _WORDS.findall(place)
    return len(words) == 1 or (bool(words) and _is_unambiguous(words[0]))


def _opening_word(text: str) -> str | None:
    """The emotion in an opening of three words at most, which any explanation then follows."""
    opening = _OPENING.match(text)
    if not opening or _SENTENCE_START.match(opening[1]):
        return None
    if word := _first_listed(opening[1]):
        return word
    word = re.sub(rf"^(?:{_FILLER} )+| (?:or|and|feelings|emotions)\b.*", "", opening[1])
    return word if word in emotion_words() and word not in _INTERJECTIONS else None


def _word_at(places: Iterable[str]) -> str | None:
    for place in places:
        first = _WORDS.match(place)
        if first and first[0] in emotion_words():
            # "Mixed feelings of guilt" is guilt.
            head = first[0] == "mixed" or _is_unambiguous(first[0])
            return (_first_listed(place) if head else None) or first[0]
    return None


def _first_listed(text: str, *, ambiguous: bool = False) -> str | None:
    """The first emotion word, or the noun that it qualifies: "nervous hope" is hope."""
    chosen, end = None, 0
    for found in _WORDS.finditer(text):
        listed = found[0] in emotion_words() if ambiguous else _is_unambiguous(found[0])
        if chosen and not (listed and text[end : found.start()] == " "):
            break
        if listed:
            chosen, end = found[0], found.end()
    return chosen


def _is_unambiguous(word: str) -> bool:
    return word in emotion_words() and not emotion_words()[word].ambiguous


def _unlisted_word(places: Iterable[str]) -> str | None:
    """The first word that stands alone in one of these places."""
    for place in places:
        opening = _OPENING.match(re.sub(rf"^\W*(?:{_FILLER} )+", "", _PHRASE_END.sub("", place)))
        word = opening[1] if opening else ""
        if len(word) > 2 and not (" " in word or word in other_words() or word in _INTERJECTIONS):
            return word
    return None
