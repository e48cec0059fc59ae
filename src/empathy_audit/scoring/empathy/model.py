"""A trained scorer: from a sentence to its odds of reaching each level."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from empathy_audit.minilm.running import load_layers, map_texts, mean_pool
from empathy_audit.minilm.weights import WIDTH, Floats, pretrained_layers

# Per sentence: the log-odds of levels 1 and 2 against level 0, for er, ip and ex.
LOGITS = 6


def features(sentences: Sequence[str]) -> Floats:
    """Each sentence's embedding, then its mean state halfway up, which keeps more of its form."""
    lower, upper = _halves()

    def run(states: Floats) -> Floats:
        middle = lower(states)
        return np.hstack([mean_pool(upper(middle)), mean_pool(middle)])

    return map_texts(run, sentences, fast=True)


def read_sentences(weights: dict[str, Floats], sentences: Sequence[str]) -> Floats:
    """A row per sentence: its logits, then its embedding."""
    values = features(sentences)
    return np.hstack([values @ weights["head.weight"] + weights["head.bias"], values[:, :WIDTH]])


def sentence_chances(logits: Floats) -> Floats:
    """(sentences, 3, 2): the chance of at least level 1, and of level 2."""
    odds = np.exp(logits.reshape(-1, 3, 2).clip(-30, 30))
    chances: Floats = odds[..., ::-1].cumsum(-1)[..., ::-1] / (1 + odds.sum(-1, keepdims=True))
    return chances


@cache
def _halves() -> tuple[Callable[[Floats], Floats], ...]:
    layers = pretrained_layers()
    return load_layers(layers[:3], fast=True), load_layers(layers[3:], fast=True)
