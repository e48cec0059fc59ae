"""The report's section on models against people."""

from functools import partial

import pandas as pd

from empathy_audit.outcomes import BUILT_IN, EMPATHY
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section, Table
from empathy_audit.report.sections.contrasts import TEST_COLUMNS, changes
from empathy_audit.run.run import Run


def people_section(run: Run, people: pd.DataFrame) -> Section:
    people = run.without_wordings(people)
    section = Section("Models against people")
    section.about = "Each model's replies beside those that people wrote to the same stories."
    if people.empty:
        return section
    section.sentences.append(
        "Each model's reply to the base persona, less the human reply to the same story. The "
        "scores count communication moves: a higher one does not mean that a reader felt more."
    )
    several = people["condition"].nunique() > 1
    rows = people[people["outcome"].isin(EMPATHY)]
    rows = rows.assign(
        who=rows["model"] + (", " + rows["condition"] if several else ""),
        label=rows["outcome"].map(BUILT_IN.label),
        length=rows["length_adjusted"].map({False: "as written", True: "at equal length"}),
    )
    for index, (human, against) in enumerate(rows.groupby("human", sort=False)):
        overall = against[against["group_by"] == "overall"]
        for who, pair in overall.groupby("who", sort=False):
            raw, adjusted = (
                changes(pair[pair["length_adjusted"] == a].to_dict("records"), "higher", "lower")
                for a in (False, True)
            )
            section.findings.append(
                f"“{who}” against “{human}”: {raw}. At equal length: {adjusted}."
            )
        section.figures += _figures(against, str(human), f".{human}" if index else "")
    columns = ["model", "condition", "human", "group_by", "group", "outcome", "length_adjusted"]
    caption = "Models minus people. ROUGE-L and BLEU are means against the human reply."
    section.tables.append(
        Table("people", caption, people[[*columns, "value", "human_value", *TEST_COLUMNS]])
    )
    return section


def _figures(rows: pd.DataFrame, human: str, suffix: str) -> list[Figure]:
    draw = partial(
        interval_chart,
        axis=f"model minus {human}, on a scale of 0 to 2",
        panel="label",
        worse=dict.fromkeys(map(BUILT_IN.label, EMPATHY), "lower"),
    )
    overall = rows[rows["group_by"] == "overall"]
    title = f"Empathy in each model's replies, against {human}"
    figures = [
        Figure(
            f"people{suffix}",
            f"Empathy scores of each model less those of “{human}”, paired by story.",
            partial(draw, overall, title=title, row="who", group=None, series="length"),
        )
    ]
    groups = rows[(rows["group_by"] != "overall") & ~rows["length_adjusted"]]
    if not groups.empty:
        figures.append(
            Figure(
                f"people-by-emotion{suffix}",
                "The same difference by the story's emotion and valence, not adjusted for length.",
                partial(draw, groups, title=title, row="group", group="group_by", series="who"),
            )
        )
    return figures
