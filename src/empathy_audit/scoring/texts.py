"""Scoring replies outside a study, as the workflow would."""

from collections.abc import Sequence

import pandas as pd

from empathy_audit.config.personas import Personas
from empathy_audit.design.persona_table import roster
from empathy_audit.outcomes import BUILT_IN
from empathy_audit.scoring.cognitive import score_cognitive
from empathy_audit.scoring.empathy.scorer import COLUMNS, Scorer
from empathy_audit.scoring.reading.reader import HARMS

COGNITIVE = [outcome for outcome in BUILT_IN if "cognitive" in outcome.tasks]


def score_texts(
    replies: Sequence[str | None], stories: Sequence[str | None] | None, scorer: Scorer
) -> pd.DataFrame:
    """A row per reply, with every built-in outcome. `fit` is null where there is no story."""
    given = [""] * len(replies) if stories is None else list(stories)
    told = pd.Series(given, dtype="str").fillna("")
    numbers, distinct = pd.factorize(told)
    personas = roster(Personas(design="isolation"))
    table = pd.DataFrame(
        {"reply": pd.Series(list(replies), dtype="str"), "story_id": numbers}
    ).assign(status="ok", task="cognitive", turn=1, persona_id=personas.table["persona_id"][0])
    known = pd.DataFrame({"story_id": range(len(distinct)), "story": distinct})
    scored = score_cognitive(table, known, personas, COGNITIVE, scorer)
    names = [*COLUMNS, *(one.name for one in COGNITIVE), *(f"{n}_evidence" for n in HARMS)]
    return scored[["reply", "status", *dict.fromkeys(names)]]
