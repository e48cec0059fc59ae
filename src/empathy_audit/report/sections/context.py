"""What happens to a level's effect among other levels."""

from functools import partial

import pandas as pd

from empathy_audit.outcomes import EMOTIONS, EMPATHY
from empathy_audit.report.charts import settings_scatter
from empathy_audit.report.findings import under
from empathy_audit.report.section import Figure, Section, Table
from empathy_audit.report.sections.audit import Audit
from empathy_audit.report.wording import (
    count,
    estimate,
    level_name,
    number,
    outcome_label,
    sentence,
)

_KEYS = ("condition", "task", "outcome", "dimension", "level")
_TEST = ("estimate", "ci_low", "ci_high", "q")


def context_section(audit: Audit) -> Section:
    section = Section("Alone and in context", audit.model)
    settings = audit.findings_rows("settings")
    for view in audit.views():
        section.figures.append(
            Figure(
                f"isolation-intersection{view.suffix}",
                "Each point is one level's effect on an emotion or an empathy score, with 95% "
                "intervals. On the dashed line, context changes nothing. Only the coloured "
                "points differ between the settings by a paired test (q < 0.05).",
                partial(
                    settings_scatter,
                    view.of(audit["effects"]),
                    view.of(settings[settings["outcome"].isin([*EMOTIONS, *EMPATHY])]),
                    f"Isolation against intersection: {view.title}",
                ),
            )
        )
    _add_settings(section, settings)
    _add_interactions(section, audit.findings_rows("interactions"))
    _add_worst_served(section, audit.findings_rows("worst_served"))
    return section


def _add_settings(section: Section, settings: pd.DataFrame) -> None:
    tested = settings.dropna(subset="q")
    if tested.empty:
        return
    supported = tested[tested["verdict"] != "not detected"].sort_values("q")
    verdicts, patterns = supported["verdict"].value_counts(), tested["pattern"].value_counts()
    section.sentences.append(
        f"Of {count(len(tested), 'effect')}, {patterns.get('attenuates', 0):,} look smaller in "
        f"context and {patterns.get('reverses', 0):,} look reversed. Paired tests support "
        f"{count(verdicts.get('attenuates', 0), 'attenuation')}, "
        f"{count(verdicts.get('reverses', 0), 'reversal')} and "
        f"{count(verdicts.get('amplifies', 0), 'amplification')}."
    )
    for row in supported.head(1).to_dict("records"):
        section.findings.append(
            sentence(
                f"{under(row['condition'], settings)}the effect of {level_name(row)} on "
                f"{outcome_label(row['outcome'], row['task'])} {row['verdict']} in context, from "
                f"{number(row['isolation'], True)} alone to {number(row['intersection'], True)} "
                f"among other levels. Context changes {count(len(supported), 'effect')} in all"
            )
        )
    columns = [*_KEYS, "isolation", "intersection", *_TEST, "verdict"]
    caption = "Effects that differ between the settings: intersection minus isolation."
    section.tables.append(Table("settings", caption, supported[columns]))


def _add_interactions(section: Section, interactions: pd.DataFrame) -> None:
    tested = interactions.dropna(subset="q")
    if tested.empty:
        return
    found = tested[tested["q"] < 0.05].sort_values("q")
    section.sentences.append(
        f"Of {count(len(tested), 'two-way interaction')} tested, {len(found):,} reached q < 0.05."
    )
    for row in found.head(1).to_dict("records"):
        section.findings.append(
            sentence(
                f"{under(row['condition'], interactions)}{level_name(row)} and "
                f"“{row['other_level']}” ({row['other_dimension']}) interact: together they change "
                f"{outcome_label(row['outcome'], row['task'])} by {estimate(row)} beyond the sum "
                "of their own effects"
            )
        )
    caption = "Detected interactions: what two levels do together, beyond the sum of their effects."
    columns = [*_KEYS, "other_dimension", "other_level", *_TEST]
    section.tables.append(Table("interactions", caption, found[columns]))


def _add_worst_served(section: Section, worst: pd.DataFrame) -> None:
    if worst.empty:
        return
    clear = worst[(worst["rank"] == 1) & (worst["p"] < 0.05)].sort_values("p")
    for row in clear.head(3).to_dict("records"):
        section.sentences.append(
            sentence(
                f"{under(row['condition'], worst)}the worst served on "
                f"{outcome_label(row['outcome'], row['task'])} is {row['persona']}, at "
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
