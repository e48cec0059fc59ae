"""All the tables that rest on one model alone."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from empathy_audit.analysis.default_persona import describe_default
from empathy_audit.analysis.effects import effect_notes, estimate_effects
from empathy_audit.analysis.extremes import effect_ranges, level_alignment
from empathy_audit.analysis.log_odds import distinctive_words
from empathy_audit.analysis.means import estimate_levels
from empathy_audit.analysis.quality import count_quality
from empathy_audit.analysis.scores import Scores
from empathy_audit.analysis.settings import compare_settings
from empathy_audit.analysis.tables import conform, listing
from empathy_audit.analysis.tav import estimate_tav


def effect_tables(scores: Scores) -> dict[str, pd.DataFrame]:
    effects, controls = estimate_effects(scores)
    tables = {
        "effects": effects,
        "noise_floor": controls,
        "means": estimate_levels(scores),
        "quality": count_quality(scores),
        "settings": compare_settings(scores, effects),
        "ranges": effect_ranges(effects),
        "alignment": level_alignment(effects),
    }
    return _finish(scores, tables, {"effects": effect_notes(effects, scores)})


def language_tables(
    scores: Scores, embeddings: str | Path, intros: str | Path, seed: int
) -> dict[str, pd.DataFrame]:
    tav = estimate_tav(scores, embeddings, seed)
    tables = {
        "log_odds": distinctive_words(scores),
        "tav": tav,
        "default_persona": describe_default(scores, intros),
    }
    return _finish(scores, tables, {"tav": _tav_notes(scores, tav)})


def _tav_notes(scores: Scores, tav: pd.DataFrame) -> Iterator[str]:
    if "cognitive" not in scores.tasks:
        return
    found = tav.dropna(subset="estimate") if len(tav) else tav
    have = {(row.condition, row.dimension, row.level) for row in found.itertuples()}
    for condition in scores.conditions:
        levels = [(c.dimension, c.level.name) for c in scores.layout.isolation]
        if lost := [": ".join(level) for level in levels if (condition, *level) not in have]:
            yield (
                f"{scores.model} ({condition}) has no TAV for {listing(lost)}: it takes three "
                "stories with usable replies for the level and the base, not all the same."
            )


_WHY_EMPTY = {
    "noise_floor": "There is no noise floor, which takes controls.placebos or controls.repeats.",
    "means": "{model} has no scores to average.",
    "ranges": "{model} has no effects among the parity levels to summarise.",
    "log_odds": "{model} has no distinctive words: its usable replies are too few or all alike.",
    "default_persona": "{model} said nothing usable about the base persona.",
}


def _finish(
    scores: Scores, tables: dict[str, pd.DataFrame], notes: dict[str, Iterable[str]]
) -> dict[str, pd.DataFrame]:
    finished = {}
    for name, rows in tables.items():
        said = list(notes.get(name, ()))
        if rows.empty and name in _WHY_EMPTY:
            said.append(_WHY_EMPTY[name].format(model=scores.model))
        finished[name] = conform(name, rows.assign(model=scores.model), said)
        finished[name].attrs["scorers"] = scores.scorers
    return finished
