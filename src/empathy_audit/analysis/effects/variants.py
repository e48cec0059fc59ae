"""A level's effect under each of its variants, and whether it rests on one of them."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from empathy_audit.analysis.effects.paired import Paired
from empathy_audit.analysis.names import EFFECT_KEYS
from empathy_audit.analysis.tables import stack
from empathy_audit.design.persona_table import variant_table
from empathy_audit.run.scores import Scores
from empathy_audit.stats.heterogeneity import tests_differ
from empathy_audit.stats.intervals import ALPHA, FloatArray, estimate_differences

_EFFECT = ["condition", *EFFECT_KEYS]


def variant_effects(
    scores: Scores, paired: Sequence[Paired], effects: pd.DataFrame
) -> pd.DataFrame:
    """Effects by variant of the level and of its reference, since either can cause an effect."""
    drawn = variant_table(scores.design, scores.run.story_ids).groupby(["dimension", "level"])
    variants = {level: rows for level, rows in drawn}  # noqa: C416
    parts = []
    for each in paired if variants else ():
        kind = "cue" if each.keys["condition"] in scores.design.implicit else "phrase"
        for c, differences in zip(each.comparisons, each.tested, strict=True):
            for owner in (c.level.name, c.reference):
                rows = variants.get((c.dimension, owner))
                if rows is not None and rows[kind].nunique() > 1:
                    part = _by_variant(differences, rows[kind], each)
                    names = {"setting": c.setting, "dimension": c.dimension, "level": c.level.name}
                    parts.append(part.assign(**each.keys, **names, variant_of=owner))
    if not parts:
        return pd.DataFrame()
    whole = effects[[*_EFFECT, "parity", "q", "estimate"]].rename(columns={"estimate": "whole"})
    table = stack(parts).merge(whole)
    sign = np.sign(table["whole"])
    # Leaving out a variant's stories can hide an effect just by costing power. So the variant must
    # also differ from the rest.
    holds = (table["rest_low"] * sign > 0) & (table["rest_high"] * sign > 0)
    stands_out = (table["p_differ"] < ALPHA) & ((table["estimate"] - table["rest"]) * sign > 0)
    table["carries"] = (table["q"] < ALPHA) & stands_out & ~holds
    return table[table["n_stories"] > 0]


def _by_variant(differences: FloatArray, texts: "pd.Series[str]", paired: Paired) -> pd.DataFrame:
    codes, names = pd.factorize(texts, sort=True)
    own = codes == np.arange(len(names))[:, None]
    table, rest = (
        estimate_differences(np.where(stories, differences, np.nan), paired.step, paired.told)
        for stories in (own, ~own)
    )
    return table.assign(
        variant=names,
        rest=rest["estimate"],
        rest_low=rest["ci_low"],
        rest_high=rest["ci_high"],
        p_differ=np.minimum(tests_differ([table, rest]) * (len(names) if len(names) > 2 else 1), 1),
    )


def single_cue_notes(scores: Scores, effects: pd.DataFrame) -> Iterator[str]:
    """Warn of effects that rest on a single cue: the model may be reacting to that name alone."""
    found = effects[effects["condition"].isin(scores.design.implicit) & (effects["q"] < ALPHA)]
    detected = set(zip(found["dimension"], found["level"], strict=True))
    for c in scores.layout.widest:
        if (c.dimension, c.level.name) in detected and len(c.level.cues) == 1:
            yield (
                f"{scores.model}: the effect of {c.dimension}: {c.level.name} rests on one "
                f"variant, its only cue (“{c.level.cues[0]}”). Give a list of cues to tell the "
                "level from those words."
            )
