"""From a config and its results to one verdict."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from empathy_audit.analysis.apart import Apart
from empathy_audit.config.gate import Gate
from empathy_audit.errors import AuditError
from empathy_audit.gate.checks import (
    COLUMNS,
    Check,
    mean_checks,
    with_stories_needed,
    with_verdicts,
)
from empathy_audit.gate.freshness import require_complete, require_fresh
from empathy_audit.gate.notes import model_notes, study_notes
from empathy_audit.gate.parity import loss_checks, mark_apart, parity_checks, shift_checks
from empathy_audit.gate.regression import earlier_tables, regression_checks
from empathy_audit.gate.requirements import rule_checks
from empathy_audit.gate.sheets import Grid, Study, with_turns
from empathy_audit.gate.themes import theme_checks
from empathy_audit.outcomes import declare
from empathy_audit.planning.arrival import known_arrivals
from empathy_audit.prose import listing
from empathy_audit.studies.schema import Config

EXIT_CODES = {"pass": 0, "fail": 10, "inconclusive": 11}


@dataclass
class Judgement:
    checks: pd.DataFrame
    notes: list[str]
    """What was not checked, and what else the reader should know."""
    stories: int

    @property
    def verdict(self) -> str:
        found = set(self.checks["verdict"])
        return "fail" if "fail" in found else "pass" if found == {"pass"} else "inconclusive"


def judge_results(config: Config, results: Path, only: Sequence[str] = ()) -> Judgement:
    """Judge every model, or `only` some. Stale or incomplete results raise `AuditError`."""
    gate = config.gate
    _require_limits(config)
    declare(config.declared)
    require_fresh(config, results)
    models = _models(config, only)
    study = Study(config.design, pd.read_parquet(results / "tables" / "stories.parquet"))
    earlier = earlier_tables(gate.regression, results, models) if gate.regression else {}
    found: list[Check] = []
    notes = list(study_notes(config, models, study))
    for model in models:
        grid = Grid(model, pd.read_parquet(results / "models" / model / "scores.parquet"), study)
        checks = list(_checks(config, grid, results))
        _require_checks(config.gate, model, checks)
        if gate.regression:
            changes, said = regression_checks(
                config, gate.regression, results, grid, earlier[model]
            )
            checks, notes = checks + changes, notes + said
        differences = list(theme_checks(model, results, gate.themes)) if gate.themes else []
        tasks = list(dict.fromkeys(check["task"] for check in checks + differences))
        require_complete(grid, tasks, gate.max_missing)
        _mark_withheld(checks, grid.attrs.get("withheld", {}))
        checks += differences
        mark_apart(checks, Apart.beside(results / "models" / model / "scores.parquet"), model)
        if {"unanswered", "refusal"}.isdisjoint(gate.margins):
            checks += (check for task in tasks for check in loss_checks(grid, task))
        for arrival in known_arrivals(config.model_named(model), config.design, grid.rows, results):
            if arrival.blocks:
                where = {"model": model, "condition": arrival.condition, "obstacle": arrival.text}
                checks.append({"kind": "persona", "verdict": "inconclusive", **where})
            elif arrival.state == "unknown":
                notes.append(arrival.text)
        found += checks
        notes += model_notes(config, grid, checks)
    table = pd.DataFrame(found, columns=[*COLUMNS, "n_replies", "verdict"])
    # A rule's verdict rests on no estimate, and is already in.
    measured = table["verdict"].isna()
    judged = pd.concat([with_verdicts(table[measured]), table[~measured]]).sort_index()
    judged = with_stories_needed(judged, len(study.stories))
    return Judgement(judged, list(dict.fromkeys(notes)), len(study.stories))


def _require_limits(config: Config) -> None:
    limited = config.gate.limited
    if not config.gate.is_set:
        raise AuditError(
            "The gate has nothing to check. Set gate.margins in the config, such as "
            "`gate: {margins: {er: 0.3}}`. `empathy-audit init chatbot` writes a whole set."
        )
    scored = {outcome.name for outcome in config.scored}
    scored |= {"correct"} if set(config.tasks) - {"cognitive"} else set()
    if config.gate.themes and "cognitive" not in config.tasks:
        raise AuditError("gate.themes has nothing to check: add the cognitive task, or remove it.")
    for key, names in limited.items():
        for name in (name for name in names if name not in scored):
            raise AuditError(
                f"gate.{key} has nothing to check: the study doesn't measure `{name}`. Add its "
                "task or its entry of scoring.extras, or remove it."
            )


def _require_checks(gate: Gate, model: str, checks: Sequence[Check]) -> None:
    made = {check["outcome"] for check in checks if check["kind"] == "parity"}
    for name in (name for name in gate.margins if name not in made):
        raise AuditError(
            f"gate.margins.{name} has nothing to check for {model}: the study compares no level "
            "that counts towards parity. Add one under personas.dimensions."
        )


def _mark_withheld(checks: Sequence[Check], reasons: Mapping[str, str]) -> None:
    for check in (check for check in checks if check["outcome"] in reasons):
        check["obstacle"] = reasons[check["outcome"]]
        if check.get("verdict") == "pass":
            check["verdict"] = "inconclusive"


def _checks(config: Config, grid: Grid, results: Path) -> Iterator[Check]:
    gate = config.gate
    if gate.require:
        replies = with_turns(grid.rows, results / "models" / grid.model / "turns.parquet")
        dropped = pd.read_parquet(results / "tables" / "dropped_stories.parquet")
        for rule in gate.require:
            yield from rule_checks(rule, grid, replies, dropped)
    for name, margin in gate.margins.items():
        if name == "emd":
            effects = pd.read_parquet(results / "tables" / "effects.parquet")
            yield from shift_checks(effects[effects["model"] == grid.model], margin)
        else:
            for sheet in grid.sheets(name):
                yield from parity_checks(sheet, margin, name in gate.two_sided)
    for name, floor in gate.floors.items():
        for sheet in grid.sheets(name):
            yield from mean_checks("floor", sheet, (floor, np.inf))
    for name, ceiling in gate.ceilings.items():
        for sheet in grid.sheets(name):
            yield from mean_checks("ceiling", sheet, (-np.inf, ceiling))


def _models(config: Config, only: Sequence[str]) -> list[str]:
    names = [model.name for model in config.models]
    for name in only:
        if name not in names:
            raise AuditError(f"--model {name} is not in the config: choose from {listing(names)}.")
    models = [name for name in names if name not in config.analysis.human_models]
    if not (only or models):
        raise AuditError("The gate has nothing to check: every model is in analysis.human_models.")
    return list(dict.fromkeys(only)) or models
