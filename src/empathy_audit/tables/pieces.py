"""A table of any length, a piece at a time, each read as `read_table` reads a whole one."""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from empathy_audit.limits import MAX_FILE_BYTES
from empathy_audit.tables.decoding import BLOCK_BYTES, text_blocks
from empathy_audit.tables.grids import (
    TOP_ROWS,
    Grid,
    HeaderScore,
    check_size,
    delimited_grid,
    find_separator,
    is_json,
    json_grids,
    parquet_grids,
    read_grid,
    unreadable,
)
from empathy_audit.tables.headers import Wanted
from empathy_audit.tables.reader import Read, table_of

PIECE_BYTES = BLOCK_BYTES
_PARQUET_ROWS = 20_000


def read_pieces(path: Path, wanted: Wanted, encoding: str | None) -> Iterator[Read]:
    """Read a table piece by piece, without logging its notes. A workbook is a single piece."""
    try:
        for grid in read_grids(path, wanted.score, encoding):
            yield table_of(grid, wanted, path)
    except OSError as error:
        raise unreadable(path, error) from None


def read_grids(path: Path, score: HeaderScore, encoding: str | None) -> Iterator[Grid]:
    size = path.stat().st_size
    check_size(path, size, MAX_FILE_BYTES)
    with path.open("rb") as file:
        start = file.read(64)
        if start.startswith(b"PAR1") and size > PIECE_BYTES // 100:
            yield from parquet_grids(file, path, _PARQUET_ROWS)
            return
    if size <= PIECE_BYTES or start.startswith((b"PK\x03", b"\xd0\xcf\x11", b"\x1f\x8b")):
        yield read_grid(path, score, encoding)
        return
    notes: list[str] = []
    blocks = text_blocks(path.open("rb"), path, encoding, notes, PIECE_BYTES)
    first = next(blocks)

    def lines(opening: str) -> Iterator[str]:
        for text in chain([opening], blocks):
            yield from io.StringIO(text)

    if is_json(first, score):
        grids = json_grids(chain([first], blocks), path, score, PIECE_BYTES)
    else:
        separator, first = find_separator(first, score)
        grids = _delimited_grids(lines(first), separator, path, score)
    for grid in grids:
        grid.notes += notes
        yield grid


def _delimited_grids(
    lines: Iterator[str], separator: str, path: Path, score: HeaderScore
) -> Iterator[Grid]:
    """Split a delimited file between rows.

    Each piece starts with a copy of the file's lines up to its header.
    """
    held: list[str] = []
    size = 0

    def holding() -> Iterator[str]:
        nonlocal size
        for line in lines:
            held.append(line)
            size += len(line)
            yield line

    rows = csv.reader(holding(), delimiter=separator, skipinitialspace=True)
    scores = [(score([row]), -len(held)) for row in islice(rows, TOP_ROWS)]
    above, end = scores.index(max(scores)) + 1, -max(scores)[1]
    head = f"sep={separator}\n" + "".join(held[:end])
    del held[:end]
    first_number = 1
    for row in chain(rows, [None]):
        if size > PIECE_BYTES or row is None:
            grid = delimited_grid(head + "".join(held), path, score, first_number)
            first_number += len(grid.rows) - above
            held.clear()
            size = 0
            yield grid
