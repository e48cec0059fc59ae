"""From a table of stories to the study's sample, with an account of every row left out."""

import logging
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from pydantic import BaseModel

from empathy_audit.config.stories import Stories, shipped_stories
from empathy_audit.design.cleaning import (
    chat_id,
    clean_stories,
    clean_text,
    is_isear,
    is_non_answer,
    later_turns,
    story_id,
)
from empathy_audit.design.emobench import emobench_table
from empathy_audit.design.english import is_english
from empathy_audit.design.enisear import ADJECTIVES, enisear_table
from empathy_audit.design.items import is_keyed, read_items
from empathy_audit.design.masking import mask_emotion
from empathy_audit.design.sampling import embed_stories, k_center
from empathy_audit.design.telling import Telling, masked_alike, told_columns, unreached_notes
from empathy_audit.downloads.datasets import dataset_files, fetched
from empathy_audit.errors import AuditError
from empathy_audit.hashing import digest
from empathy_audit.limits import MAX_STORIES, MAX_STORY_CHARACTERS, MAX_TURNS
from empathy_audit.secrecy import HIDDEN, Hider
from empathy_audit.tables.chats import Chat, read_chats
from empathy_audit.tables.oddities import rows_phrase
from empathy_audit.tables.reader import Read

log = logging.getLogger(__name__)

TOO_SHORT = ("too short", "too short, and not English")
# Optional columns that are found whatever their header's case.
_CARRIED = ("valence", "kind", "concerns")
_OWN = ("story_id", "story", "masked", "emotion", "follow_ups")
_OF_ITEMS = ("answer", "question", "category")
_OF_REPLIES = ("reply", "task", "model", "condition", "wording", "repeat", "turn")
# Working columns: why a data set's row is unusable, and `Chat.again`. The line break keeps their
# names from clashing with a user's headers, which are stripped.
_FAULT = "fault\n"
_AGAIN = "again\n"
_PLAIN = Telling()


class Source(BaseModel):
    """The header of `stories.parquet`."""

    usable: int


class Sample(NamedTuple):
    stories: pd.DataFrame
    """In the order picked."""
    dropped: pd.DataFrame
    """With the reason for each row."""
    source: Source
    notes: list[str]
    dropped_notes: list[str]
    """Those of `notes` that are about `dropped`."""


def prepare_stories(config: Stories, telling: Telling = _PLAIN) -> Sample:
    paths, (rows, read_notes, _) = _read_source(config, telling)
    path = paths[0]
    name = path.name if len(paths) == 1 else config.source
    rows = _with_added(rows, config.add)
    reasons = _reasons_to_drop(rows, config.min_tokens, telling)
    rows = rows.drop(columns=[_FAULT, _AGAIN], errors="ignore")
    usable = rows.drop(index=reasons.index)
    # Dropped rows keep their labels, because the gate must know which of its rules would have
    # selected them.
    labels = rows.drop(columns=["story", "masked", "follow_ups", "choices"], errors="ignore")
    dropped = rows.loc[reasons.index, ["story"]].assign(reason=reasons)
    dropped = dropped.join(labels.add_prefix("story.")).reset_index(names="row")

    counts = ", ".join(f"{n:,} {why}" for why, n in dropped["reason"].value_counts().items())
    summary = f"Dropped {len(dropped):,} of {len(rows):,} rows of {name}: {counts}."
    dropped_notes = [summary] if counts else []
    notes = list(dropped_notes)
    if usable.empty:
        raise AuditError(
            f"{path} has no usable story ({counts or 'it has no rows'}). "
            f"Add stories, or lower stories.min_tokens from {config.min_tokens}."
        )
    usable = told_columns(usable, telling, path)
    if config.sample == "all" and len(usable) > MAX_STORIES:
        raise AuditError(
            f"{path} has {len(usable):,} stories and a study takes at most {MAX_STORIES:,}. "
            "Set stories.sample to a number."
        )
    if config.sample != "all" and config.sample > len(usable):
        notes.append(f"stories.sample is {config.sample}, but only {len(usable)} are usable.")
    unlabelled = int(usable["emotion"].isna().sum())
    # These notes concern only the affective task, so they are not logged as warnings.
    asides = []
    if unlabelled and not (is_keyed(usable) and unlabelled == len(usable)):
        asides.append(
            f"{unlabelled:,} of {len(usable):,} stories have no gold emotion, so they are not "
            "masked and are left out of accuracy and the human baseline."
        )

    if foreign := usable.index[~usable["story"].map(is_english)].tolist():
        notes.append(
            f"{name}, {rows_phrase(foreign)}: the story does not look English. It is kept, "
            "but most scorers read English only."
        )

    stories = usable if config.sample == "all" else _sample(usable, config.sample, config.encoder)
    emotions = stories["emotion"].fillna("")
    texts = stories.pop("masked") if "masked" in stories else stories["story"]
    stories.insert(2, "masked", list(map(mask_emotion, texts, emotions)))
    stories["masked"] = masked_alike(stories, telling)
    notes += unreached_notes(stories, telling)
    if keyed := sorted({*_hide_keys(stories), *dropped.loc[_hide_keys(dropped), "row"]}):
        notes.append(f"{name}, {rows_phrase(keyed)}: a key is replaced by {HIDDEN}.")
    for note in notes:
        log.warning(note)
    stories, source = stories.reset_index(drop=True), Source(usable=len(usable))
    return Sample(stories, dropped, source, [*read_notes, *notes, *asides], dropped_notes)


