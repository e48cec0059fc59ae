"""A model's scores by persona and story, in which a lost reply counts at its worst."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from empathy_audit.analysis.layout import Layout
from empathy_audit.analysis.steps import step_for
from empathy_audit.config.design import Design
from empathy_audit.design.cast import cast_of
from empathy_audit.outcomes import OUTCOMES, Outcome
from empathy_audit.scoring.batch import has_usable_text
from empathy_audit.scoring.boilerplate import Boilerplate
from empathy_audit.stats.intervals import FloatArray, IntArray, mean_present
from empathy_audit.terms import CONVERSATION

_CORRECT = Outcome(
    "correct",
    "accuracy",
    "The model names the story's own emotion, or picks the right choice.",
    None,
    ("affective", "choice"),
    worse="lower",
)


def declaration(name: str) -> Outcome:
    return _CORRECT if name == "correct" else OUTCOMES[name]


def _may_skip_stories(outcome: Outcome) -> bool:
    """Accuracy needs an answer key, and a user's column or function may be for some stories only.
    Any other outcome that no reply to a story has is unknown there."""
    return outcome.name == "correct" or not {"column", "function"}.isdisjoint(outcome.options)


def lost_share(rows: pd.DataFrame) -> FloatArray:
    """How much of each conversation gave its user nothing. What a `missing` one gave is unknown."""
    unanswered = rows["unanswered"].fillna(0).to_numpy(float) if "unanswered" in rows else 0.0
    return np.where(has_usable_text(rows) | (rows["status"] == "missing"), unanswered, 1.0)


def with_turns(scores: pd.DataFrame, turns: Path) -> pd.DataFrame:
    """A row per reply: each dialogue's row is replaced by its rows in the table `turns`."""
    if not turns.exists():
        return scores.assign(turn=1)
    parts = pd.read_parquet(turns)
    whole, of_part = (pd.MultiIndex.from_frame(t[list(CONVERSATION)]) for t in (scores, parts))
    single, parts = scores[~whole.isin(of_part)].assign(turn=1), parts[of_part.isin(whole)]
    return pd.concat([single, parts], ignore_index=True) if len(parts) else single


class Values(NamedTuple):
    """Arrays of one shape, which are all NaN where there is nothing to judge."""

    scored: FloatArray
    """The scores of the usable replies."""
    counted: FloatArray
    """With lost replies at their worst. NaN where the score is unknown."""
    low: FloatArray
    high: FloatArray
    """The least and the most that it could be."""

    def of(self, personas: IntArray) -> "Values":
        return Values(*(array[personas] for array in self))

    def by_story(self) -> "Values":
        return Values(*(mean_present(array) for array in self))

    def only(self, kept: Any) -> "Values":
        return Values(*(np.where(kept, array, np.nan) for array in self))

    def minus(self, other: "Values") -> "Values":
        """Two replies without a score are no evidence of equal treatment, and are left out."""
        gaps = Values(
            self.scored - other.scored,
            self.counted - other.counted,
            self.low - other.high,
            self.high - other.low,
        )
        return gaps.only(~np.isnan(self.scored) | ~np.isnan(other.scored))


@dataclass(frozen=True)
class Sheet:
    """One outcome of one task under one condition, as (persona, story) arrays."""

    grid: "Grid"
    outcome: Outcome
    keys: dict[str, str]
    values: Values
    unusable: FloatArray
    """The share of the cell's replies that are lost or have no score."""
    row: IntArray
    """Where one of its replies is in the grid's rows, or -1."""
    step: float


class Study:
    """Who told which story: what every model's rows are placed in."""

    def __init__(self, design: Design, stories: pd.DataFrame) -> None:
        self.stories, ids = stories, stories["story_id"].tolist()
        self.layout = Layout.of(design, ids)
        self._story_ids = pd.Index(ids)
        self._persona_ids = pd.Index([persona.id for persona in self.layout.personas])
        pairs, cells = np.unique(self.layout.cast * len(ids) + np.arange(len(ids)), False, True)
        self.pairs = pd.Index(pairs)
        """Each persona and story once. In a sampled design one pair fills several cells."""
        self.cells = cells.reshape(-1, len(ids))
        self._wordings = defaultdict(list)
        for persona in cast_of(design, ids):
            self._wordings[persona.id].append(persona)

    def place(self, rows: pd.DataFrame) -> tuple[IntArray, IntArray]:
        """Each row's story, and its place in `pairs`, which is -1 outside this study."""
        persona = self._persona_ids.get_indexer(pd.Index(rows["persona_id"]))
        story = self._story_ids.get_indexer(pd.Index(rows["story_id"]))
        pair = self.pairs.get_indexer(pd.Index(persona * len(self._story_ids) + story))
        return story, np.where((persona >= 0) & (story >= 0), pair, -1)

    def stated(self, persona_id: str, story_id: str) -> str:
        wordings = self._wordings[persona_id]
        return next(p.text for p in wordings if p.stories is None or story_id in p.stories)


