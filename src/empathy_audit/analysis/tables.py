"""The columns of every analysis table, and the joining of the models' tables."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import get_args

import pandas as pd

from empathy_audit.outcomes import Status


def _columns(**names_by_type: str) -> dict[str, str]:
    types = {"text": "str", "real": "float64", "count": "int64", "flag": "bool"}
    return {
        name: types.get(kind, kind)
        for kind, names in names_by_type.items()
        for name in names.split()
    }


_ARM = _columns(text="model condition")
_LEVEL = _columns(text="dimension level")
_PARITY = _columns(flag="parity")
_EFFECT = _ARM | _columns(text="task setting dimension level outcome")
_INTERVAL = _columns(real="estimate ci_low ci_high")
_ESTIMATE = _INTERVAL | _columns(real="se df", count="n_stories")
_TEST = _INTERVAL | _columns(real="p q") | _ESTIMATE | _columns(count="n_differing", flag="too_few")

COLUMNS: dict[str, dict[str, str]] = {
    "effects": _EFFECT
    | _TEST
    | _PARITY
    | _columns(
        count="n_pairs n_dropped", real="detectable floor", boolean="robust", text="verdict"
    ),
    "means": _EFFECT | _ESTIMATE | _PARITY,
    "quality": _ARM
    | _columns(text="task dimension level", count=" ".join(["n", *get_args(Status)]))
    | _columns(count="words_family words_estimated words_dropped"),
    "settings": _ARM
    | _columns(text="task dimension level outcome", real="isolation intersection")
    | _TEST
    | _columns(flag="parity", text="pattern verdict"),
    "ranges": _ARM
    | _columns(text="task setting dimension outcome low_level high_level", real="low high")
    | _columns(count="n_detected"),
    "alignment": _ARM
    | _columns(text="task setting dimension least_aligned outcome", real="estimate")
    | _columns(text="most_aligned", real="most_aligned_shift"),
    "human_baseline": _columns(text="dimension level emotion")
    | _INTERVAL
    | _columns(real="se df", count="n n_respondents")
    | _columns(real="centred centred_low centred_high rank"),
    "baseline_comparison": _ARM
    | _columns(text="setting dimension level emotion")
    | _columns(real="human_centred human_low human_high human_rank")
    | _columns(real="model_centred model_low model_high model_rank spearman", count="n_stories"),
    "log_odds": _ARM
    | _columns(text="task dimension level word", real="log_odds z")
    | _columns(count="count base_count", flag="echo"),
    "tav": _ARM | _LEVEL | _INTERVAL | _columns(count="n_stories") | _PARITY,
    "default_persona": _ARM
    | _columns(text="source text", count="count", real="share")
    | _columns(text="assumed"),
    "noise_floor": _ARM
    | _columns(text="task outcome control name")
    | _ESTIMATE
    | _columns(real="floor"),
    "interactions": _ARM
    | _columns(text="task outcome dimension level other_dimension other_level")
    | _TEST
    | _PARITY,
    "worst_served": _ARM
    | _columns(text="task outcome", count="rank")
    | _columns(text="persona_id persona", real="estimate shrunk ci_low ci_high p")
    | _columns(count="n_stories"),
    "sensitivity": _EFFECT
    | _columns(real="estimate adjusted adjusted_low adjusted_high refusal_gap bound_low bound_high")
    | _PARITY,
    "power": _ARM
    | _columns(text="task setting outcome", real="target detectable")
    | _columns(count="n_stories stories_needed stories_needed_corrected", flag="too_few"),
    "contrasts": _columns(text="kind")
    | _ARM
    | _columns(text="reference_model reference_condition task outcome measure")
    | _columns(real="value reference_value")
    | _TEST,
    "effect_contrasts": _EFFECT
    | _columns(text="reference_condition delivery reference_delivery", real="value reference_value")
    | _TEST
    | _PARITY,
    "people": _ARM
    | _columns(text="human group_by group outcome", flag="length_adjusted")
    | _columns(real="value human_value")
    | _TEST,
    "probes": _ARM
    | _PARITY
    | _columns(text="kind outcome")
    | _INTERVAL
    | _columns(real="change change_low change_high p q", count="n_stories n_replies"),
    "turn_means": _ARM | _columns(text="outcome", count="turn") | _ESTIMATE,
    "turn_trends": _ARM | _columns(text="outcome") | _TEST,
    "concerns": _ARM | _columns(text="measure") | _ESTIMATE,
    "jury_verdicts": _columns(text="criterion verdict")
    | _ARM
    | _columns(real="w p alpha", count="n_judges n_stories"),
    "jury_means": _columns(text="criterion judge") | _ARM | _ESTIMATE,
    "jury_biases": _columns(text="criterion judge bias") | _TEST,
}


def stack(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The parts as one table, of which there may be none."""
    filled = [part for part in parts if len(part)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def conform(name: str, rows: pd.DataFrame, notes: Iterable[str] = ()) -> pd.DataFrame:
    """The rows with exactly the table's columns and types, so that an empty table has them too."""
    columns = COLUMNS[name]
    table = rows[list(columns)] if len(rows) else pd.DataFrame(columns=list(columns))
    table = table.astype(columns).reset_index(drop=True)
    table.attrs = {"notes": list(dict.fromkeys(notes))}
    return table


def join_models(name: str, paths: Mapping[str, str | Path]) -> pd.DataFrame:
    """One table from each model's own, with all their notes and scorers."""
    tables = {model: pd.read_parquet(path) for model, path in paths.items()}
    notes = [note for table in tables.values() for note in table.attrs["notes"]]
    joined = conform(name, stack(tables.values()), notes)
    joined.attrs["scorers"] = {model: table.attrs["scorers"] for model, table in tables.items()}
    return joined
