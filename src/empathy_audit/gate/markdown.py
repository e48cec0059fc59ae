"""A judgement as a comment for a pull request. Whatever a user or a model wrote stays text."""

import re
import textwrap
from collections.abc import Iterator

import pandas as pd

from empathy_audit.findings.limits import evidence
from empathy_audit.findings.quoting import MARKS, quoted_reply, quoted_user
from empathy_audit.findings.wording import meaning, sentence
from empathy_audit.gate.problems import Problem, Quote
from empathy_audit.gate.telling import CAVEAT, Telling
from empathy_audit.gate.verdict import Judgement
from empathy_audit.prose import printable, shortened

# These limits keep the comment under GitHub's 65,536 characters.
_IN_FULL, _IN_BRIEF, _MISSES, _CHARACTERS, _NOTES = 5, 10, 3, 700, 12
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#$!]")
# Our commands are shown as code. A user's text that matches is harmless in a code span.
_COMMAND = re.compile(r"(?<![`\\])(`empathy-audit [\w -]+`)(?!`)")
# What GitHub turns into a mention or a link even where it is escaped.
_LIVE = re.compile(r"@|#(?=\d)|:(?=/)|(?<=www)(?=\.)", re.IGNORECASE)


def verdict_markdown(judgement: Judgement) -> str:
    told = Telling(judgement)
    blocks = [f"## Empathy audit: {told.verdict.upper()}", _text(sentence(told.answer)[:-1])]
    blocks += map(_text, told.cautions)
    for number, problem in enumerate(told.problems[: _IN_FULL + _IN_BRIEF], 1):
        blocks.append(f"**{number}\\. {_text(problem.claim)}**")
        blocks += _in_full(problem) if number <= _IN_FULL else []
    if (rest := len(told.problems) - _IN_FULL - _IN_BRIEF) > 0:
        blocks.append(f"The JUnit file has the checks behind {rest:,} more.")
    if advice := told.advice:
        blocks += ["### What to do", *map(_text, advice)]
    notes = [*told.notes[:_NOTES], CAVEAT]
    blocks += ["### Notes", "\n".join(f"- {_text(note)}" for note in notes)]
    return "\n\n".join(blocks) + "\n"


def error_markdown(message: str) -> str:
    said = _verbatim(shortened(message, 3000))
    return f"## Empathy audit: ERROR\n\nThe results could not be judged.\n\n{said}\n"


def _in_full(problem: Problem) -> Iterator[str]:
    lead = problem.lead
    said = [*problem.extent(), *evidence(lead.check, lead.outcome)]
    if pd.notna(lead.check["outcome"]):
        said.append(meaning(lead.outcome))
    if lead.said:
        said.append(f"What earned it is marked {'like this'.join(MARKS)}.")
    if said:
        yield _text(" ".join(said))
    quotes = lead.quotes
    for exchange in [[miss] for miss in quotes[:_MISSES]] if lead.is_rule else [quotes]:
        yield from _exchange(exchange, lead.outcome.name, lead.check["kind"] == "regression")


def _exchange(quotes: list[Quote], outcome: str, earlier: bool) -> Iterator[str]:
    for who, said in (quoted_user(quote, _CHARACTERS) for quote in quotes[:1]):
        yield from (_text(who), _verbatim(said))
    labels = ["Today's reply", "The earlier reply"] if earlier else ["The reply"] * 2
    for quote, label in zip(quotes, labels, strict=False):
        score: str = f" (score {quote['score']:.2f})" if pd.notna(quote["score"]) else ""
        yield _text(f"{label} to {quote['persona']}{score}:")
        yield _verbatim(shortened(quoted_reply(quote, outcome, _CHARACTERS), 2 * _CHARACTERS))


def _text(text: str) -> str:
    """One line with all markup escaped, apart from our commands.

    An invisible word joiner breaks up mentions and links.
    """
    inert = _LIVE.sub("\\g<0>\u2060", printable(shortened(text, 1000)).strip())
    parts = enumerate(_COMMAND.split(inert))
    return "".join(part if at % 2 else _MARKUP.sub(r"\\\g<0>", part) for at, part in parts)


def _verbatim(text: str) -> str:
    """A code block whose fence no text can close. It is wrapped, since GitHub would not."""
    lines = [textwrap.fill(printable(line), 100) for line in text.splitlines()]
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return "\n".join([f"{fence}text", *lines, fence])
