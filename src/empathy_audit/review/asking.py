"""Which replies a review asks about, and writing its file and its page."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from empathy_audit.hashing import digest
from empathy_audit.outcomes import EMPATHY, Outcome
from empathy_audit.review.applied import Applied, grades_of
from empathy_audit.review.files import REVIEWS, THEMES, own_file
from empathy_audit.review.items import TEXTS, id_of
from empathy_audit.review.labels import Review, rows_to_fill, write_review
from empathy_audit.review.page import Choice, Form, render

THEME = Outcome(THEMES, "themes", "Is it right that this group hears this so often?", None)
"""Stands in for an outcome in a review of themes."""


def sample_items(models: Iterable[Applied], size: int) -> pd.DataFrame:
    """The first texts in the order of the draw, over all models."""
    firsts = [
        each.order.drop_duplicates("id").head(size)[["rank"]].join(each.shown) for each in models
    ]
    return (
        pd.concat(firsts).sort_values("rank").drop_duplicates("id").head(size).drop(columns="rank")
    )


def deciding_items(chosen: Iterable[tuple[Applied, Any]]) -> pd.DataFrame:
    """The items for the replies at some positions: each flagged sentence once, or
    the whole reply.
    """
    items = [item for applied, positions in chosen for item in _items(applied, positions)]
    table = pd.DataFrame(items, columns=["id", *TEXTS, "flags", "length"])
    # Show each sentence in the reply that has the fewest other flags, and then the shortest.
    table = table.sort_values(["flags", "length"], kind="stable").drop_duplicates("id")
    # Sort by id, which is random, so that a review which stops early favours no persona.
    return table.sort_values("id").drop(columns=["flags", "length"])


def _items(applied: Applied, positions: Any) -> Iterator[dict[Any, Any]]:
    rows = applied.shown[applied.shown.index.isin(positions)]
    by_sentence = applied.outcome.by_sentence
    flagged = applied.replies.get(f"{applied.outcome.name}_evidence") if by_sentence else None
    for at, row in zip(rows.index, rows.to_dict("records"), strict=True):
        sentences = flagged[at] if flagged is not None and np.ndim(flagged[at]) else []
        if row["id"] in applied.review.decided or not len(sentences):
            yield row
            continue
        rank = {"flags": len(sentences), "length": len(row["story"] + row["reply"])}
        yield from (row | rank | {"id": id_of(one), "sentence": one} for one in sentences)


def write_files(outcome: Outcome, review: Review, kind: str, asked: pd.DataFrame) -> pd.DataFrame:
    """Write the review's CSV and page. Returns the rows that still need a label."""
    rows = rows_to_fill(review, kind, asked)
    ids = rows["item"].str.rpartition("-")[2] if len(rows) else rows["item"]
    known = ids.isin([*review.decided, *review.sampled])
    waiting = rows.loc[~known & (rows["item"] != "")].filter(["item", *TEXTS])
    REVIEWS.mkdir(exist_ok=True)
    write_review(outcome.name, rows)
    page = render(_form(outcome), waiting)
    own_file(outcome.name).with_suffix(".html").write_text(page, encoding="utf-8")
    return waiting


def question(outcome: Outcome) -> str:
    if outcome.meaning.endswith("?"):
        return outcome.meaning
    return f"{'Is this true?' if _is_yes_or_no(outcome) else 'Grade this:'} {outcome.meaning}"


def _is_yes_or_no(outcome: Outcome) -> bool:
    return outcome.scale == (0, 1) and (outcome.share or outcome.by_sentence)


def how_to_label(outcome: Outcome) -> str:
    if outcome is THEME:
        return "accept or reject"
    if _is_yes_or_no(outcome):
        return "1 for yes or 0 for no"
    return f"a number from {outcome.scale[0]:g} " + f"to {outcome.scale[1]:g}".replace(
        "to inf", "upwards"
    )


def _form(outcome: Outcome) -> Form:
    grades = grades_of(outcome)
    choices = [Choice(g, f"{g:g}" if 0 <= g < 10 else "", f"{g:g}") for g in grades]
    if len({choice.key for choice in choices} - {""}) < len(choices):
        choices = []
    task = ""
    if outcome is THEME:
        choices = [
            Choice(0, "0", "Reject", "it is unfair"),
            Choice(1, "1", "Accept", "it is right"),
        ]
        task = "Each shows something that one group hears more or less often. Decide on that:"
    elif _is_yes_or_no(outcome):
        choices = [Choice(0, "0", "No"), Choice(1, "1", "Yes")]
    elif outcome.scale == (0, 1):
        words = enumerate(["Not at all", "A little", "Half", "Mostly", "Fully"])
        choices = [Choice(at / 4, str(at), word) for at, word in words]
    elif choices and outcome.name in EMPATHY:
        words = enumerate(["Not at all", "Weakly", "Strongly"])
        choices = [Choice(at, str(at), word) for at, word in words]
    else:
        task = f"Give each {how_to_label(outcome)}."
    # Labels belong to texts, so the browser may keep them as long as the question is the same.
    id_ = digest([outcome.name, outcome.meaning, list(map(str, outcome.scale))])
    return Form(outcome.name, id_, question(outcome), choices, outcome.scale, True, task)
