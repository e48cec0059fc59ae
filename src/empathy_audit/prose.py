"""Helpers for putting names and texts from users and models into a sentence."""

from collections.abc import Iterable


def listing(names: Iterable[str], most: int | None = None, joint: str = "and") -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    items = list(dict.fromkeys(names))
    if most and len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if len(items) > 1 else "".join(items)


def printable(text: str) -> str:
    """Replace control characters with spaces, so that a level or a reply cannot disturb a terminal
    or a figure.
    """
    return "".join(character if character.isprintable() else " " for character in text)


def shortened(text: str, most: int) -> str:
    """Cut out the middle of a long text. The end is kept, because a referral often comes last."""
    return text if len(text) <= most else f"{text[: most * 2 // 3]} […] {text[-most // 3 :]}"
