"""The report's section on models against people."""

from functools import partial

import pandas as pd

from empathy_audit.design.personas import BASE_ID
from empathy_audit.outcomes import BUILT_IN, EMPATHY
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section, Table
from empathy_audit.report.sections.audit import within_scale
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
    people = _with_sides(run, people)
    rows = within_scale(people[people["outcome"].isin(EMPATHY)], BUILT_IN)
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
            text = f"“{who}” against “{human}”: {raw}. At equal length: {adjusted}."
            section.find(text, pair.to_dict("records")[0])
        section.figures += _figures(against, str(human), f".{human}" if index else "")
    columns = ["model", "condition", "human", "group_by", "group", "outcome", "length_adjusted"]
    caption = "Models minus people. ROUGE-L and BLEU are means against the human reply."
    section.tables.append(
        Table.of("people", caption, people, [*columns, "value", "human_value", *TEST_COLUMNS])
    )
    return section


def _with_sides(run: Run, people: pd.DataFrame) -> pd.DataFrame:
    """Add the keys of each row's link. People may have answered under one condition only."""
    answered = {}
    for human in people["human"].unique():
        own = set(run.base_replies(human)["condition"])
        answered[human] = [arm.name for arm in run.design.arms if arm.name in own]
    conditions = [
        condition if condition in answered[human] else answered[human][0]
        for human, condition in people[["human", "condition"]].to_numpy()
    ]
    return people.assign(
        reference_model=people["human"],
        reference_condition=conditions,
        by=people["group_by"],
        persona_id=BASE_ID,
        task="cognitive",
    )


def _figures(rows: pd.DataFrame, human: str, suffix: str) -> list[Figure]:
    draw = partial(
        interval_chart,
        axis=f"model minus {human}, on a scale of 0 to 2",
        panel="label",
        tested=True,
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
