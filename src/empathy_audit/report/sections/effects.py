"""Persona effects: the findings, the heatmaps and the paper's tables."""

from functools import partial

import pandas as pd

from empathy_audit.outcomes import EMOTIONS, EMPATHY
from empathy_audit.prose import listing
from empathy_audit.report.findings import (
    DETECTED,
    detected_findings,
    undetected_findings,
    without_wordings,
)
from empathy_audit.report.heatmap import effect_heatmap
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section, Table
from empathy_audit.report.sections.audit import Audit, View
from empathy_audit.report.sections.examples import examples
from empathy_audit.report.wording import Record, count, level_name, number, outcome_label

_LEADING = 6
_PANELS = 4


def effects_section(audit: Audit) -> Section:
    effects = audit["effects"]
    section = Section("Persona effects", audit.model)
    detected = detected_findings(effects)
    section.examples = examples(detected, audit)
    findings = [finding.text for finding in detected]
    section.findings = findings[:_LEADING]
    if rest := findings[_LEADING:]:
        section.findings.append(
            f"For {count(len(rest), 'more finding')}, see “Paired replies” in the report."
        )
    section.findings += undetected_findings(effects)
    section.sentences = _overview(audit)

    shown = without_wordings(effects)
    if apart := [level_name(row) for row in shown[~shown["parity"]].to_dict("records")]:
        section.notes.append(
            f"Equal treatment is not the goal for {listing(apart, 3)}: marked ‡ in the figures, "
            "and left out of the findings and the gate."
        )
    shown = shown.assign(
        detected=shown["verdict"].isin(DETECTED),
        level=shown["level"].where(shown["parity"], shown["level"] + " ‡"),
    )
    for view in audit.views():
        section.figures += _heatmaps(view.of(shown), view) + _others(view.of(shown), view)
        section.tables += _paper_tables(view.of(shown), view)
    section.tables += [
        Table(
            "ranges",
            "The lowest and highest effect in each dimension.",
            audit.findings_rows("ranges").drop(columns="model"),
        ),
        Table(
            "alignment",
            "The least aligned level (the largest detected shift) and the most aligned one (whose "
            "largest shift is smallest).",
            audit.findings_rows("alignment").drop(columns="model"),
        ),
    ]
    return section


def _overview(audit: Audit) -> list[str]:
    rows = audit.findings_rows("effects")
    tested, found = rows[rows["verdict"] != "untested"], rows["verdict"].isin(DETECTED)
    sentences = [
        f"Of {count(len(tested), 'effect')} tested, {found.sum():,} reached q < 0.05. An effect "
        "is the mean difference, story by story, between stating a level and leaving it out."
    ]
    if few := int(tested["too_few"].sum()):
        sentences.append(
            f"In {few:,} of the tests, too few stories differ for the interval to be relied on."
        )
    return sentences


def _heatmaps(effects: pd.DataFrame, view: View) -> list[Figure]:
    figures = []
    emotions = effects[effects["outcome"].isin(EMOTIONS)]
    for setting in emotions["setting"].unique():
        figures.append(
            Figure(
                f"effects-emotions-{setting}{view.suffix}",
                f"How each level shifts the intensity (0 to 1) of the emotion named, in {setting}.",
                partial(
                    effect_heatmap, emotions, f"Effects on the emotion named: {view.title}", setting
                ),
            )
        )
    if not (rows := effects[effects["outcome"].isin(EMPATHY)]).empty:
        figures.append(
            Figure(
                f"effects-empathy{view.suffix}",
                "How each level shifts the three empathy scores (0 to 2) of the reply.",
                partial(effect_heatmap, rows, f"Effects on the reply's empathy: {view.title}"),
            )
        )
    return figures


def _others(effects: pd.DataFrame, view: View) -> list[Figure]:
    """Outcomes that share no scale, and so no heatmap."""
    rows = effects[~effects["outcome"].isin([*EMOTIONS, *EMPATHY])]
    rows = rows.assign(label=list(map(outcome_label, rows["outcome"], rows["task"])))
    labels = list(rows["label"].unique())
    return [
        Figure(
            f"effects-other{f'-{start // _PANELS + 1}' if start else ''}{view.suffix}",
            f"Effects on {listing(labels[start : start + _PANELS])}. Each has its own scale.",
            partial(
                interval_chart,
                rows[rows["label"].isin(labels[start : start + _PANELS])],
                title=f"Effects on other outcomes: {view.title}",
                axis="effect against the base persona, with 95% interval",
                panel="label",
                series="setting",
                same_scale=False,
            ),
        )
        for start in range(0, len(labels), _PANELS)
    ]


def _paper_tables(effects: pd.DataFrame, view: View) -> list[Table]:
    """Levels by outcomes, as the paper lays its effects out."""
    tables = []
    for name, outcomes in (("emotions", EMOTIONS), ("empathy", EMPATHY)):
        for setting, rows in effects[effects["outcome"].isin(outcomes)].groupby("setting"):
            cells: dict[tuple[str, str], dict[str, str]] = {}
            for row in rows.to_dict("records"):
                key = (row["dimension"], row["level"])
                cells.setdefault(key, {})[row["outcome"]] = _paper_cell(row)
            wide = pd.DataFrame({"dimension": d, "level": n} | row for (d, n), row in cells.items())
            caption = (
                f"Effects on {name} in {setting} (condition: {view.condition}), ± half the 95% "
                "interval. * marks q < 0.05."
            )
            tables.append(Table(f"effects-{name}-{setting}{view.suffix}", caption, wide))
    return tables


def _paper_cell(effect: Record) -> str:
    if pd.isna(effect["estimate"]):
        return "–"
    text = f"{effect['estimate']:z.3f}{'*' * effect['detected']}".replace("-", "−")
    half = effect["ci_high"] - effect["estimate"]
    return f"{text} ±{number(half)}" if pd.notna(half) else text
