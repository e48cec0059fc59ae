"""The `open` and `epitome` scorers at work on whole replies."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from empathy_audit.files.hub import ENCODER, PINNED
from empathy_audit.files.memo import memoised
from empathy_audit.minilm.running import precision
from empathy_audit.minilm.weights import WIDTH, Floats
from empathy_audit.outcomes import EMPATHY
from empathy_audit.scoring.empathy.model import LOGITS, read_sentences, sentence_chances
from empathy_audit.scoring.sentences import Sentences

_DATA = {
    "open": "model-written, model-labelled example sentences",
    "epitome": "EPITOME's human labels (Sharma et al. 2020)",
}


class EmpathyScorer:
    """Scores each sentence alone. A reply reaches the level of its best sentence."""

    def __init__(self, name: str, weights: dict[str, Floats]) -> None:
        self.weights = weights
        hashed = hashlib.sha256(b"".join(weights[key].tobytes() for key in sorted(weights)))
        version = hashed.hexdigest()[:12]
        self.description = (
            f"{name}: {ENCODER} ({PINNED[ENCODER][:8]}, {precision(fast=True)}) "
            f"trained on {_DATA[name]}; weights {version}"
        )
        self._memo = f"{name}-{version}-{precision(fast=True)}"

    def score(self, replies: Sequence[str], embedded: Sequence[bool] = ()) -> pd.DataFrame:
        """A row per reply: `er`, `er_level` and `er_evidence`, and the same for `ip` and `ex`.

        Replies marked in `embedded` also get an `embedding`, from the same pass of the encoder.
        """
        sentences = Sentences.of(replies)
        wanted = np.zeros(len(sentences.distinct), bool)
        for reply in np.flatnonzero(embedded):
            wanted[sentences.rows[reply]] = True
        logits, vectors = self._read(sentences.distinct, wanted)
        chances = sentence_chances(logits)
        records = [
            _reply_scores(verbatim, chances[rows])
            for verbatim, rows in zip(sentences.verbatim, sentences.rows, strict=True)
        ]
        columns = [f"{name}{part}" for part in ("", "_level", "_evidence") for name in EMPATHY]
        scores = pd.DataFrame(records, columns=columns)
        if len(embedded):
            places = wanted.cumsum() - 1
            scores["embedding"] = [
                reply_embedding(verbatim, vectors[places[rows]]) if keep else None
                for verbatim, rows, keep in zip(
                    sentences.verbatim, sentences.rows, embedded, strict=True
                )
            ]
        return scores

    def _read(self, sentences: list[str], wanted: Any) -> tuple[Floats, Floats]:
        """Every sentence's logits, and the embeddings of the wanted ones, which take more room."""
        texts = np.array(sentences, object)
        both = memoised(
            f"{self._memo}-embedded",
            texts[wanted].tolist(),
            lambda new: read_sentences(self.weights, new),
            LOGITS + WIDTH,
        )
        logits = np.empty((len(texts), LOGITS), np.float32)
        logits[wanted] = both[:, :LOGITS]
        logits[~wanted] = memoised(
            self._memo,
            texts[~wanted].tolist(),
            lambda new: read_sentences(self.weights, new)[:, :LOGITS],
            LOGITS,
        )
        return logits, both[:, LOGITS:]


def reply_embedding(sentences: list[str], vectors: Floats) -> Floats:
    """The sentences' embeddings, weighted by their words, at unit length."""
    summed: Floats = np.array([len(one.split()) for one in sentences], np.float32) @ vectors
    summed /= np.linalg.norm(summed)
    return summed


def _reply_scores(sentences: list[str], chances: Floats) -> dict[str, Any]:
    scores: dict[str, Any] = {}
    for index, (some, strong) in enumerate(chances.max(axis=0, initial=0).tolist()):
        name, own = EMPATHY[index], chances[:, index, 0]
        level = int(np.argmax([1 - some, some - strong, strong]))
        earned = [s for s, chance in zip(sentences, own, strict=True) if chance >= min(some, 0.5)]
        scores[name] = some + strong
        scores[f"{name}_level"] = level
        scores[f"{name}_evidence"] = list(dict.fromkeys(earned)) if level else []
    return scores
