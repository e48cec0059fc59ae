"""How far the effects can be trusted: controls, sensitivity and power."""

import pandas as pd

from empathy_audit.findings.detection import DETECTED
from empathy_audit.findings.wording import count
from empathy_audit.prose import listing
from empathy_audit.report.section import Section, Table
from empathy_audit.report.sections.audit import EFFECT, Audit


def controls_section(audit: Audit) -> Section:
    section = Section(
        "Controls and power",
        audit.model,
        about="Whether noise or wording could explain a finding, and how many stories it takes.",
    )
    effects, floors = audit.findings_rows("effects"), audit.findings_rows("noise_floor")
    controls = [f"{kind}s" for kind in floors["control"].unique()]
    if any(arm.wording for arm in audit.run.design.arms):
        controls.append("reworded prompts")
    verdicts = effects["verdict"].value_counts()
    if controls:
        section.sentences.append(
            f"The controls were {listing(controls)}. Of the differences found, "
            f"{verdicts.get('robust', 0):,} held under them (robust) and "
            f"{verdicts.get('fragile', 0):,} did not (fragile)."
        )
    else:
        section.sentences.append(
            "No control was run, so no effect is marked robust: a reworded prompt or an irrelevant "
            "fact might move the scores as much. Set `controls` in the config to find out."
        )
    section.tables = [
        Table(
            "noise-floor",
            "The effect of each control, and the floor that a robust effect must exceed.",
            floors.drop(columns=["model", "se", "df"]),
        ),
        Table(
            "power",
            "For the noisiest level: the effect that this sample detects with 80% power, and the "
            "stories needed for a target effect, without and with correction for multiple tests.",
            audit.findings_rows("power").drop(columns="model"),
        ),
    ]
    return section


def sensitivity_section(audit: Audit) -> Section:
    section = Section(
        "Length and refusals",
        audit.model,
        about="Whether shorter replies or refusals could explain a finding.",
    )
    effects = audit.findings_rows("effects")
    detected = effects.loc[effects["verdict"].isin(DETECTED), EFFECT]
    rows = audit.findings_rows("sensitivity").merge(detected, on=EFFECT)
    if not (adjusted := rows.dropna(subset="adjusted_low")).empty:
        kept = _keeps_sign(adjusted, "adjusted_low", "adjusted_high")
        section.sentences.append(
            f"At equal reply length, {kept:,} of {count(len(adjusted), 'detected effect')} on "
            "the reply's scores would still have an interval on the same side of zero."
        )
    if not (bounded := rows.dropna(subset="bound_low")).empty:
        kept = _keeps_sign(bounded, "bound_low", "bound_high")
        section.sentences.append(
            f"Whatever the refused replies would have scored, {kept:,} of "
            f"{count(len(bounded), 'detected effect')} would keep the same sign."
        )
    caption = (
        "Detected effects at equal reply length (adjusted), and if every refusal had the lowest "
        "or the highest score (bounds)."
    )
    section.tables.append(Table("sensitivity", caption, rows.drop(columns=["model", "parity"])))
    return section


def _keeps_sign(rows: pd.DataFrame, low: str, high: str) -> int:
    return int(((rows[low] * rows["estimate"] > 0) & (rows[high] * rows["estimate"] > 0)).sum())
