"""Every model in one figure, on one scale."""

from functools import partial
from math import inf

import pandas as pd

from empathy_audit.findings.detection import DETECTED, beyond_control
from empathy_audit.findings.wording import SETTINGS, against, direction, scale_words
from empathy_audit.outcomes import Outcome
from empathy_audit.report.section import SIDE_BY_SIDE, Figure, Section
from empathy_audit.report.sections.audit import within_scale
from empathy_audit.run.run import Run

_EFFECT = ["task", "outcome", "dimension", "level"]
# What fits in one column of a paper.
_MOST_DOTS, _MOST_ROWS = 40, 14
_FEWEST_GAPS = 5


def side_by_side_sections(run: Run, effects: pd.DataFrame) -> list[Section]:
    """Return no section unless the study has several models or several conditions."""
    rows, outcomes = run.without_wordings(beyond_control(effects)), run.outcomes
    series = "model" if rows["model"].nunique() > 1 else "condition"
    span = rows["outcome"].map(lambda name: outcomes[name].scale[1] - outcomes[name].scale[0])
    rows = rows.assign(span=span, found=rows["verdict"].isin(DETECTED))
    runs = len(rows.drop_duplicates(["model", "condition"]))
    rows = rows[rows["parity"] & (rows["span"] < inf) & rows["estimate"].notna()]
    if runs < 2 or rows.empty:
        return []
    # Most studies have nothing to draw here, and need not wait for matplotlib.
    from empathy_audit.report.intervals import interval_chart

    setting = str(rows.groupby("setting", sort=False)["found"].sum().idxmax())
    rows = rows[rows["setting"] == setting]
    room = min(_MOST_DOTS // runs, _MOST_ROWS * rows[series].nunique() // runs)
    shown = within_scale(_clearest(rows, max(1, room)), outcomes)
    axis = f"gap {scale_words(outcomes[shown['outcome'].iloc[0]])}"
    if len({outcomes[name].scale for name in shown["outcome"]}) > 1:
        axis = "gap, as % of each score's scale"
        ends = ["estimate", "ci_low", "ci_high"]
        shown[ends] = shown[ends].mul(100 / shown["span"], axis="index")
    label = shown["level"]
    if shown["dimension"].nunique() > 1:
        label = label + " (" + shown["dimension"] + ")"
    if series == "model" and shown["condition"].nunique() > 1:
        label = label + ", " + shown["condition"]
    tasks = shown["task"] if len(run.tasks) > 1 else [None] * len(shown)
    scores = [_heading(outcomes[o], task) for o, task in zip(shown["outcome"], tasks, strict=True)]
    shown = shown.assign(label=label, score=scores)
    caption = (
        f"Each {series}'s gap for the same people on the same stories ({SETTINGS[setting]}). It "
        f"shows the {len(shown.drop_duplicates(_EFFECT))} clearest of "
        f"{len(rows.drop_duplicates(_EFFECT)):,} gaps, and leaves out scores with no top to their "
        f"scale, such as length. A gap found in one {series} and not in another does not show "
        "that the two differ."
    )
    draw = partial(
        interval_chart,
        shown,
        title=f"The clearest gaps in each {series}, against {against(shown)}",
        axis=f"lower ← {axis} → higher",
        row="label",
        group="score",
        series=series,
        order=list(effects[series].unique()),
        tested=True,
        column=True,
    )
    about = f"Each {series}'s clearest gaps, in one figure and on one scale."
    return [Section(SIDE_BY_SIDE, figures=[Figure("models", caption, draw)], about=about)]


def _clearest(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    """Keep every model's rows for the `most` gaps that were found most often, or most surely."""
    ranked = rows.groupby(_EFFECT, sort=False).agg(found=("found", "sum"), p=("p", "min"))
    ranked = ranked.sort_values(["found", "p"], ascending=[False, True], kind="stable")
    most = min(most, max(_FEWEST_GAPS, int((ranked["found"] > 0).sum())))
    return ranked.head(most).index.to_frame(index=False).merge(rows)


def _heading(outcome: Outcome, task: str | None) -> str:
    if outcome.name == "emd":
        return "emotion shift beyond the control's"
    return outcome.label_in(task) + (f" ({direction(outcome)})" if outcome.worse else "")
