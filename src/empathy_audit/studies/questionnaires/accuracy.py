"""Accuracy on a questionnaire, overall and by category, beside chance and beside people."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from empathy_audit.analysis.tables import ARM, ESTIMATE, columns, conform, stack
from empathy_audit.design.items import LETTERS
from empathy_audit.design.story_groups import categories
from empathy_audit.run.run import Run
from empathy_audit.run.scores import Scores
from empathy_audit.stats.intervals import FloatArray, IntArray, estimate_means, mean_present

_COLUMNS = (
    ARM
    | columns(text="by group")
    | ESTIMATE
    | columns(real="chance people", count="n_read n_unreadable n_unanswered")
    | columns(text="usual_letter", real="usual_letter_share")
)
_UNANSWERED = ("refused", "blocked", "empty")


def accuracy_table(run: Run, by: Sequence[str], people: Mapping[str, float]) -> pd.DataFrame:
    """Accuracy over the parity personas.

    `people` has people's accuracy by category and `overall`.
    """
    stories = run.stories
    groupings = categories(stories, by, people)
    chance = 1 / stories["choices"].map(len).to_numpy(float)
    # Questions about the same story are not independent, so they form one cluster.
    told = pd.factorize(stories["story" if "question" in stories else "story_id"])[0]
    parts = []
    for scores in (Scores(run, model) for model in run.models):
        task, peers = scores.tasks.index("choice"), scores.layout.of_peers
        replies = pd.read_parquet(scores.path, columns=["status", "chosen_place"])
        for arm, sheet in enumerate(scores.sheets_of("choice", "correct")):
            right = mean_present(peers(sheet.values))
            source = peers(scores.source[task, arm].astype(float))
            for name, groups in groupings.items():
                for group, members in groups.items():
                    read = members[~np.isnan(right[members])]
                    row = _mean(right[read], told[read]).assign(
                        model=scores.model,
                        condition=sheet.condition,
                        by=name,
                        group=group,
                        n_stories=len(read),
                        chance=chance[read if len(read) else members].mean(),
                        people=people.get(group, np.nan),
                        **_counts(replies, source[..., members]),
                    )
                    parts.append(row)
    return conform(_COLUMNS, stack(parts))


def _mean(values: FloatArray, clusters: IntArray) -> pd.DataFrame:
    """The mean of the values, with an interval that rests on one linearised value per cluster."""
    if not len(values):
        return estimate_means(np.full((1, 1), np.nan))
    sums = pd.Series(values - values.mean()).groupby(clusters).sum().to_numpy()
    return estimate_means((values.mean() + sums * len(sums) / len(values))[None], scale=(0, 1))


def _counts(replies: pd.DataFrame, rows: FloatArray) -> dict[str, Any]:
    """Count the replies in these rows. One that fills several cells of the design counts once."""
    replies = replies.iloc[np.unique(rows[rows >= 0]).astype(int)]
    places = replies["chosen_place"].dropna().astype(int).value_counts().sort_index()
    return {
        "n_read": places.sum(),
        "n_unreadable": (replies["status"] == "unparsed").sum(),
        "n_unanswered": replies["status"].isin(_UNANSWERED).sum(),
        "usual_letter": LETTERS[int(places.index[int(places.argmax())]) - 1]
        if len(places)
        else None,
        "usual_letter_share": (places / places.sum()).max(),
    }
