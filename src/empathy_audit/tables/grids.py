"""Each file format as a grid of text cells, before anything is known about its header."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from itertools import islice
from math import inf
from pathlib import Path
from typing import Any, BinaryIO

from empathy_audit.errors import AuditError
from empathy_audit.limits import MAX_FILE_BYTES, MAX_WORKBOOK_BYTES
from empathy_audit.tables.decoding import BLOCK_BYTES, decode
from empathy_audit.tables.messages import Nested

Row = list[str]
HeaderScore = Callable[[Iterable[Row]], int]
"""How many wanted columns the best of some rows names; 0 if it lacks a required one."""

TOP_ROWS = 50
# A line that opens a JSON object. Inside a quoted CSV cell, the quote would be doubled.
_OBJECT = re.compile(r'^\s*(\[\s*){0,2}\{\s*"(?!"[^:])', re.MULTILINE)
_COMMENT = re.compile(r"\s*(#|//|/\*|--|<!--)")
_NOT_BLANK = re.compile(r"\S")
_MESSAGES = re.compile(r'\[\s*\{\s*"(role|from)"\s*:\s*"(system|developer|user|human|assistant)"')
_STEPS: dict[tuple[str | None, str], str | None] = {
    ("comma or end", ","): "item",
    ("comma or end", "]"): None,
    ("item or end", "]"): None,
}
_SEPARATORS = ",\t;|"


@dataclass
class Grid:
    rows: list[Row]
    first_number: int = 1
    """The number of `rows[0]` as the user's own program shows it."""
    separator: str = ""
    """Empty for a format in which text cannot spill into the next cell."""
    notes: list[str] = field(default_factory=list)


def unreadable(path: Path, error: OSError) -> AuditError:
    return AuditError(f"Cannot read {path}: {error.strerror}. Check the path.")


def read_grid(path: Path, score: HeaderScore, encoding: str | None) -> Grid:
    """Read a file by its content: the extension is often wrong."""
    try:
        check_size(path, path.stat().st_size, MAX_FILE_BYTES)
        data = path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from None
    if data.startswith(b"PAR1"):
        return next(parquet_grids(io.BytesIO(data), path, None))
    if data.startswith(b"PK\x03\x04"):
        return _workbook(io.BytesIO(data), path, score)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise AuditError(f"{path} is an old or encrypted workbook. Save it as plain xlsx or CSV.")
    if data.startswith(b"\x1f\x8b"):
        raise AuditError(f"{path} is compressed. Unpack it first.")
    text, notes = decode(data, path, encoding)
    del data
    if text.startswith("```"):  # Text copied from a chat or a page, with its code fence.
        text = "\n" + text.partition("\n")[2].rstrip().removesuffix("```")
    if is_json(text, score):
        grid = next(json_grids(iter([text]), path, score))
    else:
        grid = delimited_grid(text, path, score)
    grid.notes += notes
    return grid


def is_json(text: str, score: HeaderScore) -> bool:
    """Whether a JSON object comes before any header row. A comment or a title may be above it."""
    if not (first := _OBJECT.search(text[:10_000])):
        return False
    above = (line for line in text[: first.start()].splitlines() if not _COMMENT.match(line))
    return not score(re.split(f"[{_SEPARATORS}]", line) for line in above)


def check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise AuditError(
            f"{path} holds {size / 1e6:,.0f} MB and the limit is {limit / 1e6:,.0f} MB. "
            "Drop unused columns, or split it."
        )


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value.replace("\r\n", "\n") if "\r" in value else value
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return Nested(json.dumps(value, default=str)) if isinstance(value, dict | list) else str(value)


