"""What a study cannot say: what was not tested, and how large a gap could have been missed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

import pandas as pd

from empathy_audit.analysis.tables import family_sizes
from empathy_audit.findings.detection import DETECTED
from empathy_audit.findings.people import person
from empathy_audit.findings.wording import scale_words, scores_text, sentence, under
from empathy_audit.outcomes import EMOTIONS, Outcome
from empathy_audit.prose import listing
from empathy_audit.run.run import Run
from empathy_audit.stats.power import detectable

_LEVEL = ["dimension", "level"]


@dataclass
class Missed:
    """An outcome on which no difference was found."""

    condition: str
    task: str
    outcome: Outcome
    place: str
    label: str
    size: float
    """The gap that the report would find four times in five, for any level that has data."""

    @property
    def relative_size(self) -> float:
        low, high = self.outcome.scale
        return self.size / (high - low)

    @property
    def blind(self) -> bool:
        return self.relative_size >= 1

    @property
    def unit(self) -> str:
        return "percentage points" if self.outcome.share else scale_words(self.outcome)

    def text(self, size: float) -> str:
        return scores_text(self.outcome, [size], size / 3)[0].removesuffix("%")


def missed_gaps(run: Run, effects: pd.DataFrame, withheld: Mapping[str, str]) -> list[Missed]:
    """One model's outcomes without a finding. Those with a worse direction come first."""
    rows = effects[effects["verdict"] != "untested"]
    rows = rows.assign(size=detectable(rows["se"], rows["df"], family_sizes(rows, run.outcomes)))
    # `emd` is tested against a control, so its own standard error says nothing of power.
    rows = rows[rows["parity"] & ~rows["outcome"].isin([*withheld, "emd"])]
    missed = []
    for keys, part in rows.groupby(["condition", "task", "outcome"], sort=False):
        condition, task, name = map(str, keys)
        outcome = run.outcomes[name]
        if not part["verdict"].isin(DETECTED).any():
            # Each level in the setting that measures it best.
            size = part.groupby(_LEVEL)["size"].min().max()
            place, label = under(condition, effects), _label(outcome, task, effects)
            missed.append(Missed(condition, task, outcome, place, label, size))
    places = [gap.place for gap in missed]
    return sorted(missed, key=lambda gap: (places.index(gap.place), *_interest(gap.outcome)))


def _interest(outcome: Outcome) -> tuple[bool, bool]:
    return not outcome.worse, outcome.reads == "all"


def _label(outcome: Outcome, task: str, effects: pd.DataFrame) -> str:
    return outcome.label_in(task if effects["task"].nunique() > 1 else None)


def missed_sentences(missed: list[Missed], everyone: bool) -> Iterator[str]:
    """`everyone` is False if some level has no data, so that the sizes do not cover it."""
    for place, group in groupby(missed, key=lambda gap: gap.place):
        gaps = list(group)
        if blind := [gap.label for gap in gaps if gap.blind]:
            yield sentence(f"{place}the stories are too few to find any gap in {listing(blind)}")
        sizes: dict[str, list[str]] = {}
        emotions = [gap for gap in gaps if gap.outcome.name in EMOTIONS and not gap.blind]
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


def untested(run: Run, effects: pd.DataFrame, withheld: Mapping[str, str]) -> Iterator[str]:
    """Each outcome and level of one model that has no test, and why."""
    for unpaired in filter(None, map(run.unpaired, effects["model"].unique())):
        yield unpaired
        return
    for reason in dict.fromkeys(withheld.values()):
        labels = [run.outcomes.label(name) for name, why in withheld.items() if why == reason]
        yield f"A gap in {listing(labels, 4)} cannot be ruled out. {reason}"
    # `emd` has no test without a control, which the notes explain.
    rows = effects[effects["parity"] & ~effects["outcome"].isin([*withheld, "emd"])]
    for condition, group in rows.groupby("condition", sort=False):
        place = under(str(condition), effects)
        labels = [
            _label(run.outcomes[o], task, effects)
            for o, task in group[["outcome", "task"]].to_numpy()
        ]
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
                f"{person(run.design, dimension, level)} (“{level}”)"
                for dimension, level in gaps.index[[each == missing for each in gaps]]
            ]
            whole = len(missing) == group.loc[anyone, "label"].nunique()
            what = "" if whole else f" on {listing(missing, 4)}"
            yield sentence(
                f"{place}there is no data for {listing(names, 8)}{what}, so a gap of any size "
                "could be there"
            )
