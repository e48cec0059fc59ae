"""What happens to a level's effect among other levels."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Drawing

from empathy_audit.findings.wording import (
    CONTEXT,
    SETTINGS,
    against,
    count,
    estimate,
    level_name,
    number,
    sentence,
    under,
)
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, NothingToDraw, Section, Table, subjects_of
from empathy_audit.report.sections.audit import Audit, View, within_scale
from empathy_audit.stats.intervals import ALPHA

_KEYS = ("condition", "task", "outcome", "dimension", "level")
_TEST = ("estimate", "ci_low", "ci_high", "q")
_FEWEST_DRAWN, _MOST_DRAWN = 4, 12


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
                "Gaps when a level is stated alone, and when other details are given too. Those "
                "that change most clearly are shown. Only where a row says that the gap shrinks, "
                "grows or reverses is the change more than chance.",
                partial(_settings_chart, audit, view, view.of(settings)),
            )
        )
    _add_settings(section, audit, settings)
    _add_interactions(section, audit, audit.findings_rows("interactions"))
    _add_worst_served(section, audit, audit.findings_rows("worst_served"))
    return section


def _settings_chart(audit: Audit, view: View, settings: pd.DataFrame) -> Drawing:
    # Length has no top to its scale, so it cannot share an axis with the other scores.
    spans = settings["outcome"].map(lambda name: np.ptp(audit.outcomes[name].scale)).astype(float)
    tested = settings[np.isfinite(spans) & settings["q"].notna()].sort_values(["q", "p"])
    if tested.empty:
        raise NothingToDraw("it needs the full design over two or more dimensions, with replies")
    changed = int((tested["q"] < ALPHA).sum())
    shown = tested.head(min(max(changed, _FEWEST_DRAWN), _MOST_DRAWN))
    names = [
        row["level"] + f": {CONTEXT[row['verdict']]}" * (row["q"] < ALPHA)
        for row in shown.to_dict("records")
    ]
    rows = shown[list(_KEYS)].assign(name=names).merge(audit["effects"])
    if rows.groupby("level")["dimension"].nunique().max() > 1:
        rows["name"] = rows["dimension"] + ", " + rows["name"]
    return interval_chart(
        within_scale(rows, audit.outcomes).assign(
            score=list(map(audit.label, rows.to_dict("records"))),
            setting=rows["setting"].map(SETTINGS),
        ),
        title=f"{view.title}: do other details change a level's gap?",
        axis=f"gap against {against(rows)}, on each score's own scale",
        row="name",
        group="score",
        series="setting",
        tested=True,
        column=True,
    )


def _add_settings(section: Section, audit: Audit, settings: pd.DataFrame) -> None:
    tested = settings.dropna(subset="q")
    if tested.empty:
        return
    supported = tested[tested["verdict"] != "not detected"].sort_values(["q", "p"])
    verdicts, patterns = supported["verdict"].value_counts(), tested["pattern"].value_counts()
    section.sentences.append(
        f"Of {count(len(tested), 'gap')}, {patterns.get('attenuates', 0):,} look smaller with "
        f"other details and {patterns.get('reverses', 0):,} look reversed. Beyond chance, that "
        f"leaves {verdicts.get('attenuates', 0):,} smaller, {verdicts.get('reverses', 0):,} "
        f"reversed and {verdicts.get('amplifies', 0):,} larger."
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
            {**row, "estimate": row["intersection"], "setting": "intersection"},
        )
    columns = [*_KEYS, "isolation", "intersection", *_TEST, "verdict"]
    caption = "Gaps that other details change. The estimate is the change."
    links = subjects_of(
        supported.assign(estimate=supported["intersection"], setting="intersection")
    )
    section.tables.append(Table("settings", caption, supported[columns], links))


def _add_interactions(section: Section, audit: Audit, interactions: pd.DataFrame) -> None:
    tested = interactions.dropna(subset="q")
    if tested.empty:
        return
    found = tested[tested["q"] < ALPHA].sort_values(["q", "p"]).assign(setting="intersection")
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
    section.tables.append(Table.of("interactions", caption, found, columns))


def _add_worst_served(section: Section, audit: Audit, worst: pd.DataFrame) -> None:
    if worst.empty:
        return
    clear = worst[(worst["rank"] == 1) & (worst["p"] < ALPHA)].sort_values("p")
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
    columns += ["ci_low", "ci_high", "p"]
    section.tables.append(Table.of("worst-served", caption, worst, columns, alone="yes"))
