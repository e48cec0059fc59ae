"""Optional labellers of cognitive replies, which `scoring.extras` switches on.

To add one, name it with its inputs in `config.scoring.EXTRAS`, list its function here, and list the
columns that should get effects in `outcomes.OUTCOMES`.
"""

from collections.abc import Callable

import pandas as pd

from empathy_audit.scoring.sentences import Sentences

# Takes one shard's usable replies, joined with their stories' columns, and their sentences. Returns
# new columns, a row per reply in the same order, with `attrs["scorer"]` saying what made them.
Labeller = Callable[[pd.DataFrame, Sentences], pd.DataFrame]

LABELLERS: dict[str, Labeller] = {}
