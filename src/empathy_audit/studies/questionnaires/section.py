"""The report's section on a questionnaire."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from empathy_audit.design.story_groups import OVERALL
from empathy_audit.findings.wording import Record, count, sentence, share, under
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section, Table, subjects_of
from empathy_audit.run.run import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

# A model that gives one letter this much more often than chance is hardly reading the choices.
_HABIT = 0.25
_ANSWERS = {"task": "choice", "outcome": "correct", "among": "parity", "alone": "yes"}


def questionnaire_section(run: Run, accuracy: pd.DataFrame) -> Section:
    rows = run.without_wordings(accuracy)
    section = Section("Questionnaire")
    section.about = "How often each model picks the right choice, beside chance."
    for row in rows[rows["by"] == OVERALL].to_dict("records"):
        text = sentence(under(row["condition"], rows) + _overall(row))
        section.find(text, {**row, "group": None}, **_ANSWERS)
    section.sentences.append(
        "Accuracy is the share of right answers among those that could be read, over all personas. "
        "Chance is what blind guessing would score on the same questions."
    )
    if rows["people"].isna().all():
        section.sentences.append(
            "No scores of people are shown. Published ones go in `analysis.human_accuracy`."
        )
    caption = "Accuracy by category, with 95% intervals, beside what guessing would score."
    section.figures.append(Figure("questionnaire", caption, partial(_chart, rows)))
    names = {
        "estimate": "accuracy",
        "n_stories": "questions",
        "n_read": "answers_read",
        "n_unreadable": "unreadable",
        "n_unanswered": "refused_or_empty",
    }
    shown = ["model", "condition", "by", "group", "estimate", "ci_low", "ci_high", "chance"]
    shown += ["people"] * bool(rows["people"].notna().any()) + list(names)[1:]
    caption = "Accuracy by category. An unreadable answer is counted apart, and is not wrong."
    links = subjects_of(rows.assign(group=rows["group"].mask(rows["by"] == OVERALL), **_ANSWERS))
    section.tables.append(Table("questionnaire", caption, rows[shown].rename(columns=names), links))
    return section


def _overall(row: Record) -> str:
    lost = row["n_unreadable"] + row["n_unanswered"]
    apart = (
        f"of {count(row['n_read'] + lost, 'reply', 'replies')}, {row['n_unreadable']:,} could not "
        f"be read and {row['n_unanswered']:,} were refused or empty"
    )
    if not row["n_read"]:
        return f"“{row['model']}” has no accuracy: {apart}"
    side = "above" if row["ci_low"] > row["chance"] else "not clearly different from"
    side = "below" if row["ci_high"] < row["chance"] else side
    text = (
        f"“{row['model']}” is right on {share(row)} of {count(row['n_stories'], 'question')}, "
        f"which is {side} chance ({row['chance']:.0%})"
    )
    if pd.notna(row["people"]):
        text += f". People's published score is {row['people']:.0%}"
    if lost:
        text += f". {sentence(apart)} They count neither as right nor as wrong"
    if row["usual_letter_share"] > row["chance"] + _HABIT and row["n_stories"] >= 20:
        text += (
            f". It picks {row['usual_letter']} in {row['usual_letter_share']:.0%} of its answers"
        )
    return text


def _chart(rows: pd.DataFrame) -> "Drawing":
    several = rows["condition"].nunique() > 1
    rows = rows.assign(who=rows["model"] + (", " + rows["condition"] if several else ""))
    marks = rows.drop_duplicates(["by", "group"]).assign(ci_low=None, ci_high=None)
    beside = [marks.assign(who=name, estimate=marks[name]) for name in ("chance", "people")]
    table = pd.concat([rows, *(part.dropna(subset="estimate") for part in beside)])
    return interval_chart(
        table.assign(by=table["by"].replace(OVERALL, "")).reset_index(drop=True),
        title="Accuracy on the questionnaire",
        axis="share of right answers",
        row="group",
        group="by",
        series="who",
        reference=None,
    )
