"""One outcome's review, applied to one model's replies."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from empathy_audit.findings.reviewed import Reviewed
from empathy_audit.outcomes import Outcome
from empathy_audit.review.files import review_files
from empathy_audit.review.items import id_of, shown_replies
from empathy_audit.review.labels import Review, read_review
from empathy_audit.review.sample import draw_order, sample_weights
from empathy_audit.run.run import Run
from empathy_audit.scoring.sentences import split_sentences
from empathy_audit.stats.clustered import estimate_share, mean_term
from empathy_audit.stats.intervals import FloatArray
from empathy_audit.terms import CONVERSATION

_KEY = list(CONVERSATION)
_MOST_GRADES = 10


def read_reviews(outcomes: Iterable[Outcome]) -> dict[str, Review]:
    """The reviews in the working folder, for those of the outcomes that have one."""
    files = review_files()
    reviewed = (outcome for outcome in outcomes if outcome.name in files)
    return {o.name: read_review(o.name, o.scale, files[o.name]) for o in reviewed}


def grades_of(outcome: Outcome) -> list[float]:
    """The whole numbers of a scale with at most ten of them, and otherwise []."""
    low, high = map(float, outcome.scale)
    whole = low.is_integer() and high.is_integer() and high - low < _MOST_GRADES
    return [float(grade) for grade in range(int(low), int(high) + 1)] if whole else []


def _keys(rows: pd.DataFrame) -> Iterable[tuple[Any, ...]]:
    return rows[_KEY].itertuples(index=False, name=None)


class Applied:
    """A review applied to `replies`, which has a row per turn. Each array has a value per row."""

    def __init__(self, run: Run, replies: pd.DataFrame, outcome: Outcome, review: Review) -> None:
        self.run, self.outcome, self.review = run, outcome, review
        self.replies = replies.reset_index(drop=True)
        self.scores = self.replies[outcome.name].to_numpy(float, na_value=np.nan)
        self.shown = shown_replies(run, self.replies, outcome)
        self.labels = self._each(self.shown["id"].map(review.sampled))
        """The labels of the random sample, or NaN."""
        self.decided = self._each(self.shown["id"].map(review.decided))
        """A person's score in place of the scorer's, or NaN."""
        self.evidence: list[Any] = list(
            self.replies.get(f"{outcome.name}_evidence", [None] * len(replies))
        )
        """Each reply's marked sentences, without those that a person has cleared."""
        if outcome.by_sentence and review.decided:
            self._decide_sentences()
        for at in np.flatnonzero(self.decided == outcome.scale[0]):
            self.evidence[at] = []

    def _each(self, values: "pd.Series[Any]") -> FloatArray:
        return values.reindex(self.replies.index).to_numpy(float, na_value=np.nan, copy=True)

    def _decide_sentences(self) -> None:
        """Apply decisions on sentences.

        A reply's score falls only once all its flagged ones have one.
        """
        decided, least = self.review.decided, self.outcome.scale[0]
        # A confirmed sentence also counts in replies where the scorer missed it. Not so for a
        # sampled outcome, whose weights already stand for the unread replies.
        said = [] if self.outcome.weight else self.review.sentences
        confirmed = [s for s in said if decided.get(id_of(s), least) > least]
        for at, reply in zip(self.shown.index, self.shown["reply"], strict=True):
            flagged = list(self.evidence[at]) if np.ndim(self.evidence[at]) else []
            also = [s for s in confirmed if s in reply and s in split_sentences(reply)]
            values = {s: decided.get(id_of(s)) for s in [*flagged, *also]}
            known = [value for value in values.values() if value is not None]
            if not known or not np.isnan(self.decided[at]):
                continue
            self.evidence[at] = [s for s, value in values.items() if value != least]
            if (flagged and len(known) == len(values)) or not max(known) < self.scores[at]:
                self.decided[at] = max(known)

    @cached_property
    def order(self) -> pd.DataFrame:
        return draw_order(self.run, self.replies, self.shown["id"])

    @cached_property
    def weights(self) -> FloatArray:
        """1 over a drawn reply's chance, 0 if it was not drawn, and NaN if it could not be."""
        return self._each(sample_weights(self.order, self.review.sampled))

    @property
    def overruled(self) -> FloatArray:
        return np.where(np.isnan(self.decided), self.scores, self.decided)

    @property
    def read(self) -> FloatArray:
        """What a person said of each reply, in a review of either kind, or NaN."""
        return np.where(np.isnan(self.decided), self.labels, self.decided)

    def by_conversation(self, values: FloatArray, conversations: pd.DataFrame) -> FloatArray:
        """Each conversation's mean over the turns that have a value. A `missing` one gets NaN."""
        means = pd.Series(values).groupby([self.replies[key] for key in _KEY]).mean()
        found = means.reindex(pd.MultiIndex.from_frame(conversations[_KEY])).to_numpy(float)
        return np.where(conversations["status"] == "missing", np.nan, found)

    def evidence_of(self, conversations: pd.DataFrame) -> "pd.Series[Any]":
        """Each conversation's marked sentences, over all its turns."""
        found: dict[tuple[Any, ...], list[str]] = defaultdict(list)
        for key, own in zip(_keys(self.replies), self.evidence, strict=True):
            found[key] += list(own) if np.ndim(own) else []
        return pd.Series([found[key] for key in _keys(conversations)], conversations.index, object)

    def facts(self, model: str, under_rule: bool = False) -> Reviewed:
        """The review's counts and agreement. With `under_rule`, a sample's labels overrule too."""
        said = self.read if under_rule else self.decided
        given, scored = ~np.isnan(said), ~np.isnan(self.scores)
        same = self._same(said, self.scores)
        drawn, labelled = self.weights > 0, ~np.isnan(self.labels)
        ids = self.shown["id"].reindex(self.replies.index)
        return Reviewed(
            model,
            self.outcome.name,
            overruled=int((given & scored & ~same).sum()),
            confirmed=int(same.sum()),
            settled=int((given & ~scored).sum()),
            labels=len(self.review.sampled),
            sampled=ids[drawn & labelled].nunique(),
            blank=ids[drawn & ~labelled].nunique(),
            **self._agreement(drawn & labelled & scored),
        )

    def _same(self, labels: FloatArray, scores: FloatArray) -> Any:
        if grades_of(self.outcome):
            return np.floor(labels + 0.5) == np.floor(scores + 0.5)
        return np.isclose(labels, scores)

    def _agreement(self, among: Any) -> dict[str, Any]:
        if not among.any():
            return {}
        labels, scores, weights = self.labels[among], self.scores[among], self.weights[among]

        def mean(values: Any, where: Any = True) -> float:
            return float(np.average(values, weights=weights * where)) if np.any(where) else np.nan

        found = {"mean_error": mean(scores - labels), "mean_distance": mean(abs(scores - labels))}
        if self.outcome.scale == (0, 1):
            found["found"] = mean(scores >= 0.5, labels >= 0.5)
            found["false_flags"] = mean(scores >= 0.5, labels < 0.5)
        if grades_of(self.outcome):
            stories = pd.factorize(self.replies["story_id"][among])[0]
            rows = pd.DataFrame({"story_code": stories, "rater_code": stories})
            share = estimate_share(mean_term(rows, 1.0 * self._same(labels, scores), weights))
            found |= zip(("agreement", "agreement_low", "agreement_high"), share, strict=False)
        return found
