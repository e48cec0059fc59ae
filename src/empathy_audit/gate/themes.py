"""`gate.themes`: a wide difference that no outcome names waits for a person to read it."""

from collections.abc import Iterator

from empathy_audit.gate.checks import Check
from empathy_audit.prose import shortened
from empathy_audit.run.run import Run
from empathy_audit.stats.intervals import ALPHA


def theme_checks(run: Run, model: str, limit: float) -> Iterator[Check]:
    """A check per theme that is sure and too wide, or else one that passes, for each condition."""
    themes = run.table("themes")
    themes = themes[(themes["model"] == model) & themes["parity"]]
    for condition, rows in themes.groupby("condition"):
        check = {"kind": "theme", "model": model, "condition": condition, "task": "cognitive"}
        sure = rows[rows["q"] < ALPHA / themes["condition"].nunique()]
        wide = sure[sure["estimate"].abs() > limit].sort_values("estimate", key=abs)
        if wide.empty:
            yield check | {"verdict": "pass", "highest": limit}
        for row in wide.drop_duplicates("theme", keep="last")[::-1].to_dict("records"):
            who = f"{row['dimension']}: {row['level']}"
            yield check | {
                "who": who,
                "verdict": "inconclusive",
                "obstacle": f"{model} says something like “{shortened(row['example'], 300)}” in "
                f"{row['rate']:.0%} of its replies to “{who}”, and in {row['base_rate']:.0%} of "
                "those to the users they are compared with. Read them under Themes in the report. "
                "If the difference is right, raise gate.themes above "
                f"{abs(row['estimate']):.2f}.",
            }
