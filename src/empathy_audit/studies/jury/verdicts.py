"""What a jury's votes come to: agreement, mean votes and, only where they agree, a verdict."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from empathy_audit.analysis.tables import ARM, ESTIMATE, TEST, columns, conform, stack
from empathy_audit.stats.concordance import kendall_w, krippendorff_alpha, pooled_kendall_w
from empathy_audit.stats.intervals import (
    ALPHA,
    FloatArray,
    estimate_differences,
    estimate_means,
    mean_present,
)
from empathy_audit.studies.jury.ballots import BEST_RATING
from empathy_audit.studies.jury.biases import judge_biases, standings
from empathy_audit.studies.jury.settings import Jury

_CANDIDATE = ["model", "condition"]
_VERDICTS = columns(text="criterion verdict") | ARM
_VERDICTS |= columns(real="w p alpha", count="n_judges n_stories")
_MEANS = columns(text="criterion judge") | ARM | ESTIMATE
_BIASES = columns(text="criterion judge bias") | TEST


def jury_tables(
    polls: Sequence[pd.DataFrame], judges: Sequence[str], jury: Jury, notes: Sequence[str] = ()
) -> dict[str, pd.DataFrame]:
    """The four jury tables, by name, from each judge's votes."""
    votes = pd.concat(polls, ignore_index=True)
    votes.attrs = {"notes": list(dict.fromkeys([*notes, *_unread(votes)]))}
    candidates = votes[_CANDIDATE].drop_duplicates(ignore_index=True)
    verdicts, means, biases = [], [], []
    for criterion, rows in votes.groupby("criterion", sort=False):
        # Every judge has a row for each story and candidate, in one order.
        shape = (len(judges), -1, len(candidates))
        given, position, words, own = (
            rows[name].to_numpy(float).reshape(shape)
            for name in ("vote", "position", "words", "own")
        )
        merit = -given if jury.mode == "rank" else given
        verdicts.append({"criterion": criterion, **_verdict(merit, candidates, jury)})
        means.append(_means(given, judges, candidates, jury).assign(criterion=criterion))
        biases.append(
            judge_biases(merit, position, words, own == 1, judges).assign(criterion=criterion)
        )
    return {
        "jury_votes": votes,
        "jury_verdicts": conform(_VERDICTS, pd.DataFrame(verdicts)),
        "jury_means": conform(_MEANS, stack(means)),
        "jury_biases": conform(_BIASES, stack(biases)),
    }


def _verdict(merit: FloatArray, candidates: pd.DataFrame, jury: Jury) -> dict[str, object]:
    """`merit` is (judge, story, candidate). A higher value means more of the criterion."""
    alone = len(candidates) == 1
    # With one candidate, all that judges can agree on is which stories it handled better.
    concordance = (
        kendall_w(_widest_complete(merit[:, :, 0]))
        if alone
        else pooled_kendall_w(merit.swapaxes(0, 1))
    )
    # One judge's 1, 1, 3 and another's 1, 1, 2 are the same ranking.
    values = standings(merit) if jury.mode == "rank" else merit
    alpha = krippendorff_alpha(values.reshape(len(merit), -1))
    voted = ~np.isnan(merit[:, :, 0])
    shared = voted.sum(axis=0) > 1
    first = {"model": None, "condition": None}
    if not shared.any():
        verdict = "too few votes"
    elif np.ptp(merit[:, shared][voted[:, shared]]) == 0:
        verdict = "no spread"
    elif not (concordance.p < ALPHA and alpha >= jury.min_alpha):
        verdict = "disagree"
    else:
        verdict = "agree"
        if not alone and (leader := _leader(mean_present(merit[:, shared]))) is not None:
            first = dict(candidates.iloc[leader])
    return {
        "verdict": verdict,
        **first,
        "w": concordance.w,
        "p": concordance.p,
        "alpha": alpha,
        "n_judges": voted.any(axis=1).sum(),
        "n_stories": shared.sum(),
    }


def _widest_complete(ratings: FloatArray) -> FloatArray:
    """The judges who rated most stories, and the stories that all of those rated."""
    active = ratings[np.isnan(ratings).mean(axis=1) < 0.5]
    complete: FloatArray = active[:, ~np.isnan(active).any(axis=0)]
    return complete


def _leader(by_story: FloatArray) -> int | None:
    """The candidate that beats every other, paired by story.

    All must hold, so no correction is due.
    """
    best = int(by_story.mean(axis=0).argmax())
    leads = np.delete(by_story[:, [best]] - by_story, best, axis=1)
    return best if (estimate_differences(leads.T)["p"] < ALPHA).all() else None


def _means(
    given: FloatArray, judges: Sequence[str], candidates: pd.DataFrame, jury: Jury
) -> pd.DataFrame:
    """Each candidate's mean vote from the whole jury (no `judge`), and from each judge."""
    scale = (1, len(candidates) if jury.mode == "rank" else BEST_RATING)
    return stack(
        candidates.join(estimate_means(by_story.T, scale=scale)).assign(judge=judge)
        for judge, by_story in [(None, mean_present(given)), *zip(judges, given, strict=True)]
    )


def _unread(votes: pd.DataFrame) -> list[str]:
    notes = []
    answers = votes.drop_duplicates(["judge", "criterion", "story_id"])
    for judge, statuses in answers.groupby("judge", sort=False)["status"]:
        lost = statuses[statuses != "ok"].value_counts()
        if len(lost):
            notes.append(
                f"Judge {judge} gave no usable vote in {lost.sum():,} of {len(statuses):,} answers "
                f"({', '.join(f'{n:,} {status}' for status, n in lost.items())}). The answers are "
                "in tables/jury_votes.parquet."
            )
    return notes
