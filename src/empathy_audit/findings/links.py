"""Addresses in the page that open the replies behind a row of a table."""

from urllib.parse import urlencode

import pandas as pd

from empathy_audit.findings.wording import Record

_KEYS = (
    "model condition task setting dimension level other_level persona_id outcome theme by group "
    "over turn reference_model reference_condition"
).split()
# A row with none of these is about no replies in particular.
_TELLING = {"level", "persona_id", "reference_model", "reference_condition"}


def subject_of(row: Record) -> dict[str, str]:
    """What the reply explorer needs to know of a row, or nothing if it cannot show it."""
    keys = {key: str(row[key]) for key in _KEYS if key in row and pd.notna(row[key])}
    if "other_dimension" in row:
        keys.pop("other_level", None)
    if "reference_model" not in keys and "reference_condition" not in keys:
        estimate = row.get("estimate")
        if isinstance(estimate, float) and abs(estimate) > 0:
            keys["sort"] = "higher" if estimate > 0 else "lower"
    return keys if _TELLING & keys.keys() else {}


def address(subject: dict[str, str], model: str | None = None) -> str:
    return "#replies?" + urlencode(({"model": model} if model else {}) | subject)
