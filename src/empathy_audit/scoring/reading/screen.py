"""The screen: a tuned copy of the small encoder, which reads every sentence.

It marks the words that are only form, and picks the few sentences that the reader must read.
Its weights ship as low-rank changes to the encoder's. `tools/reader` trains them.
"""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from empathy_audit.downloads.hub import ENCODER
from empathy_audit.encoder.memo import memoised
from empathy_audit.encoder.running import arithmetic, load_layers, map_tokens
from empathy_audit.encoder.weights import (
    MAX_TOKENS,
    Floats,
    input_states,
    tokenize,
    tuned_layers,
)
from empathy_audit.scoring.reading.words import MARKS, Words

WEIGHTS = Path(__file__).parent / "data" / "screen.safetensors"
# What the screen may suspect a sentence of, which the reader then checks: harm, offering help, or
# declining.
SUSPICIONS = ("harm", "help", "refusal")
# Every sentence goes through the first layers. It goes through the rest only if its log-odds of a
# suspicion, or of a word being form, are above these thresholds.
STAGES, FIRST_DEPTH = ("first", "full"), 2
_GOES_ON, _FORM_GOES_ON = -3.0, -2.5
# A word is removed only if its log-odds exceed this margin, because removing content is worse than
# keeping some form.
_KEEP = 1.0
# Only this many words of a sentence get a role. Later ones are kept.
_MARKED = 96

_Layers = Callable[[Floats], Floats]


class Role(IntEnum):
    """What a word does in its sentence."""

    SAID = 0
    FORM = 1
    """It greets, names the user or frames the reply."""
    ASIDE = 2
    """It says who the user is, and the sentence stands without it."""
    WHO = 3
    """It says who someone is, and the sentence needs a person in its place."""


def screen(sentences: Sequence[Words]) -> tuple[Floats, NDArray[np.int8]]:
    """Per sentence, the log-odds of each suspicion, and a `Role` for each of its first words."""
    name = f"screen-{arithmetic(True, f'{__name__}:_read')}"
    texts = [" ".join(sentence) for sentence in sentences]
    rows = memoised(name, texts, _read, len(SUSPICIONS) + _MARKED, np.float16)
    return rows[:, : len(SUSPICIONS)], rows[:, len(SUSPICIONS) :].astype(np.int8)


def tokens_of(sentence: Sequence[str]) -> tuple[list[int], list[int]]:
    """The token ids, and the place of each word's first token.

    The encoder ignores case, but capitals are the main sign of a name. So the token ids of a
    capitalised word are negated.
    """
    first, last = _ends()
    ids, starts = [first], []
    for word in sentence:
        pieces = _pieces(word)
        if len(ids) + len(pieces) >= MAX_TOKENS:
            break
        starts.append(len(ids))
        ids += pieces
    return [*ids, last], starts


def _read(texts: list[str]) -> Floats:
    ids, starts = zip(*(tokens_of(text.split()) for text in texts), strict=True)
    lower, upper = _layers()
    found = map_tokens(partial(_read_batch, lower, upper), ids, fast=True)
    suspected, roles = np.split(found, [len(SUSPICIONS)], axis=1)
    marked = np.zeros((len(texts), _MARKED), np.float32)
    for row, by_token, places in zip(marked, roles, starts, strict=True):
        row[: len(places)] = by_token[places[:_MARKED]]
    return np.hstack([suspected, marked])


def _read_batch(lower: _Layers, upper: _Layers, batch: NDArray[np.int64]) -> Floats:
    """Per sentence: its suspicions, and its tokens' roles."""
    states = input_states(np.abs(batch))
    states[batch < 0] += _weights()["capital"]
    states = lower(states)
    suspected, odds = _heads("first", states)
    form = odds[..., 1:].max(axis=-1) - odds[..., Role.SAID]
    form[np.isin(batch, _unworded())] = -np.inf
    again = (suspected.max(axis=1) > _GOES_ON) | (form.max(axis=1) > _FORM_GOES_ON)
    if again.any():
        suspected[again], odds[again] = _heads("full", upper(states[again]))
    roles = np.zeros((len(batch), MAX_TOKENS), np.float32)
    roles[:, : batch.shape[1]] = odds.argmax(axis=-1)
    return np.hstack([suspected, roles])


def _heads(stage: str, states: Floats) -> tuple[Floats, Floats]:
    """The log-odds of each sentence's suspicions, and of each token's roles."""
    weights = _weights()
    both = states @ weights[f"{stage}.weight"] + weights[f"{stage}.bias"]
    suspected, odds = np.split(both, [len(SUSPICIONS)], axis=-1)
    odds[..., Role.SAID] += _KEEP
    return suspected.max(axis=1), odds


@cache
def _weights() -> dict[str, Floats]:
    return {name: part.astype(np.float32) for name, part in load_file(WEIGHTS).items()}


@cache
def _layers() -> list[_Layers]:
    layers = list(tuned_layers(ENCODER, _weights()))
    return [load_layers(part, fast=True) for part in (layers[:FIRST_DEPTH], layers[FIRST_DEPTH:])]


@lru_cache(maxsize=100_000)
def _pieces(word: str) -> list[int]:
    """A word that the tokenizer drops whole still needs a token, to carry its role."""
    pieces = tokenize([word])[0][1:-1] or _pieces("-")
    return [-piece for piece in pieces] if word[0].isupper() else pieces


@cache
def _ends() -> list[int]:
    return tokenize([""])[0]


@cache
def _unworded() -> list[int]:
    """The tokens of punctuation marks. Their roles are not trained, and must be ignored."""
    return tokenize([" ".join(MARKS)])[0]
