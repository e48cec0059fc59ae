"""A labeller: the scores of a fine-tuned encoder plus those of a linear model on words.

The two make different mistakes, so their sum is more accurate than either.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from empathy_audit.downloads.hub import PINNED
from empathy_audit.encoder.memo import memoised, read_arrays, write_arrays
from empathy_audit.encoder.running import arithmetic, load_layers, map_tokens, precision
from empathy_audit.encoder.weights import Floats, input_states, tokenize, tuned_layers
from empathy_audit.hashing import digest
from empathy_audit.scoring.sentences import plain

Weights = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Card:
    """What a labeller is."""

    labels: Sequence[str]
    model: str
    depth: int
    """How many of the model's layers it runs."""
    data: str = ""
    accuracy: str = ""
    context: Sequence[float] = ()
    """How much the scores of earlier turns count, the latest turn first."""
    tallies: dict[str, Sequence[int]] = field(default_factory=dict)
    """By measure, how many held-out texts it labelled rightly, and of how many."""


@dataclass(frozen=True, eq=False)
class Labeller:
    card: Card
    weights: Weights
    """The encoder's changes as `tuned_layers` takes them, `head`, `bias`, `words`, `word bias`."""

    @classmethod
    def load(cls, path: Path) -> Self:
        weights = read_arrays(path)
        return cls(Card(**json.loads(weights.pop("card").tobytes())), weights)

    def save(self, path: Path) -> None:
        card = np.frombuffer(json.dumps(asdict(self.card)).encode(), np.uint8)
        write_arrays(path, self.weights | {"card": card})

    def predict(
        self,
        texts: Sequence[str],
        among: Sequence[str] | None = None,
        memo: bool = True,
        earlier: Sequence[Sequence[str]] | None = None,
    ) -> list[str]:
        """The likeliest label of each text, of all labels or `among` some.

        `earlier` has the turns before each text, in the order in which they were said.
        """
        scores = self.scores(texts, memo, earlier)
        if among is not None:
            scores[:, ~np.isin(self.card.labels, among)] = -np.inf
        return [self.card.labels[best] for best in scores.argmax(axis=1)]

    def scores(
        self,
        texts: Sequence[str],
        memo: bool = True,
        earlier: Sequence[Sequence[str]] | None = None,
    ) -> Floats:
        """A row per text and a column per label."""
        weights = np.array([1, *self.card.context], np.float32)
        turns = self.scores_by_turn(texts, earlier or [()] * len(texts), len(weights), memo)
        return np.asarray((turns * weights[:, None]).sum(axis=1))

    def scores_by_turn(
        self, texts: Sequence[str], earlier: Sequence[Sequence[str]], turns: int, memo: bool
    ) -> Floats:
        """(texts, turns, labels): each text's own scores, then those of the turns before it.

        Every turn is read alone, so one that is also the context of others is read only once.
        """
        rows: dict[str, int] = {}
        places = np.full((len(texts), turns), -1)
        for place, text, before in zip(places, texts, earlier, strict=True):
            said = [text, *islice(reversed(before), turns - 1)]
            place[: len(said)] = [rows.setdefault(plain(turn), len(rows)) for turn in said]
        # The extra last row stands for a turn that is not there.
        scores: Floats = np.zeros((len(rows) + 1, len(self.card.labels)), np.float32)
        if rows and memo:
            name = f"labeller-{self.identity}"
            scores[:-1] = memoised(name, list(rows), self._read, scores.shape[1])
        elif rows:
            scores[:-1] = self._read(list(rows))
        return np.asarray(scores[places])

    @cached_property
    def version(self) -> str:
        weights = b"".join(self.weights[name].tobytes() for name in sorted(self.weights))
        return digest([hashlib.sha256(weights).hexdigest(), list(self.card.context)], 12)

    @property
    def identity(self) -> str:
        """Changes whenever a label could."""
        return f"{arithmetic(True, f'{__name__}:Labeller', model=self.card.model)}-{self.version}"

    @property
    def description(self) -> str:
        model = f"{self.card.model} ({PINNED[self.card.model][:8]}, {precision(fast=True)})"
        return f"labeller {self.version}: {model} and a word model, tuned on {self.card.data}"

    @property
    def accuracy(self) -> str:
        return self.card.accuracy

    def _read(self, texts: list[str]) -> Floats:
        layers, model, head = self._layers, self.card.model, self.weights["head"]

        def run(batch: NDArray[np.int64]) -> Floats:
            # Pooling first would make one product of the whole batch, which rounds by its size.
            return np.asarray((layers(input_states(batch, model)) @ head).mean(axis=1))

        scores = map_tokens(run, tokenize(texts, model), fast=True)
        scores += word_features(texts) @ self.weights["words"]
        scores += self.weights["bias"] + self.weights["word bias"]
        return scores

    @cached_property
    def _layers(self) -> Callable[[Floats], Floats]:
        layers = islice(tuned_layers(self.card.model, self.weights), self.card.depth)
        return load_layers(layers, fast=True)


def word_features(texts: Sequence[str]) -> Any:
    """Words and pairs of words. As for the small encoder, "isn 't fair !" is "isn't fair!"."""
    from sklearn.feature_extraction.text import HashingVectorizer

    vectorizer = HashingVectorizer(
        n_features=2**17,
        ngram_range=(1, 2),
        token_pattern=r"\w+|[?!^]",
        binary=True,
        alternate_sign=False,
        dtype=np.float32,
    )
    # The mark makes a sentence's first word a feature of its own.
    return vectorizer.transform([f"^ {text}" for text in texts])
