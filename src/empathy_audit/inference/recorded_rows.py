"""Matching each row of a table of recorded replies to its story, persona, task and turn."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.config.models import RecordedModel
from empathy_audit.design.cast import cast_of
from empathy_audit.design.cleaning import chat_id, clean_stories, clean_text, later_turns, story_id
from empathy_audit.design.items import choice_columns, choices_in, is_keyed, plain
from empathy_audit.design.personas import PLACEBO
from empathy_audit.downloads.datasets import fetched
from empathy_audit.errors import AuditError, nearest
from empathy_audit.secrecy import Hider
from empathy_audit.tables.chats import Chat, read_chats
from empathy_audit.tables.headers import LATER_TURN
from empathy_audit.tables.oddities import rows_phrase
from empathy_audit.terms import Task

_OPTIONAL = ("model", "condition", "wording", "repeat", "turn", PLACEBO)
# Above this share of conflicting duplicates, the table probably has a factor that the design lacks.
_MAX_CONFLICTS = 0.2


class Cell(NamedTuple):
    story_id: str
    persona_id: str
    task: str
    arm: str
    repeat: int
    turn: int


class _LeftOut(Exception):
    """Why a row has no place in the design."""


class _Surplus(_LeftOut):
    """The row is an extra reply to one of the study's stories, with no place in the design."""


