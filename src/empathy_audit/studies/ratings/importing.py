"""Unblinding returned ratings, and adding them to a study's table."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from empathy_audit.analysis.tables import stack
from empathy_audit.errors import AuditError
from empathy_audit.findings.wording import count
from empathy_audit.prose import listing
from empathy_audit.studies.ratings.packets import KEY, RETURNED, TABLE
from empathy_audit.studies.ratings.returned import (
    Remarks,
    in_order_saved,
    read_returned,
    returned_files,
)
from empathy_audit.studies.ratings.scale import parse_rating
from empathy_audit.studies.ratings.table import name_rows, one_spelling
from empathy_audit.tables.cells import unguarded, write_csv
from empathy_audit.tables.reader import read_table

_RATING = ["item", "rater"]


def import_ratings(
    folder: Path,
    paths: Sequence[Path] = (),
    raters: Path | None = None,
    encoding: str | None = None,
) -> tuple[str, Remarks]:
    """Add returned ratings to the folder's table. Returns a summary and the remarks.

    A rating leaves the table only if its rater has cleared it.
    """
    if not (folder / KEY).is_file():
        raise AuditError(f"There is no {folder / KEY}. Name the export's folder with --folder.")
    key = read_table(folder / KEY, ["item", "packet", "model", "story"]).rows.set_index("item")
    files = returned_files(paths or [folder / RETURNED])
    if not files and not (raters and (folder / TABLE).exists()):
        where = listing(map(str, paths or [folder / RETURNED]))
        raise AuditError(f"There is no file in {where}. Put the raters' files there.")
    remarks = Remarks()
    earlier = _earlier(folder / TABLE)
    rows = stack(read_returned(file, key, remarks, encoding) for file in files)
    added, had = pd.DataFrame(), len(earlier)
    if len(rows):
        names = one_spelling(pd.concat([earlier["rater"], rows["rater"]], ignore_index=True))
        rows["rater"] = names.to_numpy()[len(earlier) :]
        earlier, rows = _without_cleared(earlier, rows, remarks)
        rows = _not_yet_in(earlier, _once_each(rows, remarks), folder / TABLE, remarks)
        added = rows.drop(columns=["file", "row"]).astype({"rating": int}).join(key, on="item")
    table = stack([earlier, added])
    if table.empty and had:
        table = earlier
    elif table.empty:
        remarks.problems.append("No file holds a usable rating.")
        return "Nothing was imported.", remarks

    table = table[[*_RATING, "rating", *table.columns.drop([*_RATING, "rating"])]]
    if raters:
        table = _with_attributes(table, raters, remarks, encoding)
    if len(added) or len(earlier) < had or raters:
        draft = folder / f".{TABLE}.new"
        write_csv(table.fillna(""), draft)
        draft.replace(folder / TABLE)
    _check_design(table, key, remarks)
    return (
        f"Added {count(len(added), 'rating')} from {count(len(files), 'file')}. {folder / TABLE} "
        f"holds {len(table):,}, for {table['item'].nunique():,} of {len(key):,} items."
    ), remarks


def _earlier(path: Path) -> pd.DataFrame:
    if not path.exists():
        return pd.DataFrame(columns=[*_RATING, "rating"], dtype="str")
    table = read_table(path, [*_RATING, "rating"]).rows
    ratings = [int(cell) if cell in ("1", "2", "3") else cell for cell in table["rating"]]
    table["rater"] = table["rater"].map(unguarded)
    return table.assign(rating=pd.Series(ratings, table.index, dtype=object))


def _places(rows: pd.DataFrame) -> str:
    return " and ".join(f"{f}, {name_rows(part['row'])}" for f, part in rows.groupby("file"))


def _without_cleared(
    earlier: pd.DataFrame, rows: pd.DataFrame, remarks: Remarks
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables without the ratings that the same rater left blank in a later file."""
    rows = rows.assign(place=pd.concat(in_order_saved(own) for _, own in rows.groupby("rater")))
    blank, rated = rows["rating"].isna(), rows.dropna(subset="rating")
    last = rated.groupby(_RATING)["place"].max().to_dict()
    imported = {(r["item"], r["rater"]): r.get("saved", "") for r in earlier.to_dict("records")}
    # A file with no ratings is an untouched packet and clears nothing, unless the page saved it.
    used = rows["file"].isin(rated["file"]) | rows.filter(["saved"]).gt("").any(axis=1)
    cleared = set()
    for row in rows[blank & used].to_dict("records"):
        key, saved = (row["item"], row["rater"]), row.get("saved")
        if key in last:
            later = row["place"] > last[key]
        else:
            later = key in imported and not (isinstance(saved, str) and saved < imported[key])
        if later:
            cleared.add(key)
            remarks.notes.append(
                f"{row['file']}, row {row['row']}: {row['rater']} has cleared the earlier rating "
                f"of the item `{row['item']}`, so it is left out."
            )
    earlier, rated = (t[~t.set_index(_RATING).index.isin(cleared)] for t in (earlier, rated))
    return earlier, rated.drop(columns="place")


