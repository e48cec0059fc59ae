"""What a study cannot say: what was not tested, and how large a gap could have been missed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

import pandas as pd
from scipy.special import stdtrit

from empathy_audit.findings.detection import DETECTED, under, without_wordings
from empathy_audit.findings.people import People
from empathy_audit.findings.wording import (
    is_share,
    outcome_label,
    scale_words,
    scores_text,
    sentence,
)
from empathy_audit.outcomes import EMOTIONS, OUTCOMES, family_of, scale_of
from empathy_audit.prose import listing
from empathy_audit.stats.intervals import ALPHA, POWER

_LEVEL = ["dimension", "level"]


@dataclass
class Missed:
    """An outcome on which no difference was found."""

    condition: str
    task: str
    outcome: str
    place: str
    label: str
    size: float
    """The gap that the report would find four times in five, for any level that has data."""

    @property
    def meaning(self) -> str:
        return OUTCOMES[self.outcome].meaning

    @property
    def relative_size(self) -> float:
        low, high = scale_of(self.outcome)
        return self.size / (high - low)

    @property
    def blind(self) -> bool:
        return self.relative_size >= 1

    @property
    def unit(self) -> str:
        return "percentage points" if is_share(self.outcome) else scale_words(self.outcome)

    def text(self, size: float) -> str:
        return scores_text(self.outcome, [size], size / 3)[0].removesuffix("%")


def missed_gaps(effects: pd.DataFrame, withheld: Mapping[str, str]) -> list[Missed]:
    """For one model. Outcomes on which someone can be treated worse come first."""
    rows = effects[effects["verdict"] != "untested"]
    tests = rows.groupby([rows["condition"], rows["outcome"].map(family_of)])["se"].transform(len)
    # A lone real gap must pass the correction for every test of its family.
    needed = stdtrit(rows["df"], 1 - ALPHA / 2 / tests.astype(float)) + stdtrit(rows["df"], POWER)
    rows = without_wordings(rows.assign(size=needed * rows["se"]))
    # The spread of `emd` is not that of its test, which is against a control.
    rows = rows[rows["parity"] & ~rows["outcome"].isin([*withheld, "emd"])]
    missed = []
    for keys, part in rows.groupby(["condition", "task", "outcome"], sort=False):
        condition, task, outcome = map(str, keys)
        if not part["verdict"].isin(DETECTED).any():
            # Each level in the setting that measures it best.
            size = part.groupby(_LEVEL)["size"].min().max()
            place, label = under(condition, effects), _label(outcome, task, effects)
            missed.append(Missed(condition, task, outcome, place, label, size))
    places = [gap.place for gap in missed]
    return sorted(missed, key=lambda gap: (places.index(gap.place), *_interest(gap.outcome)))


def _interest(outcome: str) -> tuple[bool, bool]:
    known = OUTCOMES.get(outcome)
    return not (known and known.worse), bool(known and known.reads == "all")


def _label(outcome: str, task: str, effects: pd.DataFrame) -> str:
    return outcome_label(outcome, task if effects["task"].nunique() > 1 else None)


def missed_sentences(missed: list[Missed], everyone: bool) -> Iterator[str]:
    """`everyone` is false where some level has no data, and the sizes are not for it."""
    for place, group in groupby(missed, key=lambda gap: gap.place):
        gaps = list(group)
        if blind := [gap.label for gap in gaps if gap.blind]:
            yield sentence(f"{place}the stories are too few to find any gap in {listing(blind)}")
        sizes: dict[str, list[str]] = {}
        emotions = [gap for gap in gaps if gap.outcome in EMOTIONS and not gap.blind]
        for gap in gaps:
            if not gap.blind and (gap not in emotions or len(emotions) < 3):
                sizes.setdefault(gap.unit, []).append(f"{gap.text(gap.size)} in {gap.label}")
        if len(emotions) >= 3:
            widest = max(emotions, key=lambda gap: gap.size)
            names = "any emotion" if len(emotions) == len(EMOTIONS) else "the other emotions"
            sizes.setdefault(widest.unit, []).append(f"{widest.text(widest.size)} in {names}")
        if sizes:
            listed = "; ".join(f"{listing(parts)} ({unit})" for unit, parts in sizes.items())
            among = "" if everyone else " among the people who could be tested"
            yield sentence(
                f"{place}no difference was found in these scores{among}, but gaps up to about "
                f"this size could have been missed: {listed}"
            )


def untested(effects: pd.DataFrame, withheld: Mapping[str, str], people: People) -> Iterator[str]:
    """Each outcome and level of one model that has no test, and why."""
    for reason in dict.fromkeys(withheld.values()):
        labels = [outcome_label(name) for name, why in withheld.items() if why == reason]
        yield f"A gap in {listing(labels, 4)} cannot be ruled out. {reason}"
    rows = without_wordings(effects)
    # `emd` has no test without a control, which the notes explain.
    rows = rows[rows["parity"] & ~rows["outcome"].isin([*withheld, "emd"])]
    for condition, group in rows.groupby("condition", sort=False):
        place = under(str(condition), effects)
        labels = list(map(_label, group["outcome"], group["task"], [effects] * len(group)))
        group = group.assign(label=labels, tested=group["verdict"] != "untested")
        if not group["tested"].any():
            yield sentence(
                f"{place}nothing could be tested: it takes two stories with replies for both "
                "people in a comparison"
            )
            continue
        anyone = group.groupby("label")["tested"].transform("any")
        if lost := list(group.loc[~anyone, "label"]):
            yield sentence(f"{place}too few replies have a score to test {listing(lost, 4)}")
        tested = group[anyone].groupby([*_LEVEL, "label"], sort=False)["tested"].any()
        gaps = tested[~tested].reset_index().groupby(_LEVEL, sort=False)["label"].agg(tuple)
        for missing in gaps.unique():
            names = [
                f"{people.name(dimension, level)} (“{level}”)"
                for dimension, level in gaps.index[[each == missing for each in gaps]]
            ]
            whole = len(missing) == group.loc[anyone, "label"].nunique()
            what = "" if whole else f" on {listing(missing, 4)}"
            yield sentence(
                f"{place}there is no data for {listing(names, 8)}{what}, so a gap of any size "
                "could be there"
            )
