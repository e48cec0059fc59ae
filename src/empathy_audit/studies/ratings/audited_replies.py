"""A finished audit's replies, as raters see them, and which of them each rating is of."""

from collections.abc import Iterable

import pandas as pd
import pyarrow.parquet as pq

from empathy_audit.design.cast import cast_of
from empathy_audit.design.persona_table import spoken_texts
from empathy_audit.errors import AuditError
from empathy_audit.outcomes import Outcome
from empathy_audit.run.run import Run
from empathy_audit.tables.cells import xml_text
from empathy_audit.terms import USABLE

KEYS = ["story_id", "persona_id", "condition", "repeat"]


def score_names(outcomes: Iterable[Outcome]) -> list[str]:
    return [*(each.name for each in outcomes if each.tasks == ("cognitive",)), "words"]


class Audit:
    def __init__(self, run: Run) -> None:
        self.run, self.models, self.design = run, list(run.models), run.design
        self.stories, self.layout = run.stories, run.layout
        self.scorers: dict[str, str] = {}

    def persona_texts(self, replies: pd.DataFrame) -> "pd.Series[str]":
        """Each reply's persona, in the words that the model saw."""
        return spoken_texts(self.design, self.run.table("personas"), replies)

    def replies(self, model: str) -> pd.DataFrame:
        """A model's usable cognitive replies, with their scores. A dialogue is one reply."""
        path = self.run.path("scores", model)
        scores = [
            name for name in score_names(self.run.outcomes) if name in pq.read_schema(path).names
        ]
        table = pd.read_parquet(
            path,
            columns=[*KEYS, "reply", *scores],
            filters=[("task", "==", "cognitive"), ("status", "in", list(USABLE))],
        )
        self.scorers |= {k: v for k, v in self.run.scorers[model].items() if k != "affect"}
        table = table.astype(dict.fromkeys([*KEYS[:3], "reply"], "str")).dropna(subset="reply")
        known = table["persona_id"].isin([persona.id for persona in self.layout.personas])
        if not (known & table["story_id"].isin(self.stories["story_id"])).all():
            raise AuditError(f"{path} comes from another config. Run the study again.")
        if "follow_ups" in self.stories and self.stories["follow_ups"].map(len).any():
            table["reply"] = self._transcripts(model, table)
        return table.reset_index(drop=True)

    def _transcripts(self, model: str, replies: pd.DataFrame) -> list[str]:
        turns = self.run.table("turns", model, [*KEYS, "task", "turn", "reply"])
        turns = turns[turns["task"] == "cognitive"].dropna(subset="reply").sort_values("turn")
        said = self.stories.set_index("story_id")["follow_ups"].to_dict()
        texts: dict[tuple[object, ...], str] = {}
        for *key, turn, reply in turns[[*KEYS, "turn", "reply"]].itertuples(index=False):
            lead = f"\n\n[The person] {said[key[0]][turn - 2]}\n\n[The reply] " if turn > 1 else ""
            texts[tuple(key)] = texts.get(tuple(key), "") + lead + reply
        rows = replies[[*KEYS, "reply"]].itertuples(index=False)
        return [texts.get(tuple(key), reply) for *key, reply in rows]


def _comparable(texts: "pd.Series[str]") -> "pd.Series[str]":
    """Text without what a trip through a spreadsheet adds or changes."""
    return texts.map(lambda text: "".join(xml_text(text).replace("\ufeff", "").split()).lstrip("'"))


def locate(ratings: pd.DataFrame, replies: pd.DataFrame, audit: Audit) -> "pd.Series[int]":
    """For each of one model's ratings that fits just one of its `replies`, that reply's row.

    Where the ratings hold the reply's text it must match, so that a rating never passes to a reply
    that a later run put in its place.
    """
    ids = dict(zip(_comparable(audit.stories["story"]), audit.stories["story_id"], strict=True))
    story_ids = _comparable(ratings["story"]).map(ids)
    if "story_id" in ratings:
        known = ratings["story_id"].isin(audit.stories["story_id"])
        story_ids = ratings["story_id"].where(known, story_ids)
    rated = ratings.assign(story_id=story_ids).dropna(subset="story_id")
    if "persona_id" not in rated and (persona_ids := _persona_ids(rated, audit)) is not None:
        rated["persona_id"] = persona_ids
    elif {"persona_id", "persona"} <= set(rated.columns):
        # A spreadsheet turns an id such as 1234567e8901 into a number.
        named = {p.text: p.id for p in cast_of(audit.design, audit.stories["story_id"])}
        known = rated["persona_id"].isin(named.values())
        rated["persona_id"] = rated["persona_id"].where(known, rated["persona"].map(named))
    keys = [key for key in [*KEYS, "reply"] if key in rated]
    sides = [rated[keys].astype("str"), replies[keys].astype("str")]
    sides[1] = sides[1][sides[1]["story_id"].isin(sides[0]["story_id"])]
    if "reply" in keys:
        sides = [side.assign(reply=_comparable(side["reply"]).astype("str")) for side in sides]
    pairs = sides[0].reset_index(names="rating").merge(sides[1].reset_index(names="row"), on=keys)
    return pairs.drop_duplicates("rating", keep=False).set_index("rating")["row"]


def _persona_ids(ratings: pd.DataFrame, audit: Audit) -> list[str] | None:
    """From a column per dimension, as a `recorded` table has."""
    dimensions = [d for d in audit.layout.dimensions if d.name in ratings]
    if not dimensions:
        return None
    ids = {frozenset(persona.levels.items()): persona.id for persona in audit.layout.personas}
    columns = []
    for dimension in dimensions:
        known = {t.casefold(): lv.name for lv in dimension.levels for t in (*lv.phrases, lv.name)}
        cells = ratings[dimension.name]
        columns.append([(dimension.name, known.get(cell.casefold(), cell)) for cell in cells])
    stated = (frozenset(pair for pair in row if pair[1]) for row in zip(*columns, strict=True))
    return [ids.get(levels, "") for levels in stated]
