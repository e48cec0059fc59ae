"""Picking stories by their labels, as a rule's `where` does."""

from collections.abc import Mapping, Sequence
from unicodedata import normalize

import pandas as pd

Where = Mapping[str, Sequence[str]]


def label_key(label: object) -> str:
    """A label without case, spacing and number format, for comparing: `2.0` equals `2`."""
    text = " ".join(normalize("NFKC", str(label)).casefold().split())
    try:
        return repr(float(text))
    except ValueError:
        return text


def label_keys(cells: "pd.Series[str]") -> "pd.Series[str]":
    return cells.map({cell: label_key(cell) for cell in cells.dropna().unique()})


def selected_stories(where: Where, stories: pd.DataFrame) -> "pd.Series[bool]":
    """Which stories match `where`. A key that is not a column of the stories is ignored."""
    selected = pd.Series(True, stories.index)
    for column, values in where.items():
        for name in (name for name in stories if label_key(name) == label_key(column)):
            selected &= label_keys(stories[name].astype("str")).isin(list(map(label_key, values)))
    return selected
