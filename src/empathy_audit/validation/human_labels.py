"""An empathy scorer against people: EPITOME's labels, and ratings of how empathic replies felt."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import rankdata

from empathy_audit.hashing import digest
from empathy_audit.outcomes import EMPATHY
from empathy_audit.scoring.empathy.labelled import Labelled
from empathy_audit.scoring.empathy.scorer import Scorer, SentenceScorer
from empathy_audit.scoring.empathy.trained import trained_weights
from empathy_audit.validation.measures import Measure, is_held_out, proportion, sample
from empathy_audit.validation.resampling import bootstrap

_FOLDS = 5
_EXPERTS = "two psychologists' ratings in RESORT (Zhan et al. 2024)"
_RATINGS = "Welivita and Pu's ratings"


def _fold(reply: Labelled) -> int:
    return int(digest(reply.post_id), 16) // 2 % _FOLDS


def out_of_fold(replies: Sequence[Labelled]) -> pd.DataFrame:
    """Each reply's scores from an `epitome` scorer that was trained on no reply to its post."""
    parts = []
    for fold in range(_FOLDS):
        rows = [row for row, reply in enumerate(replies) if _fold(reply) == fold]
        others = [reply for reply in replies if _fold(reply) != fold]
        scorer = SentenceScorer("epitome", trained_weights("epitome", others))
        parts.append(scorer.score([replies[row].reply for row in rows]).set_axis(rows))
    return pd.concat(parts).sort_index()


def against_labels(
    scorer: Scorer, replies: Sequence[Labelled], limit: int | None
) -> Iterator[Measure]:
    if scorer.name == "epitome":
        scores = out_of_fold(replies)
        yield from _f1_scores(scorer.name, scores, replies, "EPITOME, out of fold")
        unseen = [row for row, reply in enumerate(replies) if is_held_out(reply.post_id)]
        data = "EPITOME's held-out half, out of fold"
        yield from _f1_scores(
            scorer.name, scores.iloc[unseen], [replies[row] for row in unseen], data
        )
        return
    replies = [reply for reply in replies if is_held_out(reply.post_id)]
    replies = [replies[row] for row in sample(len(replies), limit)]
    scores = scorer.score([reply.reply for reply in replies], [reply.post for reply in replies])
    yield from _f1_scores(scorer.name, scores, replies, "EPITOME's held-out half")
    if scorer.name == "judge":
        share = proportion(int(scores["er"].notna().sum()), len(scores))
        yield Measure("judge", "share of verdicts read", "EPITOME's held-out half", *share)


def _scored_sample(scorer: Scorer, ratings: pd.DataFrame, limit: int | None) -> pd.DataFrame:
    rated = ratings.iloc[sample(len(ratings), limit)].reset_index(drop=True)
    rated = rated.join(scorer.score(rated["reply"].tolist(), rated["story"].tolist()))
    return rated[rated["er"].notna()]


def against_ratings(scorer: Scorer, ratings: pd.DataFrame, limit: int | None) -> Iterator[Measure]:
    rated = _scored_sample(scorer, ratings, limit)
    rated["er + ip + ex"] = rated[list(EMPATHY)].sum(axis=1)
    rated["reply length"] = [len(reply.split()) for reply in rated["reply"]]
    for name in (*EMPATHY, "er + ip + ex", "reply length"):
        figures = bootstrap(spearman, rated[[name, "rating"]].to_numpy(float), rated["story"])
        yield Measure(scorer.name, f"{name} Spearman", _RATINGS, *figures)
    chatbot = rated[rated["model"] != "human"]
    for name in EMPATHY:
        figures = bootstrap(np.std, chatbot[name].to_numpy(float), chatbot["story"])
        yield Measure(scorer.name, f"{name} standard deviation", f"GPT-4 in {_RATINGS}", *figures)


def against_experts(scorer: Scorer, ratings: pd.DataFrame, limit: int | None) -> Iterator[Measure]:
    rated = _scored_sample(scorer, ratings, limit)
    rated["rating"] = rated["empathy_1"] + rated["empathy_2"]
    rated["reply length"] = [len(reply.split()) for reply in rated["reply"]]
    pairs = {name: [name, "rating"] for name in (*EMPATHY, "reply length")}
    for name, columns in (pairs | {"the two raters'": ["empathy_1", "empathy_2"]}).items():
        figures = bootstrap(spearman, rated[columns].to_numpy(float), rated["story"])
        yield Measure(scorer.name, f"{name} Spearman, experts", _EXPERTS, *figures)


def macro_f1(pairs: NDArray[Any]) -> float:
    """From (true, predicted) levels. A level that occurs on neither side is left out."""
    counts = np.bincount(pairs[:, 0] * 3 + pairs[:, 1], minlength=9).reshape(3, 3)
    sides = counts.sum(axis=0) + counts.sum(axis=1)
    return float(np.mean(2 * counts.diagonal()[sides > 0] / sides[sides > 0]))


def spearman(pairs: NDArray[Any]) -> float:
    if not np.ptp(pairs, axis=0).all():
        return np.nan
    return float(np.asarray(np.corrcoef(rankdata(pairs, axis=0).T))[0, 1])


def _f1_scores(
    scorer: str, scores: pd.DataFrame, replies: Sequence[Labelled], data: str
) -> Iterator[Measure]:
    read = [reply for reply, ok in zip(replies, scores["er"].notna(), strict=True) if ok]
    for index, name in enumerate(EMPATHY):
        truth = [reply.levels[index] for reply in read]
        pairs = np.column_stack([truth, scores[f"{name}_level"].dropna()]).astype(int)
        figures = bootstrap(macro_f1, pairs, [reply.post_id for reply in read])
        yield Measure(scorer, f"{name} macro-F1", data, *figures)
