"""Cells that were read faithfully but are probably not what their author meant."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import pandas as pd

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = (
    rf"\d{{1,2}}[-. ]{_MONTH}(?:[-. ]\d{{2,4}})?|{_MONTH}[-. ]\d{{1,4}}"
    r"|\d{4}-\d\d-\d\d(?:[ T][\d:]+)?|\d{1,2}[/.]\d{1,2}[/.]\d{2,4}"
)
_FORMULA_ERRORS = ["#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#N/A", "#ERROR!"]
_DOUBLY_ENCODED = "â€|\u201aÄ|√[©®°≥±ºß]|Ã[©¨¡³±¼¶¤§]|\ufffd"
_ESCAPES = (
    r"_comma_|&(?:[a-zA-Z]{2,6}|#\d+|#x[0-9a-fA-F]+);|\\[nrt]|\\u[0-9a-fA-F]{4}|<br ?/?>|</p>"
)


def rows_phrase(numbers: Sequence[int]) -> str:
    """Names a few rows, and counts them where there are more."""
    shown = ", ".join(map(str, numbers[:5]))
    if len(numbers) > 5:
        return f"{len(numbers):,} rows ({shown}, ...)"
    return f"row{'s' if len(numbers) > 1 else ''} {shown}"


def oddities(column: "pd.Series[str]") -> Iterator[str]:
    """A sentence, starting with the rows concerned, for each kind of suspect cell."""

    def where(suspect: "pd.Series[bool]") -> str:
        return rows_phrase(column.index[suspect].tolist())

    dates = column.str.fullmatch(_DATE, case=False)
    if dates.any():
        yield (
            f"{where(dates)}: `{column[dates].iloc[0]}` in `{column.name}` looks like a value that "
            "a spreadsheet turned into a date. Format the column as text and type it again."
        )
    if (errors := column.isin(_FORMULA_ERRORS)).any():
        yield f"{where(errors)}: `{column.name}` holds the error `{column[errors].iloc[0]}`."
    if (garbled := column.str.contains(_DOUBLY_ENCODED)).any():
        yield f"{where(garbled)}: `{column.name}` has characters garbled by an earlier save."
    if (escaped := column.str.contains(_ESCAPES)).any():
        yield (
            f"{where(escaped)}: `{column.name}` holds codes such as "
            f"`{re.findall(_ESCAPES, column[escaped].iloc[0])[0]}` in place of characters. They "
            "are used as they stand: replace them in the file."
        )
    if column.name == "emotion":
        if (coded := column.str.fullmatch(r"[-+\d.,; ]*\d")).any():
            yield (
                f"{where(coded)}: `emotion` holds numbers such as `{column[coded].iloc[0]}`, which "
                "no reply can match. Replace each with its emotion's name."
            )
        labels = column.str.lower()
        counts = labels.value_counts()
        for label, count in counts.items():
            commoner = counts.index[counts >= 3 * count]
            for meant in get_close_matches(str(label), commoner, n=1, cutoff=0.86):
                yield f"{where(labels == label)}: the label `{label}` may be a slip for `{meant}`."
