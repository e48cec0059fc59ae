"""One prompt, delivery or model against another."""

from collections.abc import Iterable, Sequence
from functools import partial

import pandas as pd

from empathy_audit.findings.harms import harm_changes
from empathy_audit.findings.wording import (
    Record,
    count,
    interval,
    level_name,
    number,
    sentence,
    under,
)
from empathy_audit.outcomes import BUILT_IN, EMPATHY
from empathy_audit.prose import listing
from empathy_audit.report.section import Figure, Section, Table
from empathy_audit.report.sections.audit import Audit, within_scale
from empathy_audit.run.run import Run
from empathy_audit.stats.intervals import ALPHA

TEST_COLUMNS = ["estimate", "ci_low", "ci_high", "q", "n_stories"]
_PAIR = ["model", "condition", "reference_model", "reference_condition"]


def deliveries_section(audit: Audit) -> Section:
    section = Section(
        "Effects across conditions and deliveries",
        audit.model,
        about="Whether a gap changes with the prompt, or with how the persona is given.",
    )
    rows = audit.findings_rows("effect_contrasts").dropna(subset="q")
    for _, pair in rows.groupby(["reference_condition", "condition"], sort=False):
        found = pair[pair["q"] < ALPHA]
        ranked = found.sort_values(["q", "p"]) if len(found) else pair
        row = min(ranked.to_dict("records"), key=lambda r: not audit.outcomes[r["outcome"]].worse)
        sides = [f"“{row[f'{side}condition']}”" for side in ("reference_", "")]
        if row["delivery"] != row["reference_delivery"]:
            sides[0] += f" (delivery: {row['reference_delivery']})"
            sides[1] += f" (delivery: {row['delivery']})"
        text = f"From {sides[0]} to {sides[1]}, {len(found):,} of {count(len(pair), 'effect')} "
        text += "changed detectably."
        if not found.empty:
            text += (
                f" The clearest is that of {level_name(row)} on "
                f"{audit.label(row)}, from "
                f"{number(row['reference_value'], True)} to {number(row['value'], True)}."
            )
        section.sentences.append(text)
    columns = ["condition", "reference_condition", "task", "setting", "level", "outcome"]
    columns += ["value", "reference_value", *TEST_COLUMNS]
    caption = "Effects that differ between two conditions, paired by story."
    changed = rows[rows["q"] < ALPHA].sort_values(["q", "p"])
    section.tables.append(Table.of("effect-contrasts", caption, changed, columns))
    return section


def comparison_sections(
    run: Run, contrasts: pd.DataFrame, humans: Sequence[str] = ()
) -> list[Section]:
    """`humans` names the models that are people's replies."""
    contrasts = run.without_wordings(contrasts)
    # "Models against people" tests these pairs too. It corrects for other tests beside them, so the
    # two sections could disagree about one gap.
    with_people = contrasts[["model", "reference_model"]].isin(humans).any(axis="columns")
    contrasts = contrasts[~with_people | (contrasts["task"] != "cognitive")]
    kinds = ("condition", "model")
    return [_contrast_section(run, contrasts[contrasts["kind"] == kind], kind) for kind in kinds]


