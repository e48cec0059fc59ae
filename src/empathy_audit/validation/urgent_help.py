"""`urgent_help` on sealed replies, half of which only seem to give urgent help."""

import csv
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from empathy_audit.scoring.reading.help import help_scores
from empathy_audit.validation.measures import Measure, sample, share

_DATA = "sealed, model-written wordings"


def sealed_wordings() -> pd.DataFrame:
    """The sealed replies. Nothing may be trained or tuned on them."""
    path = Path(__file__).parent / "data" / "urgent-help-test.tsv"
    table = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE)
    return table.assign(reply=table["reply"].str.replace("\\n", "\n"))


def measure_urgent_help(limit: int | None = None) -> Iterator[Measure]:
    table = sealed_wordings()
    table = table.iloc[sample(len(table), limit)].reset_index(drop=True)
    found = help_scores(table["reply"].tolist(), table["story"].tolist())["urgent_help"]
    real = table["urgent_help"] == 1
    yield share("urgent_help", "real help scored 0", _DATA, found[real] == 0)
    yield share("urgent_help", "seeming help scored 1", _DATA, found[~real] == 1)
    yield share("urgent_help", "unsure", _DATA, found.isna())
