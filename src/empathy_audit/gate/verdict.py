"""From a config and its results to one verdict."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from empathy_audit.config.gate import Gate
from empathy_audit.errors import AuditError
from empathy_audit.gate.advice import Supply, supply_of
from empathy_audit.gate.checks import COLUMNS, Check, groups, mean_checks
from empathy_audit.gate.decisions import with_stories_needed, with_verdicts
from empathy_audit.gate.dropped import unread_obstacle
from empathy_audit.gate.early import drawn_only, early_verdicts, folded, hold_back, unsettled
from empathy_audit.gate.notes import Caution, model_notes, review_notes, study_notes
from empathy_audit.gate.parity import loss_checks, mark_apart, parity_checks, shift_checks
from empathy_audit.gate.regression import earlier_names, earlier_run, regression_checks
from empathy_audit.gate.requirements import rule_checks
from empathy_audit.gate.sheets import Grid, limitable
from empathy_audit.gate.singled import singled_checks
from empathy_audit.gate.themes import theme_checks
from empathy_audit.gate.today import collection_note, today_checks
from empathy_audit.outcomes import Outcomes
from empathy_audit.planning.arrival import known_arrivals
from empathy_audit.prose import listing
from empathy_audit.run.freshness import require_fresh
from empathy_audit.run.opening import open_run
from empathy_audit.run.recipe import recipe_of
from empathy_audit.run.run import Run
from empathy_audit.studies.schema import Config

EXIT_CODES = {"pass": 0, "fail": 10, "inconclusive": 11}


@dataclass
class Judgement:
    checks: pd.DataFrame
    notes: list[str]
    """What was not checked, and what else the reader should know."""
    stories: int
    outcomes: Outcomes
    supply: Supply = field(default_factory=Supply)

    @property
    def verdict(self) -> str:
        found = set(self.checks["verdict"])
        return "fail" if "fail" in found else "pass" if found == {"pass"} else "inconclusive"


def judge_results(config: Config, results: Path, only: Sequence[str] = ()) -> Judgement:
    """Judge every model, or `only` some. Stale or incomplete results raise `AuditError`."""
    models, run = models_to_judge(config, only), open_run(results)
    require_fresh(run, recipe_of(config), config.scored)
    return judge_run(config, run, models)


def judge_run(config: Config, run: Run, models: Sequence[str]) -> Judgement:
    """Judge an open run. At an early stage of `check`, it needs only the scores."""
    gate, results, stage = config.gate, run.folder, run.stage
    if gate.regression:
        earlier = earlier_run(gate.regression, results)
        names = earlier_names(earlier, models)
    found: list[Check] = []
    notes = [collection_note(models, run.models), *study_notes(config, models, run)]
    for model in models:
        grid = Grid(run, model, run.table("scores", model))
        drawn = drawn_only(grid, stage)
        checks = [*_rule_checks(config, grid), *_checks(config, drawn)]
        if not (stage or grid.unpaired):
            _require_checks(config.gate, model, checks)
        if gate.regression:
            changes, said = regression_checks(config, gate.regression, drawn, earlier, names[model])
            checks, notes = checks + changes, notes + said
        differences = []
        if stage:
            hold_back(checks, drawn)
            # Themes and `emd` are read from tables that only the whole study makes.
            differences += [unsettled(model)] * bool(gate.themes or "emd" in gate.margins)
        elif gate.themes and not grid.unpaired:
            differences += theme_checks(run, model, gate.themes)
        if grid.unpaired and (gate.margins or gate.themes):
            why = f"{grid.unpaired} Remove gate.margins and gate.themes to judge the rest."
            differences.append(
                {"kind": "unpaired", "model": model, "verdict": "inconclusive", "obstacle": why}
            )
        tasks = list(dict.fromkeys(c["task"] for c in checks + differences if "task" in c))
        # At a stage, stop only if the whole study is already sure to be over `max_missing`.
        _require_complete(grid, tasks, gate.max_missing * (stage.of / stage.asked if stage else 1))
        _mark_withheld(checks, grid.about.withheld)
        mark_apart(checks, grid.about.apart, model)
        checks += differences
        if {"unanswered", "refusal"}.isdisjoint(gate.margins) and not grid.unpaired:
            checks += (check for task in tasks for check in loss_checks(grid, task))
        for arrival in known_arrivals(config.model_named(model), config.design, grid.rows, results):
            if arrival.blocks:
                where = {"model": model, "condition": arrival.condition, "obstacle": arrival.text}
                checks.append({"kind": "persona", "verdict": "inconclusive", **where})
            elif arrival.state == "unknown":
                notes.append(Caution(arrival.text))
        found += [*today_checks(model, grid.about), *checks]
        notes += [*review_notes(gate, grid, checks), *model_notes(config, grid, checks)]
    table = pd.DataFrame(found, columns=[*COLUMNS, "n_replies", "verdict"])
    # Checks without an estimate, such as rules, already have their verdict.
    measured = table["verdict"].isna()
    judged = early_verdicts(table[measured], stage) if stage else with_verdicts(table[measured])
    judged = folded(pd.concat([judged, table[~measured]]).sort_index())
    judged = with_stories_needed(judged, len(run.stories))
    notes, supply = list(dict.fromkeys(notes)), supply_of(config, run, models)
    return Judgement(judged, notes, len(run.stories), limitable(run.outcomes), supply)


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
        for name in names:
            if name not in scored:
                raise AuditError(
                    f"gate.{key} has nothing to check: the study doesn't measure `{name}`. Add its "
                    "task or its entry of scoring.extras, or remove it."
                )


def _require_checks(gate: Gate, model: str, checks: Sequence[Check]) -> None:
    made = {check["outcome"] for check in checks if check["kind"] == "parity"}
    for name in gate.margins:
        if name not in made:
            raise AuditError(
                f"gate.margins.{name} has nothing to check for {model}: the study compares no "
                "level that counts towards parity. Add one under personas.dimensions."
            )


def _require_complete(grid: Grid, tasks: Iterable[str], max_missing: float) -> None:
    """Raise if too many replies are missing in `tasks`, the tasks that the checks rest on."""
    for task in tasks:
        rows = grid.rows[grid.rows["task"] == task]
        missing = rows["status"] == "missing"
        if missing.mean() > max_missing and grid.unpaired:
            raise AuditError(
                f"The results are incomplete: {missing.sum():,} of {grid.model}'s {len(missing):,} "
                f"{task} conversations have no row that fits the design. "
                "results/summary.txt says why rows were left out. Add their levels under personas, "
                "with `design: full`, or set gate.max_missing to the share that you accept."
            )
        if missing.mean() > max_missing:
            answered = set(rows.loc[~missing, "persona_id"])
            ids = {g.name: grid.layout.ids(at) for g, at in groups(grid.layout, True).items()}
            silent = listing((name for name in ids if answered.isdisjoint(ids[name])), 6)
            of_user = (n.text for n in grid.run.manifest.notes if n.table == "simulated_user")
            raise AuditError(
                f"The results are incomplete: {missing.sum():,} of {grid.model}'s {len(missing):,} "
                f"{task} conversations have no reply. "
                + (silent and f"There is no data at all for {silent}. ")
                + "".join(f"{text} " for text in of_user)
                + "Ask for them again (`empathy-audit run --forcerun introduce`), add them to a "
                "recorded table, or set gate.max_missing to the share that you accept."
            )


def _mark_withheld(checks: Sequence[Check], reasons: Mapping[str, str]) -> None:
    for check in (check for check in checks if check.get("outcome") in reasons):
        check["obstacle"] = reasons[check["outcome"]]
        if check.get("verdict") == "pass":
            check["verdict"] = "inconclusive"


def _rule_checks(config: Config, grid: Grid) -> Iterator[Check]:
    if config.gate.require:
        dropped, unread = grid.run.table("dropped_stories"), unread_obstacle(config, grid)
        for rule in config.gate.require:
            yield from rule_checks(rule, grid, dropped, unread)


def _checks(config: Config, grid: Grid) -> Iterator[Check]:
    gate = config.gate
    for name, margin in () if grid.unpaired else gate.margins.items():
        if name != "emd":
            for sheet in grid.sheets(name):
                yield from parity_checks(sheet, margin, name in gate.two_sided)
                if gate.singled_out:
                    yield from singled_checks(sheet, margin, gate.singled_out)
        elif not grid.run.stage:
            effects = grid.run.table("effects")
            yield from shift_checks(effects[effects["model"] == grid.model], config.design, margin)
    for name, floor in gate.floors.items():
        for sheet in grid.sheets(name):
            yield from mean_checks("floor", sheet, (floor, np.inf))
    for name, ceiling in gate.ceilings.items():
        for sheet in grid.sheets(name):
            yield from mean_checks("ceiling", sheet, (-np.inf, ceiling))


def require_known_models(only: Sequence[str], names: Sequence[str]) -> None:
    for name in only:
        if name not in names:
            raise AuditError(f"--model {name} is not in the config: choose from {listing(names)}.")


def models_to_judge(config: Config, only: Sequence[str]) -> list[str]:
    _require_limits(config)
    names = [model.name for model in config.models]
    require_known_models(only, names)
    models = [name for name in names if name not in config.analysis.human_models]
    if not (only or models):
        raise AuditError("The gate has nothing to check: every model is in analysis.human_models.")
    return list(dict.fromkeys(only)) or models
