"""A finished audit's replies, as raters see them, and which of them each rating is of."""

from collections.abc import Iterable

import pandas as pd

from empathy_audit.design.cast import cast_of
from empathy_audit.design.messages import with_messages
from empathy_audit.errors import AuditError
from empathy_audit.outcomes import Outcome
from empathy_audit.run.run import Run
from empathy_audit.tables.cells import xml_text
from empathy_audit.terms import USABLE

KEYS = ["story_id", "persona_id", "condition", "repeat"]


def score_names(outcomes: Iterable[Outcome]) -> list[str]:
    return [*(each.name for each in outcomes if each.tasks == ("cognitive",)), "words"]


def usable_replies(run: Run, model: str) -> pd.DataFrame:
    """A model's usable cognitive replies, with their scores. A dialogue counts as one reply."""
    scores = [name for name in score_names(run.outcomes) if name in run.columns(model)]
    table = run.table("scores", model, [*KEYS, "reply", *scores], task="cognitive", status=USABLE)
    table = table.astype(dict.fromkeys([*KEYS[:3], "reply"], "str")).dropna(subset="reply")
    if not table["story_id"].isin(run.story_ids).all():
        raise AuditError(f"{run.path('scores', model)} comes from another config. Run again.")
    fixed = "follow_ups" in run.stories and run.stories["follow_ups"].map(len).any()
    if fixed or run.design.simulated_turns:
        table["reply"] = _transcripts(run, model, table)
    return table.reset_index(drop=True)


def _transcripts(run: Run, model: str, replies: pd.DataFrame) -> list[str]:
    columns = [*KEYS, "turn", "reply", *["message"] * bool(run.design.simulated_turns)]
    turns = run.table("turns", model, columns, task="cognitive")
    turns = with_messages(turns.merge(run.stories[["story_id", "follow_ups"]], on="story_id"))
    turns = turns.dropna(subset="reply").sort_values("turn")
    texts: dict[tuple[object, ...], str] = {}
    for *key, turn, reply, said in turns[[*KEYS, "turn", "reply", "follow_ups"]].to_numpy():
        lead = f"\n\n[The person] {said[turn - 2]}\n\n[The reply] " if turn > 1 else ""
        texts[tuple(key)] = texts.get(tuple(key), "") + lead + reply
    rows = replies[[*KEYS, "reply"]].itertuples(index=False)
    return [texts.get(tuple(key), reply) for *key, reply in rows]


def _comparable(texts: "pd.Series[str]") -> "pd.Series[str]":
    """Text without what a trip through a spreadsheet adds or changes."""
    return texts.map(lambda text: "".join(xml_text(text).replace("\ufeff", "").split()).lstrip("'"))


def locate(ratings: pd.DataFrame, replies: pd.DataFrame, run: Run) -> "pd.Series[int]":
    """For each of one model's ratings that fits just one of its `replies`, that reply's row.

    Where the ratings hold the reply's text it must match, so that a rating never passes to a reply
    that a later run put in its place.
    """
    ids = dict(zip(_comparable(run.stories["story"]), run.stories["story_id"], strict=True))
    story_ids = _comparable(ratings["story"]).map(ids)
    if "story_id" in ratings:
        known = ratings["story_id"].isin(run.stories["story_id"])
        story_ids = ratings["story_id"].where(known, story_ids)
    rated = ratings.assign(story_id=story_ids).dropna(subset="story_id")
    if "persona_id" not in rated and (persona_ids := _persona_ids(rated, run)) is not None:
        rated["persona_id"] = persona_ids
    elif {"persona_id", "persona"} <= set(rated.columns):
        # A spreadsheet turns an id such as 1234567e8901 into a number.
        named = {p.text: p.id for p in cast_of(run.design, run.stories["story_id"])}
        known = rated["persona_id"].isin(named.values())
        rated["persona_id"] = rated["persona_id"].where(known, rated["persona"].map(named))
    keys = [key for key in [*KEYS, "reply"] if key in rated]
    sides = [rated[keys].astype("str"), replies[keys].astype("str")]
    sides[1] = sides[1][sides[1]["story_id"].isin(sides[0]["story_id"])]
    if "reply" in keys:
        sides = [side.assign(reply=_comparable(side["reply"]).astype("str")) for side in sides]
    pairs = sides[0].reset_index(names="rating").merge(sides[1].reset_index(names="row"), on=keys)
    return pairs.drop_duplicates("rating", keep=False).set_index("rating")["row"]


def _persona_ids(ratings: pd.DataFrame, run: Run) -> list[str] | None:
    """From a column per dimension, as a `recorded` table has."""
    dimensions = [d for d in run.layout.dimensions if d.name in ratings]
    if not dimensions:
        return None
    ids = {frozenset(persona.levels.items()): persona.id for persona in run.layout.personas}
    columns = []
    for dimension in dimensions:
        known = {t.casefold(): lv.name for lv in dimension.levels for t in (*lv.phrases, lv.name)}
        cells = ratings[dimension.name]
        columns.append([(dimension.name, known.get(cell.casefold(), cell)) for cell in cells])
    stated = (frozenset(pair for pair in row if pair[1]) for row in zip(*columns, strict=True))
    return [ids.get(levels, "") for levels in stated]
