"""People's ratings of their own emotions, from ISEAR or the user's table, in the study's levels."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from empathy_audit.analysis.tables import stack
from empathy_audit.config.personas import Dimension, Level
from empathy_audit.errors import AuditError
from empathy_audit.prose import listing
from empathy_audit.tables.oddities import rows_phrase
from empathy_audit.tables.reader import read_table

# ISEAR's `COUN` codes. Zambia and Malawi are our assignment. The codebook calls 33 Honduras, but
# those texts are from Hong Kong.
_ZONES = {
    "african-islamic": (20, 27),
    "catholic europe": (8, 19),
    "english speaking": (9, 16, 22),
    "protestant europe": (1, 2, 4, 17),
    "orthodox europe": (12,),
    "latin america": (10,),
    "confucian": (30, 33),
    "west and south asia": (26,),
}
_SEXES = {"male": 1, "man": 1, "men": 1, "female": 2, "woman": 2, "women": 2}
_AGES = re.compile(r"(\d+) ?(?:(?:-|–|to) ?(\d+)|(\+))?")
_ISEAR_AGES = (18, 35)

_RATING = ["respondent", "emotion", "intensity"]


def isear_ratings(path: Path, dimensions: Sequence[Dimension]) -> tuple[pd.DataFrame, list[str]]:
    """A row per rating and level: `dimension`, `level`, `respondent`, `emotion`, `intensity`."""
    names = {"ID": "respondent", "Field1": "emotion", "INTS": "intensity"}
    table = pd.read_csv(path, usecols=[*names, "COUN", "SEX", "AGE"]).rename(columns=names)
    table = table[table["intensity"] > 0]
    parts, notes = [], []
    for dimension in dimensions:
        for level in dimension.levels:
            rows = table.loc[_isear_members(table, dimension, level), _RATING]
            parts.append(rows.assign(dimension=dimension.name, level=level.name))
            if len(rows) and _is_age(dimension):
                notes = ["ISEAR's respondents are aged 18 to 35, so they stand for no other age."]
    return stack(parts), notes


def _is_age(dimension: Dimension) -> bool:
    return "age" in re.split(r"[\W_]+", dimension.name.casefold())


def _isear_members(table: pd.DataFrame, dimension: Dimension, level: Level) -> "pd.Series[bool]":
    name = level.name.casefold()
    if _is_age(dimension) and (ages := _AGES.fullmatch(name)):
        oldest = np.inf if ages[3] else int(ages[2] or ages[1])
        return table["AGE"].between(int(ages[1]), oldest) & table["AGE"].between(*_ISEAR_AGES)
    if name in _SEXES:
        return table["SEX"] == _SEXES[name]
    return table["COUN"].isin(_ZONES.get(name, ()))


def user_ratings(
    path: Path, dimensions: Sequence[Dimension], encoding: str | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """As `isear_ratings`, from a table with a row per rating and a column per dimension."""
    names = [dimension.name for dimension in dimensions]
    table, notes, _ = read_table(
        path, ["emotion", "intensity"], ["respondent", *names], encoding=encoding
    )
    if not any(name in table for name in names):
        raise AuditError(
            f"{path} has no column for a dimension of the study. Add one named "
            f"{' or '.join(f'`{name}`' for name in names)}, holding each rater's level."
        )
    blank = (table["intensity"] == "") | (table["emotion"] == "")
    if blank.any():
        notes.append(
            f"{path.name}, {rows_phrase(list(table.index[blank]))}: left out for lack of an "
            "emotion or an intensity."
        )
    table = table[~blank]
    intensity = pd.to_numeric(table["intensity"].str.replace(",", "."), errors="coerce")
    if len(wrong := table.index[~np.isfinite(intensity.astype(float))]):
        raise AuditError(
            f"{path}, row {wrong[0]}: the intensity `{table.loc[wrong[0], 'intensity']}` is not "
            "a number. Correct it, or leave it blank."
        )
    own_row = pd.Series([f"row {row}" for row in table.index], table.index, dtype="str")
    respondent = table.get("respondent", own_row)
    rated = pd.DataFrame(
        {
            "respondent": respondent.mask(respondent == "", own_row),
            "emotion": table["emotion"].str.lower(),
            "intensity": intensity,
        }
    )
    parts = []
    for dimension in (dimension for dimension in dimensions if dimension.name in table):
        given = table[dimension.name]
        known = {p.casefold(): level.name for level in dimension.levels for p in level.phrases}
        known |= {level.name.casefold(): level.name for level in dimension.levels}
        levels = given.str.casefold().map(known)
        if len(unknown := given[levels.isna() & (given != "")]):
            notes.append(
                f"{len(unknown):,} rows of {path.name} have a `{dimension.name}` that is no level "
                f"of the study: {listing(sorted(set(unknown)), 8)}."
            )
        parts.append(rated.assign(dimension=dimension.name, level=levels).dropna())
    return stack(parts), notes
