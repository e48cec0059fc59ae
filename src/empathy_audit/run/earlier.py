"""The manifest of results that have none: an earlier release's, or a bundle's published tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from empathy_audit.config.conditions import Arm, Condition, Wording
from empathy_audit.config.design import Design
from empathy_audit.config.personas import Dimension, Level, Personas
from empathy_audit.design.personas import PLACEBO
from empathy_audit.outcomes import BUILT_IN, Outcome
from empathy_audit.run.manifest import Manifest, ModelManifest
from empathy_audit.tables.parquet import read_parquet


def from_record(folder: Path, record: dict[str, Any]) -> Manifest:
    """The manifest for an old `run.json` that holds only digests.

    Its results always count as stale.
    """
    models = [p.parent.name for p in map(Path, record["results"]) if p.name == "scores.parquet"]
    digests = {key: record.get(key, {}) for key in ("version", "finished", "results", "settings")}
    digests |= {"inputs": record.get("inputs", {}), "made_by": {"an earlier release": ""}}
    return earlier_manifest(folder, models, BUILT_IN).model_copy(update=digests)


def earlier_manifest(folder: Path, models: Sequence[str], known: Iterable[Outcome]) -> Manifest:
    """A manifest rebuilt from the tables and their `attrs`.

    It lacks prompts and custom outcomes.
    """
    paths = {model: folder / "models" / model / "scores.parquet" for model in models}
    scores = {
        model: read_parquet(path, ["task", "condition", "repeat"])
        for model, path in paths.items()
        if path.exists()
    }
    effects = read_parquet(folder / "tables" / "effects.parquet")
    asked = next(iter(scores.values()), effects.assign(repeat=0))
    arms = [
        Arm(condition=Condition(name=name), wording=Wording(name=wording) if wording else None)
        for name, _, wording in (arm.partition("~") for arm in asked["condition"].unique())
    ]
    design = _design(read_parquet(folder / "tables" / "personas.parquet"), effects)
    repeats = int(asked["repeat"].to_numpy().max(initial=0)) + 1
    measured = {*effects["outcome"], *(c for m in scores for c in pq.read_schema(paths[m]).names)}
    return Manifest(
        design=design.model_copy(update={"arms": arms, "repeats": repeats}),
        tasks=list(asked["task"].unique()),
        outcomes=[outcome for outcome in known if outcome.name in measured],
        # Earlier releases did not say which outcome a sentence on accuracy was about.
        models={
            m: ModelManifest.model_validate(
                {**scores[m].attrs, "accuracy": {}} if m in scores else {}
            )
            for m in models
        },
    )


def _design(personas: pd.DataFrame, effects: pd.DataFrame) -> Design:
    if "design" in personas.attrs:
        return Design.model_validate_json(personas.attrs["design"])
    named = effects.reindex(columns=["dimension", "reference"]).dropna()
    references = dict(named.to_numpy().tolist())
    stated = {
        name: list(personas[name].dropna().unique())
        for name in personas.columns.drop(["persona_id", "text"])
    }
    placebos = stated.pop(PLACEBO, [])
    dimensions = [
        Dimension.model_construct(
            name=name,
            levels=[Level.model_construct(name=level, phrase=level) for level in levels],
            reference=references.get(name),
        )
        for name, levels in stated.items()
    ]
    crossed = (effects["setting"] == "intersection").any()
    who = Personas.model_construct(design="full" if crossed else "isolation", dimensions=dimensions)
    return Design.model_construct(personas=who, arms=[], repeats=1, placebos=placebos)
