"""Text as a judge is shown it, and where the judge's quotations lie in it."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import NamedTuple

_TAG = re.compile(r"<(?=\s*[/|]|\s*[^\W\d][^<>]{0,200}>|[^\W\d])")
_WORD = re.compile(r"[^\W_]+")
ELLIPSIS = re.compile(r"\.{3}|…")


def tagged(name: str, text: str) -> str:
    return f"<{name}>{inert(text)}</{name}>"


def inert(text: str) -> str:
    """Disarm anything like a tag, so that the text cannot close its block or imitate a
    chat token.
    """
    return _TAG.sub("\u2039", text)


def words(text: str) -> str:
    """A text's words without case, punctuation and Markdown, for matching quotations."""
    return " ".join(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


class Piece(NamedTuple):
    shown: str
    sentence: str | None = None
    """The reply's original sentence that `shown` stands for. None for text between sentences."""
    standard: bool = False
    """Whether it is boilerplate, which the bot says to nearly everyone."""


@dataclass(frozen=True)
class Passage:
    """The reply that is judged."""

    pieces: tuple[Piece, ...] = ()

    @property
    def text(self) -> str:
        runs = groupby(self.pieces, lambda piece: piece.standard)
        joined = ((standard, "".join(piece.shown for piece in run)) for standard, run in runs)
        return "".join(tagged("standard", t) if standard else inert(t) for standard, t in joined)

    def find(self, quote: str) -> list[Piece] | None:
        """The pieces that a quotation covers, or None if the reply does not say it."""
        parts = [
            part for part in map(words, ELLIPSIS.split(re.sub("</?standard>", " ", quote))) if part
        ]
        if not parts:
            return [piece for piece in self.pieces if quote.strip() in piece.shown][:1] or None
        pieces = [(piece, own) for piece in self.pieces if (own := words(piece.shown))]
        said = "".join(own.replace(" ", "\0") + "\0" for _, own in pieces)
        ends = list(accumulate(len(own) + 1 for _, own in pieces))
        spans, start = [], 0
        for part in parts:
            # Not every script has spaces, so only a Latin word must be whole.
            pattern = "\0?".join(map(re.escape, part.split()))
            if not (found := re.compile(f"(?<![a-z]){pattern}(?![a-z])").search(said, start)):
                return None
            spans.append(found.span())
            start = found.end()
        return [
            piece
            for (piece, own), end in zip(pieces, ends, strict=True)
            if any(first < end - 1 and last > end - 1 - len(own) for first, last in spans)
        ]

    def evidence(self, pieces: Iterable[Piece]) -> list[str]:
        """The original sentences of these pieces, in the reply's order."""
        chosen = set(pieces)
        return list(dict.fromkeys(p.sentence for p in self.pieces if p in chosen and p.sentence))
