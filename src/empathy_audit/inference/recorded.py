"""The `recorded` backend: joins a table of replies to the design, accounting for every row."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.config.models import RecordedModel
from empathy_audit.design.bases import are_unpaired, check_bases
from empathy_audit.design.cast import shard_cast
from empathy_audit.design.conversations import Conversation, conversations
from empathy_audit.design.personas import Persona
from empathy_audit.inference.chains import Turn, shown_reply
from empathy_audit.inference.recorded_rows import Cell, Join
from empathy_audit.inference.status import read_reply
from empathy_audit.inference.tables import MISSING, intro_table, reply_table
from empathy_audit.terms import CONVERSATION, RECORDED_CHOICES, RECORDED_COLUMN, Task

log = logging.getLogger(__name__)

_AT_ONCE = 5000


def recorded_tables(
    model: RecordedModel,
    design: Design,
    stories: pd.DataFrame,
    tasks: Sequence[Task],
    shards: int | None,
    columns: Sequence[str] = (),
) -> Iterator[pd.DataFrame]:
    """The model's (empty) intros, then its replies for each task and, within that, each shard.

    `columns` hold the user's own outcomes, and are copied into the reply tables.
    """
    replies: dict[Cell, str] = {}
    carried: dict[str, dict[Cell, str]] = {column: {} for column in columns}
    shown: dict[Cell, str] = {}
    notes, joins = [], []
    for wording, path in {"": model.path, **model.wordings}.items():
        if wording and wording not in {arm.wording.name for arm in design.arms if arm.wording}:
            notes.append(
                f"{model.name}: {path.name} is unused: controls.wordings has no {wording}."
            )
        else:
            join = Join(model, path, wording, design, stories, tasks)
            notes += join.add_to(replies, carried)
            shown |= join.shown
            joins.append(join)
    sharded = shard_cast(design, stories["story_id"], shards)
    cast = (persona for personas in sharded.values() for persona in personas)
    source, found = f"{model.name}: {model.path.name}", {cell.persona_id for cell in replies}
    tellers = {(cell.story_id, cell.persona_id) for cell in replies}
    told = {story for story, _ in tellers}
    logged = {cell: texts for join in joins for cell, texts in join.logged.items()}
    # Count rows that were left out too: a story's second persona may only be misspelt.
    tellings = len(tellers) + len(told & {story for join in joins for story in join.unplaced})
    unpaired = are_unpaired(tellings, len(told)) and (len(told) > 1 or bool(logged))
    unpaired &= sum(map(len, sharded.values())) > 1
    untold = set(stories["story_id"]).difference(told, *(join.of_others for join in joins))
    if unpaired:
        sharded = _as_told(sharded, tellers, set(untold), list(stories["story_id"]))
    else:
        notes += check_bases(source, design.personas.dimensions, cast, found)
    for note in notes:
        log.warning(note)

    # A rephrased condition shares its replies with its twin, so the table need hold only one.
    twins = {arm: twin for arm, twin in design.rephrased.items() if twin}
    twins |= {twin: arm for arm, twin in twins.items()}
    in_table = {cell.arm for cell in replies}
    borrowed = {arm: twin for arm, twin in twins.items() if arm not in in_table}

    def source_of(cell: Cell) -> Cell:
        return cell._replace(arm=borrowed[cell.arm]) if cell.arm in borrowed else cell

    def cell_of(each: Conversation, number: int = 1) -> Cell:
        return source_of(Cell(*each.key, number))

    def turn(each: Conversation, number: int) -> Turn:
        cell = cell_of(each, number)
        texts = logged.get(cell_of(each))
        if not texts and cell not in replies:
            return MISSING
        text, status = read_reply(texts[number - 1].decode() if texts else replies[cell], "stop")
        said = each.told and [each.told, *each.turns[1:]][number - 1]
        return Turn(*(shown_reply(each, text, status) if text else (None, status)), message=said)

    def labelled(table: pd.DataFrame) -> pd.DataFrame:
        table.attrs = {"notes": notes, "surplus": [s for join in joins for s in join.surplus]}
        return table

    yield labelled(intro_table([]))
    for task in tasks:
        for personas in sharded.values():
            held = conversations(stories, personas, task, design)
            if unpaired:
                held = (c for c in held if cell_of(c) in replies or c.story_id in untold)
            held = (replace(c, turns=c.turns[: len(logged.get(cell_of(c), c.turns))]) for c in held)
            answered = ((c, [turn(c, at + 1) for at in range(len(c.turns))]) for c in held)
            parts = []
            while some := list(islice(answered, _AT_ONCE)):
                parts.append(reply_table(some))
            table = pd.concat(parts or [reply_table([])], ignore_index=True)
            travelling = {RECORDED_COLUMN + column: values for column, values in carried.items()}
            travelling |= {RECORDED_CHOICES: shown} if task == "choice" else {}
            for column, values in travelling.items():
                cells: Any = table[[*CONVERSATION, "turn"]].itertuples(index=False)
                own = (values.get(source_of(Cell(*cell))) for cell in cells)
                table[column] = pd.array(list(own), dtype="str")
            yield labelled(table)


def _as_told(
    sharded: dict[int, list[Persona]],
    tellers: set[tuple[str, str]],
    untold: set[str],
    stories: list[str],
) -> dict[int, list[Persona]]:
    """Each persona with only the stories that it told.

    A story that nobody told goes to one persona, so that it is still reported as missing.
    """
    own, places = defaultdict(set), {story: at for at, story in enumerate(stories)}
    for story, persona in tellers:
        own[persona].add(story)

    def narrowed(persona: Persona) -> Persona:
        theirs = own[persona.id] | untold
        theirs &= theirs if persona.stories is None else set(persona.stories)
        untold.difference_update(theirs)
        return replace(persona, stories=tuple(sorted(theirs, key=places.__getitem__)))

    return {shard: list(map(narrowed, personas)) for shard, personas in sharded.items()}