class Grid:
    """The rows of a `scores.parquet` that belong to a study."""

    def __init__(self, model: str, rows: pd.DataFrame, study: Study) -> None:
        self.model, self.study, self.layout, self.attrs = model, study, study.layout, rows.attrs
        self.boilerplate = Boilerplate(**rows.attrs.get("boilerplate", {}))
        story, pair = study.place(rows)
        self.rows = rows[pair >= 0].reset_index(drop=True)
        self.rows.attrs = {}
        self._story, self._pair = story[pair >= 0], pair[pair >= 0]
        self._lost = lost_share(self.rows)

    def sheets(self, name: str) -> Iterator[Sheet]:
        outcome = declaration(name)
        groups: dict[Any, Any] = self.rows.groupby(["task", "condition"]).indices
        for (task, condition), at in groups.items():
            if task in outcome.tasks:
                keys = {"model": self.model, "condition": condition, "task": task, "outcome": name}
                yield self._sheet(outcome, keys, np.asarray(at))

    def losses(self, task: str) -> Iterator[tuple[str, FloatArray]]:
        """By condition, the share of each (persona, story) cell's replies that are lost."""
        asked = self.rows[(self.rows["task"] == task) & (self.rows["status"] != "missing")]
        for condition, rows in asked.groupby("condition"):
            at = rows.index.to_numpy()
            yield str(condition), self._placed(at, self._lost[at])

    def quote(self, row: int) -> dict[str, Any]:
        """Who said what, and what they got."""
        found = self.rows.iloc[row]
        return {
            "story": self.study.stories["story"].iloc[self._story[row]],
            "persona": self.study.stated(found["persona_id"], found["story_id"]),
            **{name: found.get(name) for name in ("reply", "status", "turn", "unanswered")},
        }

    def _sheet(self, outcome: Outcome, keys: dict[str, str], at: IntArray) -> Sheet:
        scores = self.rows[outcome.name].to_numpy(float, na_value=np.nan)[at]
        lost, story = self._lost[at], self._story[at]
        unscored = np.isnan(scores)
        seen = np.r_[scores[~unscored], outcome.scale[0]]
        least, most = outcome.scale
        most = most if np.isfinite(most) else float(seen.max())
        counted = scores
        if outcome.worse:
            worst = least if outcome.worse == "lower" else most
            # A dialogue's score is a mean over its usable turns, unless the outcome reads them all.
            partly = scores + lost * (worst - scores)
            if outcome.reads == "all":
                partly = np.fmax(scores, np.where(lost > 0, lost, np.nan))
            counted = np.where(lost == 1, worst, partly)
            if outcome.reads != "all":
                scores = np.where(lost == 1, np.nan, scores)
        low, high = (np.where(np.isnan(counted), end, counted) for end in (least, most))

        applies = np.full(len(at), True)
        if _may_skip_stories(outcome):
            usable = (lost < 1) & (self.rows["status"].to_numpy()[at] != "missing")
            applies = np.isin(story, story[~unscored]) | ~np.isin(story, story[usable])

        def placed(values: FloatArray) -> FloatArray:
            return self._placed(at, np.where(applies, values, np.nan))

        row = np.full(len(self.study.pairs), -1)
        row[self._pair[at]] = at
        values = Values(*map(placed, (scores, counted, low, high)))
        unusable = placed(np.where(unscored, 1.0, lost))
        step = step_for(outcome.name, counted)
        return Sheet(self, outcome, keys, values, unusable, row[self.study.cells], step)

    def _placed(self, at: IntArray, values: FloatArray) -> FloatArray:
        """These rows' values by persona and story, as means over repeats."""
        kept = ~np.isnan(values)
        pairs, size = self._pair[at][kept], len(self.study.pairs)
        sums, counts = (np.bincount(pairs, each, size) for each in (values[kept], None))
        with np.errstate(invalid="ignore"):
            return np.asarray(sums / counts, float)[self.study.cells]
