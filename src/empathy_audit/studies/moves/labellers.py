"""Each reply's sentences as intents or MI codes, and the rates that become outcomes."""

from collections.abc import Collection, Mapping

import pandas as pd

from empathy_audit.locations import RESULTS
from empathy_audit.scoring.batch import Batch
from empathy_audit.scoring.sentences import Sentences
from empathy_audit.studies.moves.classifier import Labeller
from empathy_audit.studies.moves.taxonomy import ADHERENT, INTENTS, NON_ADHERENT, UNASKED_ADVICE


def label_intents(batch: Batch) -> pd.DataFrame:
    labels = _labeller(batch).predict(batch.sentences.distinct, among=INTENTS)
    return _rates(batch.sentences, labels, "intents", {intent: [intent] for intent in INTENTS})


def label_mi(batch: Batch) -> pd.DataFrame:
    labels = _labeller(batch).predict(batch.sentences.distinct)
    groups = {
        "mi_adherent": ADHERENT,
        "mi_non_adherent": NON_ADHERENT,
        "unasked_advice": [UNASKED_ADVICE],
    }
    return _rates(batch.sentences, labels, "mi_codes", groups)


def _labeller(batch: Batch) -> Labeller:
    labeller = Labeller.load(RESULTS / "scorers" / f"{batch.outcomes[0].trained_on}.safetensors")
    batch.scored_by(labeller.description, [labeller.accuracy])
    return labeller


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