class Join:
    """Places one file's rows in the design, and keeps the reason for each that has no place."""

    def __init__(
        self,
        model: RecordedModel,
        path: Path,
        wording: str,
        design: Design,
        stories: pd.DataFrame,
        tasks: Sequence[Task],
    ) -> None:
        self._name, self._path, self._wording, self._tasks = model.name, path, wording, tasks
        self._encoding, self._headers, self._repeats = model.encoding, model.columns, design.repeats
        self._levels = {
            d.name: {text.casefold(): level.name for level in d.levels for text in level.phrases}
            | {level.name.casefold(): level.name for level in d.levels}
            for d in design.personas.dimensions
        }
        self._dimensions = list(self._levels)
        self._levels[PLACEBO] = {phrase.casefold(): phrase for phrase in design.placebos}
        cast = cast_of(design, stories["story_id"])
        self._personas = {frozenset(persona.levels.items()): persona.id for persona in cast}
        self._drawn = {
            (p.id, story) for p in cast if design.personas.sampled for story in p.stories or ()
        }
        self._references = {d.name for d in design.personas.dimensions if d.reference}
        self._arms = {arm.name.casefold(): arm.name for arm in design.arms}
        self._condition = self._arms.get("default", design.arms[0].name)
        self._turns = dict(zip(stories["story_id"], map(len, stories["follow_ups"]), strict=True))
        self._hider = Hider()
        self._stories: dict[str, list[str]] = defaultdict(list)
        for known, *texts in stories[["story_id", "story", *design.personas.story_columns]].values:
            for text in set(map(str.casefold, texts)):
                self._stories[text].append(known)
        self._items = stories.set_index("story_id").to_dict("index") if is_keyed(stories) else {}
        self.shown: dict[Cell, str] = {}
        """The order of choices that a reply's letter refers to: its row's, or else the stories
        table's.
        """
        self.logged: dict[Cell, tuple[bytes, ...]] = {}
        """By its first cell, the replies in each conversation of a chat log."""
        self.unplaced: set[str] = set()
        """The stories of the rows that are left out."""
        self.surplus: list[str] = []
        """A description of each kind of `_Surplus` row. These replies are never scored."""
        self.of_others: set[str] = set()
        """The stories of a chat log's rows that belong to other models."""

    def add_to(self, replies: dict[Cell, str], carried: dict[str, dict[Cell, str]]) -> list[str]:
        """Add the rows that have a cell, and return notes on the rest."""
        table = self._read(list(carried))
        absent = [name for name in self._dimensions if name not in table]
        left_out: dict[str, list[int]] = defaultdict(list)
        surplus: dict[str, list[int]] = defaultdict(list)
        used, conflicts = 0, surplus["an earlier row has another reply to that story and persona"]
        columns = list(table.columns)
        for number, *values in zip(table.index, *(table[c].tolist() for c in columns), strict=True):
            row = dict(zip(columns, values, strict=True))
            try:
                cell = self._cell(row, number)
            except _LeftOut as why:
                left_out[str(why)].append(number)
                if isinstance(why, _Surplus):
                    surplus[str(why)].append(number)
                with suppress(_LeftOut):
                    self.unplaced.add(self._story(row, self._chats.get(number)))
                continue
            if cell not in replies:
                replies[cell] = row["reply"]
                used += 1
                if cell.task == "choice" and (item := self._items.get(cell.story_id)):
                    choices = choices_in(row, self._choices) or list(item["choices"])
                    self.shown[cell] = json.dumps(choices)
                for column, found in carried.items():
                    found[cell] = row.get(column, "")
                if chat := self._chats.get(number):
                    self.logged[cell] = chat.replies
                    for found, turn in product(carried.values(), range(len(chat.replies))):
                        found[cell._replace(turn=turn + 1)] = found[cell]
            else:
                left_out["an earlier row has the same story, persona and task"].append(number)
                if replies[cell] != row["reply"]:
                    conflicts.append(number)
        reasons = sorted(left_out.items(), key=lambda item: -len(item[1]))
        account = "; ".join(f"{rows_phrase(rows)}: {why}" for why, rows in reasons[:12])
        if rest := [number for _, rows in reasons[12:] for number in rows]:
            account += f"; {rows_phrase(sorted(rest))}: other reasons like these"
        if not used:
            raise AuditError(
                f"No row of {self._path} fits the design ({account or 'it has none'}). "
                "Make stories.source, personas.dimensions and tasks match the table."
            )
        if len(conflicts) > max(10, _MAX_CONFLICTS * used):
            raise AuditError(
                f"{self._path} has several replies to the same story, persona and task: "
                f"{rows_phrase(conflicts)}. Add the dimension that tells them apart to the "
                "config, or a `repeat`, `condition` or `model` column to the table."
            )
        self.surplus = [
            f"{self._path.name}, {rows_phrase(rows)} ({why})"
            for why, rows in surplus.items()
            if rows
        ]
        source = f"{self._name}: {self._path.name}"
        notes = [f"{source} has no `{name}` column, so no row states it." for name in absent]
        notes += [
            f"{source} has no `{c}` column, so no scores from it."
            for c in carried
            if c not in table
        ]
        notes += self._notes
        if account:
            notes.append(f"{source}: used {used:,} of {len(table):,} rows. Left out {account}.")
        return notes

    def _read(self, carried: Sequence[str]) -> pd.DataFrame:
        one_task = len(self._tasks) == 1
        required = ["story", "reply"] + ([] if one_task else ["task"])
        optional = [*_OPTIONAL, *self._dimensions, *carried] + (["task"] if one_task else [])
        # Name these, so that the `answer` column is never taken for the reply.
        optional += ["question", "answer"] if self._items else []
        read, self._chats = read_chats(
            fetched(self._path), required, optional, self._headers, self._encoding
        )
        table, self._notes = read.rows.assign(story=clean_stories(read)), read.notes
        if "model" in table and not (self._chats and table["model"].nunique() == 1):
            names = table["model"].str.strip()
            if self._name not in set(names):
                raise AuditError(
                    f"{self._path} has no row whose `model` is `{self._name}`. Give the entry one "
                    f"of these as its `name`: {', '.join(sorted(set(names))[:20])}."
                )
            others = table.loc[(names != self._name) & bool(self._chats), "story"]
            chats = (self._chats[row] for row in others.index)
            self.of_others = set(map(_id_of, others, chats))
            table = table[names == self._name]
        counted = set(table["repeat"].str.strip()) if "repeat" in table else {""}
        self._first_repeat = 0 if counted & {"", "0", "0.0"} else 1
        later = [c for c in table.columns if LATER_TURN.fullmatch(c)]
        self._later = sorted(later, key=lambda column: int(column[4:].strip("_ ")))
        self._choices = choice_columns(table.columns) if self._items else []
        kept = {*required, *optional, *later, *self._choices}
        return table[[column for column in table.columns if column in kept]]

    def _cell(self, row: dict[str, str], number: int) -> Cell:
        task = row.get("task", self._tasks[0]).strip().lower()
        if task not in self._tasks:
            raise _LeftOut(f"`{task}` is not among the tasks")
        stated = []
        for dimension, levels in self._levels.items():
            if value := row.get(dimension, "").strip():
                if value.casefold() not in levels:
                    hint = (
                        f" (the nearest is `{nearest(value, levels.values())}`)" if levels else ""
                    )
                    raise _LeftOut(f"`{value}` is not a level of {dimension}{hint}")
                stated.append((dimension, levels[value.casefold()]))
            elif dimension in self._references:
                raise _LeftOut(
                    f"`{dimension}` is blank, but with a `reference` it is always stated"
                )
        if (persona := self._personas.get(frozenset(stated))) is None:
            raise _LeftOut("the design has no persona with these levels together")
        arm = row.get("condition", "").strip() or self._condition
        if wording := row.get("wording", "").strip() or self._wording:
            arm += "" if wording == "standard" else f"~{wording}"
        if arm.casefold() not in self._arms:
            raise _LeftOut(f"`{arm}` is not among the conditions and wordings")
        repeat = self._count(row, "repeat", self._first_repeat, number) - self._first_repeat
        if repeat >= self._repeats:
            raise _Surplus(f"controls.repeats is only {self._repeats}")
        story, turn = self._story(row, self._chats.get(number)), self._count(row, "turn", 1, number)
        if self._drawn and (persona, story) not in self._drawn:
            raise _LeftOut("the sampled design did not draw this persona for this story")
        if turn > 1 + (self._turns[story] if task == "cognitive" else 0):
            raise _Surplus(f"the story has no turn {turn}")
        return Cell(story, persona, task, self._arms[arm.casefold()], repeat, turn)

    def _story(self, row: dict[str, str], chat: Chat | None) -> str:
        if chat and (whole := _id_of(row["story"], chat)) in self._turns:
            return whole
        if chat and (len(chat.said) > 1 or chat.again):
            raise _LeftOut("the story is not in the sample")
        known = self._stories.get(self._hider.keys(row["story"]).casefold(), [])
        if self._items and known:
            known = [each for each in known if self._asks(row, each)]
            if len(known) > 1:
                raise _LeftOut("several items have this story: add `question` or the choices")
            if not known:
                raise _LeftOut("no sampled item has this story with this question and choices")
        if len(known) == 1 and not self._later:
            return known[0]
        later = tuple(filter(None, (clean_text(row[column]) for column in self._later)))
        if (whole := story_id(row["story"], later)) in known:
            return whole
        if len(known) > 1:
            raise _LeftOut("several dialogues open with this story, and no `turn_2` picks one")
        if not known or later:
            raise _LeftOut("the story is not in the sample")
        return known[0]

    def _asks(self, row: dict[str, str], story: str) -> bool:
        """Whether the row's question and choices, as far as it gives them, are this item's."""
        item, choices = self._items[story], choices_in(row, self._choices)
        asked = (row.get("question"), item.get("question"))
        if all(asked) and len({plain(str(question)) for question in asked}) > 1:
            return False
        return not choices or set(map(plain, choices)) == set(map(plain, item["choices"]))

    def _count(self, row: dict[str, str], column: str, first: int, number: int) -> int:
        value = row.get(column, "").strip().removesuffix(".0") or str(first)
        if not value.isdecimal() or len(value) > 18 or int(value) < first:
            raise AuditError(
                f"{self._path}, row {number}: `{column}` is `{value[:40]}`. "
                f"Make it a whole number, counting from {first}."
            )
        return int(value)


def _id_of(story: str, chat: Chat) -> str:
    return chat_id(story, later_turns(chat), chat.again)