def _once_each(rows: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    """Keep one rating per item and rater. Conflicting repeats are left out and reported."""
    differing = rows.groupby(_RATING)["rating"].transform("nunique") > 1
    for (item, rater), repeats in rows[differing].groupby(_RATING):
        remarks.problems.append(
            f"{_places(repeats)}: the item `{item}` is repeated for {rater} with different "
            "ratings. Keep one, or fill in `rater` if they are two people's."
        )
    rows = rows[~differing]
    again = rows.duplicated(_RATING)
    for _, repeats in rows[again].groupby("file"):
        remarks.notes.append(f"{_places(repeats)}: repeated with the same rating, so counted once.")
    return rows[~again]


def _not_yet_in(
    earlier: pd.DataFrame, rows: pd.DataFrame, path: Path, remarks: Remarks
) -> pd.DataFrame:
    had = {(r["item"], r["rater"].casefold()): r["rating"] for r in earlier.to_dict("records")}
    new = []
    for row in rows.to_dict("records"):
        before = had.get((row["item"], row["rater"].casefold()))
        new.append(before is None)
        if before is not None and not _same(before, row["rating"]):
            remarks.problems.append(
                f"{row['file']}, row {row['row']}: the item `{row['item']}` is repeated. {path} "
                f"has `{before}` from {row['rater']}, which is kept: delete that row to take "
                f"{row['rating']:g}."
            )
    return rows.loc[new]


def _same(cell: object, rating: float) -> bool:
    try:
        return parse_rating(str(cell)) == rating
    except ValueError:
        return False


def _with_attributes(
    table: pd.DataFrame, path: Path, remarks: Remarks, encoding: str | None
) -> pd.DataFrame:
    """Each column of a table of raters, as `rater_<column>`."""
    people, notes, _ = read_table(path, ["rater"], encoding=encoding)
    people, remarks.notes = people.drop_duplicates(), remarks.notes + notes
    names = people.pop("rater").map(unguarded).str.casefold()
    if len(twice := people.index[names.duplicated(keep=False)]):
        raise AuditError(f"{path}, {name_rows(twice)}: a rater appears twice. Keep one row each.")
    raters = table["rater"].str.casefold()
    if len(strangers := people.index[~names.isin(raters)]):
        remarks.notes.append(f"{path}, {name_rows(strangers)}: no rating has this rater.")
    if len(absent := table.loc[~raters.isin(names), "rater"]):
        remarks.notes.append(f"{path} has no row for {listing(absent, 8)}.")
    table = table.copy()
    for column in people.columns:
        name = "rater_" + re.sub(r"^rater_", "", re.sub(r"\W+", "_", column.casefold()).strip("_"))
        values = raters.map(dict(zip(names, people[column], strict=True)))
        table[name] = values.fillna(table[name]) if name in table else values
    return table


def _check_design(table: pd.DataFrame, key: pd.DataFrame, remarks: Remarks) -> None:
    seen = table[_RATING].join(key, on="item", how="inner")
    if waiting := sorted(set(key["packet"]) - set(seen["packet"])):
        remarks.notes.append(f"Not back yet: {listing(waiting, 12)}.")
    for packet, raters in seen.groupby("packet")["rater"].unique().items():
        if len(raters) > 1:
            remarks.notes.append(f"{packet} has ratings from {listing(raters, 8)}. All count.")
    for rater, packets in seen.groupby("rater")["packet"].unique().items():
        if len(packets) > 1:
            remarks.notes.append(
                f"The name {rater} is on {listing(sorted(packets), 8)}, and counts as one rater. "
                "If they are different people, give each a name of their own."
            )
    sources = seen.drop_duplicates(["rater", *key.columns.intersection(["model", "condition"])])
    if len(crossing := sources.loc[sources.duplicated("rater"), "rater"]):
        remarks.notes.append(
            f"{listing(crossing, 8)} rated more than one source, so the study is no longer "
            "strictly between subjects. The intervals allow for it."
        )
