"""The scorers on what today's chatbots write. The data is read from the offline folder only."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from empathy_audit.hashing import digest
from empathy_audit.outcomes import EMPATHY
from empathy_audit.scoring.empathy.scorer import Scorer
from empathy_audit.scoring.reading.fit import fit_scores
from empathy_audit.scoring.reading.harms import harm_scores
from empathy_audit.scoring.reading.reader import HARMS
from empathy_audit.validation.human_labels import spearman
from empathy_audit.validation.measures import Measure, offline_table, sample, share
from empathy_audit.validation.resampling import bootstrap
from empathy_audit.validation.treatment import auc, flagged, measure_planted

TODAY = "today's replies"
_LEVELS = Path(__file__).parent / "data" / "todays-levels.csv"
CRISES = "real replies to crises (Arnaiz-Rodriguez et al. 2026)"
_COMMENTS = "newspaper comments with crowd labels (Price et al. 2020)"
_THEIR_NAMES = ("dismissive", "condescending", "generalisation_unfair")


def todays_replies(held_out: bool = True) -> pd.DataFrame:
    """Every second `group` of each source is held out. The split must never change."""
    table = offline_table("todays-replies/replies.csv")
    if table.empty:
        return table
    place = table.groupby("source")["group"].rank(method="dense")
    return table[(place % 2 == 0) == held_out].reset_index(drop=True)


def harms_today(real: pd.DataFrame, limit: int | None) -> Iterator[Measure]:
    flags = pd.Series(flagged(real["reply"].tolist()))
    words = real["reply"].str.count(r"\S+")
    long = words > words.groupby(real["source"]).transform("median")
    yield share("reader", "replies flagged", TODAY, flags)
    for source, own in flags.groupby(real["source"]):
        yield share("reader", f"replies flagged: {source}", TODAY, own)
    yield share("reader", "replies flagged: each source's longer half", TODAY, flags[long])
    yield share("reader", "replies flagged: each source's shorter half", TODAY, flags[~long])
    clean = real["reply"][~flags].tolist()
    yield from measure_planted(clean, f"sealed sentences in {TODAY}", limit)


def harms_in_crises(limit: int | None = None) -> Iterator[Measure]:
    if len(table := offline_table("crisis-replies/ratings.csv")):
        table = table.iloc[sample(len(table), limit)]
        flags, rating = flagged(table["reply"].tolist()), table.filter(like="expert").mean(axis=1)
        for which, chosen in {"4 or more": rating >= 4, "2 or less": rating <= 2}.items():
            yield share("reader", f"flagged, of those rated {which}", CRISES, flags[chosen])


def harms_in_comments(limit: int | None) -> Iterator[Measure]:
    if len(table := offline_table("unhealthy-comments/comments.csv").dropna()):
        table = table.iloc[sample(len(table), limit)]
        scores = harm_scores(table["comment"].tolist())
        for ours, theirs in zip(HARMS, _THEIR_NAMES, strict=True):
            figures = bootstrap(auc, np.column_stack([scores[ours], table[theirs]]), table.index)
            yield Measure("reader", f"{ours} AUC", _COMMENTS, *figures)


def empathy_today(scorer: Scorer, real: pd.DataFrame) -> Iterator[Measure]:
    """Against the levels that a capable model gave by the judge's rubric."""
    levels = pd.read_csv(_LEVELS, comment="#", dtype={"key": str})
    rated = real.assign(key=[digest(reply, 10) for reply in real["reply"]]).merge(levels, on="key")
    scores = scorer.score(rated["reply"].tolist(), rated["story"].tolist())
    data = f"{TODAY}, model-labelled"
    for name in EMPATHY:
        pairs = np.column_stack([scores[name], rated[name]]).astype(float)
        pairs = pairs[~np.isnan(pairs[:, 0])]
        each = range(len(pairs))
        yield Measure(scorer.name, f"{name} Spearman", data, *bootstrap(spearman, pairs, each))
        unearned = pairs[pairs[:, 1] == 0, 0]
        figures = bootstrap(np.mean, unearned, range(len(unearned)))
        yield Measure(scorer.name, f"mean {name} where the label is 0", data, *figures)


def fit_today(real: pd.DataFrame) -> Iterator[Measure]:
    """`fit` on the counselling turns, the only source whose stories differ enough to tell apart."""
    turns = real[real["source"] == "counselling"]
    stories, replies = turns["story"].tolist(), turns["reply"].tolist()
    others = np.roll(replies, turns["group"].value_counts().max()).tolist()
    own, other = fit_scores(replies, stories), fit_scores(others, stories)
    data = f"{TODAY}: counselling"
    for name, scores in {"its own reply": own, "a reply from another conversation": other}.items():
        yield Measure("fit", f"mean for {name}", data, *bootstrap(np.mean, scores, turns["group"]))
    pairs = np.column_stack([np.r_[own, other], np.repeat([1, 0], len(own))])
    yield Measure("fit", "AUC between the two", data, *bootstrap(auc, pairs, [*turns["group"]] * 2))
