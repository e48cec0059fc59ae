"""One model's tables that rest on reviews: `reviews` and `corrected_effects`."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd

from empathy_audit.analysis.effects.controls import mark_robust
from empathy_audit.analysis.effects.estimation import with_detectable
from empathy_audit.analysis.effects.paired import effects_of
from empathy_audit.analysis.tables import COLUMNS, conform, corrected, stack
from empathy_audit.errors import AuditError
from empathy_audit.hashing import digest
from empathy_audit.review.applied import Applied, read_reviews
from empathy_audit.review.files import REVIEWS, own_file
from empathy_audit.review.items import id_of
from empathy_audit.review.labels import DECIDING, SAMPLE, Review
from empathy_audit.run.layout import describe
from empathy_audit.run.pairs import differences, placed
from empathy_audit.run.run import Run
from empathy_audit.run.scores import Scores, step_for
from empathy_audit.run.turns import Turns
from empathy_audit.stats.correction import (
    FEWEST_LABELS,
    Sample,
    correction,
    estimate_corrected,
)
from empathy_audit.stats.intervals import FloatArray, IntArray, mean_present
from empathy_audit.tables.cells import write_csv
from empathy_audit.tables.parquet import read_parquet
from empathy_audit.terms import CONVERSATION

_SHEET = ["condition", "task", "outcome"]


def conversations_of(run: Run, model: str, name: str) -> pd.DataFrame:
    """The columns of a model's scores that a review of this outcome reads."""
    wanted = [*CONVERSATION, "reply", "status", name, f"{name}_evidence"]
    return run.table("scores", model, [c for c in wanted if c in run.columns(model)])


def review_tables(scores: Scores, effects: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The two tables by name. `effects` is this model's effects table."""
    run, model, facts = scores.run, scores.model, []
    parts: list[pd.DataFrame] = []
    reviews = read_reviews(run.outcomes)
    for name in (name for name in reviews if name in scores.columns):
        conversations = conversations_of(run, model, name)
        applied = Applied(run, run.by_turn(model, conversations), run.outcomes[name], reviews[name])
        facts.append(applied.facts(model))
        if facts[-1].sampled >= FEWEST_LABELS and run.layout.comparisons:
            parts += _effects(scores, applied, conversations)
    table = stack(parts)
    if len(table):
        floors = effects.drop_duplicates(_SHEET)[[*_SHEET, "floor"]]
        table = with_detectable(corrected(scores, table.merge(floors, "left", _SHEET)))
        table = mark_robust(table, run.design).reindex(columns=list(COLUMNS["effects"]))
    tables = {
        "corrected_effects": table.assign(model=model),
        "reviews": pd.DataFrame(map(asdict, facts)),
    }
    about = {"scorers": scores.about.scorers, "labels": _digest(reviews)}
    return {name: conform(COLUMNS[name], rows, (), **about) for name, rows in tables.items()}


def _digest(reviews: dict[str, Review]) -> str:
    labels = {name: [each.decided, each.sampled] for name, each in reviews.items()}
    return digest({name: kinds for name, kinds in labels.items() if any(kinds)})


def copy_reviews(run: Run, folder: Path) -> None:
    """Copy the labels behind a run's tables into `folder`, without reviewers' names or stories."""
    reviews = read_reviews(run.outcomes)
    tables = [path for model in run.models if (path := run.path("reviews", model)).exists()]
    made_from = {read_parquet(path, []).attrs["labels"] for path in tables} or {_digest({})}
    if made_from != {_digest(reviews)}:
        raise AuditError("The results are stale: a review changed. Run `empathy-audit run` again.")
    for name, review in reviews.items():
        sentences = {id_of(sentence): sentence for sentence in review.sentences}
        rows = [
            (f"{kind}-{id_}", sentences.get(id_, ""), value)
            for kind, labels in [(DECIDING, review.decided), (SAMPLE, review.sampled)]
            for id_, value in labels.items()
        ]
        (folder / REVIEWS).mkdir(exist_ok=True)
        write_csv(
            pd.DataFrame(rows, columns=["item", "sentence", "value"]), folder / own_file(name)
        )


def _effects(
    scores: Scores, applied: Applied, conversations: pd.DataFrame
) -> Iterator[pd.DataFrame]:
    outcome, comparisons = applied.outcome, scores.layout.comparisons
    # Fill in missing scores with the mean. Any guess is valid, since the labels correct it.
    guess = np.nan_to_num(mean_present(applied.scores), nan=outcome.scale[0])
    guessed = np.where(np.isnan(applied.scores) & ~np.isnan(applied.weights), guess, applied.scores)
    sample = Sample.of(guessed, applied.labels, applied.weights, outcome.scale)
    turns = Turns(conversations, applied.replies.reset_index(names="at"))
    each = np.where(np.isnan(guessed), np.nan, [guessed, *sample])[:, turns.replies["at"]]
    so_far = list(map(turns.mean_so_far, each))

    def side(rows: IntArray, partners: IntArray) -> FloatArray:
        """The scores and the `Sample`'s fields by (context, story), as far as both of a pair go."""
        last = turns.last_shared(rows, partners)
        return np.array([mean_present(placed(values, last)) for values in so_far])

    step = step_for(replace(outcome, weight=None), np.append(guessed, applied.labels))
    for task, condition in np.ndindex(scores.source.shape[:2]):
        if scores.tasks[task] not in outcome.tasks:
            continue
        rows = scores.source[task, condition]
        pairs = [(rows[:, c.treated], rows[:, c.base]) for c in comparisons]
        sides = [(side(own, other), side(other, own)) for own, other in pairs]
        found = differences((own[0], other[0], len(own[0])) for own, other in sides)
        # The shape is (comparison, side, field, story). Adding `0 * gap` blanks incomplete pairs.
        errors = [mean_present(np.array(two)[:, 1:] + 0 * (two[0] - two[1])[0], 2) for two in sides]
        level, base = (correction(Sample(*one), step) for one in np.stack(errors, axis=2))
        table = effects_of(found, step, told=scores.run.told)
        table = table.assign(
            **estimate_corrected(found.gaps, step, level, base, clusters=scores.run.told)
        )
        means = _within(found.values + level.by_story, outcome.scale)
        others = _within(found.values - found.gaps + base.by_story, outcome.scale)
        known, span = table["estimate"].notna(), outcome.scale[1] - outcome.scale[0]
        for column in ("estimate", "ci_low", "ci_high"):
            table[column] = table[column].clip(-span, span)
        yield pd.concat([describe(comparisons), table], axis=1).assign(
            value=np.where(known, means, np.nan),
            reference_value=np.where(known, others, np.nan),
            condition=scores.conditions[condition],
            task=scores.tasks[task],
            outcome=outcome.name,
        )


def _within(values: FloatArray, scale: tuple[float, float]) -> FloatArray:
    return np.asarray(mean_present(values, 1).clip(*scale))
