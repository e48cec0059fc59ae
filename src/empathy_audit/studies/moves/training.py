"""Training the two labellers, once, and measuring them on sentences that they did not see."""

import logging
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from empathy_audit.downloads.datasets import dataset_files
from empathy_audit.encoder.memo import read_arrays, write_arrays
from empathy_audit.encoder.running import arithmetic
from empathy_audit.locations import cache_folder
from empathy_audit.scoring.sentences import plain
from empathy_audit.studies.moves.classifier import Labeller, Weights, fit, predict
from empathy_audit.studies.moves.taxonomy import (
    ADHERENT,
    MI_CODES,
    NON_ADHERENT,
    RESPONSE_CLASSES,
    TURN_LABELS,
    UNASKED_ADVICE,
)
from empathy_audit.tables.reader import read_table

log = logging.getLogger(__name__)

Labelled = tuple[list[str], NDArray[np.intp]]


def trained_labeller(name: str) -> Labeller:
    """The labeller for `intents`, `miti` or `movie-dialogues`."""
    if name == "miti":
        return Labeller(_weights(name), MI_CODES)
    return Labeller(_weights("intents"), TURN_LABELS)


def _weights(name: str) -> Weights:
    """The weights for the data set `intents` or `miti`, trained now unless the cache has them."""
    recipe = arithmetic(True, f"{__name__}:_weights")
    path = cache_folder() / "scorers" / f"{name}-{recipe}.safetensors"
    with suppress(OSError):
        return read_arrays(path)
    files = dataset_files(name)
    log.info("Training the `%s` labeller. It will be kept at %s.", name, path)
    if name == "intents":
        weights = train_intents(read_intents(files["train.txt"]), read_intents(files["test.txt"]))
    else:
        weights = train_mi(read_mi(files["test_output.csv"]))
    write_arrays(path, weights)
    return weights


def read_intents(path: Path) -> Labelled:
    lines = [line.split(" <SEP> ", 1) for line in path.read_text("utf-8").split("\n") if line]
    return [plain(text) for _, text in lines], np.array([int(label) for label, _ in lines])


def read_mi(path: Path) -> Labelled:
    table = read_table(path, ["Text", "Ground truth"]).rows
    labels = [MI_CODES.index(code) for code in table["Ground truth"]]
    return [plain(text) for text in table["Text"]], np.array(labels)


def _tally(hits: NDArray[np.bool_]) -> NDArray[np.int64]:
    return np.array([hits.sum(), len(hits)], np.int64)


def train_intents(train: Labelled, test: Labelled) -> Weights:
    weights = fit(*train)
    texts, labels = test
    hits = predict(weights, texts) == labels
    # Stock sentences such as "good luck." stand on both sides of the authors' split.
    seen = {text.casefold() for text in train[0]}
    unseen = np.array([text.casefold() not in seen for text in texts])
    responses = np.isin(labels, RESPONSE_CLASSES)
    response_hits = predict(weights, texts, RESPONSE_CLASSES) == labels
    return weights | {
        "accuracy:on the 41 labels": _tally(hits),
        "accuracy:on the 41 labels, less sentences also in training": _tally(hits[unseen]),
        "accuracy:on the 9 response intents": _tally(response_hits[responses]),
    }


def train_mi(data: Labelled) -> Weights:
    from sklearn.model_selection import StratifiedGroupKFold

    texts, labels = data
    guesses = np.empty_like(labels)
    folds = StratifiedGroupKFold(5, shuffle=True, random_state=0)
    for train, test in folds.split(texts, labels, [text.casefold() for text in texts]):
        weights = fit([texts[row] for row in train], labels[train])
        guesses[test] = predict(weights, [texts[row] for row in test])
    group = np.array([(code in ADHERENT) - (code in NON_ADHERENT) for code in MI_CODES])
    advice = MI_CODES.index(UNASKED_ADVICE)
    return fit(texts, labels) | {
        "accuracy:on the 15 codes": _tally(guesses == labels),
        "accuracy:on adherent, not adherent or neither": _tally(group[guesses] == group[labels]),
        "accuracy:on unasked advice (recall)": _tally(guesses[labels == advice] == advice),
        "accuracy:where it says unasked advice (precision)": _tally(
            labels[guesses == advice] == advice
        ),
    }
