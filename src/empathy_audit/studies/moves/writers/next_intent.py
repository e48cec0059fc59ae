"""The intent that a reply is likeliest to have: by the commonest transition, or by a classifier."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from empathy_audit.studies.moves.fine_tuning import SEED, trained
from empathy_audit.studies.moves.taxonomy import INTENTS, TURN_LABELS
from empathy_audit.studies.moves.writers.dialogues import exchanges

Predictor = Literal["model", "rule"]
_FEATURES = 2**16
# Stands for the label of the reply before the first.
_NO_REPLY = len(TURN_LABELS)


def next_intents(conversations: Sequence[Sequence[str]], by: Predictor) -> list[str]:
    """Each conversation is its turns, which alternate and end with the user's."""
    weights = _weights(predictor_folder())
    if by == "model":
        return [INTENTS[n] for n in _best(weights, "next", _context(conversations))]
    # The rule goes by labels, which a live conversation does not come with.
    last, before = (_best(weights, "label", _words(each)) for each in _last_two(conversations))
    before[[len(turns) == 1 for turns in conversations]] = _NO_REPLY
    return [INTENTS[n] for n in weights["commonest"][before, last]]


def predictor_folder() -> Path:
    return trained("intent-predictor", train_predictor)


def train_predictor(folder: Path) -> None:
    learnt = exchanges(held_out=False)
    intents = [INTENTS.index(each.intent) for each in learnt]
    counts = np.zeros((_NO_REPLY + 1, len(TURN_LABELS), len(INTENTS)))
    for each, intent in zip(learnt, intents, strict=True):
        *_, before, last = _NO_REPLY, *map(TURN_LABELS.index, each.labels)
        counts[before, last, intent] += 1
    # A pair of labels that was seldom seen leans on what follows its first.
    overall = counts.sum(axis=1, keepdims=True) + counts.sum(axis=(0, 1)) / counts.sum()
    counts += 5 * overall / overall.sum(axis=2, keepdims=True)
    turns = {
        turn: TURN_LABELS.index(label)
        for each in learnt
        for turn, label in zip(each.turns[-2:], each.labels[-2:], strict=True)
    }
    arrays: dict[str, Any] = {
        "commonest": counts.argmax(axis=2),
        **_fit("next", _context([each.turns for each in learnt]), intents, 3e-5),
        **_fit("label", _words(list(turns)), list(turns.values()), 2e-6),
    }
    np.savez(folder / "weights.npz", **arrays)


def _last_two(conversations: Sequence[Sequence[str]]) -> tuple[list[str], list[str]]:
    return [each[-1] for each in conversations], ["".join(each[-2:-1]) for each in conversations]


def _words(texts: Sequence[str]) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer

    return HashingVectorizer(
        n_features=_FEATURES, token_pattern=r"\w+|[?!]", ngram_range=(1, 2), binary=True
    ).transform(texts)


def _context(conversations: Sequence[Sequence[str]]) -> Any:
    """The words of the user's last turn and of the reply before it, and if there was one."""
    from scipy.sparse import csr_matrix, hstack

    is_first = csr_matrix(np.array([[len(turns) == 1] for turns in conversations], float))
    return hstack([*map(_words, _last_two(conversations)), is_first], format="csr")


def _fit(name: str, features: Any, labels: list[int], penalty: float) -> dict[str, NDArray[Any]]:
    from sklearn.linear_model import SGDClassifier

    model = SGDClassifier("log_loss", alpha=penalty, max_iter=12, tol=None, random_state=SEED)
    model.fit(features, labels)
    parts = {"slopes": model.coef_.T.astype(np.float32), "intercepts": model.intercept_}
    return {f"{name}_{part}": each for part, each in {**parts, "classes": model.classes_}.items()}


def _best(weights: dict[str, NDArray[Any]], name: str, features: Any) -> NDArray[np.intp]:
    scores = features.astype(np.float32) @ weights[f"{name}_slopes"] + weights[f"{name}_intercepts"]
    return np.asarray(weights[f"{name}_classes"][scores.argmax(axis=1)])


@cache
def _weights(folder: Path) -> dict[str, NDArray[Any]]:
    with np.load(folder / "weights.npz") as arrays:
        return {name: np.ascontiguousarray(arrays[name]) for name in arrays}
