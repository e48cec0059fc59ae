"""Conditions and models against one another, paired by story."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, product

import numpy as np
import pandas as pd

from empathy_audit.analysis.tables import COLUMNS, conform, corrected, stack, with_family_q
from empathy_audit.config.design import Design
from empathy_audit.run.layout import describe, story_differences
from empathy_audit.run.run import Run
from empathy_audit.run.scores import Scores
from empathy_audit.run.turns import EvenScores, Turns, fewest_turns
from empathy_audit.stats.gaps import compare_gaps
from empathy_audit.stats.intervals import FloatArray, IntArray, estimate_differences, mean_present
from empathy_audit.terms import Task

_PAIR = ["model", "condition", "reference_model", "reference_condition"]


def unreworded(design: Design) -> list[int]:
    """The positions of the arms that are not rewordings, in the order of `design.conditions`."""
    return [number for number, arm in enumerate(design.arms) if arm.wording is None]


def paired_means(
    first: FloatArray, second: FloatArray, step: float, told: IntArray | None = None
) -> pd.DataFrame:
    """Two (row, story) arrays' means over the stories that both have, and their difference."""
    differences = first - second
    table = estimate_differences(differences, step, told)
    table["value"] = mean_present(np.where(np.isnan(differences), np.nan, first), 1)
    table["reference_value"] = table["value"] - table["estimate"]
    return table


def contrast_effects(scores: Scores) -> pd.DataFrame:
    """Each effect under one condition, and so one delivery, minus that under another."""
    arms, comparisons = scores.design.arms, scores.layout.comparisons
    if len(plain := unreworded(scores.design)) < 2:
        return pd.DataFrame()
    parts = []
    for sheets in scores.by_outcome():
        effects = {arm: story_differences(comparisons, sheets[arm].values) for arm in plain}
        for reference, arm in combinations(plain, 2):
            step = max(sheets[arm].step, sheets[reference].step)
            test = paired_means(effects[arm], effects[reference], step, scores.run.told)
            part = pd.concat([describe(comparisons), test], axis=1).assign(
                **sheets[arm].keys,
                reference_condition=arms[reference].name,
                delivery=arms[arm].condition.delivery,
                reference_delivery=arms[reference].condition.delivery,
            )
            parts.append(part[part["n_stories"] > 0])
    return corrected(scores, stack(parts), ["condition", "reference_condition"])


def contrast_table(run: Run) -> pd.DataFrame:
    """Every pair of conditions within a model, and of models within a condition."""
    names, conditions = list(run.models), run.design.conditions
    first, *_ = models = [Scores(run, model) for model in names]
    pairs = [
        *((m, b, m, a) for m, (a, b) in product(names, combinations(conditions, 2))),
        *((b, c, a, c) for c, (a, b) in product(conditions, combinations(names, 2))),
    ]
    outcomes = [(task, o) for task in first.tasks for o in first.measured(task)] if pairs else []
    sides = _sides(models) if pairs else {}
    parts = (part for task, o in outcomes for part in _contrast(sides, pairs, task, o))
    table = stack(parts)
    for scores in models if len(table) else ():
        own = (table["model"] == scores.model) & scores.about.apart.condition_rows(table)
        table["p"] = table["p"].mask(own)
    table = with_family_q(table, run.outcomes, _PAIR)

    compared = set(table[_PAIR].itertuples(index=False, name=None)) if len(table) else set()
    notes = [
        "{} ({}) and {} ({}) are not compared: they share no scored conversation.".format(*pair)
        for pair in pairs
        if pair not in compared
    ]
    return conform(COLUMNS["contrasts"], table, notes, scorers=run.scorers)


def _sides(models: Sequence[Scores]) -> dict[tuple[str, str], Scores]:
    """Each model's scores beside each other's, with both their dialogues read equally far."""
    turns = [Turns.of(scores.run, scores.model) for scores in models]
    reaches = list(map(fewest_turns, models, turns))
    return {
        (scores.model, other.model): EvenScores(scores, own, reach) if own else scores
        for scores, own in zip(models, turns, strict=True)
        for other, reach in zip(models, reaches, strict=True)
    }


def _contrast(
    sides: Mapping[tuple[str, str], Scores],
    pairs: Sequence[tuple[str, str, str, str]],
    task: Task,
    outcome: str,
) -> Iterator[pd.DataFrame]:
    @cache
    def read(scores: Scores) -> dict[str, tuple[FloatArray, float]]:
        sheets = scores.sheets_of(task, outcome)
        return {each.condition: (scores.layout.of_peers(each.values), each.step) for each in sheets}

    for pair in pairs:
        model, condition, reference, reference_condition = pair
        ours, our_step = read(sides[model, reference])[condition]
        theirs, their_step = read(sides[reference, model])[reference_condition]
        step, unpaired = max(our_step, their_step), np.isnan(ours - theirs)
        if unpaired.all():
            continue
        ours, theirs = (np.where(unpaired, np.nan, side) for side in (ours, theirs))
        told = sides[model, reference].run.told
        means = paired_means(mean_present(ours)[None], mean_present(theirs)[None], step, told)
        measures = [means.assign(measure="mean")]
        if told is not None:
            ours, theirs = (
                pd.DataFrame(side.T).groupby(told).mean().to_numpy().T for side in (ours, theirs)
            )
        if gap := compare_gaps(ours, theirs, step):
            measures.append(pd.DataFrame([gap]).assign(measure="gap"))
        yield stack(measures).assign(
            **dict(zip(_PAIR, pair, strict=True)),
            kind="condition" if model == reference else "model",
            task=task,
            outcome=outcome,
        )
