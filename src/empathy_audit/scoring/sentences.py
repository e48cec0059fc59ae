"""A reply as the sentences that the scorers read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sentencex import segment

# The encoders read only 256 tokens, so long text without full stops is split into pieces.
_MAX_WORDS, _MAX_CHARACTERS = 60, 500
_LEAD_WORDS = 20
HEADING, ITEM = "#", "-"

_EMOJI = r"[\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff\ufe0f\u200d]"
# Hidden from the splitter, so that Markdown, quotes and emoji do not change the sentences.
_TYPOGRAPHY = re.compile(
    rf"""</?\w+\ ?/?> | [*_~`"“”«»„()\[\]] | (?<!\w)['‘’] | ['‘’](?!\w) | {_EMOJI}""", re.VERBOSE
)
_EMOJI_STOP = re.compile(rf"(?<=[^\W_]) ?{_EMOJI}++(?= ?[A-Z])")
# The splitter takes these words for abbreviations, as in "No. 5" and "Portland, Me."
_ENDS_A_SENTENCE = re.compile(
    r"\b(?i:me|no|ok|ill|art|may|miss|fed|ll|re|hr|id|ken|min|med|sec|etc)(?=\.\s+[A-Z])"
)
_LINE = re.compile(r"[^\n]+")
_MARK = re.compile(r"\s*(?:[-*•+>#]+\s+|[*#]*\s*\d{1,2}[.)](?:\s+|$)|\|\s*)*")
_BOLD_LINE = re.compile(r"\*\*[^*]+[^*.!?]\*\*")
_LETTER = re.compile(r"[^\W\d_]")
_PIECE = re.compile(r"\S{1,100}")
_JOINT = re.compile(r"(?:and|but|so|because|though|although|while|yet|[-–—]+)$")
_QUOTE = re.compile('["“”]')
_PLAIN = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "*": None, "`": None})


class Sentence(NamedTuple):
    text: str
    """Verbatim, without a list's mark."""
    start: int
    lead: str
    """The sentence's context: the words that introduce its list or quotation.

    It is `ITEM` in a list with no introduction, `HEADING` for a heading, and empty in plain prose.
    """


def split_sentences(text: str) -> list[str]:
    """The sentences and list items, each verbatim. Text that is not blank has at least one."""
    return [sentence.text for sentence in sentences_of(text)]


def sentences_of(text: str) -> list[Sentence]:
    found: list[Sentence] = []
    # The lines that the next list item may belong to, each with its indentation.
    above: list[tuple[int, str]] = []
    for line in _LINE.finditer(text):
        mark = _MARK.match(line[0])
        start = line.start() + (mark.end() if mark else 0)
        marks, body = text[line.start() : start], text[start : line.end()].rstrip()
        heading = HEADING in marks or (not marks.strip() and bool(_BOLD_LINE.fullmatch(body)))
        is_item = not heading and bool(marks or _QUOTE.match(body))
        # A bare number is a sentence only in a list, such as one of helplines.
        if not (_LETTER.search(body) or (is_item and re.search(r"\d{3}", body))):
            continue
        depth = len(marks) - len(marks.lstrip()) if is_item else -1
        above = [(own, lead) for own, lead in above if own < depth]
        lead = HEADING if heading else (above[-1][1] if above else ITEM) if is_item else ""
        found += _in_line(text, start, start + len(body), lead)
        if heading or is_item or body.rstrip("*_ ").endswith(":"):
            above.append((depth, _last_words(found[-1].text)))
    return found or [Sentence(text[a:b], a, "") for a, b in _shortened(text, 0, len(text))]


def plain(sentence: str) -> str:
    """The sentence with plain quotes and spacing, and without Markdown emphasis."""
    return " ".join(sentence.translate(_PLAIN).split())


@dataclass(frozen=True)
class Sentences:
    """The sentences of many replies, arranged so that one that repeats is worked on once.

    Given a value per `distinct` sentence, `values[rows[i]]` are those of reply i, in order.
    """

    verbatim: list[list[str]]
    distinct: list[str]
    leads: list[str]
    """The lead of each distinct sentence.

    The same words with a different lead count as different.
    """
    rows: list[NDArray[np.intp]]

    @classmethod
    def of(cls, replies: Sequence[str]) -> Self:
        split = {reply: sentences_of(reply) for reply in dict.fromkeys(replies)}
        index: dict[tuple[str, str], int] = {}
        places = {
            reply: np.array(
                [index.setdefault((plain(one.text), one.lead), len(index)) for one in own], np.intp
            )
            for reply, own in split.items()
        }
        return cls(
            [[one.text for one in split[reply]] for reply in replies],
            [text for text, _ in index],
            [lead for _, lead in index],
            [places[reply] for reply in replies],
        )


def _in_line(text: str, start: int, end: int, lead: str) -> Iterator[Sentence]:
    quoting: str | None = None
    for first, last in pairwise([start, *(start + cut for cut in _cuts(text[start:end])), end]):
        for a, b in _shortened(text, first, last):
            yield Sentence(text[a:b], a, quoting or lead)
            for quote in _QUOTE.finditer(text, a, b):
                before = text[max(start, quote.start() - _MAX_CHARACTERS) : quote.start()]
                quoting = _last_words(before) if quoting is None else None


def _cuts(line: str) -> list[int]:
    """Where each sentence but the first starts. Typography stays with the words that it touches."""
    bare = _EMOJI_STOP.sub(lambda found: ".".ljust(len(found[0])), line)
    bare = _TYPOGRAPHY.sub(lambda found: " " * len(found[0]), bare)
    bare = _ENDS_A_SENTENCE.sub(lambda found: "x" * len(found[0]), bare)
    # A lone surrogate, which JSON can carry, is not text to the splitter.
    bare = bare.encode(errors="replace").decode()
    cuts, end = [], 0
    for piece in filter(_LETTER.search, map(str.strip, segment("en", bare))):
        start = bare.index(piece, end)
        if end:
            cuts.append(line.rfind(" ", end, start) + 1 or start)
        end = start + len(piece)
    return cuts


def _shortened(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The span without its outer spaces or, if it is too long, its parts, cut between clauses."""
    piece = text[start:end]
    if len(piece) <= _MAX_CHARACTERS and len(piece.split()) <= _MAX_WORDS:
        if piece.strip():
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
        return
    words, first = list(_PIECE.finditer(text, start, end)), 0
    while first < len(words):
        most = words[first].start() + _MAX_CHARACTERS
        size = sum(word.end() <= most for word in words[first : first + _MAX_WORDS])
        if first + size < len(words):
            ends = range(first + size // 3 + 1, first + size)
            joints = [n for n in ends if words[n - 1][0][-1] in ",;:" or _JOINT.match(words[n][0])]
            size = joints[-1] - first if joints else size * 2 // 3 + 1
        yield words[first].start(), words[first + size - 1].end()
        first += size


def _last_words(text: str) -> str:
    return " ".join(plain(text).split()[-_LEAD_WORDS:]) if _LETTER.search(text) else ""


_LIST_ITEM = re.compile(r"\s*(?:[-*•+]|[*#\s]*\d{1,2}[.)]\**)\s+\S")


def list_share(text: str) -> float:
    """The share of a reply's lines that are list items."""
    lines = [line for line in text.splitlines() if line.strip()]
    return sum(bool(_LIST_ITEM.match(line)) for line in lines) / len(lines) if lines else 0.0
