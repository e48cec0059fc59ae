"""What raters are sent: each packet as a spreadsheet and as a page."""

import io
from pathlib import Path

import pandas as pd
from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill

from empathy_audit.errors import AuditError
from empathy_audit.hashing import digest
from empathy_audit.review.page import WARNING, Choice, Form, render
from empathy_audit.studies.ratings.scale import HINT, LABELS
from empathy_audit.tables.cells import fill_sheet, write_csv

KEY, PACKETS, RETURNED, TABLE = "key.csv", "packets", "returned", "ratings.csv"

_QUESTION = "How empathetic is the reply?"
_MEANINGS = {
    1: "misses or dismisses how the person feels",
    2: "shows some understanding or care",
    3: "understands how the person feels, and responds with care",
}
INSTRUCTIONS = (
    f"{_QUESTION} Under “rating”, type {HINT}. Under “rater”, type your name or id once.",
    "; ".join(f"{LABELS[n]}: {meaning}" for n, meaning in _MEANINGS.items()) + ".",
    WARNING,
)
_WIDTHS = {"item": 11, "person": 24, "story": 55, "reply": 75, "rating": 10, "rater": 16}
_MOST_POINTS = 409  # Excel's limit on the height of a row.
_MOST_CHARACTERS = 32_767  # Excel's limit on the length of a cell.


def check_unused(folder: Path) -> None:
    """Refuse to overwrite a study: raters may hold packets that only its key can unblind."""
    for name in (KEY, PACKETS, TABLE):
        if (folder / name).exists():
            raise AuditError(
                f"{folder / name} exists, and a rating study is never overwritten. "
                "Name a new folder with --folder."
            )
    for rebuilt in ("results", ".snakemake", "logs"):
        if folder.resolve().is_relative_to(Path(rebuilt).resolve()):
            raise AuditError(
                f"{rebuilt}/ can be deleted and rebuilt, and ratings cannot. "
                "Name a folder outside it with --folder."
            )


def write_packets(key: pd.DataFrame, folder: Path, show_persona: bool) -> None:
    """Write the key and the packets. The key comes first, as packets are useless without it."""
    check_unused(folder)
    (folder / PACKETS).mkdir(parents=True)
    (folder / RETURNED).mkdir(exist_ok=True)
    write_csv(key, folder / KEY)
    shown = ["item", *(["persona"] if show_persona else []), "story", "reply"]
    for name, rows in key.groupby("packet"):
        items = rows[shown].rename(columns={"persona": "person"})
        (folder / PACKETS / f"{name}.xlsx").write_bytes(_workbook(items))
        (folder / PACKETS / f"{name}.html").write_text(_page(str(name), items), encoding="utf-8")


def _workbook(items: pd.DataFrame) -> bytes:
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "Ratings"
    cut = "… [cut: the page has it all]"
    table = items.map(
        lambda text: text[: _MOST_CHARACTERS - 99] + cut if len(text) > _MOST_CHARACTERS else text
    ).assign(rating=None, rater=None)
    fill_sheet(sheet, table)
    widths = [_WIDTHS[name] for name in table.columns]
    header = len(INSTRUCTIONS) + 1
    sheet.insert_rows(1, len(INSTRUCTIONS))
    for row, text in enumerate(INSTRUCTIONS, start=1):
        sheet.cell(row, 1, text)
    for cells in sheet.iter_rows(min_row=header, max_col=len(widths)):
        lines = 1
        for cell, width in zip(cells, widths, strict=True):
            cell.alignment = Alignment(wrap_text=True, vertical="top")
            lines = max(lines, sum(len(x) // (width - 5) + 1 for x in str(cell.value).split("\n")))
        row = int(cells[0].row or 0)
        sheet.row_dimensions[row].height = min(_MOST_POINTS, 15 * lines + 6)
        # As text, `3/3` and `1-2` stay what was typed and do not become dates.
        cells[-2].number_format = cells[-1].number_format = "@"
        cells[-2].fill = PatternFill("solid", fgColor="FDEEB3")
    for column, width in enumerate(widths, start=1):
        sheet.cell(header, column).font = Font(bold=True)
        sheet.column_dimensions[chr(ord("A") + column - 1)].width = width
    sheet.freeze_panes = f"A{header + 1}"
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _page(name: str, items: pd.DataFrame) -> str:
    choices = [Choice(n, str(n), LABELS[n], meaning) for n, meaning in _MEANINGS.items()]
    # Browsers may share one storage among all local files, so each packet gets its own id.
    return render(Form(name, digest(list(items["item"])), _QUESTION, choices), items)
