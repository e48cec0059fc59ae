"""A table of ratings, checked and ready to analyse."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from empathy_audit.design.cleaning import clean_stories
from empathy_audit.errors import AuditError, nearest
from empathy_audit.studies.ratings.scale import HINT, parse_rating
from empathy_audit.tables.cells import unguarded
from empathy_audit.tables.reader import read_table

REQUIRED = ("story", "model", "rater", "rating")
# With `story` and `model`, these tell one reply from another.
_REPLY = ("condition", "story_id", "persona_id", "repeat", "reply")
_OPTIONAL = (*_REPLY, "emotion", "valence")


def name_rows(numbers: Iterable[int]) -> str:
    """Every one of the rows, with runs shortened: `rows 2-9, 12`."""
    ordered = sorted(numbers)
    runs = [[n for _, n in run] for _, run in groupby(enumerate(ordered), lambda x: x[1] - x[0])]
    named = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"row{'s' * (len(ordered) > 1)} {named}"


def parse_ratings(cells: "pd.Series[str]") -> tuple["pd.Series[float]", dict[str, list[int]]]:
    """The ratings, NaN where there is none, and the rows of each text that is off the scale."""
    values: dict[str, int | None] = {}
    wrong = {}
    for text, rows in cells.groupby(cells, sort=False).groups.items():
        try:
            values[str(text)] = parse_rating(str(text))
        except ValueError:
            wrong[str(text)] = rows.tolist()
    return cells.map(values).astype(float), wrong


def one_spelling(names: "pd.Series[str]") -> "pd.Series[str]":
    """Names that differ only in case or spacing, all written as the first of them is."""
    plain = names.str.casefold().str.replace(r"\s+", " ", regex=True)
    return names.groupby(plain).transform("first")


class RatingsFile(NamedTuple):
    rows: pd.DataFrame
    notes: list[str]
    name: str


def read_ratings(path: Path, encoding: str | None = None) -> RatingsFile:
    """A row per rating, with `source` (the model, and its condition if there are several).

    `story_code`, `rater_code` and `reply_code` number the stories, raters and distinct replies.
    """
    read = read_table(path, REQUIRED, _OPTIONAL, encoding=encoding)
    table, notes = read.rows.assign(story=clean_stories(read)), read.notes
    table["rating"], wrong = parse_ratings(table["rating"])
    problems = [
        f"{name_rows(rows)}: the rating `{text[:40]}` is not {HINT}" for text, rows in wrong.items()
    ]
    rated = table["rating"].notna()
    for column in ("story", "model", "rater"):
        if len(blank := table.index[rated & (table[column] == "")]):
            problems.append(f"{name_rows(blank)}: `{column}` is blank")
    if problems:
        listed = "".join(f"\n  {problem}" for problem in problems)
        raise AuditError(f"{path} has rows to correct or delete:{listed}")
    if not rated.any():
        raise AuditError(f"{path} holds no rating. Fill its `rating` column with {HINT}.")
    if not rated.all():
        notes.append(f"{path.name}, {name_rows(table.index[~rated])}: no rating, so left out.")

    table = table[rated].astype({"rating": int})
    table["rater"] = table["rater"].map(unguarded)
    for column in table.columns.intersection(["model", "rater", "emotion", "valence"]):
        table[column] = one_spelling(table[column])
    table["source"] = table["model"]
    if "condition" in table:
        table["condition"] = table["condition"].replace("", "default")
        if table["condition"].nunique() > 1:
            table["source"] = table["model"] + "/" + table["condition"]
    table["story_code"] = pd.factorize(table["story"])[0]
    table["rater_code"] = pd.factorize(table["rater"])[0]
    identity = ["story", "model", *table.columns.intersection(list(_REPLY))]
    table["reply_code"] = table.groupby(identity, sort=False).ngroup()
    if len(again := table.index[table.duplicated(["reply_code", "rater_code"])]):
        notes.append(
            f"{path.name}, {name_rows(again)}: the rater has rated this reply in an earlier row. "
            "Both count: delete one if it is a copy."
        )
    return RatingsFile(table, notes, path.name)


def find_name(name: str, known: Sequence[str], what: str) -> str:
    """The one of `known` that `name` is, whatever its case."""
    for candidate in known:
        if candidate.casefold() == name.strip().casefold():
            return candidate
    raise AuditError(
        f"There is no {what} `{name}`: did you mean `{nearest(name, known)}`? "
        f"The choices are {', '.join(known[:40])}."
    )
