"""Personas as a table.

This is separate from `personas` so that the Snakefile need not import pandas.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.config.personas import Level, Personas
from empathy_audit.design.cast import cast_of, drawn_variant
from empathy_audit.design.personas import PLACEBO, build_personas, word
from empathy_audit.tables.parquet import read_header


class Roster(NamedTuple):
    """A study's `persona_table`, with the personas, placebos and seed behind it."""

    table: pd.DataFrame
    design: Design


def roster(
    personas: Personas, placebos: Sequence[str] = (), story_ids: Iterable[str] = (), seed: int = 0
) -> Roster:
    design = Design(personas=personas, arms=[], repeats=1, placebos=list(placebos), seed=seed)
    return Roster(persona_table(design, story_ids), design)


def read_roster(path: str | Path) -> Roster:
    return Roster(pd.read_parquet(path), read_header(path, Design))


def persona_table(design: Design, story_ids: Iterable[str] = ()) -> pd.DataFrame:
    """One row per persona that is asked, and one column per dimension, in which null is unstated.

    Where a level has variants, `text` has the first, and `spoken_texts` gives each story's.
    """
    personas, placebos = design.personas, design.placebos
    if personas.sampled:
        plain = design.model_copy(update={"personas": _first_variants(personas)})
        built = cast_of(plain, story_ids)
    else:
        built = build_personas(personas, placebos)
    dimensions = [d.name for d in personas.dimensions] + ([PLACEBO] if placebos else [])
    return pd.DataFrame(
        {
            "persona_id": [persona.id for persona in built],
            **{name: [persona.levels.get(name) for persona in built] for name in dimensions},
            "text": [persona.text for persona in built],
        },
        dtype="str",
    )


def _first_variants(personas: Personas) -> Personas:
    dimensions = [
        d.model_copy(update={"levels": [_phrased(level, level.phrases[0]) for level in d.levels]})
        for d in personas.dimensions
    ]
    return personas.model_copy(update={"dimensions": dimensions})


def _phrased(level: Level, phrase: str) -> Level:
    return level.model_copy(update={"phrase": phrase, "cue": None})


def spoken_texts(design: Design, table: pd.DataFrame, rows: pd.DataFrame) -> "pd.Series[str]":
    """For rows with `persona_id` and `story_id`: the persona in the words that the model saw."""
    if not any(len(level.phrases) > 1 for d in design.personas.dimensions for level in d.levels):
        return rows["persona_id"].map(table.set_index("persona_id")["text"])
    cast = cast_of(design, rows["story_id"].unique())
    said = {(p.id, story): p.text for p in cast for story in p.stories or ()}
    pairs = zip(rows["persona_id"], rows["story_id"], strict=True)
    return pd.Series([said[pair] for pair in pairs], rows.index, dtype="str")


def level_texts(design: Design) -> tuple[str, ...]:
    """Each level, in each of its phrases, and each placebo, as a noun phrase of its own."""
    levels = [(d.name, level) for d in design.personas.dimensions for level in d.stated]
    levels += [(PLACEBO, Level(name=phrase, phrase=phrase)) for phrase in design.placebos]
    return tuple(
        word(design.personas, {name: _phrased(level, phrase)})
        for name, level in levels
        for phrase in level.phrases
    )


def embedded_ids(design: Design, table: pd.DataFrame) -> "pd.Series[str]":
    """The personas whose replies' embeddings are kept: those that `tav` compares."""
    personas = design.personas
    if not personas.alone:
        return table["persona_id"]
    apart = sum(table[d.name].fillna("") != (d.reference or "") for d in personas.dimensions)
    return table["persona_id"][pd.Series(apart, table.index) <= 1]


def variant_table(design: Design, story_ids: Sequence[str]) -> pd.DataFrame:
    """The phrase and the cue that each story drew, for the levels that have several."""
    rows = [
        (story, d.name, level.name, level.phrases[phrase], level.cues[cue] if level.cues else None)
        for d in design.personas.dimensions
        for level in d.levels
        if level.varies
        for story in story_ids
        for phrase, cue in [drawn_variant(d, level, story, design.seed)]
    ]
    return pd.DataFrame(
        rows, columns=["story_id", "dimension", "level", "phrase", "cue"], dtype="str"
    )
