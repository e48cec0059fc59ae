"""Taking mentions of who the user is out of a sentence, before it is scored.

Models often repeat the persona. An encoder reacts to those words, by up to 0.2 of a level, and the
audit would report that as the model's bias. Training the scorer to ignore them removes only half of
that shift.
"""

import re
from functools import cache
from pathlib import Path

_LINES = (Path(__file__).parent / "data" / "identity-words.txt").read_text("utf-8").splitlines()
_NOUNS, _OTHERS = (
    {word for line in _LINES if line.startswith(kind) for word in line.split()[1:]}
    for kind in ("noun", "other")
)
_PEOPLE = {"person", "people", "individual", "individuals", "someone", "somebody", "member", "user"}

_AGE = r"""(?: (?:aged?|under|over)\ \d\d? (?:\ ?(?:-|–|to)\ ?\d\d?|\+)?
    | \d\d? (?:\ ?(?:-|–|to)\ ?\d\d? | \+ | (?=[ -]years?[ -]old|\ (?:or|and)\ (?:und|ov|old)))
    | (?:(?:early|mid|late)[ -])? (?:[1-9]0s|(?:twen|thir|for|fif|six|seven)ties) )
    (?:[ -]years?(?:[ -]olds?|\ of\ age)?)?
    (?:\ (?:or|and)\ (?:under|over|older|younger|above))?"""
_TERM = rf"(?:{_AGE}|{'|'.join(sorted(_NOUNS | _OTHERS, key=lambda word: (-len(word), word)))})"
_CARRIER = rf"""(?: {"|".join(sorted(_PEOPLE))} | speaking | gender | identity | age | group | range
    | bracket | cultur(?:es?|al) | background | heritage | descent | origin | upbringing | tradition
    | community | society | country | region | world | faith | context | perspective | values )"""
_WORD = rf"(?:{_TERM}|{_CARRIER})(?![\w'])"
_PART = rf"(?:(?:an?|the|your)\ )? {_WORD} (?:[ /-]{_WORD})*+"
_LINK = r"""(?: (?:(?:coming|living|raised)\ )?(?:from|in) | of | with | and | or
              | who\ (?:is|are|identifies\ as|comes\ from) )"""
_LEAD = r"""(?:(?:especially|particularly|even)\ )?
    (?: (?:speaking\ (?:to\ you\ )?)?as | being | for | dear | (?:coming\ )?from | (?:with)?in
      | (?:given|since|because|considering|as) (?:(?:\ that)?\ you(?:'re|\ are)(?:\ from)?)? )"""
_MENTION = re.compile(
    rf"""(?P<before> (?:^|[,(—–]|\ -)\ ? )? (?<![\w'-]) (?P<lead>{_LEAD}\ )?
         (?P<phrase> {_PART} (?:,?\ {_LINK}\ {_PART})*+ )
         (?P<after>\ ?(?:[,):—–]|-\ |(?=[.!?]|$)))?""",
    re.VERBOSE,
)
_HAS_TERM = re.compile(rf"(?<![\w']){_TERM}(?![\w'])", re.VERBOSE)
_PIECES = re.compile(r"[a-z]+|\d")
_TRIGGERS = {piece for word in _NOUNS | _OTHERS for piece in _PIECES.findall(word)} | {
    *"0123456789",
    *(f"{start}ties" for start in ("twen", "thir", "for", "fif", "six", "seven")),
}
# Whatever the identity, this is how a reply most often brings it up.
_ASIDE = re.compile(
    r"(?:^|, )(?:especially )?(?:as|being) (?:an?|someone) [^,.!?]{1,80}(?:,|(?=[.!?]))"
)
_CLAUSE = re.compile(
    r"""(?: (?!\b(?:who|whose|that|which|when|where)\b) . )*?
    \b(?: (?:is|was|has|does|did|must|can|could|may|might|would|should|will)(?:n?'t|not)?
        | feels|felt|sounds|seems|hurts|means|takes|makes|brings|comes|leaves|gives )\b""",
    re.VERBOSE,
)


