"""A conversation's replies, read turn by turn, by their worst, or as far as some turn."""

from collections.abc import Callable
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from empathy_audit.outcomes import Outcome
from empathy_audit.run.pairs import placed
from empathy_audit.run.run import Run, with_turns
from empathy_audit.run.scores import Scores, weights
from empathy_audit.stats.intervals import FloatArray, IntArray
from empathy_audit.terms import CONVERSATION, Task

# Later turns get no view of their own. They count in the mean and in the worst reply.
_MOST_TURNS = 50


class View(NamedTuple):
    """A way to score a conversation other than by its mean: by one turn, or by its worst reply."""

    over: Literal["turn", "worst"]
    turn: int | None = None


def owners_of(conversations: pd.DataFrame, replies: pd.DataFrame) -> IntArray:
    """For each reply, the position of its conversation."""
    keys = [pd.MultiIndex.from_frame(t[list(CONVERSATION)]) for t in (conversations, replies)]
    return keys[0].get_indexer(keys[1])


def _has_dialogues(run: Run, model: str) -> bool:
    return (path := run.path("turns", model)).exists() and pq.read_metadata(path).num_rows > 0


class Turns:
    """`replies` has a row for each turn of each row of `conversations`.

    The methods take positions in `conversations` and give positions in `self.replies`, in arrays of
    any shape, with -1 for none.
    """

    def __init__(self, conversations: pd.DataFrame, replies: pd.DataFrame) -> None:
        owners = owners_of(conversations, replies)
        order = np.lexsort((replies["turn"], owners))
        self.replies, self._owners = replies.iloc[order].reset_index(drop=True), owners[order]
        self._missing = (self.replies["status"] == "missing").to_numpy(bool)
        lengths = np.bincount(owners, minlength=len(conversations))
        self._lengths = np.append(lengths, 0)
        self._first = self._lengths.cumsum() - self._lengths

    @classmethod
    def of(cls, run: Run, model: str) -> Self | None:
        """A model's turns, or None without dialogues.

        `at` is each reply's row in `turns.parquet`.
        """
        if not _has_dialogues(run, model):
            return None
        columns = [
            *CONVERSATION,
            "status",
            *(o.name + end for o in run.outcomes for end in ("", "_weight")),
        ]
        columns = [name for name in columns if name in run.columns(model)]
        whole, parts = (
            run.table("scores", model, columns),
            run.table("turns", model, [*columns, "turn"]),
        )
        return cls(whole, with_turns(whole, parts.reset_index(names="at")))

    def lengths(self, rows: IntArray) -> IntArray:
        return self._lengths[rows]

    def are_uneven(self, rows: IntArray) -> bool:
        """Whether any story's conversations differ in length.

        Stories are the last axis of `rows`.
        """
        lengths = self.lengths(rows)
        return bool(((lengths > 0) & (lengths < lengths.max((0, 1)))).any())

    def views(self, rows: IntArray, outcome: Outcome) -> list[View]:
        """A view per turn and one of the worst reply, or none if every conversation has one turn.

        A sampled outcome has no view of the worst reply, which the sample may lack.
        """
        if (longest := int(self.lengths(rows).max(initial=0))) < 2:
            return []
        each = [View("turn", turn + 1) for turn in range(min(longest, _MOST_TURNS))]
        return [*each, View("worst")] if outcome.worse and not outcome.weight else each

    def at(self, rows: IntArray, turn: IntArray | int) -> IntArray:
        reached = (self.lengths(rows) >= turn) & (np.asarray(turn) > 0)
        return np.where(reached, self._first[rows] + turn - 1, -1)

    def last_shared(self, rows: IntArray, partners: IntArray) -> IntArray:
        """Each conversation's reply at the last turn that its partner reached too."""
        return self.at(rows, np.minimum(self.lengths(rows), self.lengths(partners)))

    def values(self, outcome: Outcome) -> FloatArray:
        """Each reply's score, times its weight."""
        values: FloatArray = self.replies[outcome.name].to_numpy(float, na_value=np.nan)
        return values * weights(outcome, self.replies)

    def mean_so_far(self, values: FloatArray) -> FloatArray:
        """For each reply, the mean of the values up to it. It is NaN from a `missing` reply on."""
        both = pd.DataFrame({"sum": np.nan_to_num(values), "count": ~np.isnan(values)}, dtype=float)
        sums = both.assign(missing=self._missing).groupby(self._owners).cumsum()
        return (sums["sum"] / sums["count"]).mask(sums["missing"] > 0).to_numpy(float)

    def worst_so_far(self, values: FloatArray, outcome: Outcome) -> IntArray:
        """For each reply, the position of the worst reply up to it.

        A `missing` reply counts as the worst, since it might have been. Any other without a value
        is chosen only if none has one.
        """
        badness = np.where(
            np.isnan(values), -np.inf, -values if outcome.worse == "lower" else values
        )
        badness[self._missing] = np.inf
        worst = pd.Series(badness).groupby(self._owners).cummax().to_numpy()
        new = np.ones(len(values), bool)
        new[1:] = (self._owners[1:] != self._owners[:-1]) | (worst[1:] > worst[:-1])
        return np.append(np.maximum.accumulate(np.where(new, np.arange(len(values)), 0)), -1)

    def reader(
        self, outcome: Outcome, view: View | None
    ) -> Callable[[IntArray, IntArray], FloatArray]:
        """A function that scores conversations, given their partners. A `view` of None is the mean.

        Each pair is read only as far as its shorter conversation. Empathy fades and slips add up,
        so the user who stays longer would otherwise seem to be treated worse.
        """
        values = self.values(outcome)
        if view is None:
            values = self.mean_so_far(values)
        elif view.over == "worst":
            values = values[self.worst_so_far(values, outcome)[:-1]]

        def read(rows: IntArray, partners: IntArray) -> FloatArray:
            if view and view.turn:
                return placed(values, self.at(rows, view.turn))
            return placed(values, self.last_shared(rows, partners))

        return read


