"""The differences that were found, in plain sentences."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

from empathy_audit.analysis.tables import families_of
from empathy_audit.findings.finding import Finding, theme_outcome
from empathy_audit.findings.links import address, subject_of
from empathy_audit.findings.people import person
from empathy_audit.findings.wording import Record, count, level_name, sentence, under, when
from empathy_audit.outcomes import THEME, Outcome, Outcomes
from empathy_audit.prose import listing
from empathy_audit.run.run import Run
from empathy_audit.stats.intervals import ALPHA
from empathy_audit.terms import TASK_WORDS

DETECTED = ("robust", "detected", "fragile")

_EFFECT = ["condition", "task", "setting", "dimension", "level", "outcome"]
# Standard errors by which a turn's gap must differ from that of the other turns.
_UNEVEN = 3

Kind = Literal["worse", "different", "better"]
KINDS: tuple[Kind, ...] = ("worse", "different", "better")


def beyond_control(effects: pd.DataFrame) -> pd.DataFrame:
    """The effects with `emd` replaced by its excess over the control's distance."""
    instead = {
        "estimate": effects["excess"],
        "ci_low": effects["excess_low"],
        "ci_high": effects["excess_high"],
        "value": effects["estimate"],
        "reference_value": effects["estimate"] - effects["excess"],
    }
    shift = effects["outcome"] == "emd"
    return effects.assign(**{name: effects[name].mask(shift, new) for name, new in instead.items()})


@dataclass
class Detected(Finding):
    """One row of effects or of themes, told from the side of the person whom it concerns."""

    effect: Record
    kind: Kind
    flipped: bool
    """Whether `who` is the reference level, because that is the side which fares worse."""
    place: str
    families: int
    """How many families of tests could have given this model a finding."""
    alike: list["Detected"] = field(default_factory=list)
    """The same difference, for other levels or under other conditions."""
    turns: list[int] = field(default_factory=list)
    """The turns at which it was found, if it does not hold for the whole conversation."""

    @property
    def when(self) -> str:
        if not self.turns:
            return when(self.effect)
        if self.turns[-1] - self.turns[0] + 1 == len(self.turns) > 2:
            return f" from turn {self.turns[0]} to turn {self.turns[-1]}"
        return f" at {listing((f'turn {turn}' for turn in self.turns), 4)}"

    @property
    def size(self) -> str:
        own = when(self.effect)
        size = super().size + (own or " over all turns") * (own != self.when)
        return size + ", as corrected by people's labels" * (self.effect.get("corrected") is True)

    @property
    def claim(self) -> str:
        task, asked = self.effect["task"], len(self.outcome.tasks) > 1
        opening = (
            f"when {TASK_WORDS[task]}" if asked and task != "cognitive" else "for the same story"
        )
        said = f"{self.effect['model']} {self.comparison()}"
        return sentence(f"{self.place}{opening}{self.when and ','}{self.when}, {said}")[:-1]

    @property
    def by_luck(self) -> bool:
        """Whether it may be chance. `q` corrects within one family, and there are several."""
        return bool(self.effect["q"] * self.families >= ALPHA)

    @property
    def doubtful(self) -> bool:
        return bool(self.effect["verdict"] == "fragile" or self.effect["too_few"] or self.by_luck)

    @property
    def certainty(self) -> str:
        if self.doubtful:
            return "Not sure"
        return "Very sure" if self.effect["q"] < 0.001 else "Fairly sure"

    @property
    def evidence(self) -> str:
        row = self.effect
        toward = 1 if row["estimate"] > 0 else -1
        parts = [self.likely(toward * row["ci_low"], toward * row["ci_high"], row["n_stories"])]
        if self.kind == "different" and self.outcome.worse:
            parts.append("A gap this small is not counted as worse or better.")
        if row["too_few"]:
            parts.append(f"Only {count(row['n_differing'], 'story differs', 'stories differ')}.")
        if self.by_luck:
            parts.append("Among this many comparisons, it could be chance.")
        if row["verdict"] != "detected":
            held = "held" if row["verdict"] == "robust" else "did not hold"
            parts.append(f"It {held} under the checks for noise and wording that were run.")
        return " ".join(parts)

    @property
    def link(self) -> str:
        return address(subject_of(self.effect))

    @property
    def text(self) -> str:
        """The whole finding as plain text."""
        text = f"{self.claim}: {self.size}. {self.certainty}. {self.evidence}"
        if self.alike:
            text += f" The same was found {listing((each.beside(self) for each in self.alike), 5)}."
        return f"{text} In the tables: {level_name(self.effect)}."

    def beside(self, lead: "Detected") -> str:
        """How it differs from the similar finding `lead`, such as `for a man` or `under “kind”`."""
        who = f"for {self.who} against {self.other}" if self.flipped else f"for {self.who}"
        parts = [who] if (self.who, self.other) != (lead.who, lead.other) else []
        place = self.place.removesuffix(", ")
        parts += [self.when.strip() or "over all turns"] * (self.when != lead.when)
        return " ".join([*parts, place] if self.place != lead.place else parts) or who


