"""The one reader for tables that users bring: CSV, TSV, xlsx, JSON Lines and Parquet."""

import logging
import re
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from empathy_audit.errors import AuditError, nearest
from empathy_audit.limits import MAX_CELL_CHARACTERS
from empathy_audit.tables.grids import Grid, Row, read_grid
from empathy_audit.tables.headers import LATER_TURN, Header, Wanted, find_header, survey_headers
from empathy_audit.tables.messages import message_text
from empathy_audit.tables.oddities import oddities, rows_phrase
from empathy_audit.tables.ragged import even_out

log = logging.getLogger(__name__)

# Half of an emoji, which JSON can carry and no table can hold.
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class Read(NamedTuple):
    rows: pd.DataFrame
    notes: list[str]
    """What was skipped, mended or suspect."""
    headers: dict[str, str]
    """The header that each renamed column had."""


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Read:
    """Read a table as trimmed text: a blank cell is "", and the index is the row's number.

    Headers that mean a `required` or `optional` column are renamed to it; `columns` maps such a
    column to the user's own header. Other columns keep their headers.
    """
    wanted = wanted_columns(path, required, optional, columns)
    table = table_of(read_grid(path, wanted.score, encoding), wanted, path)
    for note in table.notes:
        log.warning(note)
    return table


def wanted_columns(
    path: Path, required: Sequence[str], optional: Sequence[str], columns: Mapping[str, str] | None
) -> Wanted:
    for name in (columns or {}).keys() - {*required, *optional}:
        meant = nearest(name, [*required, *optional])
        raise AuditError(f"`columns` for {path} has the key `{name}`: did you mean `{meant}`?")
    return Wanted(required, optional, columns or {})


def table_of(grid: Grid, wanted: Wanted, path: Path, opened: bool = False) -> Read:
    """A grid as a table of the wanted columns.

    With `opened`, its cells are already plain text and are not parsed as messages.
    """
    header = find_header(grid, wanted, path)
    rows = body_of(grid, header, path)

    others = set(header.cells) - {"", *header.positions}
    places = {name: header.cells.index(name) for name in others}
    places = {name: i for name, i in places.items() if i not in header.positions.values()}
    table = pd.DataFrame(index=list(rows))
    for name, i in sorted((places | header.positions).items(), key=lambda item: item[1]):
        cells = [row[i] for row in rows.values()]
        if not opened and (name in header.positions or LATER_TURN.fullmatch(name)):
            cells = [_opened(row[i], name, number, path) for number, row in rows.items()]
        table[tidy(name)] = pd.array(list(map(tidy, cells)), dtype="str")
    notes = grid.notes
    for name in header.positions:
        _check_length(table[name], path)
        notes += [f"{path.name}, {sentence}" for sentence in oddities(table[name])]
    headers = {name: header.cells[i] for name, i in header.positions.items()}
    return Read(table, notes, headers)


def body_of(grid: Grid, header: Header, path: Path) -> dict[int, Row]:
    """The rows that hold data, by row number, each as wide as the header up to its last name."""
    numbered = enumerate(grid.rows[header.body_start :], header.body_start + grid.first_number)
    rows = {number: row for number, row in numbered if "".join(row).strip()}
    cells = header.cells[: max(i for i, cell in enumerate(header.cells) if cell) + 1]

    further = survey_headers(cells, list(islice(rows.values(), 2)))
    for skipped, what in (
        ([cells] if header.body_start else [], "a repeat of the header"),
        ([row[: len(cells)] for row in further], "a survey export's further header rows"),
    ):
        if numbers := [n for n, row in rows.items() if row[: len(cells)] in skipped]:
            grid.notes.append(f"{path.name}, {rows_phrase(numbers)}: skipped {what}.")
        for number in numbers:
            del rows[number]

    # R writes row names without a header for them.
    row_names = {r[0] for r in rows.values() if len(r) == len(header.cells) + 1 and r[0].isdigit()}
    if len(row_names) == len(rows) and any(row[-1] for row in rows.values()):
        rows = {number: row[1:] for number, row in rows.items()}
    grid.notes += even_out(rows, cells, grid.separator, path)
    return rows


def _opened(cell: str, name: str, number: int, path: Path) -> str:
    try:
        return message_text(cell, "assistant" if name == "reply" else "user")
    except (ValueError, RecursionError) as error:
        what = error if isinstance(error, ValueError) else "a value nested too deeply"
        raise AuditError(
            f"{path}, row {number}: `{name}` holds {what}. Put one text or one message there."
        ) from None


def tidy(cell: str) -> str:
    if "_x000D_" in cell:  # A workbook's line break, which stays when a program converts one.
        cell = re.sub("_x000D_\n?", "\n", cell)
    return (cell if cell.isascii() else _LONE_SURROGATE.sub("\ufffd", cell)).strip()


def _check_length(column: "pd.Series[str]", path: Path) -> None:
    lengths = column.str.len()
    if len(lengths) and lengths.max() > MAX_CELL_CHARACTERS:
        raise AuditError(
            f"{path}, row {lengths.idxmax()}: `{column.name}` has {lengths.max():,} characters and "
            f"the limit is {MAX_CELL_CHARACTERS:,}. Shorten it, or look for a stray quote."
        )
