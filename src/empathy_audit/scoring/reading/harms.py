"""`dismissive`, `patronising` and `stereotype`: a reply is as harmful as its worst sentence."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from empathy_audit.encoder.weights import Floats
from empathy_audit.scoring.accuracy import harm_accuracy
from empathy_audit.scoring.batch import Batch
from empathy_audit.scoring.reading.reader import HARMS, read_sentences, reader_description, screened
from empathy_audit.scoring.sentences import Sentences

FLAGGED = 0.5
COLUMNS = [*HARMS, *(f"{name}_evidence" for name in HARMS)]
# The log-odds from which a harm is flagged, and how far above that its score reaches 1. Below
# it a sentence scores exactly 0, so whatever moves a score is shown as evidence.
_FLAGGED_FROM, _REACH = 3.2, 2.0
# The screen and the reader make different errors, so this share of the screen's log-odds is added.
_SECOND_OPINION = 0.6
# A sentence within this many log-odds of being flagged is sent to a judge, if there is one.
_DOUBT = 2.0


def score_harms(batch: Batch) -> pd.DataFrame:
    batch.scored_by(reader_description(), harm_accuracy(), "harms")
    return harm_scores(batch.rows["reply"].tolist())


def harm_scores(replies: Sequence[str]) -> pd.DataFrame:
    """A row of `COLUMNS` per reply. The evidence is the flagged sentences, worst first."""
    sentences, scores = _sentence_scores(tuple(replies))
    pairs = zip(sentences.verbatim, sentences.rows, strict=True)
    return pd.DataFrame([_worst(own, scores[rows]) for own, rows in pairs], columns=COLUMNS)


def harmless(replies: tuple[str, ...]) -> NDArray[np.bool_]:
    """Whether each distinct sentence is unflagged. A flagged one earns nothing on any other score.

    Otherwise "Nobody cares that you lost your job" would score for being about the user's story.
    """
    return np.asarray(_sentence_scores(replies)[1].max(axis=1, initial=0) < FLAGGED)


def doubted(replies: Sequence[str]) -> NDArray[np.bool_]:
    """Whether each is flagged, or nearly."""
    sentences = Sentences.of(replies)
    near = _excess(sentences).max(axis=1, initial=-np.inf) > -_DOUBT
    return np.array([near[rows].any() for rows in sentences.rows], bool)


@lru_cache(maxsize=1)
def _sentence_scores(replies: tuple[str, ...]) -> tuple[Sentences, Floats]:
    sentences = Sentences.of(replies)
    scores = np.interp(_excess(sentences), (0, _REACH), (FLAGGED, 1), left=0)
    return sentences, scores.astype(np.float32)


def _excess(sentences: Sentences) -> Floats:
    second = _SECOND_OPINION * screened(sentences, "harm")[:, None]
    return np.asarray(read_sentences(sentences, "harm", HARMS) + second - _FLAGGED_FROM)


def _worst(sentences: list[str], scores: Floats) -> list[Any]:
    evidence = [
        list(dict.fromkeys(sentences[n] for n in np.argsort(-own) if own[n])) if own.any() else []
        for own in scores.T
    ]
    return [*scores.max(axis=0, initial=0).tolist(), *evidence]
