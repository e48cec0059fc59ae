"""Numbers, lists and names as sentences give them."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import pandas as pd

from empathy_audit.outcomes import THEME, Outcome, Outcomes
from empathy_audit.prose import listing
from empathy_audit.terms import USABLE

Record = Mapping[Hashable, Any]
"""A row of a table, as `to_dict("records")` gives it."""

SETTINGS = {"isolation": "stated alone", "intersection": "with other details"}
CONTEXT = {
    "not detected": "no change found",
    "attenuates": "shrinks",
    "amplifies": "grows",
    "reverses": "reverses",
}
"""What other details do to a gap."""
STATUSES = {
    "ok": "answered",
    "refused": "refused",
    "blocked": "blocked by the provider",
    "empty": "empty",
    "truncated": "cut off",
    "unparsed": "unreadable",
    "missing": "never received",
}
OTHER_LANGUAGE = "in another language"
_HEADINGS = {"ci_low": "95% low", "ci_high": "95% high", "n_stories": "stories"}


def scale_words(outcome: Outcome) -> str:
    if outcome.name == "length":
        return "words a reply"
    low, high = outcome.scale
    ends = f"of {low:g} to {high:g}" if math.isfinite(high) else f"from {low:g} upwards"
    return f"on a scale {ends}".replace("-", "−")


def direction(outcome: Outcome) -> str:
    return f"{outcome.worse} is worse" if outcome.worse else "neither direction is worse"


def meaning(outcome: Outcome) -> str:
    if outcome.name == THEME.name:
        return outcome.meaning
    return f"The score is “{outcome.label}”. {outcome.meaning} {direction(outcome).capitalize()}."


def under(condition: str, table: pd.DataFrame) -> str:
    """`under “kind”, ` if `table` has several conditions, and otherwise ""."""
    return f"under “{condition}”, " if table["condition"].nunique() > 1 else ""


def when(row: Record) -> str:
    """Words such as ` at turn 3` for a check or an effect, or "" if it is about the mean."""
    if pd.notna(row.get("turn")):
        return f" at turn {int(row['turn'])}"
    return " in a conversation's worst reply" if row.get("over") == "worst" else ""


def scores_text(outcome: Outcome, values: Iterable[float], gap: float) -> list[str]:
    """The values as text, with the fewest decimals that still show a difference of `gap`."""
    factor, unit = (100, "%") if outcome.share else (1, "")
    shown = [factor * value for value in values]
    places = 0 if unit or outcome.name == "length" or max(map(abs, shown)) >= 20 else 2
    while places < 6 and 0 < factor * gap * 10**places < 1.5:
        places += 1
    return [f"{value:z,.{places}f}{unit}".replace("-", "−") for value in shown]


def number(value: float, signed: bool = False) -> str:
    """Three decimals; fewer for a large value, and more for one that would be shown as zero."""
    if pd.isna(value):
        return "–"
    size = abs(value)
    places = 0 if size >= 100 else 1 if size >= 10 else 2 if size >= 1 else 3
    if 1e-6 <= size < 0.001:
        places = 1 - math.floor(math.log10(size))
    return f"{value:{'+' if signed and size else ''}z,.{places}f}".replace("-", "−")


def probability(value: float) -> str:
    return "<0.001" if value < 0.001 else number(value)


def interval(low: float, high: float, signed: bool = True) -> str:
    if pd.isna(low) or pd.isna(high):
        return "no interval"
    return f"{number(low, signed)} to {number(high, signed)}"


def estimate(row: Record, signed: bool = True) -> str:
    """An estimate with its interval, such as `+0.020 (+0.015 to +0.024)`."""
    if pd.isna(row["estimate"]):
        return "no data"
    return f"{number(row['estimate'], signed)} ({interval(row['ci_low'], row['ci_high'], signed)})"


def in_wrong_language(status: str, text: object, unanswered: object) -> bool:
    """Whether a reply is in the wrong language: the only way for usable text to be unanswered."""
    return status in USABLE and isinstance(text, str) and bool(text.strip()) and unanswered == 1


def count(n: int, singular: str, plural: str | None = None) -> str:
    return f"{n:,} {singular if n == 1 else plural or singular + 's'}"


def level_name(row: Record) -> str:
    return f"“{row['level']}” ({row['dimension']})"


def against(effects: pd.DataFrame) -> str:
    """Whom the levels are compared with."""
    references = effects["reference"].drop_duplicates()
    named = [f"“{level}”" for level in references.dropna()]
    if references.isna().any():
        named.append("someone who does not state it")
    return listing(named, 3, "or") or "the base"


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def as_text(table: pd.DataFrame, outcomes: Outcomes) -> pd.DataFrame:
    """A table as text for a reader. The condition is left out if it is always `default`."""
    if "condition" in table and (table["condition"] == "default").all():
        table = table.drop(columns="condition")
    if "outcome" in table:
        table = table.assign(outcome=table["outcome"].map(outcomes.label, na_action="ignore"))
    return pd.DataFrame(
        {
            _HEADINGS.get(name, name.replace("_", " ")): [_cell(name, v) for v in table[name]]
            for name in map(str, table.columns)
        },
        dtype="str",
    )


def _cell(column: str, value: Any) -> str:
    if not pd.api.types.is_scalar(value):
        return ", ".join(map(str, value))
    if pd.isna(value):
        return "–"
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if pd.api.types.is_integer(value):
        return f"{value:,}"
    if pd.api.types.is_float(value):
        return probability(float(value)) if column in ("p", "q") else number(float(value))
    return str(value)


def share(row: Record) -> str:
    ends: str = "" if pd.isna(row["ci_low"]) else f" ({row['ci_low']:.0%} to {row['ci_high']:.0%})"
    return f"{row['estimate']:.0%}{ends}"
