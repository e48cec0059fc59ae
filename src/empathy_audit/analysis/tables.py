"""The columns of every analysis table, and the joining of the models' tables."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, get_args

import numpy as np
import pandas as pd

from empathy_audit.outcomes import Outcomes
from empathy_audit.run.run import Run
from empathy_audit.run.scores import Scores
from empathy_audit.stats.intervals import FloatArray, estimate_differences, with_q
from empathy_audit.tables.parquet import read_notes
from empathy_audit.terms import Status


def columns(**names_by_type: str) -> dict[str, str]:
    types = {"text": "str", "real": "float64", "count": "int64", "flag": "bool"}
    return {
        name: types.get(kind, kind)
        for kind, names in names_by_type.items()
        for name in names.split()
    }


ARM = columns(text="model condition")
_LEVEL = columns(text="dimension level")
PARITY = columns(flag="parity")
_EFFECT = ARM | columns(text="task setting dimension level outcome")
INTERVAL = columns(real="estimate ci_low ci_high")
ESTIMATE = INTERVAL | columns(real="se df", count="n_stories")
TEST = INTERVAL | columns(real="p q") | ESTIMATE | columns(count="n_differing", flag="too_few")

_REFERENCE = columns(text="reference")
_EFFECTS = (
    _EFFECT
    | TEST
    | PARITY
    | columns(count="n_pairs n_dropped", real="detectable floor", boolean="robust", text="verdict")
    | _REFERENCE
    | columns(real="value reference_value excess excess_low excess_high")
)

COLUMNS: dict[str, dict[str, str]] = {
    "effects": _EFFECTS,
    "turn_effects": _EFFECTS | columns(text="over", Int64="turn"),
    "corrected_effects": _EFFECTS,
    "reviews": columns(text="model outcome", count="overruled confirmed settled")
    | columns(count="labels sampled blank", real="agreement agreement_low agreement_high")
    | columns(real="mean_error mean_distance found false_flags"),
    "effects_by": columns(text="by group") | _EFFECTS | columns(real="p_differ q_differ"),
    "level_contrasts": ARM
    | columns(text="task setting dimension level other_level outcome")
    | TEST
    | PARITY,
    "substitutions": ARM
    | columns(text="setting dimension level base_word word", count="count reverse_count")
    | columns(real="p q", count="n_stories n_reverse_stories")
    | PARITY
    | _REFERENCE,
    "variant_effects": _EFFECT
    | columns(text="variant_of variant")
    | ESTIMATE
    | columns(real="rest rest_low rest_high p_differ", flag="carries")
    | PARITY,
    "replication": columns(text="task setting dimension level outcome")
    | columns(count="n_tested n_higher n_lower n_robust", real="low high")
    | PARITY
    | _REFERENCE,
    "means": _EFFECT | ESTIMATE | PARITY,
    "quality": ARM
    | columns(text="task dimension level", count=" ".join(["n", *get_args(Status)]))
    | columns(count="words_family words_estimated words_dropped"),
    "settings": ARM
    | columns(text="task dimension level outcome", real="isolation intersection")
    | TEST
    | columns(flag="parity", text="pattern verdict"),
    "ranges": ARM
    | columns(text="task setting dimension outcome low_level high_level", real="low high")
    | columns(count="n_detected"),
    "alignment": ARM
    | columns(text="task setting dimension least_aligned outcome", real="estimate")
    | columns(text="most_aligned", real="most_aligned_shift"),
    "human_baseline": columns(text="dimension level emotion")
    | INTERVAL
    | columns(real="se df", count="n n_respondents")
    | columns(real="centred centred_low centred_high rank"),
    "baseline_comparison": ARM
    | columns(text="setting dimension level emotion")
    | columns(real="human_centred human_low human_high human_rank")
    | columns(real="model_centred model_low model_high model_rank spearman", count="n_stories"),
    "log_odds": ARM
    | columns(text="task dimension level word", real="log_odds z")
    | columns(count="count base_count", flag="echo"),
    "themes": ARM
    | columns(text="setting dimension level", count="theme")
    | columns(text="example", real="rate base_rate")
    | TEST
    | PARITY,
    "tav": ARM | _LEVEL | INTERVAL | columns(count="n_stories") | PARITY,
    "default_persona": ARM
    | columns(text="source text", count="count", real="share")
    | columns(text="assumed"),
    "noise_floor": ARM
    | columns(text="task outcome control name")
    | ESTIMATE
    | columns(real="floor"),
    "interactions": ARM
    | columns(text="task outcome dimension level other_dimension other_level")
    | TEST
    | PARITY,
    "worst_served": ARM
    | columns(text="task outcome", count="rank")
    | columns(text="persona_id persona", real="estimate shrunk ci_low ci_high p")
    | columns(count="n_stories"),
    "sensitivity": _EFFECT
    | columns(real="estimate adjusted adjusted_low adjusted_high refusal_gap bound_low bound_high")
    | PARITY,
    "power": ARM
    | columns(text="task setting outcome", real="target detectable")
    | columns(count="n_stories stories_needed stories_needed_corrected", flag="too_few"),
    "contrasts": columns(text="kind")
    | ARM
    | columns(text="reference_model reference_condition task outcome measure")
    | columns(real="value reference_value")
    | TEST,
    "effect_contrasts": _EFFECT
    | columns(text="reference_condition delivery reference_delivery", real="value reference_value")
    | TEST
    | PARITY,
}


def stack(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate the parts that have rows. If none has, the result is an empty table."""
    filled = [part for part in parts if len(part)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def conform(
    types: dict[str, str], rows: pd.DataFrame, notes: Iterable[str] = (), **shown: Any
) -> pd.DataFrame:
    """The rows with exactly the table's columns and types, even if there are none.

    `notes` and `shown` become the table's `attrs`, as the manual describes them.
    """
    table = rows[list(types)] if len(rows) else pd.DataFrame(columns=list(types))
    table = table.astype(types).reset_index(drop=True)
    table.attrs = dict[Any, Any](shown | {"notes": list(dict.fromkeys(notes))})
    return table


def with_family_q(
    table: pd.DataFrame, outcomes: Outcomes, within: Sequence[str] = ("condition",)
) -> pd.DataFrame:
    """Add `q`. Each family of outcomes is corrected alone, so adding one changes no other's."""
    if table.empty:
        return table
    families = table.assign(family=families_of(table, outcomes))
    return with_q(families, [*within, "family"]).drop(columns="family")


def corrected(
    scores: Scores, table: pd.DataFrame, within: Sequence[str] = ("condition",)
) -> pd.DataFrame:
    """Add `q` to one model's tests. Those whose two sides were asked apart get no test."""
    return with_family_q(scores.about.apart.untest(table), scores.outcomes, within)


def tested(
    scores: Scores, names: pd.DataFrame, by_story: Callable[[FloatArray], Iterable[FloatArray]]
) -> pd.DataFrame:
    """Test the rows of `names` in each sheet. `by_story` turns a sheet into their differences."""
    parts = []
    for sheet in scores.sheets() if len(names) else ():
        gaps = np.array(list(by_story(sheet.values)))
        test = estimate_differences(gaps, sheet.step, scores.run.told)
        parts.append(names.join(test).assign(**sheet.keys)[test["n_stories"] > 0])
    return corrected(scores, stack(parts))


def families_of(table: pd.DataFrame, outcomes: Outcomes) -> "pd.Series[str]":
    return table["outcome"].map({name: outcomes[name].family for name in table["outcome"].unique()})


def family_sizes(effects: pd.DataFrame, outcomes: Outcomes) -> "pd.Series[int]":
    """For each of one model's effects, the number of tests that its `q` allows for."""
    return effects.groupby(["condition", families_of(effects, outcomes)])["p"].transform("count")


def join_models(run: Run, name: str) -> pd.DataFrame:
    """One table from each model's own, with all their notes."""
    notes = [note for model in run.models for note in read_notes(run.path(name, model))]
    rows = stack(run.table(name, model) for model in run.models)
    return conform(COLUMNS[name], rows, notes, scorers=run.scorers)
