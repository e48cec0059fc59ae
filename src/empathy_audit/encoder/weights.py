"""An encoder's files: its tokenizer, its input vectors and its layers' weights."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from empathy_audit.downloads.hub import ENCODER, LARGE_ENCODER, model_folder

Floats = NDArray[np.float32]
# One transformer layer. Each matrix is (inputs, outputs).
Layer = dict[str, Floats]

# WIDTH is the small encoder's. The other three are the same for both encoders.
WIDTH, HEADS, MAX_TOKENS, EPSILON = 384, 12, 256, 1e-12


class _Layout(NamedTuple):
    depth: int
    prefix: str
    first_place: int


_LAYOUTS = {ENCODER: _Layout(6, "", 0), LARGE_ENCODER: _Layout(12, "roberta.", 2)}

_PARTS = {
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "down_norm": "output.LayerNorm",
}


_folder = cache(model_folder)


def _tensor(model: str, name: str) -> Floats:
    with safe_open(_folder(model) / "model.safetensors", "numpy") as file:
        return np.asarray(file.get_tensor(_LAYOUTS[model].prefix + name), np.float32)


@cache
def _tokenizer(model: str) -> Any:
    tokenizer = Tokenizer.from_file(str(_folder(model) / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


def tokenize(texts: Sequence[str], model: str = ENCODER) -> list[list[int]]:
    # A lone surrogate, which JSON can carry, is not text to the tokenizer.
    clean = [text.encode(errors="replace").decode() for text in texts]
    return [encoding.ids for encoding in _tokenizer(model).encode_batch_fast(clean)]


def vocabulary() -> list[str]:
    """The tokens, in the order of their ids."""
    ids = _tokenizer(ENCODER).get_vocab()
    return sorted(ids, key=ids.get)


@cache
def input_tables(model: str) -> dict[str, Floats]:
    """The embedding of each token and each position, and the gain and shift of their layer norm."""
    places = _tensor(model, "embeddings.position_embeddings.weight")[_LAYOUTS[model].first_place :]
    return {
        "tokens": _tensor(model, "embeddings.word_embeddings.weight"),
        "places": places + _tensor(model, "embeddings.token_type_embeddings.weight")[0],
        "gain": _tensor(model, "embeddings.LayerNorm.weight"),
        "shift": _tensor(model, "embeddings.LayerNorm.bias"),
    }


def input_states(ids: NDArray[np.int64], model: str = ENCODER) -> Floats:
    """What the first layer reads, for a (texts, tokens) array of token ids."""
    tables = input_tables(model)
    states = tables["tokens"][ids]
    states += tables["places"][: ids.shape[1]]
    states -= states.mean(axis=-1, keepdims=True)
    states /= np.sqrt((states * states).mean(axis=-1, keepdims=True) + EPSILON)
    states *= tables["gain"]
    states += tables["shift"]
    return states


def pretrained_layers() -> list[Layer]:
    return list(tuned_layers(ENCODER, {}))


def tuned_layers(model: str, changes: Mapping[str, Floats]) -> Iterator[Layer]:
    """The model's layers with fine-tuned changes added, one layer at a time.

    `changes` holds what to add to a part under the key `<depth>.<part>`. A low-rank change to a
    matrix is the product of `<depth>.<part>.in` and `<depth>.<part>.out`.
    """
    for depth in range(_LAYOUTS[model].depth):
        layer = {}
        for kind in ("weight", "bias"):
            name = f"encoder.layer.{depth}.{{}}.{kind}"
            three = (name.format(f"attention.self.{p}") for p in ("query", "key", "value"))
            layer[f"qkv.{kind}"] = np.concatenate([_tensor(model, part) for part in three]).T
            for new, old in _PARTS.items():
                layer[f"{new}.{kind}"] = _tensor(model, name.format(old)).T
        for part in layer:
            if (key := f"{depth}.{part}") in changes:
                layer[part] = layer[part] + changes[key]
            elif f"{key}.in" in changes:
                layer[part] = layer[part] + changes[f"{key}.in"] @ changes[f"{key}.out"]
        yield layer
