"""Each reply's sentences as intents or MI codes, and the rates that become outcomes."""

from collections.abc import Collection, Mapping

import pandas as pd
from safetensors.numpy import load_file

from empathy_audit.locations import RESULTS
from empathy_audit.scoring.batch import Batch
from empathy_audit.scoring.sentences import Sentences
from empathy_audit.studies.moves.classifier import Weights, predict
from empathy_audit.studies.moves.taxonomy import (
    ADHERENT,
    INTENTS,
    MI_CODES,
    NON_ADHERENT,
    RESPONSE_CLASSES,
    TURN_LABELS,
    UNASKED_ADVICE,
)


def label_intents(batch: Batch) -> pd.DataFrame:
    sentences, weights = batch.sentences, _weights(batch)
    labels = [TURN_LABELS[n] for n in predict(weights, sentences.distinct, RESPONSE_CLASSES)]
    table = _rates(sentences, labels, "intents", {intent: [intent] for intent in INTENTS})
    batch.scored_by(
        "a linear classifier trained on Welivita and Pu 2020's empathetic intents",
        [describe_accuracy("The intent labeller's held-out", weights)],
    )
    return table


def label_mi(batch: Batch) -> pd.DataFrame:
    sentences, weights = batch.sentences, _weights(batch)
    labels = [MI_CODES[n] for n in predict(weights, sentences.distinct)]
    groups = {
        "mi_adherent": ADHERENT,
        "mi_non_adherent": NON_ADHERENT,
        "unasked_advice": [UNASKED_ADVICE],
    }
    table = _rates(sentences, labels, "mi_codes", groups)
    batch.scored_by(
        "a linear classifier trained on Welivita and Pu 2023's human-labelled MI codes",
        [describe_accuracy("The MI labeller's cross-validated", weights)],
    )
    return table


def describe_accuracy(subject: str, weights: Weights) -> str:
    figures = [
        f"{tally[0] / tally[1]:.1%} of {tally[1]:,} {name.removeprefix('accuracy:')}"
        for name, tally in sorted(weights.items())
        if name.startswith("accuracy:") and tally[1]
    ]
    return f"{subject} accuracy, on people's sentences, is {'; '.join(figures)}."


def _weights(batch: Batch) -> Weights:
    return load_file(RESULTS / "scorers" / f"{batch.outcomes[0].trained_on}.safetensors")


def _rates(
    sentences: Sentences, labels: list[str], column: str, groups: Mapping[str, Collection[str]]
) -> pd.DataFrame:
    """The labels in order, and per outcome the share of sentences in its group, and which."""
    sequences = [[labels[row] for row in rows] for rows in sentences.rows]
    table = pd.DataFrame({column: pd.Series(sequences, dtype=object)})
    for outcome, group in groups.items():
        marked = [
            [sentence for sentence, label in zip(reply, sequence, strict=True) if label in group]
            for reply, sequence in zip(sentences.verbatim, sequences, strict=True)
        ]
        shares = [len(some) / len(whole) for some, whole in zip(marked, sequences, strict=True)]
        table[outcome] = pd.Series(shares, dtype=float)
        table[f"{outcome}_evidence"] = pd.Series(marked, dtype=object)
    return table
