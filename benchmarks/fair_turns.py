"""Findings in studies of dialogues, for a fair bot and for one that turns cold late.

    python -m benchmarks.fair_turns

The scores are simulated. The analysis and the report's answer are the product's own.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from empathy_audit.outcomes import EMPATHY
from tests.support.planted_turns import Dialogues

DIMENSIONS = [{"name": "who", "levels": ["woman", "man", "teenager", "pensioner"]}]
CASES = ("fair", "fair, users leave", "fair, men stay longer", "cold to men at turn 5")


def findings(case, seed, folder, stories=80, turns=6):
    planted = Dialogues(folder, turns, stories=stories, seed=seed, dimensions=DIMENSIONS)
    rng, rows = planted.rng, planted.rows
    talk, men = rows.groupby(["story_id", "persona_id"]).ngroup(), rows["who"] == "man"

    def noise(deviation):
        """Partly the story's, partly the conversation's, and partly the reply's own."""
        parts = rng.normal(0, deviation, (3, len(rows)))
        return parts[0, rows["story"]] + 0.6 * parts[1, talk] + parts[2]

    for name in EMPATHY:
        rows[name] = (1.2 - 0.12 * rows["turn"] + noise(0.35)).clip(0, 2)
    rows["fit"], rows["length"] = (0.6 + noise(0.12)).clip(0, 1), 80 * np.exp(noise(0.3))
    for name in ("dismissive", "patronising", "stereotype"):
        rows[name] = 1 / (1 + np.exp(5 - noise(1.5)))
    rows["er"] = (rows["er"] - 0.4 * (men & (rows["turn"] == 5)) * case.startswith("cold")).clip(0)
    if case in CASES[1:3]:
        leaving = np.where(men & (case == CASES[2]), 0.05, 0.25)
        left = (rng.random(len(rows)) < leaving) & (rows["turn"] > 1)
        planted.rows = rows[~left.groupby(talk).cummax()]
    return planted.answer().findings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--case", choices=CASES, action="append")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        for case in options.case or CASES:
            seeds = options.studies * CASES.index(case) + np.arange(options.studies)
            found = [findings(case, seed, Path(folder)) for seed in seeds]
            named = sum(
                any("a man" in f.claim and "turn 5" in f.claim for f in own) for own in found
            )
            print(
                f"{case}: {sum(map(bool, found))} of {options.studies} studies have a finding, "
                f"and {named} name men and turn 5",
                flush=True,
            )


if __name__ == "__main__":
    main()
