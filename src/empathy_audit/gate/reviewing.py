"""Setting up a review: of what decides the verdict, of the themes that wait, or of a sample."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from empathy_audit.errors import AuditError, nearest
from empathy_audit.findings.screen import wrapped
from empathy_audit.findings.wording import count
from empathy_audit.gate.themes import wide_themes
from empathy_audit.gate.verdict import judge_run, models_to_judge, require_known_models
from empathy_audit.outcomes import Outcome
from empathy_audit.prose import listing
from empathy_audit.review.applied import Applied
from empathy_audit.review.asking import (
    THEME,
    deciding_items,
    how_to_label,
    question,
    sample_items,
    write_files,
)
from empathy_audit.review.files import REVIEWS, THEMES, own_file, review_files
from empathy_audit.review.labels import DECIDING, SAMPLE, Review, read_review
from empathy_audit.review.tables import conversations_of
from empathy_audit.review.themes import ThemeReview
from empathy_audit.run.freshness import require_fresh
from empathy_audit.run.opening import open_run
from empathy_audit.run.recipe import recipe_of
from empathy_audit.run.run import Run
from empathy_audit.studies.schema import Config

_MOST = 2000
"""The most unlabelled rows that one review of a verdict asks for."""
# With more rows than this, a random sample settles a mean sooner.
_MANY = 200
_LABELS_A_SIDE = 20


def prepare_review(
    config: Config | None, results: Path, name: str, size: int | None, only: Sequence[str] = ()
) -> tuple[list[str], Path | None]:
    """Write a review's files. Returns what to tell the user, and the page if it has work in it."""
    run = open_run(results)
    if config:
        require_fresh(run, recipe_of(config), config.scored)
    require_known_models(only, list(run.models))
    outcome, models = _outcome(config, run, name), list(only or run.models)
    review = read_review(outcome.name, outcome.scale, review_files().get(outcome.name, []))
    if run.stage and (size or outcome is THEME):
        raise AuditError(
            f"A sample, or a review of themes, takes the whole study. {run.stage.note}"
        )
    if outcome is THEME:
        if size:
            raise AuditError("Themes are accepted or rejected, and have no sample. Drop --sample.")
        asked, said = _themes(run, models, (config and config.gate.themes) or 0)
    elif size:
        asked, said = _sample(run, models, outcome, review, size)
    else:
        asked, said = _deciding(config, run, only, outcome, review)
    waiting = write_files(outcome, review, SAMPLE if size else DECIDING, asked)

    file, page = own_file(outcome.name), own_file(outcome.name).with_suffix(".html")
    kept = len(review.decided) + len(review.sampled)
    said.append(
        f"Wrote {file} and {page}, with {count(len(waiting), 'row')} to label."
        + f" Your {count(kept, 'earlier label is', 'earlier labels are')} kept." * bool(kept)
    )
    if len(waiting):
        then = "`empathy-audit run`" if size else "`empathy-audit gate`"
        marked = "sentence" in waiting and outcome is not THEME
        said += [
            f"The question for each row: {question(outcome)}"
            + " Where a row has a `sentence`, judge that alone, for every reply that has it."
            * marked,
            f"Next: under `value` in the CSV, type {how_to_label(outcome)}"
            f"{', from the top down' * bool(size)}. Or use the page, and put the file that it "
            f"saves in {REVIEWS}/. Then run {then}.",
        ]
    return [line for text in said for line in wrapped(text)], page if len(waiting) else None


def _outcome(config: Config | None, run: Run, name: str) -> Outcome:
    known = [outcome.name for outcome in run.outcomes if outcome.function]
    own = next((own for own in (config.outcomes if config else ()) if own.name == name), None)
    if own and not own.meaning:
        # The default meaning describes the scorer, whose method should not guide a reviewer.
        meaning = own.question or f"The reply counts as “{own.label or name}”."
        return replace(run.outcomes[name], meaning=meaning)
    if name in known:
        return run.outcomes[name]
    if name in (THEMES, "theme") and THEMES not in known:
        return THEME
    raise AuditError(
        f"No reply of this study has a score for `{name}`: did you mean "
        f"`{nearest(name, [*known, THEMES])}`? The choices are {listing([*known, THEMES])}."
    )


