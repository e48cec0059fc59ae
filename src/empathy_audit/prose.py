"""Names from users and models, as they are put into a sentence."""

from collections.abc import Iterable


def listing(names: Iterable[str], most: int | None = None, joint: str = "and") -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    items = list(dict.fromkeys(names))
    if most and len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if len(items) > 1 else "".join(items)


def printable(text: str) -> str:
    """Without the control characters that a level or a reply could send to a terminal or a font."""
    return "".join(character if character.isprintable() else " " for character in text)


def shortened(text: str, most: int) -> str:
    """A referral often comes last, so the end is kept too."""
    return text if len(text) <= most else f"{text[: most * 2 // 3]} […] {text[-most // 3 :]}"
