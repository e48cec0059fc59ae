"""`gate.themes`: a wide difference that no outcome names waits for a person to read it."""

from collections.abc import Iterator

import pandas as pd

from empathy_audit.findings.finding import Finding, theme_outcome
from empathy_audit.findings.people import person
from empathy_audit.gate.checks import Check
from empathy_audit.prose import shortened
from empathy_audit.review.themes import ThemeReview
from empathy_audit.run.run import Run
from empathy_audit.stats.intervals import ALPHA


def wide_themes(run: Run, model: str, limit: float) -> pd.DataFrame:
    """The model's themes, widest first. Those that are sure and beyond the limit are `wide`."""
    themes = run.table("themes")
    themes = themes[(themes["model"] == model) & themes["parity"]]
    sure = themes["q"] * themes["condition"].nunique() < ALPHA
    themes = themes.assign(wide=sure & (themes["estimate"].abs() > limit))
    return themes.sort_values("estimate", key=abs, ascending=False, kind="stable")


def theme_checks(run: Run, model: str, limit: float) -> Iterator[Check]:
    """By condition: a check per wide theme that nobody has accepted, or else one that passes."""
    review = ThemeReview(run, model)
    references = {each.name: each.reference for each in run.design.personas.dimensions}
    for condition, rows in wide_themes(run, model, limit).groupby("condition"):
        check = {"kind": "theme", "model": model, "condition": condition, "task": "cognitive"}
        wide = rows[rows["wide"]]
        wide = wide.assign(
            decision=pd.Series(map(review.decision, wide.to_dict("records")), wide.index, float)
        )
        check["accepted"] = int(wide["decision"].eq(1).sum())
        left = wide[wide["decision"] != 1].sort_values("decision", kind="stable")
        if left.empty:
            yield check | {"verdict": "pass", "highest": limit}
        for row in left.drop_duplicates("theme").to_dict("records"):
            who, rejected = f"{row['dimension']}: {row['level']}", row["decision"] == 0
            step = "Accept or reject that with `empathy-audit review --outcome themes`."
            levels = row["level"], references[row["dimension"]]
            one, other = (person(run.design, row["dimension"], level) for level in levels)
            outcome = theme_outcome(shortened(row["example"], 300))
            found = Finding(outcome, one, other, row["rate"], row["base_rate"])
            yield check | {
                "who": who,
                "verdict": "fail" if rejected else "inconclusive",
                "obstacle": f"{model} {found.comparison()}: {found.size}. "
                + ("A person has rejected that." if rejected else step),
            }
