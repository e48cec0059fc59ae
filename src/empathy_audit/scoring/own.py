"""The functions behind the user's own outcomes."""

import pickle
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from empathy_audit.config.functions import function_files, function_root
from empathy_audit.errors import AuditError
from empathy_audit.fingerprints import of_content
from empathy_audit.hashing import digest
from empathy_audit.inference.editions import parse_note
from empathy_audit.inference.journal import read_journals
from empathy_audit.outcomes import Outcome
from empathy_audit.scoring.batch import Batch
from empathy_audit.scoring.patterns import searching
from empathy_audit.terms import RECORDED_COLUMN
from empathy_audit.user_code.notes import OPENED
from empathy_audit.user_code.process import Process, why

_KEPT = "The replies are stored, and will not be asked again."
_WORDS = {"yes": "1", "true": "1", "y": "1", "no": "0", "false": "0", "n": "0"}
_BLANKS = ("", "na", "n/a", "nan", "null", "none", "-")


def score_patterns(batch: Batch) -> pd.DataFrame:
    table = pd.DataFrame(index=batch.rows.index)
    for outcome in batch.outcomes:
        with searching(outcome.name, outcome.options["pattern"]) as search:
            table[outcome.name] = [float(search(reply)) for reply in batch.rows["reply"]]
            evidence = [list(filter(search, sentences)) for sentences in batch.sentences.verbatim]
        table[f"{outcome.name}_evidence"] = pd.Series(evidence, dtype=object)
    batch.each_scored_by({o.name: f"the pattern {o.options['pattern']}" for o in batch.outcomes})
    return table


def score_columns(batch: Batch) -> pd.DataFrame:
    """A model that is not recorded, or whose table lacks the column, has no scores."""
    table = pd.DataFrame(np.nan, batch.rows.index, [each.name for each in batch.outcomes])
    for outcome in batch.outcomes:
        column = outcome.options["column"]
        if (given := batch.rows.get(RECORDED_COLUMN + column)) is not None:
            cells = given.astype("str").str.strip().str.lower().replace(_WORDS)
            # A decimal comma, unless it could be a thousands mark.
            cells = cells.mask(cells.isin(_BLANKS)).str.replace(r",(?!\d{3}$)", ".", regex=True)
            table[outcome.name] = _checked(cells, outcome, f"The column `{column}` holds")
    batch.each_scored_by({o.name: f"the column {o.options['column']}" for o in batch.outcomes})
    return table


def score_functions(batch: Batch) -> pd.DataFrame:
    """Call each of the user's functions on the replies. It is not shown the persona."""
    table, scorers = pd.DataFrame(index=batch.rows.index), {}
    names = batch.tools["story_columns"] | {"reply": "reply"}
    shown = batch.rows[list(names)].rename(columns=names)
    for outcome in batch.outcomes:
        reference = outcome.options["function"]
        name = Path(reference).name
        values = _called(reference, shown) if len(shown) else []
        table[outcome.name] = _checked(pd.Series(values, dtype=object), outcome, f"{name} returned")
        version = digest([of_content(file) for file in function_files(reference)], 8)
        scorers[outcome.name] = f"the function {name} ({version})"
    batch.each_scored_by(scorers)
    return table


def _called(reference: str, rows: pd.DataFrame) -> list[float | str | None]:
    with TemporaryDirectory() as folder:
        journal = Path(folder, "notes.jsonl")
        with closing(Process(reference, function_root(reference), (), journal)) as process:
            answer = process.call("scores", pickle.dumps(rows)).result()
        notes = (note for _, note in read_journals(journal.parent, parse_note))
        OPENED.setdefault(reference, set()).update(notes)
    if answer.state != "ok":
        problem = why(answer) if answer.state == "unfit" else f"failed: {why(answer)}"
        raise AuditError(f"{Path(reference).name} {problem.rstrip()}\n{_KEPT}")
    return list(answer.value)


def _checked(values: "pd.Series[Any]", outcome: Outcome, source: str) -> "pd.Series[float]":
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    low, high = outcome.scale
    for value in values[values.notna() & ~np.isfinite(numbers)]:
        raise AuditError(
            f"{source} `{str(value)[:60]}`, but the outcome `{outcome.name}` takes numbers. {_KEPT}"
        )
    for value in numbers[(numbers < low - 1e-6) | (numbers > high + 1e-6)]:
        raise AuditError(
            f"{source} {value:g}, but the outcome `{outcome.name}` runs from {low:g} to {high:g}. "
            f"Set its `scale` in the config. {_KEPT}"
        )
    return numbers