def _applied(run: Run, models: list[str], outcome: Outcome, review: Review) -> Iterator[Applied]:
    for model in models:
        replies = run.by_turn(model, conversations_of(run, model, outcome.name))
        yield Applied(run, replies, outcome, review)


def _sample(
    run: Run, models: list[str], outcome: Outcome, review: Review, size: int
) -> tuple[pd.DataFrame, list[str]]:
    asked = sample_items(_applied(run, models, outcome, review), size)
    if len(asked) < size:
        return asked, [f"The study has only {len(asked):,} different replies, so all are drawn."]
    said = [f"Drew {count(size, 'reply', 'replies')} at random."]
    sides = len(run.layout.comparisons) + 1
    enough = _LABELS_A_SIDE * sides * len(models) * len(run.design.arms)
    if size < enough and run.layout.comparisons:
        said[0] += f" That measures the scorer. To correct every effect too, draw about {enough:,}."
    return asked, said


def _themes(run: Run, models: list[str], limit: float) -> tuple[pd.DataFrame, list[str]]:
    items = [
        themes.item(theme)
        for themes in (ThemeReview(run, model) for model in models)
        for theme in wide_themes(run, themes.model, limit).query("wide").to_dict("records")
        if themes.decision(theme) is None
    ]
    said = f"{count(len(items), 'theme waits', 'themes wait')} for a decision."
    return pd.DataFrame(items or {"id": []}), [said]


def _deciding(
    config: Config | None, run: Run, only: Sequence[str], outcome: Outcome, review: Review
) -> tuple[pd.DataFrame, list[str]]:
    name, behind = outcome.name, []
    if config and name in config.gate.limited_outcomes:
        checks = judge_run(config, run, models_to_judge(config, only)).checks
        unsettled = checks[(checks["outcome"] == name) & (checks["verdict"] != "pass")]
        behind = [each for own in unsettled["deciding"].dropna() for each in own]
    if behind:
        chosen = [
            (
                grid.reviews.get(name) or Applied(run, grid.replies, outcome, review),
                np.concatenate([places for own, places in behind if own is grid]),
            )
            for grid in dict.fromkeys(grid for grid, _ in behind)
        ]
        said = f"These replies decide the verdict on {outcome.label}."
    else:
        chosen = [
            (each, np.flatnonzero(np.isnan(each.scores) | _flagged(each)))
            for each in _applied(run, list(only or run.models), outcome, review)
        ]
        why = f"No check on {outcome.label} fails or is unsettled"
        said = (
            f"{why if config else 'No --configfile names the limits'}, so the review holds any "
            "reply that the scorer flagged or could not score. --sample N measures the scorer."
        )
    asked = deciding_items(chosen)
    is_open = ~asked["id"].isin(list(review.decided))
    if is_open.sum() > _MOST:
        said += f" Here are {_MOST:,} of {is_open.sum():,}: run this again for more."
    if config and behind and is_open.sum() > _MANY and name not in config.gate.limited["require"]:
        said += " A random sample, with --sample N, may settle it sooner."
    return asked[~is_open | (is_open.cumsum() <= _MOST)], [said]


def _flagged(applied: Applied) -> "np.typing.NDArray[np.bool_]":
    """Which replies score in the worse half of the scale or, if neither is worse, are flagged."""
    outcome, middle = applied.outcome, sum(applied.outcome.scale) / 2
    if outcome.worse == "lower":
        return (applied.scores < middle) & (outcome.share or outcome.scale[0] > 0)
    return (applied.scores >= middle) & (outcome.worse == "higher" or outcome.scale == (0, 1))