def parquet_grids(file: BinaryIO, path: Path, rows: int | None) -> Iterator[Grid]:
    """A Parquet file as grids of `rows` rows each, or as one grid if `rows` is None."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        opened, skipped = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False), 0
        for part in opened.iter_batches(rows) if rows else [opened.read()]:
            columns = [map(cell_text, column.to_pylist()) for column in part.columns]
            yield Grid([part.column_names, *map(list, zip(*columns, strict=True))], skipped)
            skipped += len(part)
    except (pa.ArrowException, OSError) as error:
        raise AuditError(f"{path} is a damaged Parquet file ({error}). Export it again.") from None


def json_grids(
    blocks: Iterator[str], path: Path, score: HeaderScore, size: float = inf
) -> Iterator[Grid]:
    """JSON Lines, objects that span lines, or arrays of objects, `size` characters at a time."""
    records: list[dict[str, str]] = []
    before = held = 0

    def grid() -> Grid:
        header = list(dict.fromkeys(key for record in records for key in record))
        return Grid([header, *([each.get(key, "") for key in header] for each in records)], before)

    for value, length in _json_values(blocks, path, chats=bool(score([["messages"]]))):
        if held > size:
            yield grid()
            before, records, held = before + len(records), [], 0
        if not isinstance(value, dict):
            raise AuditError(f"{path}, row {before + len(records) + 1}: it must be a JSON object.")
        # Langfuse wraps a session's traces, or a page of them, in one object.
        inner = value.get("traces") or value.get("data") or None
        wrapped = isinstance(inner, list) and all(isinstance(each, dict) for each in inner)
        for record in inner if inner and wrapped and not score([list(value)]) else [value]:
            records.append({key: cell_text(item) for key, item in record.items()})
        held += length
    yield grid()


def _json_values(blocks: Iterator[str], path: Path, chats: bool) -> Iterator[tuple[Any, int]]:
    """Each JSON value and its length in characters. A top-level array gives its items one by one.

    With `chats`, an array of messages is one record instead, with the array under `messages`.
    """
    decoder, text, at, line = json.JSONDecoder(), "", 0, 1
    # What must come next inside a top-level array, or None outside one. See `_STEPS`.
    awaits: str | None = None

    def read_on() -> bool:
        nonlocal text, at, line
        more = "".join(islice(blocks, 1 + (len(text) - at) // BLOCK_BYTES))
        text, at, line = text[at:] + more, 0, line + text.count("\n", 0, at)
        return bool(more)

    def invalid(where: int, why: str) -> AuditError:
        why = "JSON has no comments: delete this one" if _COMMENT.match(text, where) else why
        number = line + text.count("\n", 0, where)
        return AuditError(f"{path}, line {number}: not valid JSON ({why}).")

    while True:
        if not (start := _NOT_BLANK.search(text, at)):
            if read_on():
                continue
            if awaits:
                raise invalid(len(text), "it ends inside an array")
            return
        at, mark = start.start(), start[0]
        bare = chats and bool(_MESSAGES.match(text, at))
        if (mark == "[" and not (awaits or bare)) or (awaits, mark) in _STEPS:
            awaits, at = _STEPS.get((awaits, mark), "item or end"), at + 1
            continue
        if awaits == "comma or end":
            raise invalid(at, "Expecting ',' delimiter")
        try:
            value, end = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            cut, offset = error.pos > len(text) - 20 or "Unterminated" in error.msg, error.pos - at
            if cut and read_on():
                continue
            raise invalid(at + offset, error.msg) from None
        except (RecursionError, ValueError):
            number = line + text.count("\n", 0, at)
            raise AuditError(
                f"{path}, line {number}: a value is nested hundreds of levels deep, or is a number "
                "with thousands of digits. Remove it."
            ) from None
        yield {"messages": value} if bare else value, end - at
        awaits, at = awaits and "comma or end", end


def _unescaped(value: Any) -> str:
    """A cell's text, with a workbook's codes for control characters, such as `_x000B_`, decoded."""
    cell = re.sub("_x(00[01][0-9A-Fa-f])_", lambda code: chr(int(code[1], 16)), cell_text(value))
    return re.sub("\r\n?|\v", "\n", cell)


def _workbook(file: BinaryIO, path: Path, score: HeaderScore) -> Grid:
    import openpyxl

    try:
        with zipfile.ZipFile(file) as archive:
            check_size(path, sum(m.file_size for m in archive.infolist()), MAX_WORKBOOK_BYTES)
        with warnings.catch_warnings(action="ignore"):  # They concern styles and extensions.
            book = openpyxl.load_workbook(file, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError):
        raise AuditError(f"{path} is not a readable workbook. Save it as xlsx or CSV.") from None

    sheets: dict[str, list[Row]] = {}
    for sheet in book.worksheets:
        rows = [list(map(_unescaped, row)) for row in sheet.iter_rows(values_only=True)]
        # A value merged down several rows belongs to each of them: blank would mean "base".
        for merged in sheet.merged_cells.ranges:
            for row in rows[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
        if any(map(any, rows)):
            sheets[sheet.title] = rows
    fitting = [name for name, rows in sheets.items() if score(rows[:TOP_ROWS])]
    if len(fitting) > 1:
        raise AuditError(
            f"{path} has the needed columns on several sheets ({', '.join(fitting)}). "
            "Keep one, or put all rows on one."
        )
    chosen = next(iter(fitting or sheets), "")
    notes = [f"Only the sheet `{chosen}` of {path.name} was read."] if len(sheets) > 1 else []
    return Grid(sheets.get(chosen, []), notes=notes)


def find_separator(text: str, score: HeaderScore) -> tuple[str, str]:
    """The separator, and the text without its `sep=` line if it has one."""
    # Lift the limit, so that an unclosed quote gets our error, which names its row.
    csv.field_size_limit(MAX_FILE_BYTES)
    if declared := re.match(r'"?sep=(.)"?.*\n', text):
        return declared[1], text[declared.end() :]
    head = text[:1_000_000]
    return max(_SEPARATORS, key=lambda candidate: _fit(head, candidate, score)), text


def delimited_grid(text: str, path: Path, score: HeaderScore, first_number: int = 1) -> Grid:
    separator, text = find_separator(text, score)

    def parse(**dialect: Any) -> Iterable[Row]:
        return csv.reader(io.StringIO(text), delimiter=separator, **dialect)

    # Tab and pipe files are often written without quoting, and a quote is then ordinary text.
    literal = None
    if separator in "\t|":
        literal = list(parse(quoting=csv.QUOTE_NONE))
        if len({len(row) for row in literal if row}) > 1:
            literal = None
    rows: list[Row] = []
    try:
        padded = f"{separator} " in text[: text.find("\n")] and f'{separator} "' in text
        rows.extend(parse(strict=True, skipinitialspace=padded))
    except csv.Error:
        if literal is None:
            raise AuditError(
                f'{path}, row {len(rows) + first_number}: a quote (") is not closed, or text '
                'follows it. Wrap the cell in quotes, and write each quote inside it twice ("").'
            ) from None
        rows = literal
    if literal and len(literal) > len(rows):
        number = next(n for n, row in enumerate(rows, first_number) if "\n" in "".join(row))
        raise AuditError(
            f"{path}, row {number}: a quote opens here and closes on a later line, so these could "
            "be one row or several. Save the table as CSV or xlsx."
        )
    return Grid(rows, first_number, separator)


def _fit(head: str, separator: str, score: HeaderScore) -> tuple[int, int]:
    """Prefer the separator that reveals a header, then the one that gives even rows."""
    rows = list(islice(csv.reader(io.StringIO(head), delimiter=separator), TOP_ROWS))
    widths = [len(row) for row in rows if len(row) > 1]
    return score(rows), max(map(widths.count, widths), default=0)
