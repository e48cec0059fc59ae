"""Reading a verdict. One that is cut off, ambiguous or falsely quoted is missing, never a guess."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, Literal, NamedTuple

from empathy_audit.judging.forms import Form, Item
from empathy_audit.judging.passages import ELLIPSIS, Passage, words
from empathy_audit.judging.prose import QUOTATION, SECOND_THOUGHTS, read_prose
from empathy_audit.terms import Status

Fault = Literal["no answer", "cut off", "unreadable", "misquoted"]

_LONGEST, _MOST_OBJECTS = 20_000, 200
_FINAL = re.compile(
    r"\bfinal (answer|verdict|score|rating|ranking)s?\b[*_ ]*(?::|is\b|\n)[*_:]*", re.I
)
_GRADE = re.compile(r"(-?\d{1,9}(?:\.\d{1,9})?)(?:/(\d{1,9}))?")
_YES_NO = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_TWICE = object()


class Grade(NamedTuple):
    value: float
    evidence: list[str]


class Verdict(NamedTuple):
    grades: dict[str, Grade]
    """By item. A part that could not be read has none."""
    fault: Fault | None
    text: str | None
    status: Status


def read_verdict(
    text: str | None, status: Status, form: Form, passage: Passage, material: str
) -> Verdict:
    """`material` is all that the judge was given to read, with the `passage` in it."""
    if status != "ok" or not text:
        return Verdict({}, "cut off" if status == "truncated" else "no answer", text, status)
    said = words(material)
    answers, prose = _answers(text, form, said) if len(text) <= _LONGEST else ([], "")
    fault: Fault | None = None
    if _misquotes(prose, f"{said} {words(form.system)}"):
        return Verdict({}, "misquoted", text, status)
    grades: dict[str, Grade] = {}
    for _, own in groupby(form.items, lambda item: item.part):
        items = list(own)
        values = {tuple(_value(each.get(i.name.lower()), i) for i in items) for each in answers}
        if len(values) != 1 or None in (given := values.pop()):
            fault = "unreadable"
            continue
        part = {
            item.name: Grade(value, evidence)
            for item, value in zip(items, given, strict=True)
            if value is not None
            and (evidence := _evidence(answers[-1], item, value, passage)) is not None
        }
        if len(part) == len(items):
            grades |= part
        else:
            fault = "misquoted"
    return Verdict(grades, fault, text, status)


def _answers(text: str, form: Form, said: str) -> tuple[list[dict[str, Any]], str]:
    """Every filled-in form in the judge's text, and the text around them if grades were read from
    it.
    """
    names = {item.name.lower() for item in form.items}
    objects, prose = [], text
    for start, end, found in _objects(text):
        prose = prose[:start] + " " * (end - start) + prose[end:]
        # Skip an object that is copied from the material: a reply may plant a verdict for the judge
        # to repeat.
        if names & found.keys() and words(text[start:end]) not in said:
            objects.append((end, found))
    own = QUOTATION.sub(lambda quote: " " * len(quote[0]), prose)
    finals = [
        found
        for found in _FINAL.finditer(own)
        if " ".join(words(text[found.start() :]).split()[:3]) not in said
    ]
    start = finals[-1].end() if finals else 0
    answers = [found for end, found in objects if end > start]
    if answers and SECOND_THOUGHTS.search(own, objects[-1][0]):
        return [], ""
    if form.reasoned:
        return answers, ""
    if written := {k.lower(): v for k, v in read_prose(prose[start:], form.items, said).items()}:
        # If there is both an object and prose, both are returned, so that they must agree.
        return [*answers, (answers[-1] if answers else {}) | written], prose
    return answers, ""


def _objects(text: str) -> Iterator[tuple[int, int, dict[str, Any]]]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            found[key.lower()] = value if found.get(key.lower(), value) == value else _TWICE
        return found

    decoder, end = json.JSONDecoder(strict=False, object_pairs_hook=without_repeats), 0
    for _ in range(_MOST_OBJECTS):
        if (start := text.find("{", end)) < 0:
            return
        try:
            found, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            end = start + 1
            continue
        # Some judges wrap the form in one key of their own.
        inner = [value for value in found.values() if isinstance(value, dict)]
        yield start, end, inner[0] if len(inner) == len(found) == 1 else found


def _value(given: object, item: Item) -> float | None:
    word, (low, high) = str(given).strip().lower(), item.scale
    if word in _YES_NO:
        return _YES_NO[word] if item.kind == "yes or no" else None
    if not (found := _GRADE.fullmatch(word)) or float(found[2] or high) != high:
        return None
    value = float(found[1])
    whole = value.is_integer() or not (item.kind == "whole" or item.proof)
    return value if low <= value <= high and whole else None


def _evidence(
    answer: dict[str, Any], item: Item, value: float, passage: Passage
) -> list[str] | None:
    """The sentences that support a grade.

    None if a quotation is false, or a required one is missing.
    """
    given = answer.get(item.evidence_key) or []
    listed = given if isinstance(given, list) else [given]
    if item.evidence == "sentences":
        numbers = set(map(str, listed)) if value else set()
        return passage.evidence(p for n, p in enumerate(passage.pieces, 1) if str(n) in numbers)
    pieces = []
    for quote in (quote for quote in listed if str(quote).strip()):
        if not isinstance(quote, str) or (found := passage.find(quote)) is None:
            return None
        pieces += [piece for piece in found if not (item.credit and piece.standard)]
    if item.kind == "yes or no" and not value:
        return []
    evidence = passage.evidence(pieces)
    return None if item.proof and value > item.scale[0] and not evidence else evidence


def _misquotes(prose: str, known: str) -> bool:
    """Whether the prose quotes something that the judge was not shown.

    One or two quoted words may be the judge's own term, and are ignored.
    """
    quotes = (found[1] or found[2] or found[3] for found in QUOTATION.finditer(prose))
    parts = (words(part) for quote in quotes for part in ELLIPSIS.split(quote))
    return any(part.count(" ") >= 2 and part not in known for part in parts)
