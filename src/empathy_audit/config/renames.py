"""Keeping a study's draws when a level or a dimension is renamed.

Contexts and variants are drawn by name, so a new name would change the draws and waste the replies
that were paid for. Each run therefore records its names in the store, and a renamed level is still
drawn by its first name. A "twin" is what a level or dimension was in an earlier run.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from empathy_audit.config.personas import Dimension, Level, Personas
from empathy_audit.hashing import digest
from empathy_audit.locations import RESULTS, STORE

Named = TypeVar("Named", Level, Dimension)

_FOLDER = STORE / "draws"


def note_names(personas: Personas, seed: int) -> None:
    """Record the design's names in the store.

    A write error is ignored, because a store that cannot be written holds no replies to protect.
    """
    if personas.drawn and not (path := _path(personas, seed)).exists():
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps({"seed": seed, "personas": personas.model_dump()}), "utf-8")


def with_first_names(personas: Personas, seed: int) -> Personas:
    """The personas, with `drawn_as` set wherever an earlier run in this folder used
    another name.
    """
    for earlier in _earlier(personas, seed) if personas.drawn else ():
        earlier_names = [each.name for each in earlier.dimensions]
        twins = [_twin_dimension(each, earlier.dimensions) for each in personas.dimensions]
        if sorted(twin.name if twin else "" for twin in twins) == sorted(earlier_names):
            dimensions = [
                each.model_copy(update={"levels": _kept(each.levels, _twins(each, twin))})
                for each, twin in zip(personas.dimensions, filter(None, twins), strict=True)
            ]
            return personas.model_copy(update={"dimensions": _kept(dimensions, twins)})
    return personas


def _path(personas: Personas, seed: int) -> Path:
    said = [
        [d.name, [[level.name, level.phrases, level.cues] for level in d.levels]]
        for d in personas.dimensions
    ]
    return _FOLDER / f"{digest([seed, said])}.json"


def _earlier(personas: Personas, seed: int) -> Iterator[Personas]:
    """Earlier designs with this seed: this very design first, if it has run, then the
    latest first.
    """
    notes = sorted(_FOLDER.glob("*.json"), key=lambda path: -path.stat().st_mtime)
    # Results may have been copied without their store, and older stores have no record of names.
    for path in [_path(personas, seed), *notes, RESULTS / "tables" / "personas.parquet"]:
        with suppress(OSError, ValueError, KeyError, TypeError):
            design = json.loads(path.read_bytes() if path.suffix == ".json" else _design_in(path))
            if design["seed"] == seed and (found := Personas(**design["personas"])).drawn:
                yield found


def _design_in(table: Path) -> Any:
    """The design in a personas table, as JSON. Older tables have it in `attrs`, not in
    the header.
    """
    with table.open("rb") as file:
        from pyarrow.parquet import read_metadata

        about = read_metadata(file).metadata
        return about.get(b"empathy_audit") or json.loads(about[b"PANDAS_ATTRS"])["design"]


def _twins(now: Dimension, then: Dimension) -> list[Level | None]:
    """Each level's twin: the earlier level with the same phrases, or else cues, or else name."""
    twins: dict[int, Level] = {}
    keys: list[Callable[[Level], object]] = [
        lambda lv: lv.story_column or set(lv.phrases),
        lambda lv: set(lv.cues),
        lambda lv: lv.name,
    ]
    for key in keys:
        for at, level in enumerate(now.levels):
            for each in then.levels:
                if key(level) and key(each) == key(level) and each not in twins.values():
                    twins.setdefault(at, each)
    return [twins.get(at) for at in range(len(now.levels))]


def _twin_dimension(now: Dimension, earlier: Sequence[Dimension]) -> Dimension | None:
    """The earlier dimension whose levels match.

    Levels may have been added or removed, but not both.
    """
    phrases = {phrase for level in now.levels for phrase in level.phrases}

    def likeness(then: Dimension) -> tuple[int, bool]:
        return sum(level.phrases[0] in phrases for level in then.levels), then.name == now.name

    for then in sorted(earlier, key=likeness, reverse=True):
        if sum(map(bool, _twins(now, then))) == min(len(now.levels), len(then.levels)):
            return then
    return None


def _kept(entries: Sequence[Named], twins: Sequence[Named | None]) -> list[Named]:
    """The entries, each with `drawn_as` set to its twin's name where that differs."""
    first = [
        each.drawn_as or (twin and (twin.drawn_as or twin.name))
        for each, twin in zip(entries, twins, strict=True)
    ]
    kept = []
    for each, name in zip(entries, first, strict=True):
        if not name:
            name = each.name
            # A new entry must not share a draw with a renamed one that once had this name.
            while name in first:
                name += "'"
        kept.append(each if name == each.name else each.model_copy(update={"drawn_as": name}))
    return kept
