"""Tables for spreadsheet programs, in which text stays text and never becomes a formula."""

import csv
import re
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet

# Some programs skip leading blanks, and some take the full-width signs for the ASCII ones.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def csv_cell(value: object) -> object:
    """Text that would be read as a formula gets a leading apostrophe. Numbers are left alone."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def unguarded(cell: str) -> str:
    """Undo `csv_cell`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def write_csv(table: pd.DataFrame, path: str | Path, append: bool = False) -> None:
    """Write a CSV with a byte-order mark, without which Excel misreads anything but ASCII."""
    safe = table.astype(object).map(csv_cell).rename(columns=lambda name: csv_cell(str(name)))
    # Quoting all text keeps a `;=...` inside its cell where `;` is taken for a separator too.
    safe.to_csv(
        path,
        mode="a" if append else "w",
        header=not append,
        index=False,
        encoding="utf-8-sig",
        quoting=csv.QUOTE_NONNUMERIC,
    )


def xml_text(text: str) -> str:
    """Control characters, which XML cannot hold, become the replacement character."""
    return _NOT_IN_XML.sub("\ufffd", text)


def fill_sheet(sheet: "Worksheet", table: pd.DataFrame) -> None:
    """Write a header and rows from A1. Text cells are typed as text, so they need no apostrophe."""
    rows = [tuple(table.columns), *table.astype(object).itertuples(index=False, name=None)]
    for row, values in enumerate(rows, start=1):
        for column, value in enumerate(values, start=1):
            if isinstance(value, str):
                cell = sheet.cell(row, column, xml_text(value))
                cell.data_type, cell.number_format = "s", "@"
            elif pd.notna(value):
                sheet.cell(row, column, value)
