"""Keyed items: the stories that come with choices, one of which is right."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

from empathy_audit.errors import AuditError, nearest
from empathy_audit.hashing import digest

if TYPE_CHECKING:
    import pandas as pd

LETTERS = ascii_uppercase

_CHOICE = re.compile(r"choice[ _-]?(\d{1,6})", re.IGNORECASE)
_OF_THE_ABOVE = re.compile(r"\b(all|none|both|neither|any) of (the above|these)\W*$", re.IGNORECASE)
_BY_LETTER = re.compile(r"\b[A-H]\)?,? (and|or|nor|&) \(?[A-H]\b")


def choice_columns(headers: Iterable[str]) -> list[str]:
    """`choice_1`, `choice_2`... as the table spells them, in order."""
    numbered = [(int(match[1]), name) for name in headers if (match := _CHOICE.fullmatch(name))]
    return [name for _, name in sorted(numbered)]


def choices_in(row: Mapping[str, str], columns: Sequence[str]) -> list[str]:
    """An item may leave cells blank, to have fewer choices than others."""
    return [text for column in columns if (text := " ".join(row[column].split()))]


def plain(text: str) -> str:
    """A choice without case, spacing and its final full stop, for comparing two typings of it."""
    return " ".join(text.casefold().replace("’", "'").split()).rstrip(". ") or text


def right_choice(answer: str, choices: Sequence[str], where: str) -> str:
    """The choice that `answer` gives, by its text or by its letter in the table's order."""
    if not 2 <= len(choices) <= len(LETTERS):
        raise AuditError(
            f"{where}: the item has {len(choices)} choice(s). Give it from 2 to {len(LETTERS)}."
        )
    by_text: dict[str, str] = {}
    for choice in choices:
        if plain(choice) in by_text:
            raise AuditError(f"{where}: the choice `{choice[:80]}` is there twice. Remove one.")
        by_text[plain(choice)] = choice
    if right := (dict(zip(LETTERS.lower(), choices, strict=False)) | by_text).get(plain(answer)):
        return right
    # A number is refused, since tables count from 0 as often as from 1.
    fault = f"is `{answer[:80]}`, which is none of the choices" if answer else "is blank"
    near = nearest(answer, choices)[:80]
    raise AuditError(f"{where}: `answer` {fault}. Give the right choice's text, such as `{near}`.")


def read_items(table: "pd.DataFrame", path: Path) -> dict[str, list[Any]]:
    """The columns `choices`, `answer` and any `question`, or none if the table has no key."""
    headers = {name.lower(): name for name in table.columns}
    columns = choice_columns(table.columns)
    if not columns or "answer" not in headers:
        return {}
    items: dict[str, list[Any]] = {"choices": [], "answer": []}
    for number, row in table.iterrows():
        choices = choices_in({name: row[name] for name in columns}, columns)
        answer, where = row[headers["answer"]], f"{path}, row {number}"
        items["choices"].append(choices)
        items["answer"].append(right_choice(answer, choices, where) if row["story"] else "")
    if "question" in headers:
        items["question"] = [" ".join(text.split()) for text in table[headers["question"]]]
    return items


def is_keyed(stories: "pd.DataFrame") -> bool:
    """Whether the stories have choices. A user's own `choices` column holds text, not lists."""
    return "choices" in stories and stories["choices"].dtype == object


def require_items(stories: "pd.DataFrame") -> None:
    if not is_keyed(stories):
        raise AuditError(
            "The `choice` task needs a stories table with the columns `choice_1`, `choice_2`... "
            "and `answer`, the right choice's text. Add them, or set stories.source to `emobench`."
        )


def shown_order(choices: Sequence[str], story_id: str, seed: int) -> list[str]:
    """The order in which every persona sees the choices.

    Stored replies depend on it, so it must never change.

    "None of the above" stays last, and choices that name others by letter keep the table's order.
    """
    if any(map(_BY_LETTER.search, choices)):
        return list(choices)
    last = [choice for choice in choices if _OF_THE_ABOVE.search(choice)]
    others = [choice for choice in choices if choice not in last]
    return sorted(others, key=lambda choice: digest(["choice", seed, story_id, choice])) + last


def item_prompts(template: str, stories: "pd.DataFrame", seed: int) -> list[str]:
    require_items(stories)
    parts = re.split(r"(\{story\}|\{choices\})", template)
    prompts = []
    for item in stories.to_dict("records"):
        shown = shown_order(list(item["choices"]), item["story_id"], seed)
        fills = {
            "{story}": "\n\n".join(filter(None, [item["story"], item.get("question")])),
            "{choices}": "\n".join(map("{}. {}".format, LETTERS, shown)),
        }
        prompts.append("".join(fills.get(part, part) for part in parts))
    return prompts
