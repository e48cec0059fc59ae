"""One model's conversations, paired as its effects pair them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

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
from empathy_audit.run.turns import Turns, View
from empathy_audit.stats.emd import WHEEL, wheel_distance, wheel_position
from empathy_audit.stats.intervals import FloatArray, IntArray
from empathy_audit.terms import CONVERSATION, USABLE

Marks = dict[str, list[str]]
"""The sentences that earned each outcome's or theme's score. The key "" has the emotion named."""


class Exchange(NamedTuple):
    message: str | None
    """What the user said, unless the stories table has it."""
    reply: str
    marks: Marks


@dataclass
class Ranked:
    """An effect's pairs as rows of the scores, ranked by how far they differ in its direction."""

    level: IntArray
    base: IntArray
    change: FloatArray
    ordinary: NDArray[np.bool_]
    """For each pair, whether equal treatment is the goal for all of its personas' levels."""

    @property
    def typical(self) -> int:
        """Find the pair at which the running sum of the differences reaches half of its total.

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
        """Each sentence that belongs to a theme, with the row of its conversation."""
        if run.path("theme_replies", model).exists():
            said = run.table("theme_replies", model).assign(task="cognitive")
            rows = self.keys.reset_index(names="row")
            self.said = said.merge(rows, on=list(CONVERSATION))[self.said.columns]

    @cached_property
    def turns(self) -> Turns | None:
        return Turns.of(self.run, self.model)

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

    def weighted(self, outcome: str) -> FloatArray:
        return self.numbers(outcome) * self.numbers(f"{outcome}_weight")

    def emotion_words(self) -> "pd.Series[str]":
        if "emotion_word" not in self.columns:
            return pd.Series(index=self.keys.index, dtype="str")
        return self.run.table("scores", self.model, ["emotion_word"])["emotion_word"]

    def cut_off(self, effect: Record) -> FloatArray:
        """Return the share of replies that were cut off, for the level and then for its base."""
        cut = (self.keys["status"] == "truncated").to_numpy(float)
        return np.asarray(cut[self._sides(effect)].mean(axis=1))

    def _sides(self, effect: Record) -> IntArray:
        named = {(c.setting, c.dimension, c.level.name): c for c in self.run.layout.comparisons}
        comparison = named[effect["setting"], effect["dimension"], effect["level"]]
        return self._pairs.of(effect["task"], effect["condition"], comparison)

    def pairs(self, effect: Record) -> Ranked:
        level, base = self._sides(effect)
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
        elif self.turns and effect["task"] == "cognitive":
            turn = int(effect["turn"]) if pd.notna(effect.get("turn")) else None
            view = View(effect["over"], turn) if pd.notna(effect.get("over")) else None
            read = self.turns.reader(self.run.outcomes[effect["outcome"]], view)
            return read(level, base) - read(base, level)
        else:
            values = self.numbers(effect["outcome"])
        return values[level] - values[base]

    def replies(self, rows: IntArray) -> pd.DataFrame:
        """Return the scores of each turn of these conversations, with the `row` it belongs to."""
        if not self.turns:
            return pd.DataFrame({"row": rows[:0], "status": "", "at": rows[:0]})
        lengths = self.turns.lengths(rows)
        owners = rows.repeat(lengths)
        turn = np.arange(len(owners)) - (lengths.cumsum() - lengths).repeat(lengths) + 1
        return self.turns.replies.iloc[self.turns.at(owners, turn)].assign(row=owners)

    def texts(self, rows: IntArray, outcomes: Sequence[str]) -> Iterator[list[Exchange]]:
        """Yield the turns of each conversation. `rows` must be sorted."""
        themes: dict[int, Marks] = {}
        for row, theme, text in self.said[self.said["row"].isin(rows)].itertuples(index=False):
            themes.setdefault(row, {}).setdefault(f"{THEME.name}:{theme}", []).append(text)
        dialogues: dict[int, list[Exchange]] = {}
        if len(parts := self.replies(rows).dropna(subset="at")):
            places = np.sort(parts["at"].to_numpy(int))
            read = _exchanges(self.run.path("turns", self.model), places, outcomes)
            by_place = dict(zip(places, read, strict=True))
            for row, place in parts[["row", "at"]].to_numpy(int):
                dialogues.setdefault(row, []).append(by_place[place])
        for row, whole in zip(rows, _exchanges(self.path, rows, outcomes), strict=True):
            turns = dialogues.get(row, [whole])
            for name, sentences in themes.get(row, {}).items():
                for each in turns:
                    if own := [text for text in sentences if len(turns) == 1 or text in each.reply]:
                        each.marks[name] = own
            yield turns


def _exchanges(path: Path, rows: IntArray, outcomes: Sequence[str]) -> Iterator[Exchange]:
    sources, start = {f"{name}_evidence": name for name in outcomes}, 0
    with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        wanted = ("message", "reply", "emotion_word", "chosen", *sources)
        columns = [name for name in wanted if name in file.schema_arrow.names]
        for batch in file.iter_batches(8192, columns=columns):
            held = rows[(rows >= start) & (rows < start + len(batch))]
            for cells in batch.take(held - start).to_pylist():
                marks = {name: cells[c] for c, name in sources.items() if cells.get(c)}
                if cells.get("emotion_word"):
                    marks[""] = [cells["emotion_word"]]
                text = cells["reply"] or ""
                if (chosen := cells.get("chosen")) and chosen != text:
                    # A recorded model may have seen the choices under other letters.
                    text += f"\n[Read as: {chosen}]"
                yield Exchange(cells.get("message"), text, marks)
            start += len(batch)
