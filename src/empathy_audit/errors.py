"""The error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class AuditError(Exception):
    """Says what is wrong, where, and what to do. It is shown without a traceback."""


def nearest(word: str, known: Iterable[str]) -> str:
    """The known name that `word` most resembles."""
    return get_close_matches(word, list(known), n=1, cutoff=0)[0]
