"""A review's files: reading people's labels from them, and writing the one to fill in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import nan
from pathlib import Path
from unicodedata import normalize

import pandas as pd

from empathy_audit.errors import AuditError
from empathy_audit.review.files import THEMES, own_file
from empathy_audit.review.items import LENGTH, LETTERS, TEXTS, id_of_row
from empathy_audit.tables.cells import unguarded, write_csv, xml_text
from empathy_audit.tables.grids import read_grid
from empathy_audit.tables.headers import Wanted, plain_header
from empathy_audit.tables.reader import table_of

DECIDING, SAMPLE = "verdict", "sample"
"""The two kinds of review. Each `item` starts with one of them."""

_ITEM = re.compile(rf"({DECIDING}|{SAMPLE})-[{LETTERS}]{{{LENGTH}}}")
_KNOWN = ("item", *TEXTS, "value", "reviewer", "saved")
_BLANKS = ("", "-", "–", "?", "na", "n/a", "nan", "null", "skip", "skipped")
_WORDS = dict.fromkeys(("yes", "y", "true"), 1.0) | dict.fromkeys(("no", "n", "false"), 0.0)
_THEME_WORDS = _WORDS | {"accept": 1.0, "reject": 0.0}
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?")
# A spreadsheet's cell holds 32,767 characters, and spills any more into the next row.
_MOST_CHARACTERS = 32_000


@dataclass(frozen=True)
class Review:
    """All the labels of one outcome, by the id of their text."""

    decided: dict[str, float]
    sampled: dict[str, float]
    """The sample's labels. Where several people labelled a reply, it is their mean."""
    sentences: list[str]
    """The text of the decided sentences, where the files still hold it."""
    own: pd.DataFrame
    """The rows of the file that the command writes, as text."""


def read_review(name: str, scale: tuple[float, float], files: Sequence[Path]) -> Review:
    """Read an outcome's review files. The error lists the rows that cannot be used."""
    problems: list[str] = []
    tables = {path: _read(path, problems) for path in files}
    parts = [pd.DataFrame(columns=[*_KNOWN, "where", "file"])]
    for path, table in tables.items():
        where = [f"{path}, row {number}" for number in table.index]
        parts.append(table.reindex(columns=_KNOWN).assign(where=where, file=str(path)))
    rows = pd.concat(parts, ignore_index=True).fillna("")
    values = []
    for cell, where in zip(rows["value"], rows["where"], strict=True):
        try:
            values.append(_value(cell, name, scale))
        except ValueError as error:
            problems.append(f"{where}: the value `{cell[:40]}` {error}.")
            values.append(nan)
    rows = rows.assign(value=pd.Series(values, dtype=float))

    # If the page saved several files for one person, the latest counts.
    latest = rows["saved"] == rows.groupby(["item", "reviewer"])["saved"].transform("max")
    rows = rows[(latest | (rows["saved"] == "")) & rows["value"].notna() & (rows["item"] != "")]
    sampled, ids = rows["item"].str.startswith(SAMPLE), rows["item"].str[-LENGTH:]
    # People may differ on a sample, but a verdict needs one decision.
    who = rows["reviewer"].mask(rows["reviewer"] == "", rows["file"]).where(sampled, "")
    differing = rows.groupby(["item", who])["value"].transform("nunique") > 1
    for _, places in rows[differing].groupby("item")["where"]:
        problems.append(f"{' and '.join(places)} give one item different values. Keep one.")
    if problems:
        more = [f"and {len(problems) - 20:,} more"] * (len(problems) > 20)
        raise AuditError("\n  ".join(["A review has rows to correct:", *problems[:20], *more]))
    decided, drawn = (
        {str(id_): mean for id_, mean in rows["value"][kind].groupby(ids).mean().items()}
        for kind in (~sampled, sampled)
    )
    sentences = rows.loc[~sampled & (rows["sentence"] != ""), "sentence"].unique().tolist()
    own = tables.get(own_file(name), pd.DataFrame(columns=["item", "value"], dtype="str"))
    return Review(decided, drawn, sentences, own)


