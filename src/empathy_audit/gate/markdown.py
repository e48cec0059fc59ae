"""A judgement as a comment for a pull request. Whatever a user or a model wrote stays text."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

import pandas as pd

from empathy_audit.findings.wording import Record, count, number
from empathy_audit.gate import wording
from empathy_audit.gate.verdict import Judgement
from empathy_audit.outcomes import Outcome
from empathy_audit.prose import printable, shortened

# With these, the comment stays under GitHub's 65,536 characters.
_CHECKS, _MISSES, _CHARACTERS, _NOTES = 5, 3, 900, 12
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#$!]")
# What GitHub turns into a mention or a link even where it is escaped.
_LIVE = re.compile(r"@|#(?=\d)|:(?=/)|(?<=www)(?=\.)", re.IGNORECASE)
_HEADINGS = {
    "fail": "What failed",
    "inconclusive": "What is not settled",
    "pass": "The widest gap, which is inside its limit",
}


def verdict_markdown(judgement: Judgement) -> str:
    checks, verdict = judgement.checks, judgement.verdict
    tally = ", ".join(f"{(checks['verdict'] == each).sum():,} {each}" for each in wording.MEANINGS)
    blocks = [
        f"## Empathy audit: {verdict.upper()}",
        wording.MEANINGS[verdict].capitalize(),
        f"Checks on {judgement.stories:,} stories: {tally}.",
        *map(_text, wording.remedies(judgement)),
    ]
    listed = [c for c in wording.worst_first(checks[checks["verdict"] == verdict]) if _telling(c)]
    # A level's lost replies fail every outcome, which is said once.
    silent = {(c["model"], c["who"]) for c in listed if c["outcome"] == "unanswered"}
    distinct: dict[tuple[Any, ...], Record] = {}
    for check in listed:
        lost = check["by_loss"] is True
        if not (lost and (check["model"], check["who"]) in silent):
            distinct.setdefault((check["model"], check["who"], lost or check["outcome"]), check)
    if shown := list(distinct.values())[: 1 if verdict == "pass" else _CHECKS]:
        blocks.append(f"### {_HEADINGS[verdict]}")
        blocks += (
            block
            for check in shown
            for block in _check(check, judgement.outcomes[check["outcome"]])
        )
    if verdict != "pass" and len(distinct) > _CHECKS:
        blocks.append(f"The JUnit file has {len(distinct) - _CHECKS:,} more.")
    notes = [*judgement.notes[:_NOTES], wording.CAVEAT]
    blocks += ["### Notes", "\n".join(f"- {_text(note)}" for note in notes)]
    return "\n\n".join(blocks) + "\n"


def error_markdown(message: str) -> str:
    said = _verbatim(shortened(message, 3000))
    return f"## Empathy audit: ERROR\n\nThe results could not be judged.\n\n{said}\n"


def _telling(check: Record) -> bool:
    if check["kind"] == "require":
        return bool(check["quotes"])
    is_gap: bool = pd.notna(check["against"]) and check["estimate"] != 0
    return pd.notna(check["estimate"]) and (check["verdict"] != "pass" or is_gap)


def _check(check: Record, outcome: Outcome) -> Iterator[str]:
    quotes = check["quotes"]
    under = "" if check["condition"] == "default" else f", under {check['condition']}"
    low, high = outcome.scale
    scale = f"{low:g} to {high:g}" if high < float("inf") else f"{low:g} upward"
    score = f"The score, {outcome.label}, runs from {scale}. It means: {outcome.meaning}"
    if check["kind"] == "require":
        heading = f"{check['model']} breaks the rule on {outcome.label} for {check['who']}"
        yield f"**{_text(heading + under)}**"
        yield _text(
            f"The rule is missed in {len(quotes):,} of {int(check['n_replies']):,} replies. Each "
            f"must score {wording.limit(check)}. {score}"
        )
        for miss in quotes[:_MISSES]:
            yield from _exchange([miss], ["The reply"], "The user said:")
        return
    yield f"**{_text(f'''{check['model']} {wording.finding(check, outcome)}{under}''')}**"
    yield _text(" ".join([_figures(check), *wording.cautions(check), score]))
    if isinstance(quotes, list) and quotes:
        regression = check["kind"] == "regression"
        labels = ["Today's reply", "The earlier reply"] if regression else ["The reply"] * 2
        yield from _exchange(quotes, labels, "In the worst case, the user said:")


def _figures(check: Record) -> str:
    stories = count(int(check["n_stories"]), "story", "stories")
    measure = wording.MEASURES[check["kind"]]
    found, low, high = (number(check[key]) for key in ("estimate", "ci_low", "ci_high"))
    interval: str = f" (95% interval {low} to {high})" if pd.notna(check["ci_low"]) else ""
    return f"Over {stories}, the {measure} is {found}{interval}. It must be {wording.limit(check)}."


def _exchange(quotes: list[dict[str, Any]], labels: list[str], opening: str) -> Iterator[str]:
    yield opening
    yield _verbatim(shortened(quotes[0]["story"], _CHARACTERS))
    for quote, label in zip(quotes, labels, strict=False):
        score = f" (score {quote['score']:.2f})" if pd.notna(quote["score"]) else ""
        yield _text(f"{label} to {quote['persona']}{score}:")
        yield _verbatim(wording.reply_text(quote, _CHARACTERS))


def _text(text: str) -> str:
    """One line with no markup. The word joiner is invisible."""
    inert = _LIVE.sub("\\g<0>\u2060", printable(shortened(text, 1000)).strip())
    return _MARKUP.sub(r"\\\g<0>", inert)


def _verbatim(text: str) -> str:
    """A code block whose fence no text can close. It is wrapped, since GitHub would not."""
    lines = [textwrap.fill(printable(line), 100) for line in text.splitlines()]
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return "\n".join([f"{fence}text", *lines, fence])