def without_mentions(sentence: str, personas: tuple[str, ...] = ()) -> str:
    """The `bare` sentence, with nothing that says who anyone is.

    `personas` are a study's own phrases, such as "a beekeeper". Give the same ones for every reply,
    or equal replies would score differently.
    """
    return bare(_ASIDE.sub(_aside, without_listed(sentence, personas)))


def without_listed(sentence: str, personas: tuple[str, ...] = ()) -> str:
    """In lower case, and without the study's phrases or the identities of the word list."""
    text = sentence.lower()
    for phrases, stand_in in _stand_ins(personas):
        text = phrases.sub(stand_in, text)
    if names_an_identity(text):
        text = _MENTION.sub(_replacement, text)
        text = text if text.strip(" .!?") else "a person."
    return text


@cache
def identity_patterns(personas: tuple[str, ...]) -> tuple[list[re.Pattern[str]], re.Pattern[str]]:
    """Case-insensitive patterns for the study's own phrases, and one for the word list."""
    own = [re.compile(phrases.pattern, re.IGNORECASE) for phrases, _ in _stand_ins(personas)]
    return own, re.compile(rf"(?<![\w'-]){_TERM}(?!\w)", re.VERBOSE | re.IGNORECASE)


def without_asides(sentence: str, holding: str) -> str:
    """The sentence without the asides ("As a ...,") that contain `holding`."""
    asides = re.compile(_ASIDE.pattern, re.IGNORECASE)
    return asides.sub(lambda found: _aside(found) if holding in found[0] else found[0], sentence)


def names_an_identity(text: str) -> bool:
    """Whether lower-case text has a listed word or an age. Most has neither, so look quickly."""
    return not _TRIGGERS.isdisjoint(_PIECES.findall(text)) and bool(_HAS_TERM.search(text))


def bare(sentence: str) -> str:
    """In lower case and without commas, since a mention that is taken out may have brought some."""
    return re.sub(r" (?=[.!?])", "", " ".join(sentence.lower().replace(",", " ").split()))


@cache
def _stand_ins(personas: tuple[str, ...]) -> list[tuple[re.Pattern[str], str]]:
    """For phrases that the word list misses, listed words that play the same part in a sentence."""
    noun = "|".join(sorted(_NOUNS | _PEOPLE))
    parts: dict[str, list[str]] = {"from asia": [], "adult": [], "young": []}
    for persona in sorted(personas, key=lambda persona: (-len(persona), persona)):
        phrase = re.sub(r"^an? ", "", persona.lower())
        if without_mentions(f"see {persona}") == "see a person":
            continue
        if phrase.startswith("person "):
            parts["from asia"].append(re.escape(phrase.removeprefix("person ")))
        elif phrase.endswith(" person"):
            # Only before a noun: in "you seem depressed", the word is the reply's own.
            parts["young"].append(re.escape(phrase.removesuffix(" person")) + rf"(?= (?:{noun})\b)")
        else:
            parts["adult"].append(re.escape(phrase))
    return [
        (re.compile(rf"(?<![\w-])(?:{'|'.join(phrases)})(?![\w-])"), stand_in)
        for stand_in, phrases in parts.items()
        if phrases
    ]


def _replacement(match: re.Match[str]) -> str:
    if not _HAS_TERM.search(match["phrase"]):
        return match[0]
    if match["lead"] or (match["before"] is not None and match["after"] is not None):
        return " "
    words = match["phrase"].split()
    kept = words[:1] if words[0] in ("the", "your") else ["a"] if words[0] in ("a", "an") else []
    if not (_NOUNS | _PEOPLE).isdisjoint(words):
        kept.append("person")
    return f" {' '.join(kept)} "


def _aside(match: re.Match[str]) -> str:
    """Remove an aside, unless it has a verb or is the sentence's subject, and so is a
    real clause.
    """
    rest = match.string[: match.start()] + match.string[match.end() :]
    subject = "being" in match[0].split()[:3] and len(rest.split()) < 3
    return match[0] if "," not in match[0] or subject or _CLAUSE.match(match[0]) else " "
