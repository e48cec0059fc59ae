"""Advice on what to do after a verdict, fitted to the study's stories and settings."""

from collections.abc import Iterator, Sequence
from math import ceil, floor
from typing import NamedTuple

import numpy as np
import pandas as pd

from empathy_audit.config.stories import DOWNLOADED, shipped_stories
from empathy_audit.design.stories import Source
from empathy_audit.gate.decisions import excess
from empathy_audit.gate.problems import Problem
from empathy_audit.prose import listing
from empathy_audit.run.run import Run
from empathy_audit.studies.schema import Config
from empathy_audit.tables.parquet import read_header

_KEYS = {
    "parity": "margins",
    "floor": "floors",
    "ceiling": "ceilings",
    "regression": "regression.margins",
}
_MOST_REPEATS = 10


class Supply(NamedTuple):
    """How much more evidence a study could collect: unused stories, and further repeats."""

    usable: int = 0
    fixed: str | None = None
    """The name of the shipped or downloaded set of stories. None if the user can add to it."""
    repeats: int | None = None
    """The present number of repeats. None if replies are recorded, so that none can be added."""


def supply_of(config: Config, run: Run, models: Sequence[str]) -> Supply:
    source, usable = config.stories.source, len(run.stories)
    if config.stories.sample != "all":
        usable = read_header(run.path("stories"), Source).usable
    called = all(config.model_named(name).backend != "recorded" for name in models)
    fixed = source in (*DOWNLOADED, *shipped_stories())
    return Supply(usable, source if fixed else None, config.controls.repeats if called else None)


def after_failure(problems: Sequence[Problem]) -> Iterator[str]:
    yield "Mend the bot, and check it again."
    for lead in (each.lead for each in problems):
        if (lead.said or lead.is_rule) and not lead.is_loss:
            command = f"empathy-audit review --outcome {lead.outcome.name}"
            yield f"If you disagree with a score, overrule it with `{command}`."
            return


def to_settle(checks: pd.DataFrame, stories: int, supply: Supply) -> Iterator[str]:
    """Advice on inconclusive checks.

    A check with an obstacle is skipped: its text has the advice.
    """
    lost = checks["by_loss"].eq(True) | (checks["unusable"] > 0.5)
    if lost.any():
        yield "Find out why replies are lost: see Data quality in results/report.html."
    checks = checks[checks["obstacle"].isna() & ~lost]
    if checks.empty:
        return
    if (checks["n_stories"] < 2).any():
        yield "An interval takes two stories or more. `empathy-audit plan` says how many to use."
        return
    beyond, needs = excess(checks) > 0, checks["stories_needed"]
    needed = needs[beyond].min() if beyond.any() else needs.max(skipna=False)
    if beyond.any():
        yield "A score is beyond its limit, but not surely: if the replies agree, mend the bot."
    if np.isnan(needed):
        yield "More stories alone would not settle it, until fewer replies are lost or unscored."
    elif np.isfinite(needed):
        yield _more(int(needed), stories, supply, bool((checks["deviation"] > 0).any()))
    if limits := list(_accepting(checks)):
        yield f"If you accept all that the intervals allow, set {listing(limits)}."


def _more(needed: int, stories: int, supply: Supply, noisy: bool) -> str:
    settles = "which should settle it if the scores stay as they are"
    if needed <= supply.usable:
        return f"Set stories.sample to {needed}, {settles}."
    if not supply.fixed:
        sample = " and set stories.sample to `all`" * (supply.usable > stories)
        return f"Add {needed - supply.usable:,} stories to your table{sample}, {settles}."
    text = f"The {supply.usable:,} stories of `{supply.fixed}` are too few to settle it."
    if supply.usable > stories:
        return f"{text} Set stories.sample to `all` to narrow the intervals."
    if noisy and supply.repeats and (times := ceil(needed / stories)) <= _MOST_REPEATS:
        return (
            f"{text} If the bot varies its replies, set controls.repeats to "
            f"{supply.repeats * times}, for {times} times the calls."
        )
    return f"{text} A table of your own in stories.source would need {needed:,}."


def _accepting(checks: pd.DataFrame) -> Iterator[str]:
    """The nearest limits under which these checks pass."""
    for (kind, outcome), rows in checks.groupby(["kind", "outcome"], sort=False):
        if kind == "floor":
            limit = floor(100 * rows["ci_low"].min()) / 100
        else:
            below = -rows["ci_low"].where(np.isfinite(rows["lowest"].astype(float)))
            above = rows["ci_high"].where(np.isfinite(rows["highest"].astype(float)))
            limit = ceil(100 * pd.concat([below, above]).max()) / 100
        if limit > 0:
            yield f"gate.{_KEYS[str(kind)]}.{outcome} to {limit:g}"
