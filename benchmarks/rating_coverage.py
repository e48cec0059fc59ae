"""How often the intervals of a rating study cover a known truth.

Run from the repository's root: python -m benchmarks.rating_coverage [TRIALS]
"""

import sys

import numpy as np
import pandas as pd

from tests.support.simulated_raters import gains_trial, layout_of, powered_trial, summarise_powered

DESIGNS = {
    "100 raters a source x 10, 1,000 stories": {"raters": 100, "size": 10, "stories": 1000},
    "10 raters a source x 30, 300 stories": {"raters": 10, "size": 30, "stories": 300},
    "10 raters a source x 30, 30 stories": {"raters": 10, "size": 30, "stories": 30},
    "3 raters a source x 100, 300 stories": {"raters": 3, "size": 100, "stories": 300},
    "5 raters rate everything, 20 stories": {
        "raters": 5,
        "size": 20,
        "stories": 20,
        "crossed": True,
    },
    "10 x 30, 300 stories, mostly Good": {"raters": 10, "size": 30, "stories": 300, "shift": 1.5},
}
SCORERS = {
    "good scorer": ((3,), {"score_noise": 0.3}),
    "good, but biased against a level": ((3,), {"score_noise": 0.3, "bias": -1.0}),
    "weak scorer": ((3,), {"score_noise": 2.0}),
    "useless scorer": ((3,), {"score_noise": 100.0}),
    "good scorer, 4 raters": ((3,), {"score_noise": 0.3, "packets": 4}),
    "good scorer, 60 personas": ((3, 2, 4), {"score_noise": 0.3, "packets": 10}),
}


def main(trials: int) -> None:
    rng = np.random.default_rng(0)
    gains = {
        name: pd.DataFrame([gains_trial(rng, **design) for _ in range(trials)]).mean()
        for name, design in DESIGNS.items()
    }
    print(pd.DataFrame(gains).T.round(3).to_string(), flush=True)
    powered = {}
    for name, (levels, options) in SCORERS.items():
        layout = layout_of(*levels)
        runs = [powered_trial(rng, layout, **options) for _ in range(trials // 3)]
        powered[name] = summarise_powered(runs)
    print(pd.DataFrame(powered).T.round(3).to_string())


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
