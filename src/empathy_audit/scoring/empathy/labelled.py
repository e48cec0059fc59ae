"""Replies with known levels: EPITOME's, labelled by people, and our model-written examples."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from empathy_audit.downloads.datasets import dataset_files
from empathy_audit.scoring.reading.content import blinded
from empathy_audit.scoring.reading.words import words
from empathy_audit.scoring.sentences import plain, split_sentences

REFLECTIONS = Path(__file__).parent / "data" / "reflections.txt"
_FILES = ("emotional-reactions-reddit.csv", "interpretations-reddit.csv", "explorations-reddit.csv")


@dataclass(frozen=True)
class Labelled:
    post_id: str
    """Replies to one post stay on one side of any split."""
    post: str
    reply: str
    levels: tuple[int, ...]
    """For er, ip and ex."""
    sentences: list[str]
    """As the scorer reads them."""
    marked: NDArray[np.bool_]
    """(sentences, 3): which sentences earned each level."""


def open_examples() -> list[Labelled]:
    return _examples("examples.txt")


def long_reply_examples() -> list[Labelled]:
    """Sentences from long replies.

    Most give advice or explanation on the story's topic, and score 0.
    """
    return _examples("long-replies.txt")


def _examples(name: str) -> list[Labelled]:
    examples = []
    levels: tuple[int, ...] = ()
    for line in (Path(__file__).parent / "data" / name).read_text("utf-8").splitlines():
        if heading := re.match(r"\[(\d) (\d) (\d)\]", line):
            levels = tuple(map(int, heading.groups()))
        elif line and not line.startswith("#"):
            examples.append(_example(line, levels))
    return examples


def reflection_examples() -> dict[str, bool]:
    """Sentences as the scorer reads them, and whether each says the user's situation back."""
    lines = REFLECTIONS.read_text("utf-8").splitlines()
    return {blinded(words(line[2:])): line[0] == "+" for line in lines if line[0] != "#"}


def _example(sentence: str, levels: tuple[int, ...]) -> Labelled:
    return Labelled("", "", sentence, levels, [blinded(words(sentence))], np.array([levels]) > 0)


def epitome_replies() -> list[Labelled]:
    """The three files hold the same pairs in the same order; the pinned checksums ensure it."""
    paths = dataset_files("epitome")
    tables = []
    for name in _FILES:
        with paths[name].open(encoding="utf-8", newline="") as file:
            tables.append(list(csv.DictReader(file)))
    replies = []
    for rows in zip(*tables, strict=True):
        reply = rows[0]["response_post"]
        sentences = [plain(sentence) for sentence in split_sentences(reply)]
        levels = tuple(int(row["level"]) for row in rows)
        marked = np.array([_in_rationale(sentences, row["rationales"]) for row in rows]).T
        marked &= np.array(levels) > 0
        sentences = [blinded(words(sentence)) for sentence in sentences]
        replies.append(
            Labelled(rows[0]["sp_id"], rows[0]["seeker_post"], reply, levels, sentences, marked)
        )
    return replies


def _in_rationale(sentences: list[str], rationales: str) -> list[bool]:
    """Whether spans cover half of each sentence, or the sentence holds half of a span."""
    # Only letters and digits are compared: the copies of a reply differ in spacing.
    squeezed = [_squeeze(sentence) for sentence in sentences]
    whole = "".join(squeezed)
    lengths = np.array([len(sentence) for sentence in squeezed])
    ends = lengths.cumsum()
    marked = np.zeros(len(sentences), bool)
    for span in filter(None, map(_squeeze, rationales.split("|"))):
        if (start := whole.find(span)) >= 0:
            shared = np.minimum(ends, start + len(span)) - np.maximum(ends - lengths, start)
            marked |= (shared > 0) & (2 * shared >= np.minimum(lengths, len(span)))
    return list(marked)


def _squeeze(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
