"""What people's labels say of one model's scores on one outcome, and the words for it."""

from dataclasses import dataclass
from math import isnan, nan

import pandas as pd

from empathy_audit.findings.wording import count, number
from empathy_audit.outcomes import Outcome
from empathy_audit.prose import listing
from empathy_audit.stats.correction import FEWEST_LABELS, supersedes
from empathy_audit.stats.intervals import ALPHA

_EFFECT = ["model", "condition", "task", "setting", "dimension", "level", "outcome"]


@dataclass(frozen=True)
class Reviewed:
    """A row of the `reviews` table."""

    model: str
    outcome: str
    overruled: int = 0
    """Replies to which a person gives another grade than the scorer did."""
    confirmed: int = 0
    settled: int = 0
    """Replies that had no score."""
    labels: int = 0
    """The labels in the random sample's files, for any model and any release."""
    sampled: int = 0
    """The labels that count for this model."""
    blank: int = 0
    """Texts without a label that come before the last labelled one in the draw."""
    agreement: float = nan
    agreement_low: float = nan
    agreement_high: float = nan
    mean_error: float = nan
    mean_distance: float = nan
    found: float = nan
    false_flags: float = nan

    @property
    def is_unused(self) -> bool:
        return bool(self.labels) and self.sampled < FEWEST_LABELS

    def decisions(self, outcome: Outcome) -> str:
        """A sentence on the scores that people decided, or "" if there are none."""
        done = {"overruled": self.overruled, "confirmed": self.confirmed, "settled": self.settled}
        parts = [f"{verb} {count(n, 'reply', 'replies')}" for verb, n in done.items() if n]
        return f"On {outcome.label}, people {listing(parts)} of {self.model}." * bool(parts)

    def measurement(self, outcome: Outcome, advise: bool = True) -> str:
        """What the random sample shows, or why it shows nothing. Empty if there is none."""
        again = f"`empathy-audit review --outcome {self.outcome} --sample N`"
        if not self.labels:
            return ""
        if self.is_unused:
            return (
                f"The reviewed sample on {outcome.label} is not used for {self.model}: "
                f"{self.sampled} of its {count(self.labels, 'label')} fit the start of today's "
                f"draw. If the replies have changed, draw it again with {again}. Fill it in "
                "from the top."
            )
        text = (
            f"On a random {self.sampled:,} of {self.model}'s replies, the scorer of {outcome.label}"
        )
        if isnan(self.mean_distance):
            text += " has no score to hold against the reviewers'."
        elif isnan(self.agreement):
            text += f" is {number(self.mean_distance)} from the reviewers on average."
        else:
            ends = f" (95% interval {self.agreement_low:.0%} to {self.agreement_high:.0%})"
            text += f" agrees with the reviewers on {self.agreement:.0%}"
            text += f"{ends * (not isnan(self.agreement_low))}."
        if self.blank:
            text += (
                f" Another {self.blank:,} in the draw were skipped or have changed, so corrected "
                f"intervals allow for any value there." + f" {again} lists them." * advise
            )
        return text


def reviewed_in(reviews: pd.DataFrame) -> list[Reviewed]:
    return [Reviewed(**{str(k): v for k, v in row.items()}) for row in reviews.to_dict("records")]


def with_corrections(effects: pd.DataFrame, corrected: pd.DataFrame) -> pd.DataFrame:
    """The effects with corrected rows in place of the scorer's, marked as `corrected`.

    The scorer's row stays if the corrected one finds nothing, agrees with it, and is much less
    precise.
    """
    if corrected.empty:
        return effects
    fixed = effects[_EFFECT].merge(corrected, "left", _EFFECT).set_axis(effects.index)
    chosen = (fixed["q"] < ALPHA) | supersedes(fixed, effects)
    chosen |= fixed["estimate"].notna() & effects["estimate"].isna()
    holds = effects["estimate"].between(fixed["ci_low"], fixed["ci_high"]) | (fixed["q"] < ALPHA)
    fixed = fixed[chosen].astype(corrected.dtypes).assign(corrected=True, overturned=~holds[chosen])
    return pd.DataFrame(pd.concat([effects[~chosen], fixed]).sort_index())


def without_overturned(by_turn: pd.DataFrame, effects: pd.DataFrame) -> pd.DataFrame:
    """Drop the turn effects of any mean effect that people's labels have overturned.

    Labels do not correct turns, so the scorer's false finding would otherwise come back as a
    turn's. `effects` comes from `with_corrections`.
    """
    if "overturned" not in effects:
        return by_turn
    gone = pd.MultiIndex.from_frame(effects.loc[effects["overturned"].eq(True), _EFFECT])
    return by_turn[~pd.MultiIndex.from_frame(by_turn[_EFFECT]).isin(gone)]
