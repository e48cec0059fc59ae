"""A trained scorer: from a sentence to its odds of reaching each level.

The encoder's lower layers are shared. Its upper layers give the embedding; a linear head gives the
odds, from the shared layers directly (`open`) or after a tuned copy of some upper ones (`epitome`).
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from empathy_audit.minilm.running import load_layers, map_texts, mean_pool
from empathy_audit.minilm.weights import Floats, Layer, pretrained_layers

# Per sentence: the log-odds of levels 1 and 2 against level 0, for er, ip and ex.
LOGITS = 6
# The top layers were trained to keep a sentence's topic, and lose who says what to whom.
FROZEN_DEPTH = 4

# `head.weight`, `head.bias`, and `<depth>.<name>` for the parts of each tuned layer.
Weights = dict[str, Floats]


class SentenceModel:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._tuned: dict[int, Layer] = {}
        for key, values in weights.items():
            depth, _, name = key.partition(".")
            if depth.isdigit():
                self._tuned.setdefault(int(depth), {})[name] = values
        self._shared = min(self._tuned, default=FROZEN_DEPTH)

    def features(self, sentences: Sequence[str]) -> Floats:
        """What the head reads."""
        lower, branch = self._lower, self._branch
        return map_texts(lambda states: branch(lower(states)).mean(axis=1), sentences, fast=True)

    def logits(self, sentences: Sequence[str]) -> Floats:
        return self._head(self.features(sentences))

    def logits_and_embeddings(self, sentences: Sequence[str]) -> Floats:
        lower, branch, upper = self._lower, self._branch, self._upper

        def run(states: Floats) -> Floats:
            shared = lower(states)
            return np.hstack([self._head(branch(shared).mean(axis=1)), mean_pool(upper(shared))])

        return map_texts(run, sentences, fast=True)

    def _head(self, features: Floats) -> Floats:
        return features @ self.weights["head.weight"] + self.weights["head.bias"]

    @cached_property
    def _lower(self) -> Callable[[Floats], Floats]:
        return load_layers(pretrained_layers()[: self._shared], fast=True)

    @cached_property
    def _upper(self) -> Callable[[Floats], Floats]:
        return load_layers(pretrained_layers()[self._shared :], fast=True)

    @cached_property
    def _branch(self) -> Callable[[Floats], Floats]:
        layers = [self._tuned[depth] for depth in sorted(self._tuned)]
        return load_layers(layers, fast=True) if layers else lambda states: states


def sentence_chances(logits: Floats) -> Floats:
    """(sentences, 3, 2): the chance of at least level 1, and of level 2."""
    odds = np.exp(logits.reshape(-1, 3, 2).clip(-30, 30))
    chances: Floats = odds[..., ::-1].cumsum(-1)[..., ::-1] / (1 + odds.sum(-1, keepdims=True))
    return chances