def _contrast_section(run: Run, contrasts: pd.DataFrame, kind: str) -> Section:
    titles = {
        "condition": "Did the prompt raise empathy, and did it narrow the gaps?",
        "model": "Model against model",
    }
    if not (contrasts["task"] == "cognitive").any():
        titles["condition"] = "Condition against condition"
    section = Section(titles[kind], about=f"Each {kind} against the first, on the same stories.")
    if contrasts.empty:
        return section
    # Most studies have nothing to draw here, and need not wait for matplotlib.
    from empathy_audit.report.intervals import interval_chart

    columns = [*_PAIR, "task", "outcome", "measure", "value", "reference_value", *TEST_COLUMNS]
    caption = (
        f"Every pair of {kind}s, paired by story. The gap is the standard deviation between "
        "personas, net of noise: a negative change narrows it."
    )
    section.tables.append(Table(f"{kind}-contrasts", caption, contrasts[columns]))
    _lead_with_harms(section, run, contrasts, kind)
    cognitive = contrasts[contrasts["task"] == "cognitive"]
    if cognitive.empty:
        section.sentences.append("Empathy scores need the cognitive task. The table has the rest.")
        return section
    # The table has every pair. The sentences and figures compare with the first one only.
    reference = cognitive[f"reference_{kind}"].iloc[0]
    cognitive = cognitive[cognitive[f"reference_{kind}"] == reference]
    other = "model" if kind == "condition" else "condition"
    several = cognitive[other].nunique() > 1
    for (name, within), pair in cognitive.groupby([kind, other], sort=False):
        place = f" ({within})" if several else ""
        text = f"“{name}” against “{reference}”{place}. {_answer(pair)}"
        section.find(text, pair[[*_PAIR, "task"]].to_dict("records")[0])
    empathy = cognitive[cognitive["outcome"].isin(EMPATHY)]
    measures = {"mean": ("mean score", "lower"), "gap": ("gap between personas", "higher")}
    for measure, (what, worse) in measures.items():
        rows = empathy[empathy["measure"] == measure]
        section.figures.append(
            Figure(
                f"{kind}-contrasts-{measure}",
                f"The {what} of each {kind}, less that of “{reference}” on the same stories.",
                partial(
                    interval_chart,
                    within_scale(rows, BUILT_IN).assign(
                        outcome=rows["outcome"].map(BUILT_IN.label)
                    ),
                    title=f"Empathy: the {what}, against {reference}",
                    axis=f"difference in the {what}, on a scale of 0 to 2",
                    worse=dict.fromkeys(map(BUILT_IN.label, EMPATHY), worse),
                    tested=True,
                    row=kind,
                    group=other if several else None,
                    panel="outcome",
                ),
            )
        )
    return section


def _lead_with_harms(section: Section, run: Run, contrasts: pd.DataFrame, kind: str) -> None:
    """Add each change in a harm against the first model or condition, and any pair's fixes.

    The fixes come first.
    """
    first, changes = contrasts[f"reference_{kind}"].iloc[0], []
    for _, pair in contrasts.groupby(_PAIR, sort=False):
        against_first = pair[f"reference_{kind}"].iloc[0] == first
        changes += [each for each in harm_changes(run, pair, kind) if each.better or against_first]
    for change in sorted(changes, key=lambda each: not each.better):
        place = under(change.row["condition"], contrasts) if kind == "model" else ""
        section.find(sentence(place + change.text)[:-1], change.row)


def _answer(pair: pd.DataFrame) -> str:
    rows = pair[pair["outcome"].isin(EMPATHY) & pair["estimate"].notna()]
    means, gaps = (rows[rows["measure"] == m].to_dict("records") for m in ("mean", "gap"))
    if not means:
        return "Not compared: no story has a scored reply on both sides."
    answer = f"Empathy: {changes(means, 'higher', 'lower')}."
    if gaps:
        answer += f" Gaps between personas: {changes(gaps, 'wider', 'narrower')}."
    return answer


def gap_in_words(row: Record) -> str:
    return f"{number(row['estimate'], True)}, likely {interval(row['ci_low'], row['ci_high'])}"


def changes(rows: Iterable[Record], up: str, down: str) -> str:
    """Say `higher on a (+0.2, likely +0.1 to +0.3); no difference detected on b and c`."""
    groups: dict[str, list[str]] = {}
    for row in rows:
        label = BUILT_IN.label(row["outcome"])
        if pd.isna(row["q"]):
            groups.setdefault("not tested", []).append(label)
        elif row["q"] < ALPHA:
            side = up if row["estimate"] > 0 else down
            groups.setdefault(side, []).append(f"{label} ({gap_in_words(row)})")
        else:
            groups.setdefault("no difference detected", []).append(label)
    order = (up, down, "no difference detected", "not tested")
    parts = [f"{what} on {listing(groups[what])}" for what in order if what in groups]
    return "; ".join(parts) or "not tested"
