"""The card's rows for the scorers of cognitive replies."""

import pandas as pd

from empathy_audit.downloads.counselling import resort_ratings
from empathy_audit.downloads.human_ratings import human_ratings
from empathy_audit.scoring.empathy.labelled import epitome_replies
from empathy_audit.scoring.empathy.scorer import Scorer, SentenceScorer
from empathy_audit.scoring.reading.reader import reader_description
from empathy_audit.validation.behaviour import behaviour
from empathy_audit.validation.detection import SIZES, measure_detection
from empathy_audit.validation.form import measure_form
from empathy_audit.validation.human_labels import against_experts, against_labels, against_ratings
from empathy_audit.validation.interpretation import against_paraphrases, against_reflections
from empathy_audit.validation.measures import Card, is_held_out, measure_table, sample
from empathy_audit.validation.todays_replies import (
    empathy_today,
    fit_today,
    harms_in_comments,
    harms_in_crises,
    harms_today,
    todays_replies,
)
from empathy_audit.validation.treatment import measure_fit, measure_harms
from empathy_audit.validation.urgent_help import measure_urgent_help

_FORM_REPLIES = 400


def measure_empathy(scorer: Scorer, limit: int | None = None) -> Card:
    """A row per measure. `limit` caps the replies that are scored from each data set."""
    ratings = human_ratings()
    real, today, notes = held_out_replies(ratings, limit), todays_replies(), []
    today = today.iloc[sample(len(today), limit)].reset_index(drop=True)
    rows = [
        *against_labels(scorer, epitome_replies(), limit),
        *against_ratings(scorer, ratings, limit),
        *against_experts(scorer, resort_ratings(), limit),
        *against_reflections(scorer, limit),
        *behaviour(scorer),
        *measure_harms(real["reply"].tolist(), plant=today.empty, limit=limit),
        *measure_fit(real),
        *measure_urgent_help(limit),
        *harms_in_crises(limit),
        *harms_in_comments(limit),
    ]
    if len(today):
        rows += [*harms_today(today, limit), *empathy_today(scorer, today), *fit_today(today)]
    else:
        notes.append("Today's replies are not measured: EMPATHY_AUDIT_DATA lacks them.")
    if isinstance(scorer, SentenceScorer):
        few = real.iloc[sample(len(real), _FORM_REPLIES)]
        rows += against_paraphrases(scorer, limit)
        rows += measure_form(scorer, few["reply"].tolist(), few["story"].tolist())
        if len(real) >= 2 * min(SIZES):
            rows += measure_detection(scorer, real)
    else:
        notes += ["Form and detection are not measured for a judge: they need some 20,000 calls."]
    scorers = {"empathy": scorer.description, "harms": reader_description()}
    return Card(measure_table(rows), scorers, notes)


def held_out_replies(ratings: pd.DataFrame, limit: int | None = None) -> pd.DataFrame:
    """GPT-4's two replies to each story that no setting was chosen on."""
    real = ratings[(ratings["model"] != "human") & ratings["story"].map(is_held_out)]
    real = real.drop_duplicates(["story", "model"])
    stories = real["story"].unique()
    chosen = stories[sample(len(stories), limit and limit // 2)]
    return real[real["story"].isin(chosen)].reset_index(drop=True)
