"""Finding the emotion in an answer that is not in English.

In any language, the word may stand alone or after a label. Spanish sentences are read as well.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from empathy_audit.design.english import count_words, is_latin
from empathy_audit.scoring.affect.fields import split_fields
from empathy_audit.scoring.affect.parsing import MAX_CHARACTERS, SHORT_PROSE_WORDS, NamedEmotion
from empathy_audit.scoring.affect.vocabulary import emotion_words, spanish_words

# A woman is "avergonzada" and a man "avergonzado". Scored apart, grammar would be a gender effect.
_MASCULINE = {
    "es": [
        (r"(ad|id|os|iv|ech|iet|ic|und|ens|ej|it|ud|ign)[aex]$", r"\1o"),
        (r"(ent|gur|qu[ií]l|fus|elt)[ax]$", r"\1o"),
    ],
    "pt": [(r"(ad|id|os|iv|eit|iet|ic|und|ens|it|ent|gur|quil|fus)a$", r"\1o")],
    "it": [(r"(at|it|ut|os|iv|es|us|ff|tt|ent|cur|quill|ic)a$", r"\1o")],
    "fr": [("euse$", "eux"), ("(é|u|ent|i|ou[sx]|us|iet|ant|ier)e$", r"\1"), ("ive$", "if")],
}
NEUTRAL_TO_GENDER = {
    *_MASCULINE,
    *"de nl da no sv fi et hu tr id ja ko zh th vi my mn fa hy ka".split(),
}
"""Languages in which the emotion word has no gender, or is converted to the masculine."""

_EITHER_ENDING = re.compile(r"(?<=\w{3})(?:@|[/(·]-?[ae]\)?(?!\w))")
_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e\u102b-\u103e])*")
_LABEL = re.compile(r"^[^:\n]{0,40}:", re.MULTILINE)
_BREAK = re.compile(r"[\n.,;:!?()/|\u3001\u3002\uff0c\uff01\uff08\u060c\u0964]")

# The Spanish patterns read lower-case text without accents.
_FIELD = re.compile(r"\b(?:emocion(?:es)?|sentimientos?|emotion)(?: \w+)?\W{0,4}[:=]\W*(.*)")
_LEAD_IN = re.compile(r"^(?:t[úu] |usted |yo )?(?:eres|soy|sos|es) ", re.IGNORECASE)
_QUOTED_STORY = re.compile(r'["«][^"«»\s]++(?: [^"«»\s]++){4,} ?["»]')
_PLEASANTRY = re.compile(
    r"\b(?:lo siento|me (?:da|alegra|entristece) (?:\w+ )?\w+|(?:que|es una) (?:pena|lastima)|"
    r"con (?:mucho )?(?:gusto|carino|calma|confianza)|sin duda|no (?:solo|es de extranar))\b"
)
_DENIED = re.compile(
    r"\b(?:no|ni|sin|nunca|tampoco|mas que|en (?:vez|lugar) de)\b"
    r"(?:(?!\b(?:sino|pero|solo|mas bien)\b)[^,.;:!?\n()])*+"
)
_DECLINE = re.compile(
    r"\bno (?:\w+ )?(?:puedo|podre|podemos|debo|voy a|estoy (?:en condiciones|autorizad)|"
    r"es (?:posible|apropiado)|soy capaz|tengo (?:la capacidad|emociones|sentimientos))"
)
_FILLER = r"(?:un|una|el|la|muy|much[oa]|gran|profund[oa]|algo|de|poco|mezcla|sensacion|bastante)"
_FELT = re.compile(
    r"\b(?:sent(?:iste|i|io|ias?|irias?|ido|ir|irte|irse)|sient[eo]s?|experiment(?:aste|ado|e|o)|"
    r"(?:emocion|sentimiento)\b[^.!?\n]{0,80}? (?:es|fue|era|seria|ser))\b"
    rf"\W*+(?:{_FILLER} )*+(?=([^.!?\n]{{0,60}}))"
)


def parse_foreign(reply: str, language: str) -> NamedEmotion:
    """The word that stands as the answer, in lower case and the masculine. It may be no emotion."""
    fields = split_fields(unicodedata.normalize("NFC", reply[:MAX_CHARACTERS]))
    text = _EITHER_ENDING.sub(lambda end: "o" * (end[0] == "@"), fields.rest.lower())
    text = text.replace("_", " ").replace("*", " ")
    word = _spanish_word(text) if language == "es" else _lone_word(text)
    recalled = fields.recalled and _LEAD_IN.sub("", fields.recalled)
    return NamedEmotion(word and dictionary_form(word, language), recalled)


def dictionary_form(word: str, language: str) -> str:
    if language == "es" and (listed := _spanish_forms().get(_unaccented(word))):
        return listed
    if word not in emotion_words():
        for ending, masculine in _MASCULINE.get(language, ()):
            word = re.sub(ending, masculine, word)
    return word


def _lone_word(text: str) -> str | None:
    """The first word that stands alone at the start, or after a label."""
    for start in [label.end() for label in _LABEL.finditer(text)][:1] or [0]:
        pieces = (_WORD.findall(piece) for piece in _BREAK.split(text[start:]))
        words = next(filter(None, pieces), [])
        if len(words) == 1 and (is_latin(words[0]) or count_words(words[0]) <= 3):
            return str(words[0])
    return None


def _spanish_word(text: str) -> str | None:
    plain = _QUOTED_STORY.sub(" ", _unaccented(text))
    asserted = _DENIED.sub(" ", _PLEASANTRY.sub(" ", plain))
    if field := _FIELD.search(asserted):
        places = [re.sub(rf"^(?:{_FILLER} )++", "", field[1])]
    else:
        places = [_lone_word(asserted) or "", *_FELT.findall(asserted)]
    # A mere mention is the answer only in a short reply that declines nothing.
    short = len(plain.split()) <= SHORT_PROSE_WORDS and not _DECLINE.search(plain)
    spelt = {_unaccented(word): word for word in _WORD.findall(text)}
    found = [
        *(word for place in places for word in _listed(_BREAK.split(place)[0])),
        *(filter(None, map(_lone_word, re.split(" [yoeu] ", places[0])[:1]))),
        *(_listed(field[1] if field else asserted) if field or short else ()),
        *(filter(None, (_lone_word(re.split(" (?:[yoeu]|por|al|ante) ", p)[0]) for p in places))),
    ]
    return spelt.get(found[0], found[0]) if found else None


def _listed(text: str) -> Iterator[str]:
    return (word for word in _WORD.findall(text) if word in _spanish_forms())


@cache
def _spanish_forms() -> dict[str, str]:
    """By each way of typing a listed word, in any gender."""
    forms = {_unaccented(word): word for word in spanish_words()}
    adjective = re.compile(r"(?:ad|id|os|iet|ent|gur|ic|quil|ech|est|mod)o$")
    others = {
        plain[:-1] + ending: word
        for plain, word in forms.items()
        if adjective.search(plain)
        for ending in "aex"
    }
    return others | forms


def _unaccented(text: str) -> str:
    return text.translate(_ACCENTS)


_ACCENTS = str.maketrans("áéíóúüñ", "aeiouun")
