"""The average treatment effect of each level, alone and in context."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from empathy_audit.analysis.effects.controls import control_effects, has_controls, mark_robust
from empathy_audit.analysis.effects.paired import Paired, pair_sheet, pair_turns
from empathy_audit.analysis.effects.shifts import emd_control, pair_emd
from empathy_audit.analysis.tables import corrected, stack
from empathy_audit.prose import listing
from empathy_audit.run.scores import Scores
from empathy_audit.run.turns import Turns
from empathy_audit.stats.power import detectable
from empathy_audit.terms import TASKS


def pair_outcomes(scores: Scores, turns: Turns | None = None) -> list[Paired]:
    """Every outcome under every arm, in the order of the tables."""
    paired = [
        pair_turns(scores, sheet, turns)
        if turns and turns.are_uneven(scores.rows_of(sheet))
        else pair_sheet(sheet, scores.layout)
        for sheet in scores.sheets()
    ]
    paired += pair_emd(scores)
    order = [outcome.name for outcome in scores.outcomes]
    return sorted(
        (replace(each, told=scores.run.told) for each in paired),
        key=lambda each: (
            scores.conditions.index(each.keys["condition"]),
            TASKS.index(each.keys["task"]),
            order.index(each.keys["outcome"]),
        ),
    )


def estimate_effects(
    scores: Scores, paired: Sequence[Paired] | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The effects of the levels, and those of the controls, which share no `q` with them."""
    paired = pair_outcomes(scores) if paired is None else paired
    effects = with_detectable(corrected(scores, stack(each.effects() for each in paired)))
    controls = stack(
        control_effects(each.controls, each.step).assign(**each.keys) for each in paired
    )
    return mark_robust(effects, scores.design), controls


def with_detectable(effects: pd.DataFrame) -> pd.DataFrame:
    return effects.assign(detectable=detectable(effects["se"], effects["df"]))


def effect_notes(effects: pd.DataFrame, scores: Scores) -> Iterator[str]:
    """What the effects table leaves out."""
    for task in ("affective", "cognitive"):
        if task not in scores.tasks and scores.tasks != ["choice"]:
            yield f"The {task} task was not run, so its outcomes are left out."
    if unpaired := scores.run.unpaired(scores.model):
        yield unpaired
        return
    yield from scores.about.apart.notes(scores.model)
    layout = scores.layout
    if not layout.crossed:
        one = len(layout.dimensions) == 1
        yield (
            f"With {'one dimension' if one else 'the isolation design'} no level is seen in "
            "context, so intersection effects, attenuation and interactions are left out."
        )
    if layout.sampled:
        yield (
            "The sampled design asks each full persona on only a few stories, so interactions and "
            "the worst-served full personas are left out. They take `design: full`."
        )
    if not layout.isolation:
        yield (
            "No level was asked alone, so isolation effects and attenuation are left out. They "
            "take `personas.isolation: true`."
        )
    if len(scores.run.story_ids) == 1:
        yield "With one story there are no intervals and no tests."
    if not has_controls(scores.design):
        emd = " and `emd` has no test" if "affective" in scores.tasks else ""
        yield f"No controls were run, so no effect can be marked robust{emd}."
    elif "affective" in scores.tasks:
        yield f"`emd` is tested against the {emd_control(scores)}."

    # Withheld outcomes have their own note. `emd` is withheld whenever the emotions are.
    withheld = {*scores.about.withheld, *(["emd"] if "anger" in scores.about.withheld else [])}
    read = [o.name for o in scores.outcomes if o.reads == "usable" and o.name not in withheld]
    scored = effects[effects["outcome"].isin(read)]
    for (condition, name), rows in scored.groupby(["condition", "task"], sort=False):
        where = f"{scores.model} ({condition}, {name})"
        if not rows["n_stories"].any():
            yield (
                f"{where} has no story with usable replies for both a level and the base, "
                "so it has no effects on scores."
            )
            continue
        floored = scores.design.placebos or scores.design.repeats > 1
        if floored and rows["floor"].isna().all():
            yield f"{where} has no usable replies to the controls, so no effect is robust."
        for setting, part in rows.groupby("setting", sort=False):
            stories = part.groupby(["dimension", "level"], sort=False)["n_stories"].max()
            if lost := [f"{d}: {level}" for d, level in stories.index[stories == 0]]:
                yield (
                    f"{where} has no {setting} effect for {listing(lost, 8)}: the level or its "
                    "base has no usable replies."
                )
        counts = rows[rows["setting"] == layout.widest[0].setting].groupby("outcome")
        worst = counts[["n_dropped", "n_pairs"]].sum().sort_values("n_dropped").iloc[-1]
        if worst["n_dropped"]:
            yield (
                f"{where}: {worst['n_dropped']:,} of {worst.sum():,} pairs are dropped, because "
                "one side has no score."
            )
