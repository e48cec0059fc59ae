"""Reading the files that raters send back, and naming every row that cannot be used."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from empathy_audit.errors import AuditError, nearest
from empathy_audit.studies.ratings.packets import INSTRUCTIONS
from empathy_audit.studies.ratings.scale import HINT
from empathy_audit.studies.ratings.table import name_rows, parse_ratings
from empathy_audit.tables.cells import unguarded
from empathy_audit.tables.grids import read_grid
from empathy_audit.tables.headers import Wanted
from empathy_audit.tables.reader import table_of

_WANTED = Wanted(["item", "rating"], ["rater"], {}, title_rows=len(INSTRUCTIONS))
_SHOWN_TO_RATERS = ["person", "story", "reply"]
_NO_TABLE = (".html", ".htm")


@dataclass
class Remarks:
    problems: list[str] = field(default_factory=list)
    """Rows and files that were left out and need someone's attention."""
    notes: list[str] = field(default_factory=list)


def returned_files(paths: Iterable[Path]) -> list[Path]:
    """The given files and those in the given folders, without hidden files and Excel's locks."""
    files = []
    for path in paths:
        if not path.exists():
            raise AuditError(f"There is no {path}. Check the path.")
        inside = (f for f in sorted(path.rglob("*")) if f.is_file())
        seen = [f for f in inside if not f.name.startswith((".", "~$"))]
        files += seen if path.is_dir() else [path]
    return list({file.resolve(): file for file in files}.values())


def read_returned(
    path: Path, key: pd.DataFrame, remarks: Remarks, encoding: str | None
) -> pd.DataFrame:
    """A file's usable rows: `item`, `rater`, `rating`, `file`, `row` and any added columns.

    `rating` is NaN where it was left blank. `key` is indexed by item.
    """
    try:
        if path.suffix.lower() in _NO_TABLE:
            raise AuditError(f"{path} is a page, and holds no ratings. Ask for the file it saves.")
        table, notes, _ = table_of(read_grid(path, _WANTED.score, encoding), _WANTED, path)
    except AuditError as error:
        remarks.problems.append(str(error))
        return pd.DataFrame()
    remarks.notes += notes

    def say(to: list[str], rows: Iterable[int], text: str) -> None:
        if numbers := list(rows):
            to.append(f"{path}, {name_rows(numbers)}: {text}" + "." * (text[-1] != "?"))

    typed = table["item"]
    table["item"] = typed.str.lower().str.replace(r"[\s']+", "", regex=True)
    known = table["item"].isin(key.index)
    filled = table["rating"] != ""
    say(remarks.problems, table.index[(typed == "") & filled], "a rating with no item")
    unknown = typed[~known & (typed != "")]
    if len(unknown) > 1 and not known.any():
        say(remarks.problems, unknown.index, "unknown items. Are they from another export?")
    else:
        for row, item in unknown.items():
            meant = nearest(item, key.index)
            near = sum(a != b for a, b in zip(item.lower(), meant, strict=False)) <= 1
            hint = f" Is it `{meant}`?" if near and len(item) > len(meant) - 2 else ""
            remarks.problems.append(f"{path}, row {row}: the item `{item[:40]}` is unknown.{hint}")
    table = table[known]

    moved = _moved(table, key)
    say(remarks.problems, moved, "the story is another item's. Was one column sorted alone?")
    table = table.drop(moved)
    table["rating"], wrong = parse_ratings(table["rating"])
    for text, rows in wrong.items():
        say(remarks.problems, rows, f"the rating `{text[:40]}` is out of range: it must be {HINT}")
    skipped = table.index[table["rating"].isna()].difference([n for r in wrong.values() for n in r])
    say(remarks.notes, skipped, "not rated")

    table = table.drop(columns=[*key.columns, *_SHOWN_TO_RATERS], errors="ignore")
    table = table.rename(columns={"row": "returned_row", "file": "returned_file"})
    table["rater"] = table["rater"].map(unguarded) if "rater" in table else ""
    packets = table["item"].map(key["packet"])
    for column in table.columns[table.columns.str.lower().str.startswith("rater")]:
        table[column] = _typed_once(table[column], packets)
    unnamed = table["rater"] == ""
    unclear = unnamed & (~unnamed).groupby(packets).transform("any") & table["rating"].notna()
    say(remarks.problems, table.index[unclear], "no rater, where other rows name several")
    table["rater"] = table["rater"].mask(unnamed, packets)
    kept = ~unclear & (table["rating"].notna() | table.index.isin(skipped))
    return table[kept].assign(file=str(path)).reset_index(names="row")


def in_order_saved(rows: pd.DataFrame) -> "pd.Series[int]":
    """Each row's position in the order in which its file was saved.

    Files are ordered by the time that the page wrote in them, if all have one, then by a browser's
    number for repeated downloads, and then by date.
    """
    times = rows.get("saved", pd.Series("", rows.index)).fillna("").groupby(rows["file"]).max()

    def when(file: str) -> tuple[str, int, int]:
        copy = re.search(r"\((\d+)\)$", Path(file).stem)
        stamp = times[file] if times.ne("").all() else ""
        return stamp, int(copy[1]) if copy else 0, Path(file).stat().st_mtime_ns

    return rows["file"].map({file: at for at, file in enumerate(sorted(times.index, key=when))})


def _typed_once(cells: "pd.Series[str]", packets: "pd.Series[str]") -> "pd.Series[str]":
    """A name given in one row of a packet holds for its other rows."""
    given = cells.mask(cells == "")
    only = given.str.casefold().groupby(packets).transform("nunique") == 1
    return given.groupby(packets).transform("first").where(only, cells)


def _moved(table: pd.DataFrame, key: pd.DataFrame) -> "pd.Index[int]":
    """Rows whose story is, letter for letter, that of another item and not their own."""
    if "story" not in table:
        return table.index[:0]
    stories = key["story"].str.lstrip("'")
    seen = table["story"].str.lstrip("'")
    return table.index[seen.isin(stories) & (seen != table["item"].map(stories))]
