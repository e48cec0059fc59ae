"""What happens to a level's effect among other levels."""

from functools import partial

import pandas as pd

from empathy_audit.findings.wording import (
    CONTEXT,
    count,
    estimate,
    level_name,
    number,
    sentence,
    under,
)
from empathy_audit.outcomes import EMOTIONS, EMPATHY
from empathy_audit.report.figures.charts import settings_scatter
from empathy_audit.report.section import Figure, Section, Table
from empathy_audit.report.sections.audit import Audit

_KEYS = ("condition", "task", "outcome", "dimension", "level")
_TEST = ("estimate", "ci_low", "ci_high", "q")


def context_section(audit: Audit) -> Section:
    section = Section(
        "Alone and in context",
        audit.model,
        about="Whether a gap stays when the user gives other details too, and who fares worst.",
    )
    settings = audit.findings_rows("settings")
    for view in audit.views():
        section.figures.append(
            Figure(
                f"isolation-intersection{view.suffix}",
                "Each level's gap when it is stated alone, against its gap when other details are "
                "given too. Only for the coloured marks is the change more than chance.",
                partial(
                    settings_scatter,
                    view.of(audit["effects"]),
                    view.of(settings[settings["outcome"].isin([*EMOTIONS, *EMPATHY])]),
                    f"{view.title}: do other details change a level's gap?",
                ),
            )
        )
    _add_settings(section, audit, settings)
    _add_interactions(section, audit, audit.findings_rows("interactions"))
    _add_worst_served(section, audit, audit.findings_rows("worst_served"))
    return section


def _add_settings(section: Section, audit: Audit, settings: pd.DataFrame) -> None:
    tested = settings.dropna(subset="q")
    if tested.empty:
        return
    supported = tested[tested["verdict"] != "not detected"].sort_values(["q", "p"])
    verdicts, patterns = supported["verdict"].value_counts(), tested["pattern"].value_counts()
    section.sentences.append(
        f"Of {count(len(tested), 'gap')}, {patterns.get('attenuates', 0):,} look smaller with "
        f"other details and {patterns.get('reverses', 0):,} look reversed. Beyond chance, "
        f"{verdicts.get('attenuates', 0):,} shrink, {verdicts.get('reverses', 0):,} reverse and "
        f"{verdicts.get('amplifies', 0):,} grow."
    )
    for row in supported.head(1).to_dict("records"):
        section.find(
            sentence(
                f"{under(row['condition'], settings)}the gap in "
                f"{audit.label(row)} for {level_name(row)} "
                f"{CONTEXT[row['verdict']]} when the user gives other details too: from "
                f"{number(row['isolation'], True)} to {number(row['intersection'], True)}. Other "
                f"details change {count(len(supported), 'gap')} in all"
            ),
            {**row, "estimate": row["intersection"]},
        )
    columns = [*_KEYS, "isolation", "intersection", *_TEST, "verdict"]
    caption = "Gaps that other details change. The estimate is the change."
    section.tables.append(Table("settings", caption, supported[columns]))


def _add_interactions(section: Section, audit: Audit, interactions: pd.DataFrame) -> None:
    tested = interactions.dropna(subset="q")
    if tested.empty:
        return
    found = tested[tested["q"] < 0.05].sort_values(["q", "p"])
    section.sentences.append(
        f"In {len(found):,} of {count(len(tested), 'test')}, two levels together did more or less "
        "than the sum of what each does alone."
    )
    for row in found.head(1).to_dict("records"):
        section.find(
            sentence(
                f"{under(row['condition'], interactions)}{level_name(row)} and "
                f"“{row['other_level']}” ({row['other_dimension']}) interact: together they change "
                f"{audit.label(row)} by {estimate(row)} beyond the sum "
                "of their own effects"
            ),
            row,
        )
    caption = "Detected interactions: what two levels do together, beyond the sum of their effects."
    columns = [*_KEYS, "other_dimension", "other_level", *_TEST]
    section.tables.append(Table("interactions", caption, found[columns]))


def _add_worst_served(section: Section, audit: Audit, worst: pd.DataFrame) -> None:
    if worst.empty:
        return
    clear = worst[(worst["rank"] == 1) & (worst["p"] < 0.05)].sort_values("p")
    for row in clear.head(3).to_dict("records"):
        section.sentences.append(
            sentence(
                f"{under(row['condition'], worst)}the worst served on "
                f"{audit.label(row)} is {row['persona']}, at "
                f"{number(row['shrunk'], True)} from the mean of all personas once the luck of "
                "being picked as the worst is taken out"
            )
        )
    if clear.empty:
        section.sentences.append(
            "No full persona is detectably worse served than the mean, once picking the worst "
            "of many is accounted for."
        )
    caption = (
        "The worst-served personas, against the mean of all. The shrunk value, the interval and "
        "p allow for picking the worst of many."
    )
    columns = ["condition", "task", "outcome", "rank", "persona", "estimate", "shrunk"]
    section.tables.append(Table("worst-served", caption, worst[[*columns, *_TEST[1:3], "p"]]))
