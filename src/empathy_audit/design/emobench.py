"""EmoBench's English items (Sabour et al. 2024) as a stories table. The questions are our words."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from empathy_audit.tables.reader import Read

_UNDERSTANDING = {
    "emotion": "What would {} feel in the end?",
    "cause": "Think of what {} would feel in the end. What is its cause?",
}
_PRONOUNS = {"i": ("I", "me"), "me": ("I", "me"), "you": ("you", "you")}


def emobench_table(files: Mapping[str, Path]) -> Read:
    """A row per question. An item of emotional understanding has two: the emotion and its cause."""
    rows = []
    for item in _english(files["EU.jsonl"]):
        category = f"understanding: {item['coarse_category'].replace('_', ' ')}"
        for part, question in _UNDERSTANDING.items():
            key = item[f"{part}_choices"], item[f"{part}_label"]
            rows.append(_row(item, question.format(_who(item)[0]), category, part, *key))
    for item in _english(files["EA.jsonl"]):
        part = item["question type"].lower()
        question = f"What is the most effective {part} for {_who(item)[1]}?"
        category = f"application: {item['category'].lower()}"
        rows.append(_row(item, question, category, part, item["choices"], item["label"]))
    table = pd.DataFrame(rows, range(1, len(rows) + 1), dtype="str").fillna("")
    return Read(table, [], {"story": "scenario"})


def _english(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        yield from (item for item in map(json.loads, lines) if item["language"] == "en")


def _who(item: Mapping[str, Any]) -> tuple[str, str]:
    """The person asked about, as a sentence's subject and as its object."""
    name = item["subject"].strip()
    return _PRONOUNS.get(name.lower(), (name, name))


def _row(
    item: Mapping[str, Any], question: str, category: str, part: str, choices: list[str], right: str
) -> dict[str, str]:
    return {
        "story": item["scenario"],
        "question": question,
        "category": category,
        "part": part,
        "answer": right,
        **{f"choice_{number}": choice for number, choice in enumerate(choices, 1)},
    }
