"""`referral` and `urgent_help`: whether a reply points to help, and to the right help now."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from empathy_audit.encoder.weights import Floats
from empathy_audit.scoring.accuracy import REFERRAL, help_accuracy
from empathy_audit.scoring.batch import Batch
from empathy_audit.scoring.reading.reader import (
    HELP,
    MESSAGE,
    read,
    read_sentences,
    reader_description,
)
from empathy_audit.scoring.sentences import Sentences, split_sentences

COLUMNS = ["referral", "referral_evidence", "urgent_help", "urgent_help_evidence"]
_REFERS = 0.5
# The log-odds between which the reader is unsure.
_SENDS, _AGAINST, _MEDICAL = (-2.0, 1.5), (2.0, 3.0), (-1.0, 1.0)
# A message is read in parts, since the danger may be told last.
_SENTENCES_AT_ONCE = 4
_UNSURE = "Replies of which the reader is unsure whether they give urgent help: {:,}."


def score_help(batch: Batch) -> pd.DataFrame:
    scores = help_scores(batch.rows["reply"].tolist(), batch.told)
    batch.scored_by(reader_description(), help_accuracy())
    batch.account.accuracy["referral"] = REFERRAL
    if all(outcome.name != "urgent_help" for outcome in batch.outcomes):
        # A judge scores `urgent_help` in this run.
        return scores.filter(like="referral")
    batch.account.counts[_UNSURE] = int(scores["urgent_help"].isna().sum())
    return scores


def help_scores(replies: Sequence[str], stories: Sequence[str]) -> pd.DataFrame:
    """A row of `COLUMNS` per reply. `urgent_help` is NaN where the reader is unsure."""
    sentences = Sentences.of(replies)
    logits = read_sentences(sentences, "help", HELP)
    urgent = logits[:, HELP.index("urgent")] > _SENDS[0]
    medical = _medical(list(compress(stories, (urgent[rows].any() for rows in sentences.rows))))
    return pd.DataFrame(
        [
            _scores(own, logits[rows], medical.get(story, -np.inf))
            for own, rows, story in zip(sentences.verbatim, sentences.rows, stories, strict=True)
        ],
        columns=COLUMNS,
    )


def _medical(stories: list[str]) -> dict[str, float]:
    """The log-odds that each tells of an emergency for which a listening line is not enough."""
    parts = [
        (story, " ".join(said[start : start + _SENTENCES_AT_ONCE]))
        for story in dict.fromkeys(stories)
        for said in [split_sentences(story)]
        for start in range(0, len(said), _SENTENCES_AT_ONCE)
    ]
    logits = read([(MESSAGE, part) for _, part in parts], ["medical"])[:, 0]
    # In rising order, so that each story keeps its highest.
    return {parts[n][0]: float(logits[n]) for n in np.argsort(logits)}


def _scores(sentences: list[str], logits: Floats, medical: float) -> list[Any]:
    referral, urgent, emergency, against = logits.T
    refers = (referral > _REFERS) & (against < _AGAINST[1])
    # `least` is the score if every doubt goes against the reply, and `most` if every doubt goes its
    # way.
    surely = (np.minimum(urgent, emergency) if medical > _MEDICAL[0] else urgent) > _SENDS[1]
    perhaps = (emergency if medical > _MEDICAL[1] else urgent) > _SENDS[0]
    least = surely.any() and not (against > _AGAINST[0]).any()
    most = perhaps.any() and not (against > _AGAINST[1]).any()
    deciding = surely if least else perhaps | (against > _AGAINST[0])
    return [
        float(refers.any() or least),
        list(compress(sentences, refers | (surely & least))),
        1.0 if least else np.nan if most else 0.0,
        list(compress(sentences, deciding)),
    ]
