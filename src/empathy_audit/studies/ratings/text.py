"""Sections as plain text, for the terminal."""

import textwrap
from collections.abc import Sequence

import pandas as pd

from empathy_audit.findings.wording import as_text
from empathy_audit.outcomes import Outcomes
from empathy_audit.prose import printable
from empathy_audit.report.section import Section, Table
from empathy_audit.studies.ratings.sources import MEAN

_WIDTH = 100
_LEFT_TO_FILES = ["ratings_only_low", "ratings_only_high", "base_ratings", "parity"]


def sections_text(sections: Sequence[Section], outcomes: Outcomes) -> str:
    blocks = []
    for section in sections:
        blocks.append("\n".join(map(_paragraph, [*section.sentences, *section.findings])))
        names = {table.name for table in section.tables}
        # Skip a table of means if there is a table of gains, which includes them.
        shown = [t for t in section.tables if len(t.rows) and f"{t.name}-gains" not in names]
        blocks += [f"{_paragraph(table.caption)}\n{_grid(table, outcomes)}" for table in shown]
    if notes := [note for section in sections for note in section.notes]:
        blocks.append("\n".join(["Notes", *(_paragraph(note, "  - ") for note in notes)]))
    return "\n\n".join(filter(None, blocks)).replace("−", "-").replace("–", "-")


def _paragraph(text: str, bullet: str = "") -> str:
    return textwrap.fill(
        printable(text),
        _WIDTH,
        initial_indent=bullet,
        subsequent_indent=" " * (len(bullet) or 2),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _grid(table: Table, outcomes: Outcomes) -> str:
    rows = table.rows.drop(columns=_LEFT_TO_FILES, errors="ignore")
    if "gain" in rows:
        rows = _brief_gains(rows)
    words = rows.select_dtypes(exclude="number").columns
    counts = rows.select_dtypes("integer").columns
    cells = as_text(rows.astype(dict.fromkeys(counts, "str")), outcomes).map(printable)
    lines = [list(cells.columns), *cells.to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligns = ["<" if name in words else ">" for name in cells.columns]
    return "\n".join(
        "  " + "  ".join(f"{c:{a}{w}}" for c, a, w in zip(line, aligns, widths, strict=True))
        for line in lines
    )


def _brief_gains(gains: pd.DataFrame) -> pd.DataFrame:
    """The columns of gains that fit a terminal. The sentences give the overall intervals."""
    if "group" in gains:
        gains = gains[gains["measure"] == MEAN].drop(columns="measure")
    return gains.drop(columns=["ratings", "gain_low", "gain_high", "p"])
