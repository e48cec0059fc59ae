"""Personas as a table: apart from `personas`, so that the Snakefile imports no pandas."""

from collections.abc import Sequence

import pandas as pd

from empathy_audit.config.personas import Personas
from empathy_audit.design.personas import PLACEBO, build_personas


def persona_table(personas: Personas, placebos: Sequence[str] = ()) -> pd.DataFrame:
    """One row per persona and one column per dimension, in which null is the base level."""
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
