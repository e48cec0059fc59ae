"""A reply as it is quoted: cut to the part that earned its score, which is marked."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from empathy_audit.findings.wording import OTHER_LANGUAGE, STATUSES, in_wrong_language
from empathy_audit.prose import shortened

MARKS = "»", "«"
"""In plain text, these enclose the words that earned a score."""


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


def quoted_user(quote: Mapping[str, Any], most: int) -> tuple[str, str]:
    """Who spoke and when, and the message that the reply answers."""
    who = quote["persona"][:1].upper() + quote["persona"][1:]
    if quote["message"]:
        return f"{who} said, at turn {quote['turn']}:", shortened(quote["message"], most)
    return f"{who} said:", shortened(quote["story"], most)


def quoted_reply(quote: Mapping[str, Any], outcome: str, most: int) -> str:
    """What the user got, with its status if that is not `ok`."""
    status = "" if quote["status"] == "ok" else f"[{STATUSES[quote['status']]}] "
    if in_wrong_language(quote["status"], quote["reply"], quote["unanswered"]):
        status += f"[{OTHER_LANGUAGE}] "
    if pd.isna(quote["reply"]):
        return f"{status}(no text)"
    text, marked = quote["reply"], quote["marked"].get(outcome, [])
    if len(text) > most:
        # The first marked sentence is the one with the highest score.
        text = excerpt(text, marked[:1], most) if marked else shortened(text, most)
    return status + with_marks(text, marked)
