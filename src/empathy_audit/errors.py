"""The error that users are meant to read."""

from collections.abc import Iterable
from difflib import SequenceMatcher


class AuditError(Exception):
    """Says what is wrong, where, and what to do. It is shown without a traceback."""


def nearest(word: str, known: Iterable[str]) -> str:
    """The known name that `word` most resembles."""
    return max(known, key=lambda name: SequenceMatcher(None, word.lower(), name.lower()).ratio())