def _read(path: Path, problems: list[str]) -> pd.DataFrame:
    """A file's rows, each with an `item`. That id still works if a spreadsheet garbles the text."""
    wanted = Wanted(["value"], [], {})
    table = table_of(read_grid(path, wanted.score, None), wanted, path).rows
    table = table.rename(columns=lambda c: plain_header(c) if plain_header(c) in _KNOWN else c)
    if table.columns.duplicated().any():
        twice = table.columns[table.columns.duplicated()][0]
        raise AuditError(f"{path} has two columns `{twice}`. Rename one.")
    table = table.map(unguarded)
    rows, items = table.to_dict("records"), []
    ids = {row.get("item", "").lower()[-LENGTH:] for row in rows}
    for number, row in zip(table.index, rows, strict=True):
        item, of_text, problem = row.get("item", "").lower(), id_of_row(row), ""
        if not item and (row.get("sentence") or (row.get("story") and row.get("reply"))):
            item = f"{DECIDING}-{of_text}"
        elif not item:
            problem = "it has a value, but no `item`, and no `story` and `reply`"
        elif not _ITEM.fullmatch(item):
            problem = f"`{item[:40]}` is no item of a review. Restore it, or clear that cell"
        elif of_text in ids and not item.endswith(of_text):
            problem = "its text is another item's. Was one column sorted alone? Undo that"
        if problem and row["value"].casefold() not in _BLANKS:
            problems.append(f"{path}, row {number}: {problem}.")
        items.append(item)
    return table.assign(item=pd.Series(items, table.index, "str"))


def _value(cell: str, name: str, scale: tuple[float, float]) -> float:
    text, (low, high) = normalize("NFKC", cell).casefold().strip().replace("−", "-"), scale
    words = _THEME_WORDS if name == THEMES else _WORDS if scale == (0, 1) else {}
    if text in _BLANKS or text in words:
        return words.get(text, nan)
    number = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else nan
    if name == THEMES and number not in (0, 1):
        raise ValueError("is not `accept` (1) or `reject` (0)")
    if high >= 1000 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        raise ValueError("could be thousands or decimals: write it without that mark")
    if not low <= number <= high or number == float("inf"):
        top = f"to {high:g}" if high < float("inf") else "upwards"
        raise ValueError(f"is no number from {low:g} {top}" + ", yes or no" * bool(words))
    return number


def rows_to_fill(review: Review, kind: str, asked: pd.DataFrame) -> pd.DataFrame:
    """The rows of the command's file, with `asked` in place of the unlabelled rows of that kind.

    `asked` has `id` and the texts. Any row in which somebody has typed is kept.
    """
    own, labels = review.own, review.decided if kind == DECIDING else review.sampled
    twins = review.sampled if kind == DECIDING else review.decided
    typed = own.drop(columns=["item", *TEXTS], errors="ignore").ne("").any(axis=1)
    new = asked.assign(item=f"{kind}-" + asked["id"].astype("str")).drop_duplicates("item")
    # Do not ask again for a label in another file. Copy in any label of the other kind.
    new = new[~new["id"].isin(list(labels)) | new["item"].isin(own.loc[typed, "item"])]
    new = new.merge(own[typed].drop(columns=list(TEXTS), errors="ignore"), "left", "item")
    known = [f"{twins[id_]:g}" if id_ in twins else "" for id_ in new.pop("id")]
    new["value"] = new["value"].fillna(pd.Series(known, dtype="str"))
    other = ~own["item"].str.startswith(kind) & ~own["item"].str[-LENGTH:].isin(list(twins))
    rows = pd.concat([new, own[(typed | other) & ~own["item"].isin(new["item"])]])
    rows = rows.astype("str").fillna("")
    texts = [c for c in TEXTS if c in ("story", "reply") or (c in rows and rows[c].ne("").any())]
    first = ["item", *texts, "value"]
    columns = [*first, *rows.columns.drop([*first, *TEXTS], errors="ignore")]
    return rows.reindex(columns=columns, fill_value="").reset_index(drop=True)


def write_review(name: str, rows: pd.DataFrame) -> None:
    def cell(text: str) -> str:
        cut = "… [cut: the page has it all]" * (len(text) > _MOST_CHARACTERS + 99)
        return xml_text(text[:_MOST_CHARACTERS] + cut if cut else text)

    draft = own_file(name).with_name(f".{name}.new")
    write_csv(rows.map(cell), draft)
    draft.replace(own_file(name))
