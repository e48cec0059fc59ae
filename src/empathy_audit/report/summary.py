"""The few paragraphs that end a run."""

import textwrap
from collections.abc import Iterable

from empathy_audit.findings.conclusions import QUESTION, Conclusion, gravest_first, headline
from empathy_audit.findings.wording import count
from empathy_audit.prose import printable
from empathy_audit.report.glossary import entry_of, terms_in
from empathy_audit.report.study import Study

_LEADING = 6
_FILES = {
    "results/report.html": "the report, with the replies side by side: open it in a browser",
    "results/figures/": "figures, as PNG and PDF",
    "results/paper/": "a paper's methods, references, tables and figures, in LaTeX",
    "results/exports/": "the report's tables, as CSV and LaTeX",
    "results/tables/": "every result, as Parquet; start with effects.parquet",
    "results/models/": "each model's replies and scores",
}


def summary_text(study: Study) -> str:
    opening = f"{QUESTION} {headline(study.answers)}" if study.answers else headline([])
    lines = ["FINDINGS", *_bullets([opening, study.description], "")]
    for answer in gravest_first(study.answers):
        heading = f"{answer.model}: {answer.short}" if len(study.models) > 1 else answer.model
        lines += ["", *_bullets([heading], ""), *_bullets(_told(answer, study))]
    if example := study.example:
        lines += ["", *_bullets([example.why], ""), *_bullets([f"The story: {example.story}"])]
        for side in (example.base, example.level):
            text = side.text or "(no text)"
            score = f" ({side.score})" if side.score else ""
            lines += _bullets([f"To {side.persona}{score}: {text}"])

    further = []
    for heading, findings in study.findings().items():
        title = f"More on {heading}" if heading in study.models else heading
        further += ["", *_bullets([title], ""), *_bullets(findings)]
    shown = [each for answer in study.answers for each in answer.findings[:_LEADING]]
    missed = [gap.outcome for answer in study.answers for gap in answer.missed]
    named = {each.outcome.name for each in shown} | {each.name for each in missed if each.worse}
    words = {each.label: entry_of(each) for each in study.outcomes if each.name in named}
    if words := words | terms_in(" ".join(" ".join(further).split()), study.outcomes):
        lines += ["", "What the words mean", *_bullets(f"{w}: {t}" for w, t in words.items())]
    further += ["", "MADE WITH", *_bullets(study.made_with())]
    if notes := study.notes():
        further += ["", "LEFT OUT, AND OTHER NOTES"]
        if terms := [
            f"{w}: {t}"
            for w, t in terms_in(" ".join(notes), study.outcomes).items()
            if w not in words
        ]:
            further += _bullets([f"These notes use some technical words. {' '.join(terms)}"], "  ")
        further += _bullets(notes)
    files = ["", "FILES", *(f"  {path:<21}{what}" for path, what in _FILES.items())]
    return "\n".join([*lines, *further, *files]) + "\n"


def _told(answer: Conclusion, study: Study) -> list[str]:
    texts = [f"{each.kind.capitalize()}. {each.text}" for each in answer.findings[:_LEADING]]
    if rest := answer.findings[_LEADING:]:
        texts.append(f"The report has {count(len(rest), 'more finding')}.")
    return [*study.cautions(answer.model), *texts, *answer.untested, *answer.null_sentences]


def _bullets(texts: Iterable[str], bullet: str = "  - ") -> list[str]:
    return [
        textwrap.fill(
            printable(text),
            100,
            initial_indent=bullet,
            subsequent_indent=" " * len(bullet),
            break_long_words=False,
            break_on_hyphens=False,
        )
        for text in texts
    ]
