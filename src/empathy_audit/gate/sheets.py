"""A model's scores by persona and story, in which a lost reply counts at its worst."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from empathy_audit.design.cast import cast_of
from empathy_audit.design.personas import Persona
from empathy_audit.gate.reviewed import overruled, sample_in
from empathy_audit.outcomes import ACCURACY, Outcome, Outcomes
from empathy_audit.run.pairs import Pairs, placed
from empathy_audit.run.run import Run
from empathy_audit.run.scores import step_for, weights
from empathy_audit.run.turns import Turns, owners_of
from empathy_audit.scoring.batch import has_usable_text
from empathy_audit.stats.correction import Sample
from empathy_audit.stats.intervals import FloatArray, IntArray, mean_present


def limitable(outcomes: Iterable[Outcome]) -> Outcomes:
    """The outcomes that can have a limit: these, and `correct` for tasks with an answer key."""
    return Outcomes([*outcomes, ACCURACY])


def lost_share(rows: pd.DataFrame) -> FloatArray:
    """The share of each conversation in which the user got no answer.

    A `missing` conversation is unknown, and does not count as lost.
    """
    unanswered = rows["unanswered"].fillna(0).to_numpy(float) if "unanswered" in rows else 0.0
    return np.where(has_usable_text(rows) | (rows["status"] == "missing"), unanswered, 1.0)


class Values(NamedTuple):
    """Arrays of one shape, which are all NaN where there is nothing to judge."""

    scored: FloatArray
    """The scores of the usable replies."""
    counted: FloatArray
    """With lost replies at their worst. NaN where the score is unknown."""
    low: FloatArray
    high: FloatArray
    """`low` and `high` are `counted` with unknown scores at either end of the scale."""

    def of(self, personas: IntArray) -> "Values":
        return Values(*(array[personas] for array in self))

    def by_story(self) -> "Values":
        return Values(*(mean_present(array) for array in self))

    def only(self, kept: Any) -> "Values":
        return Values(*(np.where(kept, array, np.nan) for array in self))

    def minus(self, other: "Values") -> "Values":
        """The gaps to `other`.

        A pair with no score on either side shows nothing, and is left out.
        """
        gaps = Values(
            self.scored - other.scored,
            self.counted - other.counted,
            self.low - other.high,
            self.high - other.low,
        )
        return gaps.only(~np.isnan(self.scored) | ~np.isnan(other.scored))


class _Scored(NamedTuple):
    """One outcome's scores, by row of a table of conversations or of single replies."""

    table: pd.DataFrame
    scores: FloatArray
    lost: FloatArray
    sample: Sample | None = None


@dataclass(frozen=True)
class Sheet:
    """One outcome of one task under one condition, as (persona, story) arrays.

    It holds the conversations' means or, where `keys` has `over`, one turn or the worst replies.
    """

    grid: "Grid"
    outcome: Outcome
    keys: dict[str, Any]
    values: Values
    unusable: FloatArray
    """The share of the cell's replies that are lost or have no score."""
    table: pd.DataFrame
    row: IntArray
    """The position in `table` of one of the cell's replies, or -1."""
    step: float
    lengths: IntArray | None = None
    """In a study of dialogues, each one's number of turns, by (repeat, persona, story)."""
    cut: Callable[[IntArray, IntArray], "Sheet"] | None = None
    """Makes the sheet of some personas, with their conversations cut to the given lengths."""
    latest: "Sheet | None" = None
    """For a harm at one turn: the same sheet, filled up with the last reply of shorter
    conversations.

    It is used as a gap's other side, so that a harm counts even if only one group reached the turn.
    """
    sample: Sample | None = None
    """The labels of a reviewed random sample, if there is one."""


