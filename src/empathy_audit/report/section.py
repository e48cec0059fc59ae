"""A part of the report, and the folder in which a rule hands it over."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pandas as pd
from pydantic import TypeAdapter

from empathy_audit.findings.links import Subject, subject_of
from empathy_audit.findings.wording import Record
from empathy_audit.tables.parquet import write_parquet

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

_INDEX = "sections.json"
ROWS_SHOWN = 100
"""The most rows of a table that the page shows. The exports have them all."""
PIECES = "pieces"
"""The key under which a figure's PNG says how to cut it up for a phone: see `FoldingFigure`."""
QUALITY = "Data quality"
"""The title of the section whose findings are cautions, and stand beside the answer."""
SIDE_BY_SIDE = "Side by side"
"""The title of the section that compares every model, which is not folded away."""


class NothingToDraw(Exception):
    """Raised while drawing. The figure is left out, and the message is given as the reason."""


@dataclass
class Table:
    name: str
    """Names the exported files: letters, digits, `_`, `-`, `.` and `~`."""
    caption: str
    rows: pd.DataFrame
    subjects: list[Subject] | None = None
    """The replies that each row links to. By default they are read from the columns of `rows`."""

    @classmethod
    def of(
        cls, name: str, caption: str, rows: pd.DataFrame, columns: Sequence[str], **keys: str
    ) -> Self:
        """Show only `columns`, but link each row by all that it has, and by `keys`."""
        return cls(name, caption, rows[list(columns)], subjects_of(rows.assign(**keys)))


def subjects_of(rows: pd.DataFrame) -> list[Subject]:
    return [subject_of(row) for row in rows.head(ROWS_SHOWN).to_dict("records")]


@dataclass
class Figure:
    name: str
    """Names the files, as a table's name does."""
    caption: str
    draw: Callable[[], "Drawing"] | Path
    """Draws the figure. In a section from `read_sections` it is the path of the saved PNG."""


@dataclass
class Reply:
    persona: str
    score: str
    text: str
    marked: list[str]
    """The sentences of `text` that earned the score."""


@dataclass
class Pair:
    story: str
    why: str
    """How this story was chosen."""
    base: Reply
    level: Reply
    link: str = ""
    """The address of both replies in the explorer."""


@dataclass
class Example:
    """A finding, with replies that show it."""

    finding: str
    verdict: str
    pairs: list[Pair]


@dataclass
class Section:
    """All text is plain text. Sections with the same title are shown under one heading."""

    title: str
    model: str | None = None
    findings: list[str] = field(default_factory=list)
    """The few sentences that lead the report and end the run."""
    sentences: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was left out, and why."""
    examples: list[Example] = field(default_factory=list)
    about: str = ""
    """One line that says what is inside, shown while the section is folded."""
    subjects: dict[str, Subject] = field(default_factory=dict)
    """The replies that each finding links to, by the finding's text."""

    def find(self, text: str, row: Record, **keys: str) -> None:
        """Add a finding that links to the replies behind `row`. `keys` adds to the row's own."""
        self.findings.append(text)
        self.subjects[text] = subject_of(dict([*row.items(), *keys.items()]))

    def stem(self, part: Table | Figure) -> str:
        return f"{self.model}.{part.name}" if self.model else part.name


def write_sections(sections: Iterable[Section], folder: str | Path) -> None:
    """Draw the figures and save everything in `folder`, a rule's `directory()` output."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    index = [_write(section, folder) for section in sections]
    (folder / _INDEX).write_text(json.dumps(index, indent=2), encoding="utf-8")


def _write(section: Section, folder: Path) -> dict[str, object]:
    from empathy_audit.report.figures.style import save_figure

    notes, figures, tables = list(section.notes), {}, {}
    for figure in section.figures:
        assert callable(figure.draw), "a section that was read back cannot be written again"
        try:
            legible = save_figure(figure.draw, folder / f"{section.stem(figure)}.png")
        except NothingToDraw as reason:
            notes.append(f"The {figure.name} figure is left out: {reason}.")
            continue
        figures[figure.name] = figure.caption
        if not legible:
            notes.append(
                "Some characters are drawn as boxes in the figures, since no font here has them. "
                "Install Noto Sans or Noto Sans CJK."
            )
    for table in section.tables:
        if not table.rows.empty:
            write_parquet(table.rows, folder / f"{section.stem(table)}.parquet")
            tables[table.name] = table.caption, table.subjects
    examples = [asdict(example) for example in section.examples]
    parts = {"figures": figures, "tables": tables, "notes": notes, "examples": examples}
    return vars(section) | parts


def read_sections(folder: str | Path) -> list[Section]:
    folder = Path(folder)
    sections = []
    for entry in json.loads((folder / _INDEX).read_text(encoding="utf-8")):
        examples = TypeAdapter(list[Example]).validate_python(entry["examples"])
        section = Section(**{**entry, "figures": [], "tables": [], "examples": examples})
        prefix = f"{section.model}." if section.model else ""
        for name, caption in entry["figures"].items():
            section.figures.append(Figure(name, caption, folder / f"{prefix}{name}.png"))
        for name, (caption, subjects) in entry["tables"].items():
            rows = pd.read_parquet(folder / f"{prefix}{name}.parquet")
            section.tables.append(Table(name, caption, rows, subjects))
        sections.append(section)
    return sections
