"""Finding a table's header row, and which of its columns are the wanted ones."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import mean

from empathy_audit.errors import AuditError
from empathy_audit.tables.grids import TOP_ROWS, Grid, Row

ALIASES = {
    "story": ("SIT", "text", "sentence", "situation", "stories", "content", "prompt", "post"),
    "emotion": ("Field1", "label", "emotions", "gold", "emotion label", "gold emotion"),
    "reply": ("response", "answer", "completion", "output"),
    "text": ("utterance", "sentence", "message", "content"),
    "rater": ("annotator", "rater id", "participant"),
    "rating": ("score",),
}
WHOLE_CHATS = ("messages", "conversations", "conversation")
# Headers of chat logs. They are used only if no other header matches, and one column may hold both
# the story and the reply.
_OF_CHATS = {"story": [set(WHOLE_CHATS), {"input"}], "reply": [set(WHOLE_CHATS)]}
LATER_TURN = re.compile(r"turn[ _]?\d+", re.IGNORECASE)
_IMPORT_ID = re.compile(r"""\s*\{\s*["']ImportId["']""")
_SURVEY_COLUMNS = ("startdate", "enddate", "recordeddate", "progress", "durationinseconds")
_SURVEY_CELLS = ("responseid", "openendedresponse")


def plain_header(header: str) -> str:
    return re.sub(r"[\W_]+", "", header.casefold())


@dataclass(frozen=True)
class Wanted:
    required: Sequence[str]
    optional: Sequence[str]
    columns: Mapping[str, str]
    title_rows: int = 0
    """How many rows of text are expected above the header. Any other number gets a note."""

    @cached_property
    def _spellings(self) -> dict[str, list[set[str]]]:
        """For each column, the headers that mean it, in order of preference."""
        names = [*self.required, *self.optional]
        taken = {plain_header(header) for header in [*names, *self.columns.values()]}
        return {
            name: [{plain_header(self.columns[name])}]
            if name in self.columns
            else [
                {plain_header(name)},
                {plain_header(alias) for alias in ALIASES.get(name, ())} - taken,
                *_OF_CHATS.get(name, ()),
            ]
            for name in names
        }

    def candidates(self, row: Row) -> dict[str, list[int]]:
        """The positions in a row that could head each wanted column."""
        headers = [plain_header(cell[:200]) for cell in row]
        found = {}
        for name, choices in self._spellings.items():
            for spellings in choices:
                if positions := [i for i, header in enumerate(headers) if header in spellings]:
                    found[name] = positions
                    break
        return found

    def score(self, rows: Iterable[Row]) -> int:
        found = map(self.candidates, rows)
        return max((len(f) for f in found if f.keys() >= set(self.required)), default=0)


@dataclass(frozen=True)
class Header:
    cells: Row
    positions: dict[str, int]
    """Where each wanted column is."""
    body_start: int


def find_header(grid: Grid, wanted: Wanted, path: Path) -> Header:
    """The header, below any title. Adds to the grid's notes what it skipped or guessed."""
    top = grid.rows[:TOP_ROWS]
    scores = [wanted.score([row]) for row in top]
    if not any(scores):
        return _without_header(grid, wanted, path)
    at = scores.index(max(scores))
    cells = [cell.strip() for cell in top[at]]
    found = wanted.candidates(cells)
    for name in wanted.columns.keys() - found.keys():
        raise AuditError(
            f"{path} has no column `{wanted.columns[name]}`, which the config gives for `{name}`. "
            f"Its headers are: {_listed(cells)}."
        )
    for name, positions in found.items():
        if len(positions) > 1:
            raise AuditError(
                f"{path}, row {at + grid.first_number}: `{name}` could be any of the columns "
                f"{_listed([cells[i] for i in positions])}. Make it the only one headed `{name}`."
            )
    above = sum(any(cell.strip() for cell in row) for row in top[:at])
    if above not in (0, wanted.title_rows):
        grid.notes.append(f"Skipped {above} row(s) above the header of {path.name}.")
    return Header(cells, {name: positions[0] for name, positions in found.items()}, at + 1)


def survey_headers(header: Row, below: list[Row]) -> list[Row]:
    """The extra header rows that a survey tool wrote, among the two rows below the header."""
    for at, row in enumerate(below):
        if any(_IMPORT_ID.match(cell) for cell in row):
            return below[: at + 1]
    for row in below[:1]:
        # A Qualtrics workbook has a row of questions but no row of ids. SurveyMonkey has a row of
        # question types.
        cells = zip(map(plain_header, header), map(plain_header, row), strict=False)
        if any(name == cell in _SURVEY_COLUMNS or cell in _SURVEY_CELLS for name, cell in cells):
            return [row]
    return []


def _listed(cells: Row) -> str:
    return ", ".join(f"`{cell[:30]}`" for cell in cells[:50] if cell)


def _without_header(grid: Grid, wanted: Wanted, path: Path) -> Header:
    """Bare stories are recognised by shape: one column of sentences, at most one of labels."""
    rows = [row for row in grid.rows[:2000] if any(cell.strip() for cell in row)]
    if not rows:
        raise AuditError(f"{path} is empty.")
    if list(wanted.required) == ["story"] and not wanted.columns:
        width = len(rows[0])
        columns = [[row[i].strip() for row in rows if i < len(row)] for i in range(width)]
        texts = [i for i, c in enumerate(columns) if mean(len(x.split()) for x in c) >= 5]
        labels = [i for i, c in enumerate(columns) if all(re.fullmatch(r"[^\W\d]+", x) for x in c)]
        if len(texts) == 1 and len(columns[texts[0]][0].split()) >= 5 and len(labels) <= 1:
            positions = {"story": texts[0]}
            if labels and "emotion" in wanted.optional:
                positions["emotion"] = labels[0]
            guess = " and ".join(f"column {i + 1} as `{name}`" for name, i in positions.items())
            grid.notes.append(f"{path.name} has no header: read {guess}.")
            names = {i: name for name, i in positions.items()}
            return Header([names.get(i, "") for i in range(width)], positions, 0)
    closest = max(rows[:TOP_ROWS], key=lambda row: (len(wanted.candidates(row)), len(row) > 1))
    absent = [
        wanted.columns.get(n, n) for n in wanted.required if n not in wanted.candidates(closest)
    ]
    raise AuditError(
        f"{path}, row {grid.rows.index(closest) + grid.first_number}: no column is headed "
        f"{_listed(absent)}. The headers are {_listed(closest)}. Rename the right one."
    )
