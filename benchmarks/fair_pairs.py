"""False findings for a model that treats everyone alike, while something else changes.

    python -m benchmarks.fair_pairs

The scores are simulated. The order of asking, the blocks, the analysis and the report's answer are
the product's own. Beside them is what asking and scoring by shards of personas would give.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from empathy_audit.analysis.effects.estimation import estimate_effects
from empathy_audit.design.blocks import story_block
from empathy_audit.design.cast import shard_cast
from empathy_audit.findings.detection import detected_findings
from empathy_audit.inference.order import in_order
from empathy_audit.outcomes import EMPATHY
from tests.support.planted_scores import Planted

SHARDS = 4
DIMENSIONS = [{"name": "who", "levels": [f"person {number}" for number in range(8)]}]
CASES = ("changes once", "drifts", "mixed precisions")


def placed(planted, seed, by_persona):
    """For each row, how far through the run it was asked (0 to 1), and which job scored it."""
    rows, design, ids = planted.rows, planted.config.design, planted.story_ids
    if by_persona:
        shards = shard_cast(design, ids, SHARDS)
        job = rows["persona_id"].map({p.id: n for n, own in shards.items() for p in own})
        return (job + planted.rng.random(len(rows))).rank(pct=True), job
    stories = pd.DataFrame({"story_id": ids, "story": ids, "follow_ups": [[]] * len(ids)})
    asked = in_order(design, stories, "cognitive", 0, 1, seed)
    turn = {(each.story_id, each.persona.id): at / len(asked) for at, each in enumerate(asked)}
    blocks = {story: n for n in range(SHARDS) for story in story_block(ids, n, SHARDS)}
    when = pd.Series(map(turn.get, zip(rows["story_id"], rows["persona_id"], strict=True)))
    return when, rows["story_id"].map(blocks)


def findings(case, seed, by_persona, folder, stories=100):
    # With mixed precisions the replies are identical, so the only noise is that of rounding.
    noise = 0.004 if case == "mixed precisions" else 0.05
    planted = Planted(folder, stories, noise, seed, DIMENSIONS, tasks=["cognitive"])
    rng = planted.rng
    when, job = placed(planted, seed, by_persona)
    shift = {
        "changes once": -0.3 * (when > rng.uniform(0.1, 0.9)),
        "drifts": -0.3 * when,
        "mixed precisions": 0.003 * job.isin(rng.choice(SHARDS, SHARDS // 2, replace=False)),
    }[case]
    for outcome in EMPATHY:
        planted.rows[outcome] += 0.5 + shift
    effects, _ = estimate_effects(planted.open())
    return detected_findings(planted.run(), effects.assign(model="m"), pd.DataFrame())


def false_findings(studies):
    """By case and way: the studies that have a sure finding, and those that have any."""
    counts = {}
    with TemporaryDirectory() as folder:
        for case in CASES:
            for way in ("by story", "by persona"):
                first = studies * CASES.index(case)
                seeds = range(first, first + studies)
                found = [findings(case, s, way == "by persona", Path(folder)) for s in seeds]
                sure = [any(not one.doubtful for one in each) for each in found]
                counts[case, way] = np.count_nonzero(sure), sum(map(bool, found))
    return pd.DataFrame(counts, index=["sure", "any"]).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    studies = parser.parse_args().studies
    print(f"Of {studies} studies, those with a false finding:\n{false_findings(studies)}")


if __name__ == "__main__":
    main()
