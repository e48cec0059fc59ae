"""All the tables that rest on one model alone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import pandas as pd

from empathy_audit.analysis.effects.by_turn import turn_effects
from empathy_audit.analysis.effects.contrasts import contrast_effects
from empathy_audit.analysis.effects.estimation import effect_notes, estimate_effects, pair_outcomes
from empathy_audit.analysis.effects.extremes import effect_ranges, level_alignment
from empathy_audit.analysis.effects.groups import effects_by, group_notes
from empathy_audit.analysis.effects.interactions import estimate_interactions
from empathy_audit.analysis.effects.level_contrasts import contrast_levels, level_contrast_notes
from empathy_audit.analysis.effects.power import plan_power
from empathy_audit.analysis.effects.sensitivity import check_sensitivity
from empathy_audit.analysis.effects.settings import compare_settings
from empathy_audit.analysis.effects.variants import single_cue_notes, variant_effects
from empathy_audit.analysis.effects.worst_served import find_worst_served
from empathy_audit.analysis.language.default_persona import describe_default
from empathy_audit.analysis.language.log_odds import distinctive_words
from empathy_audit.analysis.language.substitutions import count_substitutions
from empathy_audit.analysis.language.tav import estimate_tav
from empathy_audit.analysis.means import estimate_levels
from empathy_audit.analysis.names import EFFECT_TABLES
from empathy_audit.analysis.quality import count_quality
from empathy_audit.analysis.tables import COLUMNS, conform
from empathy_audit.config.analysis import TARGET_EFFECTS
from empathy_audit.design.story_groups import Groups
from empathy_audit.prose import listing
from empathy_audit.run.scores import Scores
from empathy_audit.run.turns import EvenScores, Turns


def effect_tables(
    scores: Scores, targets: Sequence[float] = TARGET_EFFECTS, groupings: Mapping[str, Groups] = {}
) -> dict[str, pd.DataFrame]:
    absolute = {"means": estimate_levels(scores), "quality": count_quality(scores)}
    if not scores.layout.comparisons:
        why = ["The study has only the base persona, so there are no persona effects."]
        empty = {name: pd.DataFrame() for name in EFFECT_TABLES}
        return _finish(scores, empty | absolute, {"effects": why})
    turns = Turns.of(scores.run, scores.model)
    paired = pair_outcomes(scores, turns)
    effects, controls = estimate_effects(scores, paired)
    even = EvenScores(scores, turns) if turns else scores
    tables = {
        "effects": effects,
        "turn_effects": turn_effects(scores, turns),
        "noise_floor": controls,
        **absolute,
        "settings": compare_settings(even, effects),
        "ranges": effect_ranges(effects),
        "alignment": level_alignment(effects, scores.outcomes),
        "interactions": estimate_interactions(even),
        "worst_served": find_worst_served(even),
        "sensitivity": check_sensitivity(scores, effects),
        "power": plan_power(effects, paired, scores.outcomes, targets),
        "effect_contrasts": contrast_effects(even),
        "level_contrasts": contrast_levels(even),
        "effects_by": effects_by(scores, paired, groupings),
        "substitutions": count_substitutions(scores),
        "variant_effects": variant_effects(scores, paired, effects),
    }
    notes: dict[str, Iterable[str]] = {
        "effects": effect_notes(effects, scores),
        "level_contrasts": level_contrast_notes(scores.layout),
        "effects_by": group_notes(groupings, len(scores.run.story_ids)),
        "variant_effects": single_cue_notes(scores, effects),
    }
    return _finish(scores, tables, notes)


def language_tables(scores: Scores, seed: int) -> dict[str, pd.DataFrame]:
    tav, words = estimate_tav(scores, seed), distinctive_words(scores)
    tables = {"log_odds": words, "tav": tav, "default_persona": describe_default(scores)}
    return _finish(scores, tables, {"tav": _tav_notes(scores, tav)})


def _tav_notes(scores: Scores, tav: pd.DataFrame) -> Iterator[str]:
    if "cognitive" not in scores.tasks:
        return
    found = tav.dropna(subset="estimate") if len(tav) else tav
    have = {(row.condition, row.dimension, row.level) for row in found.itertuples()}
    for condition in scores.conditions:
        levels = [(c.dimension, c.level.name) for c in scores.layout.widest]
        if lost := [": ".join(level) for level in levels if (condition, *level) not in have]:
            yield (
                f"{scores.model} ({condition}) has no TAV for {listing(lost, 8)}: it takes three "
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
        wordless = name == "log_odds" and scores.tasks == ["choice"]
        if rows.empty and name in _WHY_EMPTY and scores.layout.comparisons and not wordless:
            said.append(_WHY_EMPTY[name].format(model=scores.model))
        rows = rows.assign(model=scores.model)
        finished[name] = conform(COLUMNS[name], rows, said, scorers=scores.about.scorers)
    return finished
