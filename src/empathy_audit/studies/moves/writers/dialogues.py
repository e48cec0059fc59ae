"""EmpatheticDialogues, with the label that Welivita and Pu's classifier gave each turn."""

import csv
from itertools import groupby
from typing import NamedTuple
from zlib import crc32

from empathy_audit.downloads.datasets import dataset_files
from empathy_audit.studies.moves.taxonomy import INTENTS


class Exchange(NamedTuple):
    turns: list[str]
    """The conversation so far. The user spoke first and last."""
    labels: list[str]
    reply: str
    intent: str


def exchanges(held_out: bool) -> list[Exchange]:
    """Each reply that has an intent, in the tenth of the dialogues that is held out or the rest."""
    found = []
    for path in dataset_files("intent-dialogues").values():
        with path.open(encoding="utf-8", newline="") as file:
            rows = [row for row in csv.DictReader(file) if row["Type"] == "utterance"]
        for name, own in groupby(rows, lambda row: row["Dialog_ID"]):
            if (crc32(name.encode()) % 10 == 0) == held_out:
                said = [(" ".join(row["Text"].split()), row["Label"]) for row in own]
                turns, labels = [text for text, _ in said], [label for _, label in said]
                found += [
                    Exchange(turns[:at], labels[:at], turns[at], labels[at])
                    for at in range(1, len(turns), 2)
                    if labels[at] in INTENTS
                ]
    return found
