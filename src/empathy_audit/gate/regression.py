"""This release against an earlier one, paired by story and persona."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from empathy_audit.config.gate import Regression
from empathy_audit.errors import AuditError
from empathy_audit.gate.checks import EARLIER, Check, Side, groups, limits_for, measure
from empathy_audit.gate.early import unsettled
from empathy_audit.gate.notes import Caution
from empathy_audit.gate.rescoring import earlier_grid
from empathy_audit.gate.sheets import Grid
from empathy_audit.prose import listing
from empathy_audit.run.opening import open_run
from empathy_audit.run.run import Run
from empathy_audit.studies.schema import Config

_KEYS = ["task", "condition", "persona_id", "story_id"]
_REMEDY = "Point gate.regression.results at a copy of an earlier run's whole `results` folder."


def earlier_run(regression: Regression, results: Path) -> Run:
    if regression.results.resolve() == results.resolve():
        raise AuditError(f"gate.regression would compare the results with themselves. {_REMEDY}")
    return open_run(regression.results, _REMEDY)


def earlier_names(earlier: Run, models: Sequence[str]) -> dict[str, str]:
    """Each model's name in the earlier release."""
    if len(earlier.models) == len(models) == 1:
        return dict(zip(models, earlier.models, strict=True))
    for model in models:
        if model not in earlier.models:
            raise AuditError(
                f"{earlier.folder} has no model named `{model}` to compare with, only "
                f"{listing(earlier.models)}. Use the same name for a model in both releases."
            )
    return {model: model for model in models}


def regression_checks(
    config: Config, regression: Regression, now: Grid, earlier: Run, name: str
) -> tuple[list[Check], list[str]]:
    """Checks of the change for all personas, the base and each level, and notes on what is
    unpaired.
    """
    ours = pd.MultiIndex.from_frame(now.rows[_KEYS])
    then = earlier.table("scores", name)
    if earlier.stage:
        then = then[~then["story_id"].isin(earlier.stage.extra)]
    theirs = pd.MultiIndex.from_frame(then[_KEYS])
    before, notes = earlier_grid(config, regression, now, then[theirs.isin(ours)], earlier, name)
    if notes and now.run.stage:
        # The earlier replies were scored again on a few stories, so their boilerplate may differ.
        return [unsettled(now.model)], []
    checks = []
    for outcome, margin in regression.margins.items():
        if not (changes := list(_changes(now, before, outcome, margin))):
            if now.run.stage:
                return [unsettled(now.model)], []
            raise AuditError(
                f"gate.regression.margins.{outcome} has nothing to check: {now.model} and the "
                "earlier release share no conversation that measures it. Use the same stories, "
                "tasks, conditions and levels in both."
            )
        checks += changes
    if stage := earlier.stage:
        notes.append(
            Caution(
                f"The earlier release's check stopped after {stage.drawn:,} of {stage.of:,} "
                "stories, so only those are checked for regression."
            )
        )
    elif new := len(ours[~ours.isin(theirs)].unique()):
        notes.append(
            f"{new:,} of {now.model}'s conversations are not in the earlier release, and are not "
            "checked for regression."
        )
    return checks, notes


def _changes(now: Grid, before: Grid, outcome: str, margin: float) -> Iterator[Check]:
    earlier = {tuple(sheet.keys.values()): sheet for sheet in before.sheets(outcome)}
    for sheet in now.sheets(outcome):
        if (other := earlier.get(tuple(sheet.keys.values()))) is None:
            continue
        for group, personas in groups(now.layout, widest=True).items():
            if (other.row[personas] >= 0).any():
                sides = Side(group, sheet, personas), Side(EARLIER, other.latest or other, personas)
                yield measure("regression", limits_for(sheet.outcome, margin), *sides)
