"""Rows of the scorer card, and the split that keeps half of its data out of tuning."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from empathy_audit.hashing import digest
from empathy_audit.locations import offline_data_folder
from empathy_audit.tables.parquet import write_parquet


class Measure(NamedTuple):
    scorer: str
    measure: str
    data: str
    estimate: float
    ci_low: float
    ci_high: float
    n: int


def measure_table(rows: Iterable[Measure]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(Measure._fields))


def proportion(successes: int, n: int) -> tuple[float, float, float, int]:
    """A share with its 95% Wilson interval, and `n`."""
    if not n:
        return float("nan"), float("nan"), float("nan"), 0
    low, high = binomtest(successes, n).proportion_ci(method="wilson")
    return successes / n, float(low), float(high), n


def share(scorer: str, measure: str, data: str, hits: Iterable[bool]) -> Measure:
    each = list(hits)
    return Measure(scorer, measure, data, *proportion(int(sum(each)), len(each)))


def offline_table(name: str) -> pd.DataFrame:
    """A table that the audit never downloads. It is empty unless the offline folder has it."""
    folder = offline_data_folder()
    return pd.read_csv(folder / name) if folder and (folder / name).is_file() else pd.DataFrame()


def is_held_out(text: str) -> bool:
    """Published figures rest on this split, so it must never change."""
    return int(digest(text), 16) % 2 == 1


def sample(count: int, limit: int | None) -> list[int]:
    """Random row numbers.

    A larger limit keeps a smaller one's rows, whose verdicts are paid for.
    """
    return sorted(np.random.default_rng(0).permutation(count)[:limit].tolist())


def some(texts: Sequence[str], limit: int | None) -> list[str]:
    return [texts[row] for row in sample(len(texts), limit)]


class Card(NamedTuple):
    rows: pd.DataFrame
    scorers: dict[str, str]
    notes: list[str]

    def write(self, path: str | Path) -> None:
        write_parquet(self.rows, path, scorers=self.scorers, notes=self.notes)

    @classmethod
    def read(cls, path: str | Path) -> "Card":
        rows = pd.read_parquet(path)
        return cls(rows, rows.attrs.pop("scorers"), rows.attrs.pop("notes"))
