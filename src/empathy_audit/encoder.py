"""Sentence embeddings from all-MiniLM-L6-v2."""

from collections.abc import Callable, Sequence
from functools import cache

from empathy_audit.files.memo import memoised
from empathy_audit.minilm.running import arithmetic, load_layers, map_texts, mean_pool
from empathy_audit.minilm.weights import WIDTH, Floats, pretrained_layers


def embed(texts: Sequence[str], fast: bool = False) -> Floats:
    """One unit-length row per text, from its first 256 tokens. Rows are memoised on disk.

    Full precision gives the same rows on every machine. `fast` allows 8-bit arithmetic.
    """

    def compute(new: list[str]) -> Floats:
        layers = _layers(fast)
        return map_texts(lambda states: mean_pool(layers(states)), new, fast)

    return memoised(f"embeddings-{arithmetic(fast)}", texts, compute, WIDTH)


@cache
def _layers(fast: bool) -> Callable[[Floats], Floats]:
    return load_layers(pretrained_layers(), fast)
