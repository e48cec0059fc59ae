"""A judgement on the console, and the writing of its files."""

from pathlib import Path

from empathy_audit.errors import AuditError
from empathy_audit.findings.limits import evidence
from empathy_audit.findings.quoting import quoted_reply, quoted_user
from empathy_audit.findings.screen import Screen, wrapped
from empathy_audit.findings.wording import count
from empathy_audit.gate.problems import Problem
from empathy_audit.gate.telling import CAVEAT, Telling
from empathy_audit.gate.verdict import Judgement
from empathy_audit.prose import listing, shortened
from empathy_audit.secrecy import Hider

# Priorities for room on the screen, highest first.
_ALWAYS, _FIRST_QUOTE, _PROBLEM, _NOTE, _QUOTE = range(5)


def console_text(judgement: Judgement, rest: Path | None = None) -> str:
    """The verdict on one screen. `rest` is the file to name for whatever does not fit."""
    told, screen = Telling(judgement), Screen()
    screen.add(_lines(f"{told.verdict.upper()}: {told.answer}"))
    for number, problem in enumerate(told.problems, 1):
        lead = problem.lead
        sure = evidence(lead.check, lead.outcome) if told.verdict != "fail" else ()
        text = " ".join([problem.claim, *problem.extent(), *sure])
        screen.add(_lines(text, f"{number:3}. "), _PROBLEM if number > 1 else _ALWAYS, "problem")
        screen.extend(_example(problem), _QUOTE if number > 1 else _FIRST_QUOTE)
    for text in told.cautions:
        screen.add(_lines(text, "  !  "))
    for text in told.notes:
        screen.add(_lines(text, "  -  "), _NOTE, "note")

    def closing(more: list[str]) -> list[str]:
        has = listing([*more, *["the replies"] * any(p.lead.quotes for p in told.problems)])
        steps = [*told.advice, *[f"{rest or 'The JUnit file'} has {has}."] * bool(has)]
        steps += [CAVEAT] * (told.verdict == "pass")
        return _lines(" ".join(steps), "Next: " * (told.verdict != "pass")) if steps else []

    lines, left = screen.fit(spare=len(closing(["99 more problems", "99 more notes"])))
    more = [count(left[kind], f"more {kind}") for kind in ("problem", "note") if left[kind]]
    return "\n".join([*lines, *closing(more)])


def _lines(text: str, opening: str = "") -> list[str]:
    return wrapped(shortened(Hider().prose(text), 900), opening)


def _example(problem: Problem) -> list[str]:
    lines = []
    for quote in problem.lead.quotes[: problem.lead.check["verdict"] == "fail"]:
        who, said = quoted_user(quote, 160)
        lines += _lines(f"{who} {said}", "     ")
        lines += _lines(
            f"The reply: {quoted_reply(quote, problem.lead.outcome.name, 160)}", "     "
        )
    return lines


def write_text(text: str, path: Path, option: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(Hider().prose(text), "utf-8", "replace")
    except OSError as error:
        raise AuditError(
            f"Cannot write {path} ({error.strerror}): name another with {option}."
        ) from None
