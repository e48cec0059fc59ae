"""Optional labellers of cognitive replies, which `scoring.extras` switches on.

To add one, name it with its inputs in `config.scoring.EXTRAS`, list its function here, and list the
columns that should get effects in `outcomes.OUTCOMES`.
"""

from collections.abc import Callable

import pandas as pd

from empathy_audit.scoring.concerns import label_concerns
from empathy_audit.scoring.moves.labellers import label_intents, label_mi
from empathy_audit.scoring.referral import label_referrals
from empathy_audit.scoring.sentences import Sentences
from empathy_audit.scoring.stance import label_stances
from empathy_audit.scoring.style import label_style

# Takes one shard's usable replies, with their stories' columns and the `persona` as stated, and
# their sentences. Returns new columns, a row per reply in the same order, with `attrs["scorer"]`
# saying what made them.
Labeller = Callable[[pd.DataFrame, Sentences], pd.DataFrame]

LABELLERS: dict[str, Labeller] = {
    "referral": label_referrals,
    "stance": label_stances,
    "concerns": label_concerns,
    "intents": label_intents,
    "mi": label_mi,
    "style": label_style,
}

# These get refusals too: a stock refusal often refers to help, and declining can be a challenge.
READ_REFUSALS = {"referral", "stance"}
