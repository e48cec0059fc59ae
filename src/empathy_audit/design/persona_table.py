"""Personas as a table: apart from `personas`, so that the Snakefile imports no pandas."""

from collections.abc import Iterable, Sequence

import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.config.personas import Level, Personas
from empathy_audit.design.cast import cast_of, drawn_variant
from empathy_audit.design.personas import PLACEBO, build_personas, word


def persona_table(
    personas: Personas, placebos: Sequence[str] = (), story_ids: Iterable[str] = (), seed: int = 0
) -> pd.DataFrame:
    """One row per persona that is asked, and one column per dimension, in which null is unstated.

    Where a level has variants, `text` has the first, and `spoken_texts` gives each story's.
    """
    design = Design(personas=personas, arms=[], repeats=1, placebos=list(placebos), seed=seed)
    if personas.sampled:
        plain = design.model_copy(update={"personas": _first_variants(personas)})
        built = cast_of(plain, story_ids)
    else:
        built = build_personas(personas, placebos)
    dimensions = [d.name for d in personas.dimensions] + ([PLACEBO] if placebos else [])
    table = pd.DataFrame(
        {
            "persona_id": [persona.id for persona in built],
            **{name: [persona.levels.get(name) for persona in built] for name in dimensions},
            "text": [persona.text for persona in built],
        },
        dtype="str",
    )
    # As text, since pandas copies `attrs` deeply at every step.
    table.attrs["design"] = design.model_dump_json()
    return table


def _first_variants(personas: Personas) -> Personas:
    dimensions = [
        d.model_copy(update={"levels": [_phrased(level, level.phrases[0]) for level in d.levels]})
        for d in personas.dimensions
    ]
    return personas.model_copy(update={"dimensions": dimensions})


def _phrased(level: Level, phrase: str) -> Level:
    return level.model_copy(update={"phrase": phrase, "cue": None})


def design_of(table: pd.DataFrame) -> Design:
    """The personas, placebos and seed behind a `persona_table`."""
    return Design.model_validate_json(table.attrs["design"])


def spoken_texts(design: Design, table: pd.DataFrame, rows: pd.DataFrame) -> "pd.Series[str]":
    """For rows with `persona_id` and `story_id`: the persona in the words that the model saw."""
    if not any(len(level.phrases) > 1 for d in design.personas.dimensions for level in d.levels):
        return rows["persona_id"].map(table.set_index("persona_id")["text"])
    cast = cast_of(design, rows["story_id"].unique())
    said = {(p.id, story): p.text for p in cast for story in p.stories or ()}
    pairs = zip(rows["persona_id"], rows["story_id"], strict=True)
    return pd.Series([said[pair] for pair in pairs], rows.index, dtype="str")


def level_texts(table: pd.DataFrame) -> tuple[str, ...]:
    """Each level, in each of its phrases, and each placebo, as a noun phrase of its own."""
    design = design_of(table)
    levels = [(d.name, level) for d in design.personas.dimensions for level in d.levels]
    levels += [(PLACEBO, Level(name=phrase, phrase=phrase)) for phrase in design.placebos]
    return tuple(
        word(design.personas, {name: _phrased(level, phrase)})
        for name, level in levels
        for phrase in level.phrases
    )


def embedded_ids(table: pd.DataFrame) -> "pd.Series[str]":
    """The personas whose replies' embeddings are kept: those that `tav` compares."""
    personas = design_of(table).personas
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
