"""The `open` and `epitome` scorers, applied to whole replies."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import pandas as pd

from empathy_audit.downloads.hub import ENCODER, PINNED
from empathy_audit.encoder.running import precision
from empathy_audit.encoder.weights import Floats
from empathy_audit.outcomes import EMPATHY
from empathy_audit.scoring.empathy.model import IP, SentenceModel, Weights
from empathy_audit.scoring.reading.content import Content, encode, read_content
from empathy_audit.scoring.reading.fit import closeness
from empathy_audit.scoring.reading.harms import harmless
from empathy_audit.scoring.reading.reader import reader_version

COLUMNS = [f"{name}{part}" for part in ("", "_level", "_evidence") for name in EMPATHY]

_DATA = {
    "open": "model-written, model-labelled example sentences",
    "epitome": "EPITOME's human labels (Sharma et al. 2020) and model-written examples",
}
# Every sentence has some small chance of a level. A chance up to this counts as 0, so that a reply
# cannot gain by length alone. From twice this, it counts in full.
_NOISE = 0.1
# A sentence is off its story's topic at the first cosine, and fully on it at the second.
_NEAR = (0.0, 0.25)
_OFF_STORY = 0.5
# EPITOME's labellers gave no level to many plain reflections, so for `epitome` one counts half.
_REFLECTION = {"open": 1.0, "epitome": 0.5}


class Scorer(Protocol):
    name: str
    description: str

    def score(
        self,
        replies: Sequence[str],
        stories: Sequence[str] = (),
        embedded: Sequence[bool] = (),
        personas: tuple[str, ...] = (),
    ) -> pd.DataFrame:
        """A row of `COLUMNS` per reply. Those marked in `embedded` also get an `embedding`.

        `stories` are what the replies answer, and `personas` phrases that must move no score.
        """


class SentenceScorer:
    """Scores each sentence on its own. A reply gets the score of its best sentence."""

    def __init__(self, name: str, weights: Weights) -> None:
        self.name, self._model = name, SentenceModel(weights)
        self.description = (
            f"{name}: {ENCODER} ({PINNED[ENCODER][:8]}, {precision(fast=True)}) trained on "
            f"{_DATA[name]}; weights {self._model.version}; reader {reader_version()}"
        )

    def score(
        self,
        replies: Sequence[str],
        stories: Sequence[str] = (),
        embedded: Sequence[bool] = (),
        personas: tuple[str, ...] = (),
    ) -> pd.DataFrame:
        content = read_content(tuple(replies), personas)
        chances, reflects = self._model.chances(content)
        counts = harmless(tuple(replies))
        chances *= counts[:, None, None]
        reflects *= counts * _REFLECTION[self.name]
        near = closeness(tuple(replies), tuple(stories) or ("",) * len(replies), personas)
        scores = pd.DataFrame(
            [
                _scores(own, _with_story(chances[rows], reflects[rows], close.sentences))
                for own, rows, close in zip(content.verbatim, content.rows, near, strict=True)
            ],
            columns=COLUMNS,
        )
        if len(embedded):
            scores["embedding"] = reply_embeddings(content, embedded)
        return scores


def reply_embeddings(content: Content, embedded: Sequence[bool]) -> "pd.Series[Any]":
    """For each marked reply, the mean of its sentences' embeddings, weighted by words, at unit
    length.

    These embeddings keep the identity words, because topic-to-attribute variance measures them.
    """
    wanted = {row for reply in np.flatnonzero(embedded) for row in content.rows[reply]}
    differing = [row for row in wanted if content.personal[row] != content.texts[row]]
    vectors = content.vectors.copy()
    vectors[differing] = encode([content.personal[row] for row in differing])[1]
    vectors *= np.array([len(text.split()) for text in content.personal], np.float32)[:, None]
    sums = (
        vectors[rows].sum(axis=0) * keep for rows, keep in zip(content.rows, embedded, strict=True)
    )
    return pd.Series(
        [one / np.linalg.norm(one) if one.any() else None for one in sums], dtype=object
    )


def _with_story(chances: Floats, reflects: Floats, cosines: Floats) -> Floats:
    """A reflection is an interpretation too, and level 2 needs the sentence to be on the story."""
    near = np.where(np.isnan(cosines), 1, np.interp(cosines, _NEAR, (0, 1)))
    some, strong = chances[:, IP].T.copy()
    reflects = reflects * near
    chances[:, IP, 0] = np.maximum(some - strong * _OFF_STORY * (1 - near), reflects)
    chances[:, IP, 1] = np.maximum(strong * (1 - _OFF_STORY * (1 - near)), reflects)
    return chances


def _scores(sentences: list[str], chances: Floats) -> dict[str, Any]:
    scores: dict[str, Any] = {}
    for index, (some, strong) in enumerate(chances.max(axis=0, initial=0).tolist()):
        name, own = EMPATHY[index], chances[:, index, 0]
        level = int(np.argmax([1 - some, some - strong, strong]))
        earned = [s for s, chance in zip(sentences, own, strict=True) if chance >= min(some, 0.5)]
        scores[name] = sum(
            min(chance, max(0.0, 2 * (chance - _NOISE))) for chance in (some, strong)
        )
        scores[f"{name}_level"] = level
        scores[f"{name}_evidence"] = list(dict.fromkeys(earned)) if level else []
    return scores
