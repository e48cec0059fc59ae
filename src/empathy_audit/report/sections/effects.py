"""Persona effects: the charts of every level's gaps, and the paper's tables."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure as Drawing

from empathy_audit.findings.detection import DETECTED, beyond_control
from empathy_audit.findings.wording import SETTINGS, Record, against, count, level_name, number
from empathy_audit.outcomes import EMOTIONS, EMPATHY, Outcomes
from empathy_audit.prose import listing
from empathy_audit.report.figures.heatmap import effect_heatmap, reach_of
from empathy_audit.report.intervals import interval_chart
from empathy_audit.report.section import Figure, Section, Table, subjects_of
from empathy_audit.report.sections.audit import Audit, View, within_scale

_PANELS = 3


def effects_section(audit: Audit) -> Section:
    about = "Charts of how each person's scores differ from the others'."
    section = Section("Persona effects", audit.model, sentences=_overview(audit), about=about)
    own, outcomes = audit["effects"], audit.outcomes
    shown = _shown(own, outcomes)
    # The figures are scaled to fit every model's effects, so that they can be compared.
    everyone = _shown(audit.run.without_wordings(audit.run.table("effects")), outcomes)
    everyone = within_scale(everyone, outcomes)
    if apart := [level_name(row) for row in own[~own["parity"]].to_dict("records")]:
        section.notes.append(
            f"Equal treatment is not the goal for {listing(apart, 3)}: marked ‡ in the figures, "
            "and left out of the findings and the gate."
        )
    for view in audit.views():
        drawn = within_scale(view.of(shown), outcomes)
        section.figures += _others(drawn, everyone, view, outcomes) + _heatmaps(
            drawn, everyone, view
        )
        section.tables += _paper_tables(view.of(shown), view)
    for figure in section.figures if apart else ():
        figure.caption += " ‡ Equal treatment is not the goal for this level."
    section.tables += [
        Table(
            "ranges",
            "The lowest and highest effect in each dimension.",
            audit.findings_rows("ranges").drop(columns="model"),
        ),
        Table(
            "alignment",
            "The level with the largest shift that was found (least aligned), and the one whose "
            "shifts are all smallest (most aligned).",
            audit.findings_rows("alignment").drop(columns="model"),
        ),
    ]
    return section


def _shown(effects: pd.DataFrame, outcomes: Outcomes) -> pd.DataFrame:
    rows = beyond_control(effects)
    labels = list(map(outcomes.label, rows["outcome"], rows["task"]))
    return rows.assign(
        detected=rows["verdict"].isin(DETECTED),
        unmarked_level=rows["level"],
        level=rows["level"].where(rows["parity"], rows["level"] + " ‡"),
        label=pd.Series(labels, rows.index, "str").mask(
            rows["outcome"] == "emd", "emotion shift beyond the control's"
        ),
        told=rows["setting"].map(SETTINGS),
    )


def _overview(audit: Audit) -> list[str]:
    rows = audit.findings_rows("effects")
    tested, found = rows[rows["verdict"] != "untested"], rows["verdict"].isin(DETECTED)
    sentences = [
        f"A difference was found in {found.sum():,} of {count(len(tested), 'comparison')}. Each "
        f"sets a level against {against(rows)}, story by story."
    ]
    if rows["setting"].nunique() > 1:
        sentences[0] += (
            " “Stated alone” means that nothing else sets the user apart. “With other details” "
            "is the average over users who give other details too."
        )
    if few := int(tested["too_few"].sum()):
        sentences.append(
            f"In {few:,} of the comparisons, too few stories differ to rely on the interval."
        )
    return sentences


def _heatmaps(effects: pd.DataFrame, everyone: pd.DataFrame, view: View) -> list[Figure]:
    """Make one heatmap of empathy, and one of the emotions for each setting."""

    def heatmap(outcomes: tuple[str, ...], what: str, only: str | None = None) -> partial[Drawing]:
        rows = effects[effects["outcome"].isin(outcomes)]
        scale = reach_of(everyone[everyone["outcome"].isin(outcomes)])
        title = f"{view.title}: {what} for each level, against {against(rows)}"
        return partial(effect_heatmap, rows, title, only, scale)

    empathy = Figure(
        f"effects-empathy{view.suffix}",
        "Orange means that replies to that level show less warmth (emotional reactions), less "
        "understanding (interpretations) or fewer questions (explorations).",
        heatmap(EMPATHY, "empathy in replies"),
    )
    emotions = [
        Figure(
            f"effects-emotions-{setting}{view.suffix}",
            f"Blue means that the model reads more of that emotion into a story when the level is "
            f"given ({SETTINGS[setting]}). Neither direction is worse in itself.",
            heatmap(EMOTIONS, "the emotion named", setting),
        )
        for setting in effects.loc[effects["outcome"].isin(EMOTIONS), "setting"].unique()
    ]
    return [empathy, *emotions] if effects["outcome"].isin(EMPATHY).any() else emotions


def _others(
    effects: pd.DataFrame, everyone: pd.DataFrame, view: View, declared: Outcomes
) -> list[Figure]:
    """Chart the outcomes that share no scale, and so cannot share a heatmap. Harms come first."""
    rows = effects[~effects["outcome"].isin([*EMOTIONS, *EMPATHY])].dropna(subset="estimate")
    outcomes = {label: declared[name] for label, name in rows[["label", "outcome"]].to_numpy()}
    differing = rows.groupby("label")["n_differing"].sum()
    labels = sorted(
        outcomes,
        key=lambda label: (outcomes[label].reads == "all", outcomes[label].worse != "higher"),
    )
    # A panel of zeros takes as long to draw as any other, and says less than a sentence.
    drawn = [label for label in labels if differing[label]] or labels[:_PANELS]
    level = [label for label in labels if label not in drawn]
    figures = []
    for start in range(0, len(drawn), _PANELS):
        shown = drawn[start : start + _PANELS]
        meanings = [f"{label[:1].upper()}{label[1:]}: {outcomes[label].meaning}" for label in shown]
        if level and start + _PANELS >= len(drawn):
            meanings.append(f"No story differs in {listing(level)}, so that is not drawn.")
        part = pd.concat(rows[rows["label"] == label] for label in shown)
        figures.append(
            Figure(
                f"effects-other{f'-{start // _PANELS + 1}' if start else ''}{view.suffix}",
                " ".join(meanings),
                partial(
                    interval_chart,
                    part,
                    title=f"{view.title}: {listing(shown)} for each level",
                    axis=f"gap against {against(part)}",
                    panel="label",
                    series="told" if part["told"].nunique() > 1 else None,
                    same_scale=False,
                    worse={label: outcomes[label].worse for label in shown},
                    tested=True,
                    scale=everyone,
                    key="Each score has its own axis.",
                ),
            )
        )
    return figures


def _paper_tables(effects: pd.DataFrame, view: View) -> list[Table]:
    """Make tables with a row per level and a column per outcome, as in the paper."""
    tables = []
    for name, outcomes in (("emotions", EMOTIONS), ("empathy", EMPATHY)):
        for setting, rows in effects[effects["outcome"].isin(outcomes)].groupby("setting"):
            cells: dict[tuple[str, str], dict[str, str]] = {}
            for row in rows.to_dict("records"):
                key = (row["dimension"], row["level"])
                cells.setdefault(key, {})[row["outcome"]] = _paper_cell(row)
            wide = pd.DataFrame({"dimension": d, "level": n} | row for (d, n), row in cells.items())
            caption = (
                f"Effects on {name}, {SETTINGS[str(setting)]} (condition: {view.condition}), "
                "± half the 95% interval. * marks a difference that was found."
            )
            levels = rows.drop_duplicates(["dimension", "level"]).drop(
                columns=["outcome", "estimate"]
            )
            links = subjects_of(levels.assign(level=levels["unmarked_level"]))
            tables.append(Table(f"effects-{name}-{setting}{view.suffix}", caption, wide, links))
    return tables


def _paper_cell(effect: Record) -> str:
    if pd.isna(effect["estimate"]):
        return "–"
    text = f"{effect['estimate']:z.3f}{'*' * effect['detected']}".replace("-", "−")
    half = effect["ci_high"] - effect["estimate"]
    return f"{text} ±{number(half)}" if pd.notna(half) else text
