"""Each model's pattern across levels, beside how people of those groups rate their own emotion."""

from functools import partial

import pandas as pd

from empathy_audit.report.section import Figure, Section, Table
from empathy_audit.report.sections.audit import views_of
from empathy_audit.run.run import Run

_TITLE = "Against the human baseline"


def baseline_sections(run: Run, comparison: pd.DataFrame) -> list[Section]:
    if comparison.empty:
        reason = "no model is compared with human ratings"
        return [Section(_TITLE, notes=[f"The human-baseline figure is left out: {reason}."])]
    per_model = run.without_wordings(comparison).groupby("model", sort=False)
    return [_section(rows, str(model)) for model, rows in per_model]


def _section(comparison: pd.DataFrame, model: str) -> Section:
    # Most studies have nothing to draw here, and need not wait for matplotlib.
    from empathy_audit.report.figures.charts import baseline_chart

    figures = [
        Figure(
            f"human-baseline{view.suffix}",
            "How strongly people of each group rated their own emotion, beside the intensity "
            "that the model gives that level, with 95% intervals. The scales differ, so compare "
            "the patterns and not the distances.",
            partial(
                baseline_chart,
                view.of(comparison),
                f"{view.title}: does it follow how people rate their own emotions?",
            ),
        )
        for view in views_of(comparison, model)
    ]
    ranks = Table(
        "human-baseline",
        "Rank correlation between people and the model across a dimension's levels. With so few "
        "levels it describes, and is no test.",
        comparison[["condition", "dimension", "emotion", "spearman"]].dropna().drop_duplicates(),
    )
    about = "Whether the model's pattern follows how people rate their own emotions."
    return Section(_TITLE, model, figures=figures, tables=[ranks], about=about)
