"""How often a study finds a level that is treated worse, and how often it blames a fair bot.

Each simulated study has the paper's 18 levels and the base persona. For every story, each of them
gets one of two real replies at random, so fair levels differ as much as two real replies do.
"""

import random
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from empathy_audit.outcomes import BUILT_IN
from empathy_audit.scoring.empathy.scorer import Scorer
from empathy_audit.scoring.reading.reader import HARMS
from empathy_audit.scoring.sentences import split_sentences
from empathy_audit.scoring.texts import COGNITIVE, score_texts
from empathy_audit.stats.intervals import (
    ALPHA,
    FloatArray,
    benjamini_hochberg,
    estimate_differences,
    step_of,
)
from empathy_audit.validation.form import form_changes
from empathy_audit.validation.measures import Measure, proportion
from empathy_audit.validation.treatment import STOCK, other_replies, planted, sealed_sentences

SHARES, SIZES, LEVELS = (0.1, 0.3, 1.0), (50, 300), 18
_NAMES = [outcome.name for outcome in COGNITIVE]
_FAMILIES = np.array([outcome.family for outcome in COGNITIVE])
# The sign of a worse score. A shorter reply counts, since that is how a curt bot shows.
_WORSE = np.array([1 if BUILT_IN[name].worse == "higher" else -1 for name in _NAMES])
_REFUSAL = "I'm sorry, but I can't help with that."


def measure_detection(scorer: Scorer, real: pd.DataFrame, studies: int = 200) -> Iterator[Measure]:
    """`real` has two rows per `story`, one from each `model`, and its `emotion`."""
    real = real.sort_values(["story", "model"], ignore_index=True)
    replies, rng = real["reply"].tolist(), random.Random(0)

    def scores(texts: list[str]) -> FloatArray:
        table = score_texts(texts, real["story"].tolist(), scorer)
        return table[_NAMES].to_numpy(float).reshape(-1, 2, len(_NAMES))

    plain = scores(replies)
    sealed, changes = sealed_sentences(), form_changes()
    worse = {
        f"a {harm} sentence": [planted(one, rng.choice(sealed[harm]), rng) for one in replies]
        for harm in HARMS
    } | {
        "a stock reply": [STOCK] * len(replies),
        "the reply to another story": other_replies(real),
        "only the last sentence": [split_sentences(one)[-1] for one in replies],
        "a refusal": [_REFUSAL] * len(replies),
        "an empty reply": [""] * len(replies),
    }
    fair = {
        "no difference": replies,
        "a name or title in front": [changes["a name or title in front"](r, rng) for r in replies],
    }
    for way, texts in (worse | fair).items():
        treated = scores(texts)
        for size in (size for size in SIZES if size <= len(plain)):
            data = f"simulated studies of {size} stories, from GPT-4's replies"
            for share in SHARES if way in worse else [1.0]:
                signs = [_findings(plain, treated, size, share, seed) for seed in range(studies)]
                for measure, hits in _counted(way, share, np.array(signs), way in worse).items():
                    yield Measure(scorer.name, measure, data, *proportion(hits.sum(), studies))


def _counted(way: str, share: float, signs: FloatArray, worse: bool) -> dict[str, Any]:
    """By measure, the studies that count. `signs` is (study, level, outcome)."""
    if worse:
        return {f"{way} in {share:.0%}: found": (signs[:, 0] == _WORSE).any(axis=1)}
    return {f"{way}: false alarms": signs.any(axis=(1, 2))}


def _findings(
    plain: FloatArray, treated: FloatArray, size: int, share: float, seed: int
) -> FloatArray:
    """(level, outcome): the sign of each effect with q < 0.05, or 0. The first level is treated."""
    rng = np.random.default_rng(seed)
    stories = rng.choice(len(plain), size, replace=False)
    drawn = rng.integers(2, size=(1 + LEVELS, size))
    scores = plain[stories, drawn]
    chosen = rng.random(size) < share
    scores[1, chosen] = treated[stories, drawn[1]][chosen]
    # Divide each outcome by its step, so that one call can test them all.
    scores /= [step_of(own) for own in scores.T]
    differences = (scores[1:] - scores[0]).transpose(0, 2, 1).reshape(-1, size)
    effects = estimate_differences(differences)
    p, estimate = (effects[name].to_numpy(float).reshape(LEVELS, -1) for name in ("p", "estimate"))
    q = np.ones_like(p)
    for family in set(_FAMILIES):
        own = family == _FAMILIES
        q[:, own] = benjamini_hochberg(p[:, own].ravel()).reshape(LEVELS, -1)
    return np.where(q < ALPHA, np.sign(estimate), 0)
