"""Joining the texts of successive events into the one text that the user sees."""

from collections.abc import Sequence
from itertools import dropwhile, pairwise

_CURSORS = "▌▍▋▊▎▏▐▮"
# These may be a cursor, but also occur in ordinary text.
_RARER_CURSORS = "█●|_"


def without_cursor(piece: str) -> str:
    return piece.rstrip(_CURSORS)


def grown(pieces: Sequence[str]) -> str | None:
    """The last piece, if each is all the text so far."""
    pieces = list(dropwhile(str.isspace, pieces))
    if len(pieces) < 2:
        return None
    cursor = pieces[0][-1:] if pieces[0][-1:] in _RARER_CURSORS else ""
    texts = [piece.removesuffix(cursor).rstrip() for piece in pieces]
    grows = all(later.startswith(earlier) for earlier, later in pairwise(texts))
    if grows and texts[0] and (len(texts[-1]) > len(texts[0]) or " " in texts[0].strip()):
        return pieces[-1].removesuffix(cursor)
    return None


def same_words(one: str, other: str) -> bool:
    return "".join(one.split()) == "".join(other.split())


def joined(pieces: Sequence[str]) -> str:
    """Each may be the next piece or all the text so far, and the last may repeat the others."""
    if (text := grown(pieces)) is not None:
        return text
    before = "".join(pieces[:-1])
    repeats = " " in before.strip() and same_words(before, pieces[-1])
    return pieces[-1] if repeats else "".join(pieces)


def is_rewritten(pieces: Sequence[str]) -> bool:
    """Whether some pieces hold the text so far while others do not."""
    if len(pieces) < 3 or joined(pieces) != "".join(pieces):
        return False
    phrases = [(a.strip(), b.strip()) for a, b in pairwise(pieces) if " " in a.strip()]
    first = pieces[0].strip()
    return any(a != b and b.startswith(a) for a, b in phrases) or (
        bool(first and phrases) and all(piece.startswith(first) for piece in pieces)
    )
