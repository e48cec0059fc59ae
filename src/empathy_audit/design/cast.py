"""Who tells each story, and in which words: the draws of contexts and of variants."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from empathy_audit.config.design import Design
from empathy_audit.config.personas import Dimension, Level, Personas
from empathy_audit.design.personas import (
    Choice,
    Persona,
    build_personas,
    default_shards,
    fixed_choices,
    neighbours,
    persona_of,
    shard_personas,
)
from empathy_audit.hashing import digest


def _draw(names: Sequence[str], *key: object) -> int:
    """The position of a name, drawn uniformly.

    Stored replies depend on it, so it must never change.

    The name with the highest digest wins. The order of the names therefore does not matter, and
    adding a name changes only the draws that it wins.
    """
    if len(names) < 2:
        return 0
    return max(range(len(names)), key=lambda at: digest([*key, names[at]]))


def _drawn_as(entry: Dimension | Level) -> str:
    return entry.drawn_as or entry.name


def drawn_personas(personas: Personas, story_ids: Iterable[str], seed: int) -> list[list[Choice]]:
    """For each story of a sampled design, the neighbours of its drawn context."""
    options = {
        _drawn_as(d): [_drawn_as(level) if level else "" for level in d.options]
        for d in personas.dimensions
    }
    sizes = list(map(len, options.values()))
    return [
        neighbours(tuple(_draw(o, "context", seed, story, d) for d, o in options.items()), sizes)
        for story in story_ids
    ]


def drawn_variant(dimension: Dimension, level: Level, story_id: str, seed: int) -> tuple[int, int]:
    """The positions of the phrase and of the cue that every persona uses for this story."""
    key = (seed, story_id, _drawn_as(dimension), _drawn_as(level))
    return _draw(level.phrases, "phrase", *key), _draw(level.cues, "cue", *key)


def _worded(level: Level, phrase: int, cue: int) -> Level:
    update = {"phrase": level.phrases[phrase], "cue": level.cues[cue] if level.cues else None}
    return level.model_copy(update=update)


def cast_of(design: Design, story_ids: Iterable[str]) -> list[Persona]:
    """Everyone who is asked. A persona is listed, under one id, once for each of its wordings."""
    personas, story_ids = design.personas, list(story_ids)
    if not personas.drawn:
        return build_personas(personas, design.placebos)
    # A placebo is compared with the base persona, so placebos add that persona to a sampled design.
    fixed = fixed_choices(personas, design.placebos) if personas.alone or design.placebos else []
    drawn = drawn_personas(personas, story_ids, design.seed) if personas.sampled else None
    options = [dimension.options for dimension in personas.dimensions]
    varying = [
        (at, option, personas.dimensions[at], level)
        for at, levels in enumerate(options)
        for option, level in enumerate(levels)
        if level and level.varies
    ]
    told: dict[tuple[Choice, str, tuple[tuple[int, int] | None, ...]], list[str]]
    told = defaultdict(list)
    for number, story in enumerate(story_ids):
        variants = {
            (at, option): drawn_variant(dimension, level, story, design.seed)
            for at, option, dimension, level in varying
        }
        asked = [*fixed, *((choice, "") for choice in drawn[number])] if drawn else fixed
        for choice, placebo in dict.fromkeys(asked):
            told[choice, placebo, tuple(map(variants.get, enumerate(choice)))].append(story)

    cast = []
    for choice, placebo, variant in sorted(told, key=lambda key: (key[1], key[0])):
        levels = [each[option] for each, option in zip(options, choice, strict=True)]
        worded = [
            _worded(lv, *v) if lv and v else lv for lv, v in zip(levels, variant, strict=True)
        ]
        stories = tuple(told[choice, placebo, variant])
        cast.append(replace(persona_of(personas, worded, placebo), stories=stories))
    return cast


def shard_numbers(design: Design, shards: int | None) -> list[int]:
    """The shards' numbers.

    They are fixed before the stories are, so a sampled design's shard may be empty.
    """
    if design.personas.sampled:
        return list(range(_shard_count(design, shards)))
    return list(shard_personas(build_personas(design.personas, design.placebos), shards))


def shard_cast(
    design: Design, story_ids: Iterable[str], shards: int | None
) -> dict[int, list[Persona]]:
    """The cast by shard. All the stories of one persona are in the same one."""
    sharded = shard_personas(cast_of(design, story_ids), _shard_count(design, shards))
    return {shard: sharded.get(shard, []) for shard in shard_numbers(design, shards)}


def _shard_count(design: Design, shards: int | None) -> int:
    return shards or default_shards(design.personas.count + len(design.placebos))
