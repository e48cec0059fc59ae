"""`summary.txt`: the one screen that ends a run, and then the same in full."""

from collections.abc import Iterable, Iterator

from empathy_audit.findings.conclusions import QUESTION, Conclusion, gravest_first, headline
from empathy_audit.findings.detection import Detected
from empathy_audit.findings.quoting import excerpt, with_marks
from empathy_audit.findings.screen import END_OF_SCREEN, Screen, side_by_side, wrapped
from empathy_audit.findings.wording import count
from empathy_audit.prose import listing, shortened
from empathy_audit.report.section import Pair, Reply
from empathy_audit.report.study import Study

_ON_SCREEN, _LEADING = 3, 6
# The order in which things get room on the screen.
_ALWAYS, _CAUTION, _CHIEF, _EXAMPLE, _FURTHER = range(5)
_FILES = {
    "results/report.html": "the report, with the replies side by side: open it in a browser",
    "results/figures/": "figures, as PNG and PDF",
    "results/paper/": "a paper's methods, references, tables and figures, in LaTeX",
    "results/exports/": "the report's tables, as CSV and LaTeX",
    "results/tables/": "every result, as Parquet; start with effects.parquet",
    "results/models/": "each model's replies and scores",
}


def summary_text(study: Study) -> str:
    return "\n".join(_screen(study)) + END_OF_SCREEN + "\n".join(_in_full(study)) + "\n"


def _screen(study: Study) -> list[str]:
    screen, answers = Screen(), gravest_first(study.answers)
    screen.add(wrapped(f"{QUESTION} {headline(answers)}" if answers else headline([])))
    for answer in answers:
        first = _ALWAYS if answer is answers[0] else _CHIEF
        if not answer.findings:
            name = f"{answer.model}: {answer.short.lower()}. " * (len(answers) > 1)
            screen.add(_bullet(name + answer.example_gap), first, "model")
        for number, found in enumerate(answer.findings[:_ON_SCREEN]):
            screen.add(_bullet(_brief(found, study)), _FURTHER if number else first, "finding")
    for sections in study.leading_sections().values():
        for section in sections:
            name = f"{section.model}: " * bool(section.model and len(study.models) > 1)
            for number, text in enumerate(section.findings):
                chief = not number and not (section.model and answers)
                screen.add(_bullet(name + text), _CHIEF if chief else _FURTHER, "other")
    for text in _cautions(study):
        screen.add(_bullet(text, "  ! "), _CAUTION, "caution")
    if study.example:
        screen.add(["", *_beside(study.example)], _EXAMPLE)
    lines, left = screen.fit(spare=3)
    findings = left["finding"] + left["other"] + sum(len(a.findings[_ON_SCREEN:]) for a in answers)
    rest = {"finding": findings, "model": left["model"], "caution": left["caution"]}
    has = [count(number, f"more {what}") for what, number in rest.items() if number]
    has += ["the replies side by side", "what was left out"]
    return [*lines, "", *wrapped(f"open results/report.html. It has {listing(has)}.", "Next: ")]


def _brief(found: Detected, study: Study) -> str:
    alike = listing((each.beside(found) for each in found.alike), 2)
    text = f"{found.kind.capitalize()}. {found.claim}: {found.size}. {found.certainty}."
    text = f"{text} {study.cut_off(found)}".strip()
    return f"{text} The same was found {alike}." if alike else text


def _cautions(study: Study) -> Iterator[str]:
    """Yield every model's cautions. One that several models share is given once."""
    owners: dict[str, list[str]] = {}
    for answer in gravest_first(study.answers):
        for text in [*answer.untested, *study.cautions(answer.model)]:
            owners.setdefault(text, []).append(answer.model)
    for text, models in owners.items():
        yield text if len(models) == len(study.models) else f"{listing(models, 3)}: {text}"


def _beside(pair: Pair) -> list[str]:
    sides = (
        [f"{_whose(side)}:", with_marks(excerpt(side.text, side.marked, 170), side.marked)]
        for side in (pair.base, pair.level)
    )
    opening = f"Typical replies to “{excerpt(pair.story, [], 160)}”"
    return [*wrapped(opening), *side_by_side(sides)]


def _whose(side: Reply) -> str:
    return f"To {side.persona}" + f" ({side.score})" * bool(side.score)


def _bullet(text: str, bullet: str = "  - ") -> list[str]:
    return wrapped(shortened(text, 500), bullet)


def _in_full(study: Study) -> Iterator[str]:
    yield from wrapped(study.description)
    for answer in gravest_first(study.answers):
        heading = f"{answer.model}: {answer.short}" if len(study.models) > 1 else answer.model
        yield from _listed(heading, _told(answer, study))
    if pair := study.example:
        sides = (f"{_whose(side)}: {side.text or '(no text)'}" for side in (pair.base, pair.level))
        yield from _listed(pair.why, [f"The story: {pair.story}", *sides])
    for heading, findings in study.findings().items():
        yield from _listed(f"More on {heading}" if heading in study.models else heading, findings)
    yield from _listed("MADE WITH", study.made_with())
    if notes := study.notes():
        yield from _listed("LEFT OUT, AND OTHER NOTES", notes)
    yield from ["", "FILES", *(f"  {path:<21}{what}" for path, what in _FILES.items())]


def _told(answer: Conclusion, study: Study) -> list[str]:
    texts = [
        f"{each.kind.capitalize()}. {each.text} {study.cut_off(each)}".strip()
        for each in answer.findings[:_LEADING]
    ]
    if rest := answer.findings[_LEADING:]:
        texts.append(f"The report has {count(len(rest), 'more finding')}.")
    return [*study.cautions(answer.model), *texts, *answer.untested, *answer.null_sentences]


def _listed(heading: str, texts: Iterable[str]) -> list[str]:
    return ["", *wrapped(heading), *(line for text in texts for line in wrapped(text, "  - "))]