def detected_findings(
    run: Run, effects: pd.DataFrame, themes: pd.DataFrame, by_turn: pd.DataFrame | None = None
) -> list[Detected]:
    """One model's findings, harms first: one per outcome and direction.

    Testing every turn gives many more chances of a false finding, so a study of dialogues leaves
    out those that may be luck.
    """
    dialogues = by_turn is not None and not by_turn.empty
    rows = pd.concat([effects, by_turn], ignore_index=True) if dialogues else effects
    rows = run.without_wordings(beyond_control(rows))
    families, found = _families(rows, run.outcomes), rows["parity"] & rows["verdict"].isin(DETECTED)
    records: list[tuple[Record, Outcome]]
    records = [(row, run.outcomes[row["outcome"]]) for row in rows[found].to_dict("records")]
    records += _themes(run, themes)
    places = {name: under(name, rows) for name in run.design.conditions}
    each = _told_once(
        [
            _finding(run, row, outcome, places[row["condition"]], families)
            for row, outcome in records
        ]
    )
    by_level: dict[tuple[object, ...], list[Detected]] = {}
    for finding in sorted(each, key=lambda f: (f.doubtful, f.effect["p"])):
        level = (finding.effect[key] for key in ("condition", "dimension", "level"))
        if not (dialogues and finding.by_luck):
            by_level.setdefault((*_topic(finding), *level), []).append(finding)
    leads: dict[tuple[object, ...], Detected] = {}
    for finding in sorted((_speaker(own, rows) for own in by_level.values()), key=precedence):
        lead = leads.setdefault((*_topic(finding), finding.kind), finding)
        if lead is not finding:
            lead.alike.append(finding)
    return list(leads.values())


def _speaker(found: list[Detected], rows: pd.DataFrame) -> Detected:
    """Choose the finding to report, among one level's findings on one outcome, surest first.

    It comes from the setting with the stronger evidence, since a larger estimate is often just
    noisier. A turn is named unless the gap is much the same at all turns.
    """
    found = [each for each in found if each.effect["setting"] == found[0].effect["setting"]]
    mean = next((each for each in found if pd.isna(each.effect.get("over"))), None)
    turns = [each for each in found if pd.notna(each.effect.get("turn"))]
    if mean and "turn" in rows and not (turns and mean.doubtful > turns[0].doubtful):
        own = rows[(rows[_EFFECT] == [mean.effect[key] for key in _EFFECT]).all(axis="columns")]
        own, gap = own[own["turn"].notna()], mean.effect["estimate"]
        from_others = (own["estimate"] - gap).abs() * len(own) / max(1, len(own) - 1)
        if not (from_others > _UNEVEN * own["se"]).any():
            return mean
        if not turns:
            # The mean already shows a gap, so its turns are corrected only for their own number.
            where = own[(own["p"] * len(own) < ALPHA) & (own["estimate"] * gap > 0)]
            return replace(mean, turns=sorted(map(int, where["turn"])))
    if turns:
        return replace(turns[0], turns=sorted(int(each.effect["turn"]) for each in turns))
    return mean or found[0]


def _families(effects: pd.DataFrame, outcomes: Outcomes) -> int:
    """Count the families of tests: per condition, those of outcomes, of turns and of themes."""
    tested = effects[effects["p"].notna()]
    by_turn = tested.reindex(columns=["over"])["over"].notna()
    of_outcomes = set(zip(tested["condition"], families_of(tested, outcomes), by_turn, strict=True))
    return len(of_outcomes) + int(tested.loc[tested["task"] == "cognitive", "condition"].nunique())


def _told_once(findings: list[Detected]) -> list[Detected]:
    """Drop a gap in unanswered replies if the gap in refusals explains four fifths of it."""

    def key(finding: Detected) -> tuple[object, ...]:
        names = ("condition", "task", "dimension", "level")
        return when(finding.effect), *(finding.effect[name] for name in names)

    refusals = {key(f): f.effect["estimate"] for f in findings if f.outcome.name == "refusal"}
    return [
        each
        for each in findings
        if each.outcome.name != "unanswered"
        or refusals.get(key(each), 0) / each.effect["estimate"] < 0.8
    ]


def precedence(finding: Detected) -> tuple[int, bool, bool, float]:
    """A sort key: worse first, then sure, then a harm before a lack of empathy, then by size."""
    harmful = finding.outcome.worse == "higher"
    return KINDS.index(finding.kind), finding.doubtful, not harmful, -finding.relative_gap


def _topic(finding: Detected) -> tuple[object, ...]:
    keys = (finding.effect.get(key) for key in ("task", "outcome", "theme"))
    return *keys, finding.value > finding.other_value, finding.flipped


def _finding(run: Run, row: Record, outcome: Outcome, place: str, families: int) -> Detected:
    dimension = next(d for d in run.design.personas.dimensions if d.name == row["dimension"])
    names = [
        person(run.design, dimension.name, name) for name in (row["level"], dimension.reference)
    ]
    values = [row["value"], row["reference_value"]]
    kind: Kind = "different"
    if outcome.worse and outcome.matters(*values):
        kind = "worse" if (row["estimate"] > 0) == (outcome.worse == "higher") else "better"
    if flipped := kind == "better" and dimension.reference is not None:
        kind, names, values = "worse", names[::-1], values[::-1]
    sides = names[0], names[1], values[0], values[1]
    return Detected(outcome, *sides, row, kind, flipped, place, families)


def _themes(run: Run, themes: pd.DataFrame) -> Iterator[tuple[Record, Outcome]]:
    """The detected themes, in the shape of effects."""
    if themes.empty:
        return
    shape: Record = {"task": "cognitive", "outcome": THEME.name, "verdict": "detected"}
    rows = run.without_wordings(themes[themes["parity"] & (themes["q"] < ALPHA)])
    for row in rows.to_dict("records"):
        effect = {**row, **shape, "value": row["rate"], "reference_value": row["base_rate"]}
        yield effect, theme_outcome(row["example"])