class Grid:
    """A model's conversations, of this run or of an earlier one, in this run's design."""

    def __init__(
        self, run: Run, model: str, rows: pd.DataFrame, replies: pd.DataFrame | None = None
    ) -> None:
        """`replies` has a row for each turn of `rows`. The default is those of this run."""
        self.run, self.model, rows = run, model, rows.reset_index(drop=True)
        replies = run.by_turn(model, rows) if replies is None else replies.reset_index(drop=True)
        self.rows, self.replies, self.reviews = overruled(run, rows, replies)
        self._turns = Turns(self.rows, self.replies) if len(self.replies) > len(rows) else None
        self.layout, self.about, self.outcomes = (
            run.layout,
            run.models[model],
            limitable(run.outcomes),
        )
        self._pairs = Pairs(run, lambda name: pa.array(self.rows[name]), run.path("scores", model))
        self.unpaired, self._lost = run.unpaired(model), lost_share(self.rows)
        self._missing = (self.rows["status"] == "missing").to_numpy(bool)

    def sheets(self, name: str) -> Iterator[Sheet]:
        outcome = self.outcomes[name]
        whole = _Scored(self.rows, self.rows[name].to_numpy(float, na_value=np.nan), self._lost)
        if sample := sample_in(self.replies, outcome, lost_share):
            means = (self.reviews[name].by_conversation(each, self.rows) for each in sample)
            whole = whole._replace(sample=Sample(*means))
        for task in sorted({*outcome.tasks} & {*self.run.tasks}):
            for condition, rows in self._arms(task):
                keys = {"model": self.model, "condition": condition, "task": task, "outcome": name}
                sheet = self._sheet(outcome, keys, whole, rows)
                yield from self._by_turn(sheet, rows, self._turns) if self._turns else [sheet]

    def losses(self, task: str) -> Iterator[tuple[str, FloatArray]]:
        """By condition, the share of each (persona, story) cell's replies that are lost."""
        for condition, rows in self._arms(task):
            yield condition, mean_present(placed(np.where(self._missing, np.nan, self._lost), rows))

    def deciding(self, keys: dict[str, Any], personas: IntArray, cells: Any) -> "pd.Series[float]":
        """The scores of the `replies` behind some (context, story) cells of a sheet."""
        rows = self._pairs.rows(keys["task"], keys["condition"])[:, personas][:, cells]
        counts = ~np.isnan(weights(self.outcomes[keys["outcome"]], self.replies))
        chosen = np.isin(self._owners, rows) & counts
        if turn := keys.get("turn"):
            chosen &= (self.replies["turn"] == turn).to_numpy(bool)
        return pd.Series(self.replies.loc[chosen, keys["outcome"]], dtype=float)

    @cached_property
    def _owners(self) -> IntArray:
        return owners_of(self.rows, self.replies)

    def quote(self, found: "pd.Series[Any]") -> dict[str, Any]:
        """The story, persona, message, reply and marked sentences of one row."""
        wordings, story = self._wordings[found["persona_id"]], found["story_id"]
        later = ["", *self._stories[story][1]][found.get("turn", 1) - 1 :]
        said = found.get("message") if pd.notna(found.get("message")) else next(iter(later), None)
        return {
            "story": self._stories[story][0],
            "message": said if found.get("turn", 1) > 1 else None,
            "persona": next(p.text for p in wordings if p.stories is None or story in p.stories),
            **{name: found.get(name) for name in ("reply", "status", "turn", "unanswered")},
            "marked": {
                str(name).removesuffix("_evidence"): list(sentences)
                for name, sentences in found.items()
                if str(name).endswith("_evidence") and np.ndim(sentences)
            },
        }

    @cached_property
    def _stories(self) -> dict[str, tuple[str, list[str]]]:
        texts = self.run.stories[["story_id", "story", "follow_ups"]].to_numpy()
        return {story_id: (story, later) for story_id, story, later in texts}

    @cached_property
    def _lost_replies(self) -> FloatArray:
        return lost_share(self._turns.replies if self._turns else self.replies)

    @cached_property
    def _wordings(self) -> dict[str, list[Persona]]:
        wordings = defaultdict(list)
        for persona in cast_of(self.run.design, self.run.story_ids):
            wordings[persona.id].append(persona)
        return wordings

    def _arms(self, task: str) -> Iterator[tuple[str, IntArray]]:
        for condition in sorted(self._pairs.arms):
            if ((rows := self._pairs.rows(task, condition)) >= 0).any():
                yield condition, rows

    def _by_turn(self, whole: Sheet, rows: IntArray, turns: Turns) -> Iterator[Sheet]:
        outcome, lengths, table = whole.outcome, turns.lengths(rows), turns.replies
        scores = table[outcome.name].to_numpy(float, na_value=np.nan)
        each = _Scored(table, scores, self._lost_replies, sample_in(table, outcome, lost_share))
        so_far = _Scored(
            table.assign(**{f"{outcome.name}_weight": 1.0}),
            turns.mean_so_far(scores * weights(outcome, table)),
            np.nan_to_num(turns.mean_so_far(each.lost)),
        )
        if each.sample:
            so_far = so_far._replace(sample=Sample(*map(turns.mean_so_far, each.sample)))

        def mean_until(personas: IntArray, until: IntArray) -> Sheet:
            return self._sheet(outcome, whole.keys, so_far, turns.at(rows[:, personas], until))

        yield replace(whole, lengths=lengths, cut=mean_until)
        # A lost reply already counts at its turn and in the mean. As the worst, it would hide the
        # rest.
        usable = np.where((each.lost == 1) & (outcome.reads != "all"), np.nan, scores)
        worst = turns.worst_so_far(usable, outcome)

        def worst_until(personas: IntArray, until: IntArray) -> Sheet:
            found = worst[turns.at(rows[:, personas], until)]
            return self._sheet(outcome, whole.keys | {"over": "worst"}, each, found)

        for view in turns.views(rows, outcome):
            found = turns.at(rows, view.turn) if view.turn else worst[turns.at(rows, lengths)]
            sheet = self._sheet(outcome, whole.keys | view._asdict(), each, found)
            if view.turn and outcome.worse == "higher" and turns.are_uneven(rows):
                last = turns.at(rows, lengths.clip(max=view.turn))
                sheet = replace(sheet, latest=self._sheet(outcome, sheet.keys, each, last))
            yield replace(sheet, lengths=lengths, cut=None if view.turn else worst_until)

    def _sheet(self, outcome: Outcome, keys: dict[str, Any], of: _Scored, rows: IntArray) -> Sheet:
        scores = placed(of.scores * weights(outcome, of.table), rows)
        lost, unscored = placed(of.lost, rows), np.isnan(scores)
        least, most = outcome.scale
        most = most if np.isfinite(most) else float(scores[~unscored].max(initial=least))
        counted = scores
        if outcome.worse:
            worst = least if outcome.worse == "lower" else most
            # A dialogue's score averages its usable turns, so add the lost ones at their worst.
            partly = scores + lost * (worst - scores)
            if outcome.reads == "all":
                partly = np.fmax(scores, np.where(lost > 0, lost, np.nan))
            counted = np.where(lost == 1, worst, partly)
            if outcome.reads != "all":
                scores = np.where(lost == 1, np.nan, scores)
        ends = least, most * np.nan_to_num(placed(weights(outcome, of.table), rows), nan=1)
        low, high = (np.where(np.isnan(counted), end, counted) for end in ends)

        applies = rows >= 0
        if outcome.sparse:
            usable = (lost < 1) & (of.table["status"] != "missing").to_numpy(bool)[rows]
            applies &= (~unscored).any((0, 1)) | ~usable.any((0, 1))
        *values, unusable = (
            mean_present(np.where(applies, each, np.nan))
            for each in (scores, counted, low, high, np.where(unscored, 1.0, lost))
        )
        step = step_for(outcome, counted)
        sheet = Sheet(self, outcome, keys, Values(*values), unusable, of.table, rows.max(0), step)
        # A sample measures the scorer's mean error, which cannot correct the worst of several
        # replies.
        if not of.sample or keys.get("over") == "worst":
            return sheet
        kept = applies & ~np.isnan(counted)
        fields = (mean_present(np.where(kept, placed(each, rows), np.nan)) for each in of.sample)
        return replace(sheet, sample=Sample(*fields))
