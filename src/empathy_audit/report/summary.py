"""The few paragraphs that end a run."""

import textwrap
from collections.abc import Iterable

from empathy_audit.prose import printable
from empathy_audit.report.study import Study

_FILES = {
    "results/report.html": "the report: open it in a browser",
    "results/figures/": "figures, as PNG and PDF",
    "results/exports/": "tables for a paper, as CSV and LaTeX",
    "results/tables/": "every result, as Parquet; start with effects.parquet",
    "results/models/": "each model's replies and scores",
}


def summary_text(study: Study) -> str:
    lines = ["FINDINGS", *_bullets([study.description], "")]
    for heading, findings in study.findings().items():
        lines += ["", *_bullets([heading], ""), *_bullets(findings)]
    lines += ["", "MADE WITH", *_bullets(study.made_with())]
    if notes := study.notes():
        lines += ["", "LEFT OUT, AND OTHER NOTES", *_bullets(notes)]
    lines += ["", "FILES", *(f"  {path:<21}{what}" for path, what in _FILES.items())]
    return "\n".join(lines) + "\n"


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
