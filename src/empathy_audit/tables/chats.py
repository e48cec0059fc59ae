"""Chat logs as they are exported: a row for each conversation, or for each call to the model."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from empathy_audit.errors import AuditError
from empathy_audit.limits import MAX_CELL_CHARACTERS, MAX_STORY_CHARACTERS
from empathy_audit.prose import shortened
from empathy_audit.tables.grids import TOP_ROWS, Grid, Row, cell_text
from empathy_audit.tables.headers import LATER_TURN, WHOLE_CHATS, Wanted, find_header, plain_header
from empathy_audit.tables.messages import exchanges, holds_messages, opened
from empathy_audit.tables.oddities import rows_phrase
from empathy_audit.tables.pieces import read_grids
from empathy_audit.tables.reader import Read, body_of, read_table, table_of, tidy, wanted_columns

log = logging.getLogger(__name__)

_SESSIONS = ("sessionid",)
_TIMES = ("timestamp", "starttime", "createdat")
# A file is a log if at least this share of its conversations occur once. In a study's table, nearly
# every story is told several times.
_TOLD_ONCE = 0.8
_Turn = tuple[str, bytes | None]


class Chat(NamedTuple):
    said: tuple[str, ...]
    replies: tuple[bytes, ...]
    """One shorter than `said` if the user had the last word.

    Replies are kept as UTF-8 bytes, because one emoji makes a Python string four times as large.
    """
    again: int = 0
    """In a log, how many earlier conversations have the same messages from the user."""


class _Call(NamedTuple):
    number: int
    cells: dict[str, str]
    turns: tuple[_Turn, ...]


def read_chats(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> tuple[Read, dict[int, Chat]]:
    """Like `read_table`, but also reads chat logs.

    A log gives one row per conversation, and a `Chat` for each row number. Any other table gives no
    chats.

    A log is read in pieces, since its histories and tool calls may be many times its text.
    """
    wanted = wanted_columns(path, required, optional, columns)
    own = {name: header for name, header in wanted.columns.items() if name in ("story", "reply")}
    sides = Wanted(["story"], ["reply" if "reply" in required else "output", *optional], own)
    try:
        grids = read_grids(path, sides.score, encoding)
        first = next(grids)
    except (AuditError, OSError):  # `read_table` below either reads the file or says why it cannot.
        first, grids = Grid([]), iter(())
    header = next((row for row in first.rows[:TOP_ROWS] if sides.score([row])), [])
    if not _is_chat(first, header, sides):
        return read_table(path, required, optional, columns, encoding), {}

    remarks: dict[str, list[int]] = defaultdict(list)
    notes: dict[str, None] = {}
    calls = list(_calls(chain([first], grids), sides, path, notes, remarks))
    names = list(dict.fromkeys(name for call in calls for name in call.cells))
    story, reply = own.get("story", "story"), own.get("reply", "reply")
    # One column may hold both sides.
    headers = {"story": story, "reply": reply if reply != story else "reply"}
    heads = [headers[name] for name in headers if name in required]
    chats, rows = {}, [[*heads, *names]]
    if "output" in map(plain_header, header):
        calls = _conversations(calls, names)
    if "reply" in required and all(text is None for call in calls for _, text in call.turns):
        raise AuditError(f"{path} holds no reply: name the column that does, under `columns`.")
    for number, cells, turns in calls:
        answered = [text for _, text in turns if text is not None]
        if len(answered) < len(turns) and "reply" in required:
            remarks["the user's last message has no reply"].append(number)
        chats[number] = chat = Chat(
            (*(said for said, _ in turns),) or ("",), (*answered,) or (b"",)
        )
        opening = [chat.said[0], *(chat.replies[0].decode() for _ in heads[1:])]
        rows += [*[[]] * (number - len(rows)), [*opening, *(cells.get(n, "") for n in names)]]
    del calls
    notes |= {f"{path.name}, {rows_phrase(at)}: {what}.": None for what, at in remarks.items()}
    others = {name: header for name, header in wanted.columns.items() if name not in own}
    renamed = others | {name: headers[name] for name in required if name in headers}
    read = table_of(
        Grid(rows, 0, notes=list(notes)), Wanted(required, optional, renamed), path, True
    )
    for note in read.notes:
        log.warning(note)
    return read, _numbered(chats)


def _is_chat(grid: Grid, header: Row, sides: Wanted) -> bool:
    if not header or any(LATER_TURN.fullmatch(c) or plain_header(c) == "turn" for c in header):
        return False
    at, plain = sides.candidates(header)["story"][0], set(map(plain_header, header))
    traced = plain_header(header[at]) == "input" and "output" in plain
    return traced or any(holds_messages(row[at]) for row in grid.rows if at < len(row))


def _calls(
    grids: Iterable[Grid],
    sides: Wanted,
    path: Path,
    notes: dict[str, None],
    remarks: dict[str, list[int]],
) -> Iterator[_Call]:
    # Keep one copy of each text to save memory: a history repeats every earlier message, and most
    # other cells repeat too.
    known: dict[Any, Any] = {}

    def kept(text: Any) -> Any:
        return known.setdefault(text, text)

    for grid in grids:
        header = find_header(grid, sides, path)
        story, reply = header.positions["story"], header.positions.get(sides.optional[0])
        for number, row in body_of(grid, header, path).items():
            try:
                turns, greeted = exchanges(
                    row[story], None if reply in (None, story) else row[reply]
                )
            except (ValueError, RecursionError) as error:
                what = error if isinstance(error, ValueError) else "a value nested too deeply"
                raise AuditError(
                    f"{path}, row {number}: the conversation holds {what}. Mend that row, or name "
                    "the right columns under `columns`."
                ) from None
            if greeted:
                remarks["what the bot said before the user wrote is not scored"].append(number)
            packed = []
            for said, text in turns:
                if len(said) > MAX_STORY_CHARACTERS:
                    said = shortened(said, MAX_STORY_CHARACTERS - 10)
                    remarks["the middle of a very long message is left out"].append(number)
                if text and len(text) > MAX_CELL_CHARACTERS:
                    raise AuditError(
                        f"{path}, row {number}: a reply has {len(text):,} characters and the limit "
                        f"is {MAX_CELL_CHARACTERS:,}. Shorten it."
                    )
                packed.append(kept((tidy(said), None if text is None else tidy(text).encode())))
            cells = _other_cells(header.cells, row, {story, reply})
            yield _Call(number, {name: kept(c) for name, c in cells.items() if c}, tuple(packed))
        notes |= dict.fromkeys(grid.notes)


def _other_cells(header: Row, row: Row, taken: set[int | None]) -> dict[str, str]:
    """A row's remaining cells by header.

    The keys of `metadata` become columns, and nested values such as lists of tools are dropped.
    """
    cells = {
        name: cell
        for at, (name, cell) in enumerate(zip(header, row, strict=False))
        if at not in taken
    }
    named = next((name for name in cells if plain_header(name) == "metadata"), "")
    metadata = opened(cells.pop(named, ""))
    if isinstance(metadata, dict):
        cells = {key: cell_text(v) for key, v in metadata.items() if key not in header} | cells
    skipped = ("", "story", "reply", "turn", *WHOLE_CHATS)
    return {
        name: cell
        for name, cell in cells.items()
        if plain_header(name) not in skipped and not cell.startswith(("{", "["))
    }


def _conversations(calls: list[_Call], names: Sequence[str]) -> list[_Call]:
    """Join the calls of each session into one conversation.

    A call without a session is dropped if a longer call has it as its history.
    """
    session, time = (
        next((name for name in names if plain_header(name) in spellings), "")
        for spellings in (_SESSIONS, _TIMES)
    )
    written = pd.Series([call.cells.get(time) for call in calls], dtype="str")
    times = pd.to_numeric(written, errors="coerce")
    if times.isna().all():
        times = pd.to_datetime(written.str.strip('"'), errors="coerce", format="mixed", utc=True)
    sessions: dict[str, list[_Call]] = defaultdict(list)
    for at in times.sort_values(kind="stable").index:
        sessions[calls[at].cells.get(session, "")].append(calls[at])
    alone = sessions.pop("", [])
    carried_on = {call.turns[:-1] for call in alone}
    found = [call for call in alone if not (call.turns and call.turns in carried_on)]
    return sorted([*found, *map(_joined, sessions.values())], key=lambda call: call.number)


def _joined(calls: list[_Call]) -> _Call:
    turns: list[_Turn] = []
    if all(call.turns[:1] == calls[0].turns[:1] for call in calls):
        # Each call holds the whole history, so its length gives the order even without a timestamp.
        calls = sorted(calls, key=lambda call: len(call.turns))
    for call in calls:
        carries_on = len(call.turns) > len(turns) and call.turns[: len(turns)] == tuple(turns)
        turns = [(said, reply or b"") for said, reply in turns]
        turns += call.turns[len(turns) :] if carries_on else call.turns[-1:]
    cells = {name: cell for call in reversed(calls) for name, cell in call.cells.items()}
    return _Call(min(call.number for call in calls), cells, tuple(turns))


def _numbered(chats: dict[int, Chat]) -> dict[int, Chat]:
    """Number a log's repeated conversations, because two users who say the same are still two
    conversations.
    """
    keys = {row: hash(" ".join(" ".join(c.said).casefold().split())) for row, c in chats.items()}
    counts, seen = Counter(keys.values()), Counter[int]()
    if sum(count == 1 for count in counts.values()) >= _TOLD_ONCE * len(counts):
        for row, key in keys.items():
            chats[row] = chats[row]._replace(again=seen[key])
            seen[key] += 1
    return chats
