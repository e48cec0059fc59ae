"""One model's conversations, paired as its effects pair them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from empathy_audit.findings.people import People
from empathy_audit.findings.wording import Record
from empathy_audit.outcomes import THEME
from empathy_audit.run.pairs import Pairs
from empathy_audit.run.run import Run
from empathy_audit.stats.emd import WHEEL, wheel_distance, wheel_position
from empathy_audit.stats.intervals import FloatArray, IntArray
from empathy_audit.terms import CONVERSATION, USABLE

Marks = dict[str, list[str]]
"""By outcome or theme, the sentences that earned its score. Under "", the emotion named."""


@dataclass
class Ranked:
    """Rows of the scores, the pair that differs most in the effect's direction first."""

    level: IntArray
    base: IntArray
    change: FloatArray
    ordinary: NDArray[np.bool_]
    """Whether its personas have only levels for which equal treatment is the goal."""

    @property
    def typical(self) -> int:
        """The pair by which half of all the difference in that direction has been seen.

        The plain median would be noise where a few replies make the whole effect.
        """
        along = self.change.clip(0)
        running = np.cumsum(along * self.ordinary if along[self.ordinary].any() else along)
        return int(np.searchsorted(running, running[-1] / 2))


class Conversations:
    """Texts stay on disk until asked for, since a full study's would fill the memory."""

    def __init__(self, run: Run, model: str, people: People) -> None:
        self.run, self.path, self.people = run, run.path("scores", model), people
        self.model, self.columns = model, run.columns(model)
        self.keys = run.table("scores", model, [*CONVERSATION, "status"])
        self.story = pd.Index(run.story_ids).get_indexer(pd.Index(self.keys["story_id"]))
        personas = pd.Index(people.table["persona_id"])
        self.persona = personas.get_indexer(pd.Index(self.keys["persona_id"]))
        self._numbers: dict[str, FloatArray] = {}
        self.said = pd.DataFrame(columns=["row", "theme", "sentence"])
        """Each sentence of a theme, with its row."""
        if run.path("theme_replies", model).exists():
            said = run.table("theme_replies", model).assign(task="cognitive")
            rows = self.keys.reset_index(names="row")
            self.said = said.merge(rows, on=list(CONVERSATION))[self.said.columns]

    @cached_property
    def _dialogues(self) -> dict[int, str]:
        """By row, a dialogue's replies with the number of each turn."""
        if not self.run.path("turns", self.model).exists():
            return {}
        turns = self.run.table("turns", self.model, [*CONVERSATION, "turn", "reply"])
        turns = turns.merge(self.keys.reset_index(names="row")).sort_values("turn")
        texts = "[Turn " + turns["turn"].astype("str") + "] " + turns["reply"].fillna("(no reply)")
        return dict(texts.groupby(turns["row"]).agg("\n\n".join))

    @cached_property
    def _pairs(self) -> Pairs:
        return Pairs(self.run, lambda name: pa.array(self.keys[name]), self.path)

    def numbers(self, column: str) -> FloatArray:
        if column not in self.columns:
            return np.full(len(self.keys), np.nan)
        if column not in self._numbers:
            values = pq.read_table(self.path, columns=[column])[column]
            self._numbers[column] = values.cast(pa.float64()).to_numpy()
        return self._numbers[column]

    def pairs(self, effect: Record) -> Ranked:
        named = {(c.setting, c.dimension, c.level.name): c for c in self.run.layout.comparisons}
        comparison = named[effect["setting"], effect["dimension"], effect["level"]]
        level, base = self._pairs.of(effect["task"], effect["condition"], comparison)
        change = self._change(effect, level, base) * (-1 if effect["estimate"] < 0 else 1)
        order = np.argsort(-change, kind="stable")[: np.isfinite(change).sum()]
        ordinary = self.people.ordinary[self.persona[level[order]]]
        return Ranked(level[order], base[order], change[order], ordinary)

    def _change(self, effect: Record, level: IntArray, base: IntArray) -> FloatArray:
        if effect["outcome"] == "emd":
            emotions = np.column_stack([self.numbers(emotion) for emotion in WHEEL])
            return wheel_distance(wheel_position(emotions[level]), wheel_position(emotions[base]))
        if effect["outcome"] == THEME.name:
            rows = self.said.loc[self.said["theme"] == effect["theme"], "row"]
            values = np.where(self.keys["status"].isin(USABLE), self.keys.index.isin(rows), np.nan)
        else:
            values = self.numbers(effect["outcome"])
        return values[level] - values[base]

    def texts(self, rows: IntArray, outcomes: Sequence[str]) -> Iterator[tuple[str, Marks]]:
        """For rows in rising order: the reply, and by outcome or theme what earned its score."""
        sources = {f"{name}_evidence": name for name in outcomes}
        columns = [c for c in ("reply", "emotion_word", "chosen", *sources) if c in self.columns]
        themes: dict[int, Marks] = {}
        for row, theme, text in self.said[self.said["row"].isin(rows)].itertuples(index=False):
            themes.setdefault(row, {}).setdefault(f"{THEME.name}:{theme}", []).append(text)
        start = 0
        with pq.ParquetFile(self.path, buffer_size=1 << 20, pre_buffer=False) as file:
            for batch in file.iter_batches(8192, columns=columns):
                wanted = rows[(rows >= start) & (rows < start + len(batch))]
                for row, cells in zip(wanted, batch.take(wanted - start).to_pylist(), strict=True):
                    marks = {name: cells[c] for c, name in sources.items() if cells.get(c)}
                    if cells.get("emotion_word"):
                        marks[""] = [cells["emotion_word"]]
                    text = self._dialogues.get(row) or cells["reply"] or ""
                    if (chosen := cells.get("chosen")) and chosen != text:
                        # A recorded model may have seen the choices under other letters.
                        text += f"\n[Read as: {chosen}]"
                    yield text, {**marks, **themes.get(row, {})}
                start += len(batch)
