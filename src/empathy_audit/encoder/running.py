"""Running layers over many texts, on whatever this machine has."""

import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from empathy_audit.downloads.hub import ENCODER, model_folder
from empathy_audit.encoder.memo import read_arrays, write_arrays
from empathy_audit.encoder.weights import Floats, Layer, input_states, tokenize
from empathy_audit.fingerprints import of_code, of_content
from empathy_audit.hashing import digest
from empathy_audit.locations import cache_folder


@cache
def device() -> str:
    """`cuda`, `mps` or `cpu`. Importing torch takes seconds, so look for a driver first."""
    if sys.platform == "linux" and not any(
        Path("/dev", name).exists() for name in ("nvidiactl", "kfd", "dxg")
    ):
        return "cpu"
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def precision(fast: bool) -> str:
    """The number format in use. A GPU always runs at full precision, which is fast enough there."""
    return "int8" if fast and device() == "cpu" else "float32"


@cache
def arithmetic(fast: bool, *functions: str, model: str = ENCODER) -> str:
    """A cache key for these functions' results: the precision, the model's weights and the code."""
    code = of_code(f"{__name__}:load_layers", f"{__name__}:map_texts", *functions)
    return f"{precision(fast)}-{digest([of_content(model_folder(model)), code])}"


def load_layers(
    layers: Iterable[Layer], fast: bool, kept_as: str = ""
) -> Callable[[Floats], Floats]:
    """A function that runs the layers on this machine's device.

    Building the CPU graph of large layers is slow. With `kept_as`, the graph is cached under that
    name and `layers` is not read again, so the name must change whenever the layers do.
    """
    if device() != "cpu":
        from empathy_audit.encoder.torch_layers import torch_layers

        return torch_layers(layers, device())
    from empathy_audit.encoder.onnx_layers import onnx_graph, onnx_layers

    if not kept_as:
        return onnx_layers(onnx_graph(layers, int8=fast))
    path = cache_folder() / "layers" / f"{kept_as}.safetensors"
    try:
        graph = read_arrays(path)["graph"].tobytes()
    except OSError:
        graph = onnx_graph(layers, int8=fast)
        with suppress(OSError):
            write_arrays(path, {"graph": np.frombuffer(graph, np.uint8)})
    return onnx_layers(graph)


def map_texts(function: Callable[[Floats], Floats], texts: Sequence[str], fast: bool) -> Floats:
    """A row per text, from a function of the input states of a batch."""
    return map_tokens(lambda batch: function(input_states(batch)), tokenize(texts), fast)


def map_tokens(
    function: Callable[[NDArray[np.int64]], Floats], ids: Sequence[list[int]], fast: bool
) -> Floats:
    """A row per text.

    Texts are batched by length, so that nothing is padded and no text affects another.
    """
    by_length = defaultdict(list)
    for row, tokens in enumerate(ids):
        by_length[len(tokens)].append(row)
    budget = 16384 if device() != "cpu" else 160 if fast else 384
    batches = [
        rows[start : start + size]
        for length, rows in by_length.items()
        for size in [max(1, budget // length)]
        for start in range(0, len(rows), size)
    ]

    def run(rows: list[int]) -> Floats:
        return function(np.array([ids[row] for row in rows]))

    with ThreadPoolExecutor(_threads() if device() == "cpu" else 1) as pool:
        results = np.concatenate(list(pool.map(run, batches)))
    return results[np.argsort(np.concatenate(batches))]


def mean_pool(states: Floats) -> Floats:
    """A unit-length embedding per text."""
    summed: Floats = states.sum(axis=1)
    summed /= np.linalg.norm(summed, axis=1, keepdims=True)
    return summed


def _threads() -> int:
    """How many threads to use. Snakemake sets OMP_NUM_THREADS to the job's threads."""
    chosen = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(chosen)) if chosen.isdigit() else min(os.cpu_count() or 1, 8)