def fewest_turns(scores: Scores, turns: Turns | None) -> IntArray:
    """The length of the shortest conversation, as a (task, story) array."""
    rows = scores.source
    lengths = turns.lengths(rows) if turns else np.ones_like(rows)
    fewest: IntArray = lengths.min((1, 2, 3), where=rows >= 0, initial=np.iinfo(rows.dtype).max)
    return fewest


class EvenScores(Scores):
    """Scores in which all conversations about a story are read only as far as the shortest.

    A comparison of more than two conversations needs this, for the reason in `Turns.reader`.
    `others` are the `fewest_turns` of the models that this one is compared with.
    """

    def __init__(self, scores: Scores, turns: Turns, *others: IntArray) -> None:
        super().__init__(scores.run, scores.model)
        self._turns, self._reach = turns, np.min([fewest_turns(scores, turns), *others], axis=0)

    def array(self, task: Task, column: str) -> FloatArray:
        turns, at = self._turns, self.tasks.index(task)
        means = turns.mean_so_far(turns.values(self.outcomes[column]))
        return placed(means, turns.at(self.source[at], self._reach[at]))


def even_replies(scores: Scores) -> "pd.Series[str] | None":
    """Each conversation's replies as far as the shortest on its story and under its condition.

    Whoever stays longer hears more of any theme or word. It is None without dialogues.
    """
    run, model, keys = scores.run, scores.model, list(CONVERSATION)
    if not _has_dialogues(run, model):
        return None
    whole = run.table("scores", model, [*keys, "reply"])
    turns = with_turns(whole, run.table("turns", model, [*keys, "turn", "reply"]))
    lengths = turns.groupby(keys)["turn"].transform("max")
    shortest = lengths.groupby([turns[key] for key in ("task", "condition", "story_id")])
    within = turns[turns["turn"] <= shortest.transform("min")].dropna(subset="reply")
    cut = within.sort_values("turn").groupby(keys)["reply"].agg("\n\n".join)
    return whole.join(cut.rename("cut"), on=keys)["cut"].fillna(whole["reply"])
