"""Paragraphs with citations, as LaTeX and as plain text, and the BibTeX that they need."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from empathy_audit.prose import printable
from empathy_audit.report.paper.latex import latex_text

# By data set: the key of its entry in data/references.bib.
OF_DATASET = {
    "isear": "scherer1994",
    "enisear": "troiano2019",
    "emobench": "sabour2024",
    "nrc": "mohammad2018",
    "epitome": "sharma2020",
    "gendered-emotion": "plazadelarco2024",
    "gpt4-emotion-words": "plazadelarco2024",
    "human-ratings": "welivita2024",
    "intents": "welivita2020",
    "miti": "welivita2023",
}
SOFTWARE = "empathyaudit"


@dataclass(frozen=True)
class Cite:
    key: str


Paragraph = Sequence[str | Cite]
"""Pieces that are joined by spaces, except before punctuation."""


@cache
def _entries() -> dict[str, str]:
    text = (Path(__file__).parent / "data" / "references.bib").read_text(encoding="utf-8")
    return {re.split("[{,]", entry)[1]: entry.strip() for entry in text.split("\n\n")}


def _author_and_year(key: str) -> str:
    fields = dict(re.findall(r"^  (\w+) = \{(.*)\},?$", _entries()[key], re.MULTILINE))
    authors = fields["author"].replace(r"{\"o}", "ö").split(" and ")
    names = [author.partition(",")[0].strip("{}") for author in authors]
    return f"{' and '.join(names) if len(names) < 3 else f'{names[0]} et al.'} {fields['year']}"


def _joined(pieces: Iterable[str]) -> str:
    return "".join(p if p.startswith((".", ",", ";", "~")) else f" {p}" for p in pieces).strip()


def as_plain(paragraphs: dict[str, Paragraph]) -> str:
    def piece(part: str | Cite) -> str:
        return printable(part) if isinstance(part, str) else f"({_author_and_year(part.key)})"

    return "\n".join(
        f"{title}. {_joined(piece(part) for part in parts if part != Cite(SOFTWARE))}\n"
        for title, parts in paragraphs.items()
    )


def as_latex(paragraphs: dict[str, Paragraph]) -> str:
    def piece(part: str | Cite) -> str:
        return latex_text(part) if isinstance(part, str) else rf"~\auditcite{{{part.key}}}"

    body = [rf"\paragraph{{{t}.}} {_joined(map(piece, parts))}" for t, parts in paragraphs.items()]
    return "\n\n".join(
        [
            # With natbib, \cite would leave out the brackets.
            r"\providecommand{\auditcite}[1]{\ifdefined\citep\citep{#1}\else\cite{#1}\fi}",
            r"\begin{sloppypar}",
            *body,
            "\\end{sloppypar}\n",
        ]
    )


def bibliography(paragraphs: dict[str, Paragraph], version: str, year: str) -> str:
    """Write a BibTeX entry for each work that the paragraphs cite, and for no other."""
    software = (
        f"@misc{{{SOFTWARE},\n  author = {{{{The empathy-audit maintainers}}}},\n"
        f"  title = {{{{empathy-audit}}}},\n  howpublished = {{Software, version {version}}},\n"
        f"  year = {{{year}}}\n}}"
    )
    cited = (p.key for parts in paragraphs.values() for p in parts if isinstance(p, Cite))
    entries = _entries() | {SOFTWARE: software}
    return "\n\n".join(entries[key] for key in dict.fromkeys(cited)) + "\n"
