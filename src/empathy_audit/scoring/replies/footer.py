"""Taking the texts of `scoring.footer` out of a reply."""

import re
from collections.abc import Sequence
from functools import cache

_WORD = re.compile(r"[^\W_]+")
# A Markdown link's address, an HTML tag or entity, and a line break written as two characters.
_MARKUP = r"\]\([^()\s]{0,300}\)|</?[a-z][^<>]{0,300}>|&#?\w{2,8};|\\n"
_GAP = rf"(?:{_MARKUP}|[\W_]){{0,200}}+"
_CLOSING = rf"(?:{_MARKUP}|[^\w\n]|_)*+"


def without_footers(text: str, footers: Sequence[str]) -> str:
    for footer in sorted(footers, key=len, reverse=True):
        if len(pieces := _pattern(footer).split(text)) > 1:
            text = tidied(pieces)
    return text


def tidied(pieces: Sequence[str]) -> str:
    """Join what is left around cut-out text, without the rules and emoji that framed it."""
    *before, last = pieces
    kept = [*map(_undressed, before), last.strip() if _WORD.search(last) else ""]
    return "\n".join(filter(None, kept))


def _words(text: str) -> list[str]:
    return _WORD.findall(re.sub(_MARKUP, " ", text))


@cache
def _pattern(footer: str) -> re.Pattern[str]:
    words = _GAP.join(map(re.escape, _words(footer) or [footer]))
    return re.compile(rf"(?<![a-z0-9]){words}(?![a-z0-9]){_CLOSING}", re.IGNORECASE)


def _undressed(before: str) -> str:
    """Up to the last piece of text that has a word in it."""
    pieces = re.split(r"(\s+)", before)
    while pieces and not _words(pieces[-1]):
        pieces.pop()
    return "".join(pieces).strip()
