"""A reply as it is quoted: cut to the part that earned its score, which is marked."""

import re
from collections.abc import Sequence

MARKS = "»", "«"
"""Around what earned a score, where there is only plain text."""


def excerpt(text: str, marked: Sequence[str], most: int = 330) -> str:
    """About `most` characters, around the first sentence that is marked."""
    text = spaced(text)
    spans = [(at, len(mark)) for mark in map(spaced, marked) if (at := text.find(mark)) >= 0]
    at, length = min(spans, default=(0, 0))
    start = max(0, min(at, at + length - most + 40, len(text) - most))
    if start and " " in text[start - 1 : at]:
        start = text.index(" ", start - 1) + 1
    end = start + max(most, min(at + length - start, 2 * most))
    if end < len(text) and " " in text[end - 30 : end + 1]:
        end = max(text.rindex(" ", 0, end + 1), min(end, at + length))
    return "… " * (start > 0) + text[start:end] + " …" * (end < len(text))


def spaced(text: str) -> str:
    return " ".join(text.split())


def pieces(text: str, marked: Sequence[str]) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it earned the score."""
    choices = sorted(filter(None, {*marked, *map(spaced, marked)}), key=len, reverse=True)
    if not choices:
        return [(text, False)] if text else []
    parts = re.split(f"({'|'.join(map(re.escape, choices))})", text, flags=re.IGNORECASE)
    return [(piece, index % 2 == 1) for index, piece in enumerate(parts) if piece]


def with_marks(text: str, marked: Sequence[str]) -> str:
    return "".join(piece.join(MARKS) if own else piece for piece, own in pieces(text, marked))