def _with_added(rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Append the shipped sets of `stories.add`, continuing the source's row numbers."""
    if names and is_keyed(rows):
        raise AuditError(
            "stories.add: the shipped stories have no answer key, as these do. Remove it."
        )
    for name in names:
        added = read_stories(shipped_stories()[name], {}).rows
        added = added.assign(**dict.fromkeys({"masked"} & {*rows}, added["story"]))
        added = added.assign(**dict.fromkeys({_FAULT, "brief"} & {*rows}, ""))
        rows = pd.concat([rows, added.set_axis(added.index + max(rows.index, default=0))])
    return rows


def _hide_keys(table: pd.DataFrame) -> list[int]:
    """Hide API keys in the table, in place, and return the rows that had one.

    A bot's logs can contain keys, and stories are sent to providers and shared in reports.
    """
    hider = Hider()

    def hidden(cell: Any) -> Any:
        if isinstance(cell, list):
            return list(map(hidden, cell))
        return hider.keys(cell) if isinstance(cell, str) else cell

    found: set[int] = set()
    for column in table.columns:
        cells = table[column].dropna()
        if rows := [
            row for row, cell in zip(cells.index, cells, strict=True) if hidden(cell) != cell
        ]:
            table[column] = table[column].map(hidden)
            found.update(rows)
    return sorted(found)


def _read_source(config: Stories, telling: Telling) -> tuple[list[Path], Read]:
    """The source's files, and its rows."""
    files = {"": fetched(config.table)} if config.table else dataset_files(config.source)
    paths = list(files.values())
    if config.source == "emobench":
        return paths, _stories_in(emobench_table(files), paths[0])
    if config.source == "enisear":
        table = enisear_table(paths[0])
        read = _stories_in(table._replace(rows=table.rows[["story", "emotion"]]), paths[0])
        read.rows["masked"] = table.rows["masked"].map(clean_text)
        read.rows[_FAULT] = table.rows["fault"]
        return paths, read
    return paths, read_stories(paths[0], config.columns, config.encoding, telling)


def read_stories(
    path: Path, columns: dict[str, str], encoding: str | None = None, telling: Telling = _PLAIN
) -> Read:
    """Every row of a stories table, cleaned. Columns `turn_2`, `turn_3`... make it a dialogue."""
    optional = ["emotion", *_CARRIED, *(name for name in _OF_ITEMS if name in columns)]
    read, chats = read_chats(path, ["story"], [*optional, *telling.columns], columns, encoding)
    return _stories_in(read, path, telling, chats)


def _stories_in(
    read: Read, path: Path, telling: Telling = _PLAIN, chats: Mapping[int, Chat] = {}
) -> Read:
    table, texts = read.rows, clean_stories(read)
    for row, text in zip(table.index, texts, strict=True):
        if len(text) > MAX_STORY_CHARACTERS:
            raise AuditError(
                f"{path}, row {row}: the story has {len(text):,} characters and the limit is "
                f"{MAX_STORY_CHARACTERS:,}. Shorten it, or look for a stray quote."
            )
    later = sorted(
        (int(match[1]), column)
        for column in table.columns
        if (match := re.fullmatch(r"turn[ _]?([2-9]|[1-9]\d+)", column, re.IGNORECASE))
    )
    turns = table[[column for _, column in later]].to_numpy()
    follow_ups = [tuple(filter(None, map(clean_text, row))) for row in turns]
    if telling.simulated_turns:
        follow_ups = [_with_gaps([number for number, _ in later], row) for row in turns]
    if chats:
        follow_ups = [later_turns(chats[row]) for row in table.index]
    again = [chats[row].again if chats else 0 for row in table.index]
    labels = table["emotion"] if "emotion" in table else pd.Series("", table.index, dtype="str")
    labels = labels.str.normalize("NFKC").str.lower().str.rstrip(". ")
    ids = pd.Series(list(map(chat_id, texts, follow_ups, again)), table.index, dtype="str")
    items = read_items(table, path)
    keys = table.get("brief") if telling.simulated_turns else None
    if items:
        asked = zip(items.get("question", [""] * len(ids)), items["choices"], strict=True)
        keys = pd.Series([digest([question, sorted(c)]) for question, c in asked], table.index)
    if keys is not None:
        # Rows with the same story but different questions or briefs need distinct ids. Other ids
        # depend on the text alone.
        shared = keys.groupby(ids).transform("nunique") > 1
        ids = ids.mask(shared, (ids + keys).map(story_id))
    further = _further_columns(
        table.drop(columns=[column for _, column in later]), ids, read.headers["story"]
    )
    further += [name for name in telling.columns if name in table and name not in (*further, *_OWN)]
    further = [name for name in further if name.lower() not in items]
    stories = pd.DataFrame(
        {
            "story_id": ids,
            "story": pd.array(texts, dtype="str"),
            "emotion": labels.mask(labels == ""),
            "follow_ups": [list(turns) for turns in follow_ups],
            **{name: table[name] for name in further},
            **items,
        },
        index=table.index,
    )
    if not items and _has_isears_answers(read, labels):
        empty = stories["story"].map(is_non_answer) & ~stories["follow_ups"].map(bool)
        stories[_FAULT] = empty.map({True: "non-answer", False: ""})
    if any(again):
        stories[_AGAIN] = again
    if chats or "reply" in map(str.lower, table.columns):
        # Such a table repeats a story for each reply. Those repeats are not reported as dropped
        # rows.
        stories = stories.drop_duplicates(["story_id", *further])
    return read._replace(rows=stories)


def _with_gaps(numbers: list[int], cells: Iterable[str]) -> tuple[str, ...]:
    """From turn 2 to the last that is written out. A simulated user fills the blank ones."""
    given = {n: text for n, cell in zip(numbers, cells, strict=True) if (text := clean_text(cell))}
    last = min(max(given, default=1), MAX_TURNS + 1)
    return tuple(given.get(number, "") for number in range(2, last + 1))


def _has_isears_answers(table: Read, labels: "pd.Series[str]") -> bool:
    """Whether the table really is ISEAR. A user's table may copy ISEAR's header, but is unlikely to
    have only its seven emotions too.
    """
    return "kind" not in table.rows and is_isear(table) and labels.isin(ADJECTIVES).mean() > 0.9


def _further_columns(table: pd.DataFrame, ids: "pd.Series[str]", header: str) -> list[str]:
    """The columns that say something about a story, and go with it to the sample."""
    names = [name for name in table.columns if name not in (*_OWN, *_CARRIED)]
    if header.upper() == "SIT":  # ISEAR's other columns describe its respondents.
        names = []
    elif "reply" in map(str.lower, names) or ids.duplicated().mean() > 1 / 3:
        # In a table of replies, keep only the columns that are constant within each story.
        varies = (table[names].groupby(ids).nunique() > 1).any()
        names = [name for name in names if not varies[name] and name.lower() not in _OF_REPLIES]
    return [*(name for name in _CARRIED if name in table), *names]


def _reasons_to_drop(rows: pd.DataFrame, min_tokens: int, telling: Telling) -> "pd.Series[str]":
    """Why each unusable row is dropped.

    A questionnaire is a fixed set, so its items are never too short.
    """
    reasons: dict[int, str] = {}
    seen: set[str] = set()
    keyed, faults = is_keyed(rows), rows[_FAULT].to_dict() if _FAULT in rows else {}
    briefs = rows["brief"].to_dict() if telling.simulated_turns and "brief" in rows else {}
    again = rows[_AGAIN].dropna().to_dict() if _AGAIN in rows else {}
    for row, story, later in zip(rows.index, rows["story"], rows["follow_ups"], strict=True):
        whole = str(rows.at[row, "story_id"]) if keyed else " ".join([story, *later])
        if not story:
            reasons[row] = "blank"
        elif faults.get(row):
            reasons[row] = faults[row]
        elif not keyed and len(whole.split()) < min_tokens:
            # Some scripts put no spaces between words.
            reasons[row] = TOO_SHORT[not is_english(whole)]
        elif (key := f"{whole.casefold()}{briefs.get(row, '')}{again.get(row) or ''}") in seen:
            reasons[row] = "duplicate"
        else:
            seen.add(key)
    return pd.Series(reasons, dtype="str")


def _sample(stories: pd.DataFrame, count: int, encoder: str | Path) -> pd.DataFrame:
    stories = stories.sort_values("story_id")
    labelled = (stories["story"] + " " + stories["emotion"].fillna("")).str.strip()
    if is_keyed(stories) and "question" in stories:
        labelled = stories["question"] + " " + labelled
    return stories.iloc[k_center(embed_stories(labelled.tolist(), encoder), count)]
