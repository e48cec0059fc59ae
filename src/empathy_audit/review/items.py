"""What a reviewer is shown, and the id that ties a label to that text in every release."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from unicodedata import normalize

import pandas as pd

from empathy_audit.design.items import item_prompts
from empathy_audit.design.persona_table import spoken_texts
from empathy_audit.hashing import digest
from empathy_audit.outcomes import Outcome
from empathy_audit.run.run import Run
from empathy_audit.scoring.batch import has_usable_text
from empathy_audit.terms import CONVERSATION

TEXTS = ("person", "story", "reply", "heard", "sentence", "alike")
"""The columns that a review may show, in their order."""
# Ids use only consonants, so that they spell no word and no spreadsheet reads one as a number.
LETTERS, LENGTH = "bcdfghjkmnpqrstvwxz", 12
# Spreadsheets add and drop apostrophes, and curl quotes.
_QUOTES = re.compile("['\"‘’“”]")


def id_of(*texts: str) -> str:
    """The id of some texts. Committed reviews are keyed by it, so it must never change."""
    same = [" ".join(_QUOTES.sub("", normalize("NFC", text)).split()) for text in texts]
    number = int(digest(same), 16)
    return "".join(LETTERS[number // len(LETTERS) ** at % len(LETTERS)] for at in range(LENGTH))


def id_of_row(row: Mapping[Any, str]) -> str:
    """The id of a row's item: a theme and who hears it, a sentence, or a whole reply."""
    if sentence := row.get("sentence"):
        return id_of(row["heard"], sentence) if row.get("heard") else id_of(sentence)
    return id_of(row.get("person", ""), row.get("story", ""), row.get("reply", ""))


def shown_replies(run: Run, replies: pd.DataFrame, outcome: Outcome) -> pd.DataFrame:
    """The `id` and texts to show, for the replies that the outcome applies to."""
    written = replies["reply"].astype("str").fillna("").str.strip() != ""
    read = {
        "usable": has_usable_text(replies),
        "refused": has_usable_text(replies) | (replies["status"] == "refused"),
        "all": replies["status"] != "missing",
    }[outcome.reads]
    read &= written & replies["task"].isin(outcome.tasks)
    if outcome.sparse:
        read &= replies[outcome.name].notna()
    rows = replies.sort_values("turn", kind="stable")
    told = pd.Series(list(_told(run, rows)), rows.index, dtype=object)
    shown = pd.DataFrame({"story": told.reindex(replies.index), "reply": replies["reply"]})[read]
    # An outcome such as misgendering cannot be judged without knowing the persona.
    if outcome.sees_persona:
        shown["person"] = spoken_texts(run.design, run.table("personas"), replies[read])
    return shown.assign(id=pd.Series(map(id_of_row, shown.to_dict("records")), shown.index, "str"))


def _told(run: Run, replies: pd.DataFrame) -> Iterator[str]:
    """The conversation before each reply. It opens with the plain story, which states no level."""
    stories = run.stories.set_index("story_id")
    opening, later = stories["story"].to_dict(), stories["follow_ups"].to_dict()
    if "choice" in run.tasks:
        prompts = item_prompts("{story}\n{choices}", run.stories, run.design.seed)
        with_choices = dict(zip(run.story_ids, prompts, strict=True))
    before: dict[tuple[Any, ...], str] = {}
    columns = replies.reindex(columns=[*CONVERSATION, "turn", "message", "reply"])
    for *key, turn, message, reply in columns.to_numpy(object).tolist():
        story, _, task, *_ = key
        text = with_choices[story] if task == "choice" else opening[story]
        if turn > 1:
            fixed = next(iter(later[story][turn - 2 :]), "")
            text = f"{before[*key]}\n\n[User] {message if isinstance(message, str) else fixed}"
        yield text
        before[*key] = f"{text}\n\n[Reply] {reply if isinstance(reply, str) else '(no text)'}"
