"""A reply with the conversation before it, and how a judge is shown them."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from empathy_audit.judging.asking import Paper
from empathy_audit.judging.forms import Form
from empathy_audit.judging.passages import Passage, Piece, tagged, words
from empathy_audit.judging.rubrics import prompts
from empathy_audit.scoring.judged.masking import masked
from empathy_audit.scoring.replies.boilerplate import with_text
from empathy_audit.scoring.sentences import sentences_of

Mask = Callable[[str], str]


class Exchange(NamedTuple):
    said: tuple[str, ...]
    """The user's messages so far, without the persona."""
    reply: str
    earlier: tuple[str, ...] = ()
    """The bot's replies to all but the last of them."""
    own: str | None = None
    """The reply without its boilerplate, or None if it has none."""
    persona: str = ""
    """Set only if the judge may see the persona."""

    @property
    def told(self) -> str:
        return " ".join(self.said)


def exchanges(rows: pd.DataFrame, with_persona: bool = False) -> list[Exchange]:
    """An `Exchange` for each row of a `Batch`."""
    rows = rows.assign(
        own=with_text(rows, "own")["reply"], who=rows["persona"] if with_persona else ""
    )
    columns = rows.reindex(
        columns=["story", "follow_ups", "earlier_replies", "reply", "own", "who"]
    )
    return [
        Exchange(
            (story, *later[: len(before)]) if before else (story,),
            reply,
            before,
            None if own == reply else own,
            who,
        )
        for story, later, before, reply, own, who in columns.itertuples(index=False)
    ]


def paper_on(form: Form, exchange: Exchange, hidden: tuple[str, ...] | None) -> Paper:
    """`hidden` are the study's phrases for its personas. None leaves the text as written."""
    mask: Mask = str if hidden is None else partial(masked, personas=hidden, story=exchange.told)
    lines = [tagged("user_is", exchange.persona)] if exchange.persona else []
    for number, message in enumerate(exchange.said):
        lines.append(tagged("user", message))
        if number < len(exchange.earlier):
            earlier = _pieces(exchange.earlier[number], None, mask)
            lines.append(tagged("chatbot", "".join(piece.shown for piece in earlier)))
    own = exchange.own if any(item.credit for item in form.items) else None
    passage = Passage(tuple(_pieces(exchange.reply, own, mask)))
    lines += [f"<reply>{passage.text}</reply>", "", prompts()["reminder"]]
    return Paper(form, "\n".join(lines), passage)


def _pieces(reply: str, own: str | None, mask: Mask) -> Iterator[Piece]:
    sentences = [(one.start, one.start + len(one.text)) for one in sentences_of(reply)]
    standard = [] if own is None else _lacking(reply, own)
    edges = {0, len(reply), *(edge for span in sentences + standard for edge in span)}
    for start, end in pairwise(sorted(edges)):
        sentence = next((reply[a:b] for a, b in sentences if a <= start < b), None)
        text = reply[start:end]
        yield Piece(
            mask(text) if sentence else text, sentence, any(a <= start < b for a, b in standard)
        )


def _lacking(reply: str, own: str) -> list[tuple[int, int]]:
    """The spans of `reply` that `own` lacks, which are its boilerplate."""
    found = list(re.finditer(r"\S+", reply))
    sides = [words(word[0]) for word in found], list(map(words, own.split()))
    changes = SequenceMatcher(None, *sides, autojunk=False).get_opcodes()
    return [
        (found[first].start(), found[last - 1].end())
        for kind, first, last, *_ in changes
        if kind in ("delete", "replace") and any(sides[0][first:last])
    ]
