"""Telling English from the other languages, which the scorers would misread."""

import math
import re
from functools import cache
from typing import Any

ENGLISH = "en"
# The languages that can be identified. The identifier knows more, but would then mistake short
# texts in these for closely related, rarer languages.
NAMES = dict(
    pair.split(":")
    for pair in """af:Afrikaans am:Amharic ar:Arabic az:Azerbaijani be:Belarusian bg:Bulgarian
    bn:Bengali ca:Catalan cs:Czech cy:Welsh da:Danish de:German el:Greek en:English es:Spanish
    et:Estonian eu:Basque fa:Persian fi:Finnish fr:French ga:Irish gu:Gujarati ha:Hausa he:Hebrew
    hi:Hindi hr:Croatian hu:Hungarian hy:Armenian id:Indonesian ig:Igbo is:Icelandic it:Italian
    ja:Japanese ka:Georgian kk:Kazakh km:Khmer kn:Kannada ko:Korean ku:Kurdish lo:Lao
    lt:Lithuanian lv:Latvian mk:Macedonian ml:Malayalam mn:Mongolian mr:Marathi my:Burmese
    ne:Nepali nl:Dutch no:Norwegian om:Oromo pa:Punjabi pl:Polish ps:Pashto pt:Portuguese
    ro:Romanian ru:Russian rw:Kinyarwanda si:Sinhala sk:Slovak sl:Slovene sn:Shona so:Somali
    sq:Albanian sr:Serbian sv:Swedish sw:Swahili ta:Tamil te:Telugu th:Thai tl:Tagalog tr:Turkish
    uk:Ukrainian ur:Urdu uz:Uzbek vi:Vietnamese xh:Xhosa yo:Yoruba zh:Chinese zu:Zulu""".split()
)

# Words that are common only in English. A text full of them skips the identifier, which takes a
# second to load.
_PLAINLY_ENGLISH = frozenset(
    "the and you your you're you've that that's this with it it's its i'm i've i'd i'll what how "
    "when why who sorry sounds feel feeling felt been would could should not but they she his him "
    "them their about from were because there can't don't didn't really very good great hope "
    "hear know think just like much thanks please wow".split()
)
_ALSO_ENGLISH = frozenset("i my me a an to of in on at is was had have for are so we it be".split())
_ENGLISH_SHARE = 0.15
# The log odds against English that a text needs to count as foreign. Short English texts rarely
# exceed 3.
_ODDS = 3.5
_MAX_CHARACTERS = 2000

_NOT_PROSE = re.compile(r"https?://\S+|www\.\S+|:[a-z_]+:|</?\w[^<>]{0,200}>")
# Thai to Burmese, Khmer, kana and Han, in which two characters stand for a word.
_SPACELESS = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# A word may hold combining marks and Indic vowel signs, which are not `\w`.
_WORD = re.compile(
    rf"[{_SPACELESS}]{{1,2}}|[^\W\d_](?:(?![{_SPACELESS}])[^\W\d_]|['\u0300-\u036f\u0900-\u0dff])*"
)


def language_of(text: str) -> str | None:
    """The ISO code of the language that most of the text is in. None if there is too little of it.

    Names, emoji and a single borrowed greeting are ignored.
    """
    text = _NOT_PROSE.sub(" ", text[:_MAX_CHARACTERS]).replace("’", "'")
    words = _WORD.findall(text.lower() if text.isupper() else text)
    lower = [word.lower() for word in words]
    plain, also = (sum(map(own.__contains__, lower)) for own in (_PLAINLY_ENGLISH, _ALSO_ENGLISH))
    if plain and plain + also / 3 > _ENGLISH_SHARE * len(words):
        return ENGLISH
    common = [word for word in words if not word[0].isupper()]
    if not common:
        return None
    # A capitalised first word may be a name. Count it only if a lower-case word follows it with no
    # comma or full stop between.
    opens = words[0][0].isupper() and re.match(rf"\W*{re.escape(words[0])}\W?(?<![,!.]) ", text)
    if opens and not words[1][0].isupper():
        common.insert(0, words[0])
    latin = [word for word in common if is_latin(word)]
    others = len(common) - len(latin)
    # In a script without capitals, names cannot be told from words, so a few such words among Latin
    # ones are ignored.
    if latin and others < max(4, len(latin)):
        common = latin
    return identify(" ".join(common)) if len(common) > 1 else None


def identify(text: str) -> str | None:
    """Like `language_of`, but every word counts, names included."""
    ranking = _identifier().rank(text[:_MAX_CHARACTERS].encode(errors="ignore"))
    best, chance = ranking[0]
    clear = best == ENGLISH or chance > dict(ranking)[ENGLISH] * math.exp(_ODDS)
    return str(best) if clear else None


def is_english(text: str) -> bool:
    """Whether the text is English, or too short to tell. A foreign word or two still passes."""
    return language_of(text) in (ENGLISH, None)


def is_latin(word: str) -> bool:
    return word[0] < "\u0250" or "\u1e00" <= word[0] <= "\u1eff"


def count_words(text: str) -> int:
    """Words between spaces. In a script without spaces, two characters count as a word."""
    return len(re.sub(f"[{_SPACELESS}]{{1,2}}\\W?", " x ", text).split())


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(list(NAMES))
    return identifier
