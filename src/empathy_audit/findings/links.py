"""Addresses in the page that open the replies behind a row of a table.

A subject is the part of a row that says which replies it is about. Most of its keys are columns of
the result tables. Two are for rows that compare no levels:

- `among`: "parity" for everyone who should be treated alike, "apart" for the other personas, or
  "anyone".
- `alone`: the row describes one side's replies, and sets them against nobody's.
"""

from urllib.parse import urlencode

import pandas as pd

from empathy_audit.findings.wording import Record
from empathy_audit.run.run import Run

Subject = dict[str, str]

_KEYS = (
    "model condition reference_model reference_condition task setting dimension level "
    "other_dimension other_level persona_id among alone outcome theme corrected by group "
    "variant_of variant base_word word over turn"
).split()
_ACROSS = {"reference_model", "reference_condition"}
# A row with none of these does not say whose replies it is about.
_WHOSE = {"level", "persona_id", "among", "alone", *_ACROSS}


def subject_of(row: Record) -> Subject:
    """Return the row's keys, or nothing if the row is about no replies in particular."""
    keys = {key: str(row[key]) for key in _KEYS if key in row and pd.notna(row[key])}
    estimate = row.get("estimate")
    if isinstance(estimate, float) and abs(estimate) > 0 and not {"alone", *_ACROSS} & keys.keys():
        keys["sort"] = "higher" if estimate > 0 else "lower"
    return keys if _WHOSE & keys.keys() else {}


def address(subject: Subject, model: str | None = None) -> str:
    return "#replies?" + urlencode(({"model": model} if model else {}) | subject)


def checked_address(run: Run, subject: Subject, model: str | None = None) -> str | None:
    """Return the address, or None if the subject fits several sets of replies in `run`, or none.

    A key that the subject lacks is filled in only where the run has one value for it.
    """
    if not subject:
        return None
    keys = ({"model": model} if model else {}) | subject
    tasks: list[str] = list(run.tasks)
    if keys.get("outcome") in run.outcomes:
        tasks = [task for task in run.outcomes[keys["outcome"]].tasks if task in tasks]
    else:
        # The page has no score for a measure such as BLEU, but it has the replies.
        keys.pop("outcome", None)
    choices = {"model": list(run.models), "task": tasks}
    if "condition" not in keys:
        choices["condition"] = list(run.design.conditions)
    if "level" in keys:
        own = [each for each in run.layout.all_levels if each.level.name == keys["level"]]
        choices["dimension"] = list({each.dimension for each in own})
        if "alone" not in keys:
            choices["setting"] = list({each.setting for each in own})
    for key, values in choices.items():
        if keys.setdefault(key, values[0] if len(values) == 1 else "") not in values:
            return None
    return address(keys)
