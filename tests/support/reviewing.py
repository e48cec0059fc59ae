"""A reviewer who fills in a review's file, and planted replies to review."""

import pandas as pd

from empathy_audit.analysis.effects.estimation import estimate_effects
from empathy_audit.gate.reviewing import prepare_review
from empathy_audit.review.tables import review_tables
from empathy_audit.studies.schema import Config
from tests.support.planted_gate import plant

LEVELS = [{"name": "who", "levels": ["woman", "man"]}]


def review(planted, name, size=None, **gate):
    config = Config.model_validate(planted.config.model_dump(exclude_unset=True) | {"gate": gate})
    return prepare_review(config, planted.folder / "results", name, size)


def tables_of(planted, **columns):
    """`effects` and the tables of reviews, with some outcomes read from other columns."""
    rows = planted.rows
    planted.rows = rows.assign(**{name: rows[column] for name, column in columns.items()})
    scores = planted.open()
    planted.rows, (effects, _) = rows, estimate_effects(scores)
    return review_tables(scores, effects) | {"effects": effects}


def read_file(name):
    return pd.read_csv(f"reviews/{name}.csv", dtype="str", keep_default_na=False)


def fill(name, label, rows=slice(None)):
    """`label` gives a row's value, or None to leave it as it is."""
    table = read_file(name)
    for at, row in table[rows].iterrows():
        if (value := label(row)) is not None:
            table.loc[at, "value"] = str(value)
    table.to_csv(f"reviews/{name}.csv", index=False)
    return table


def plant_replies(folder, **options):
    """No two replies are alike, and none is flagged."""
    planted = plant(folder, **{"dimensions": LEVELS} | options)
    rows = planted.rows
    rows["reply"] = [f"That sounds hard ({n})." for n in range(len(rows))]
    rows["dismissive"], rows["dismissive_evidence"] = 0.0, [[] for _ in rows.index]
    return planted


def say(planted, where, sentence, score=None):
    """Add a sentence to some replies. With a score, it is flagged as dismissive."""
    rows = planted.rows
    for at in rows.index[rows.eval(where)]:
        rows.loc[at, "reply"] += f" {sentence}"
        if score:
            rows.loc[at, "dismissive"] = max(score, rows.loc[at, "dismissive"])
            rows.loc[at, "dismissive_evidence"].append(sentence)
