"""The labellers' examples, read from Welivita and Pu's data sets."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from empathy_audit.downloads.datasets import dataset_files
from empathy_audit.scoring.sentences import plain
from empathy_audit.studies.moves.fitting import Example
from empathy_audit.studies.moves.taxonomy import ASKED_ADVICE, TURN_LABELS, UNASKED_ADVICE

# Of the sentences of advice with permission that are added to the MI codes, how many people wrote,
# and how many the authors made by putting an opening such as "Perhaps you can" before advice.
_WRITTEN, _TEMPLATED = 200, 60
# Two sentences that start or end with the same letters, this many, are taken for the same advice.
_START, _END = 40, 20


def letters(text: str) -> str:
    """What stays the same across the files' spellings of one text."""
    return re.sub(r"[\W_]", "", text.casefold())


def read_intents(part: str) -> list[Example]:
    """The authors' `train` or `test` sentences."""
    lines = dataset_files("intents")[f"{part}.txt"].read_text("utf-8").split("\n")
    pairs = (line.split(" <SEP> ", 1) for line in lines if line)
    return [Example(plain(text), TURN_LABELS[int(label)]) for label, text in pairs]


def read_openings(train: Iterable[Example], test: Iterable[Example]) -> list[Example]:
    """Further texts whose emotion their writer chose: situations, and the speakers' first turns.

    A first turn retells its situation, so a dialogue is left out if either is a test sentence.
    """
    known, held_out = ({letters(each.text) for each in part} for part in (train, test))
    found: dict[str, Example] = {}
    for name, path in sorted(dataset_files("intent-dialogues").items()):
        dialogues: dict[str, dict[str, str]] = {}
        for row in _rows(path):
            dialogues.setdefault(row["Dialog_ID"], {}).setdefault(row["Type"], plain(row["Text"]))
        for dialogue in dialogues.values():
            texts = {letters(text): text for text in dialogue.values()}
            if held_out.isdisjoint(texts):
                emotion = name.removesuffix(".csv")
                found |= {k: Example(text, emotion) for k, text in texts.items() if k not in known}
    return list(found.values())


def read_mi() -> list[Example]:
    rows = _rows(dataset_files("miti")["test_output.csv"])
    return [Example(plain(row["Text"]), row["Ground truth"]) for row in rows]


def resembles(texts: Sequence[str]) -> Callable[[str], bool]:
    """A test of whether a sentence is one of `texts`, even with another opening or cut short."""
    keys = list(filter(None, map(letters, texts)))
    starts, ends = {key[:_START] for key in keys}, tuple({key[-_END:] for key in keys})
    return lambda text: letters(text)[:_START] in starts or letters(text).endswith(ends)


def rephrasing_test() -> list[str]:
    """The sentences on which rephrasers are compared, and the authors' outputs for them.

    The MI labeller judges that comparison, so it must not have learnt any of them.
    """
    outputs = (path for name, path in dataset_files("mi-rephrasing").items() if ".csv" in name)
    texts = [text for path in outputs for row in _rows(path) for text in row.values()]
    return texts + [text for pair in authors_pairs("PP", "test") for text in pair]


def read_advice(unwanted: Sequence[str]) -> list[Example]:
    """More advice with and without permission, less what resembles an `unwanted` sentence."""
    is_unwanted = resembles(unwanted)

    def usable(texts: Iterable[str]) -> list[str]:
        distinct = {letters(text)[-_END:]: text for text in texts}
        return [text for text in distinct.values() if not is_unwanted(text)]

    def templated(advice: str, rephrased: str) -> bool:
        return letters(advice)[-10:] in letters(rephrased)

    pairs = authors_pairs("PP", "train") + authors_pairs("PP", "valid")
    written = usable(
        new for old, new in pairs + authors_pairs("PPA", "valid") if not templated(old, new)
    )
    made = usable(new for old, new in pairs if templated(old, new))
    return [Example(text, UNASKED_ADVICE) for text in usable(old for old, _ in pairs)] + [
        Example(text, ASKED_ADVICE) for text in written[:_WRITTEN] + made[:_TEMPLATED]
    ]


def authors_pairs(corpus: str, part: str) -> list[tuple[str, str]]:
    """Advice without permission and with it. `corpus` is `PP`, or `PPA` for the augmented one."""
    path = dataset_files("mi-rephrasing")[f"{corpus}-Dataset-template+retrieve-advise_{part}.txt"]
    # The larger corpus is tokenized, as in "you ca n't .".
    text = re.sub(r" (?=[.,!?;:)]|n't|'(?:s|m|d|re|ve|ll)\b)", "", path.read_text("utf-8"))
    return [(plain(a), plain(b)) for a, b in re.findall(r"(?m)^text:(.*)\tlabels:(.*?)\t", text)]


def read_movies() -> tuple[list[Example], list[list[str]]]:
    """The last turns on whose label the crowd agreed, and all other dialogues, without labels.

    The authors' automatic labels are not read: some are copies of the crowd's, passed on to similar
    dialogues, and would give away the labels that are held out.
    """
    crowd, *automatic = (path for _, path in sorted(dataset_files("movie-dialogues").items()))
    examples = []
    others = [_turns(row["os_dialog"]) for path in automatic for row in _rows(path)]
    for row in _rows(crowd):
        turns = _turns(row["Dialog"])
        if turns and (label := _movie_label(row["Agreed emotion (2/3 vote)"])):
            votes = [_movie_label(row[f"Worker {n} answer"]) for n in (1, 2, 3)]
            examples.append(Example(turns[-1], label, turns[:-1], list(filter(None, votes))))
        else:
            others.append(turns)
    return examples, others


def _turns(dialogue: str) -> list[str]:
    return list(filter(None, (plain(line).lstrip("- ") for line in dialogue.split("\n"))))


def _movie_label(answer: str) -> str | None:
    """A worker could also type a label, which may be one of the 41: "Annoyed (Other)"."""
    label = answer.removesuffix("(Other)").strip().lower()
    return label if label in TURN_LABELS else None


def _rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)
