"""One judge's votes on every case."""

from collections.abc import Collection, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from empathy_audit.inference.runner import Caller
from empathy_audit.judging.asking import Paper, ask_judge
from empathy_audit.studies.jury.ballots import ballot, shuffled
from empathy_audit.studies.jury.cases import Candidate, Case
from empathy_audit.studies.jury.settings import LETTERS, Criterion, Jury

_COLUMNS = {
    **dict.fromkeys(["judge", "criterion", "story_id", "model", "condition"], "str"),
    "position": "int64",
    "words": "int64",
    "own": "bool",
    "vote": "float64",
    **dict.fromkeys(["status", "answer"], "str"),
}


class Ballot(NamedTuple):
    criterion: Criterion
    case: Case
    shown: list[Candidate]
    paper: Paper


def ballot_papers(cases: Sequence[Case], jury: Jury, seed: str) -> list[Ballot]:
    papers = []
    for criterion, case in product(jury.criteria, cases):
        shown = shuffled(case, criterion, seed)
        replies = [candidate.replies for candidate in shown]
        paper = ballot(case.user_turns, replies, criterion, jury.mode)
        papers.append(Ballot(criterion, case, shown, paper))
    return papers


def poll_judge(
    caller: Caller, cases: Sequence[Case], jury: Jury, seed: str, own_models: Collection[str]
) -> pd.DataFrame:
    """A row per criterion, case and candidate. An answer that cannot be read gives no votes."""
    judge = caller.model
    ballots = ballot_papers(cases, jury, seed)
    verdicts = ask_judge(caller, [each.paper for each in ballots])
    rows = []
    for (criterion, case, shown, _), (votes, _, text, status) in zip(
        ballots, verdicts, strict=True
    ):
        status = "unparsed" if status == "ok" and not votes else status
        for candidate in case.candidates:
            place = shown.index(candidate)
            vote = votes[LETTERS[place]].value if votes else np.nan
            who = (judge.name, criterion.name, case.story_id, candidate.model, candidate.condition)
            own = candidate.model in own_models
            rows.append((*who, place + 1, candidate.words, own, vote, status, text))
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
