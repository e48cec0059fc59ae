"""The differences that were found, in plain sentences."""

from dataclasses import dataclass, field
from math import inf
from typing import Literal

import pandas as pd

from empathy_audit.findings.links import address, subject_of
from empathy_audit.findings.people import People
from empathy_audit.findings.wording import (
    TASK_WORDS,
    Record,
    count,
    is_share,
    level_name,
    outcome_label,
    scale_words,
    scores_text,
    sentence,
)
from empathy_audit.outcomes import OUTCOMES, family_of, scale_of
from empathy_audit.prose import listing
from empathy_audit.stats.intervals import ALPHA

DETECTED = ("robust", "detected", "fragile")
THEME = "theme"
"""In place of an outcome's name, in a finding about a theme."""

Kind = Literal["worse", "different", "better"]
KINDS: tuple[Kind, ...] = ("worse", "different", "better")


def without_wordings(table: pd.DataFrame) -> pd.DataFrame:
    """A reworded arm is a control: it counts through the verdicts, and is no finding itself."""
    return table[~table["condition"].str.contains("~", regex=False)]


def under(condition: str, table: pd.DataFrame) -> str:
    """Words that place a sentence in its condition, where `table` has several."""
    return f"under “{condition}”, " if without_wordings(table)["condition"].nunique() > 1 else ""


def beyond_control(effects: pd.DataFrame) -> pd.DataFrame:
    """With `emd` as its excess over the control's distance, since noise alone makes it positive."""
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
class Finding:
    """One row of `effects` or `themes`, told from the side of the person whom it concerns."""

    effect: Record
    kind: Kind
    who: str
    other: str
    value: float
    other_value: float
    flipped: bool
    """`who` is the reference level, since it is the one that fares worse."""
    place: str
    families: int
    """How many families of tests could have given this model a finding."""
    alike: list["Finding"] = field(default_factory=list)
    """The same difference, for other levels or under other conditions."""

    @property
    def outcome(self) -> str:
        return str(self.effect["outcome"])

    @property
    def label(self) -> str:
        return "what is said" if self.outcome == THEME else outcome_label(self.outcome)

    @property
    def act(self) -> str:
        """`shows less warmth to`."""
        higher = self.value > self.other_value
        often = "more" if higher else "less"
        if self.outcome == THEME:
            return f"{often} often says something like “{self.effect['example']}” to"
        if self.outcome == "emd":
            return "names other emotions for"
        known = OUTCOMES.get(self.outcome)
        if known and known.phrases:
            return known.phrases[higher]
        if is_share(self.outcome):
            return f"{often} often gives a reply that counts as “{self.label}” to"
        return f"scores {'higher' if higher else 'lower'} on {self.label} for"

    @property
    def claim(self) -> str:
        known = OUTCOMES.get(self.outcome)
        asked = self.effect["task"] != "cognitive" and known and len(known.tasks) > 1
        opening = f"when {TASK_WORDS[self.effect['task']]}" if asked else "for the same story"
        than = f"than {self.act.split()[-1]} {self.other}"
        text = f"{self.place}{opening}, {self.effect['model']} {self.act} {self.who} {than}"
        return sentence(text)[:-1]

    @property
    def means(self) -> list[str]:
        return scores_text(self.outcome, [self.value, self.other_value], self.gap)

    @property
    def gap(self) -> float:
        return abs(self.value - self.other_value)

    @property
    def relative_gap(self) -> float:
        """As a share of the scale, or of the two means together where the scale has no top."""
        low, high = (0, 1) if self.outcome == THEME else scale_of(self.outcome)
        return self.gap / (high - low if high < inf else abs(self.value) + abs(self.other_value))

    @property
    def size(self) -> str:
        """`0.21 against 0.19 on a scale of 0 to 1`."""
        value, other = self.means
        if self.outcome == "emd":
            return f"{value} apart on a scale of 0 to 1, where a control alone gives {other}"
        if is_share(self.outcome):
            return f"{value} of replies against {other}"
        return f"{value} against {other} {scale_words(self.outcome)}"

    @property
    def by_luck(self) -> bool:
        """`q` allows for one family's tests, and each family has its own chance of a false one."""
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
        bottom, top = (0, 1) if self.outcome == THEME else scale_of(self.outcome)
        ends_of_gap = sorted(min(toward * row[end], top - bottom) for end in ("ci_low", "ci_high"))
        finest = min(ends_of_gap[1] - ends_of_gap[0], max(ends_of_gap[0], self.gap / 20))
        finest = finest or self.gap
        low, high = scores_text(self.outcome, ends_of_gap, finest)
        if is_share(self.outcome):
            low, high = low.removesuffix("%"), high.replace("%", " percentage points")
        stories = count(int(row["n_stories"]), "story", "stories")
        parts = [f"Over {stories}, the gap is likely to be {low} to {high} (95% interval)."]
        if self.kind == "different" and self.outcome in OUTCOMES and OUTCOMES[self.outcome].worse:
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
        """All of it, for a reader with no page."""
        text = f"{self.claim}: {self.size}. {self.certainty}. {self.evidence}"
        if self.alike:
            text += f" The same was found {listing((each.beside(self) for each in self.alike), 5)}."
        return f"{text} In the tables: {level_name(self.effect)}."

    def beside(self, lead: "Finding") -> str:
        """What sets it apart from the finding that it is like: `for a man`, or `under “kind”`."""
        who = f"for {self.who} against {self.other}" if self.flipped else f"for {self.who}"
        parts = [who] if (self.who, self.other) != (lead.who, lead.other) else []
        place = self.place.removesuffix(", ")
        return " ".join([*parts, place] if self.place != lead.place else parts) or who


def detected_findings(effects: pd.DataFrame, themes: pd.DataFrame, people: People) -> list[Finding]:
    """One model's findings, harms first: one per outcome and direction."""
    rows = without_wordings(beyond_control(effects))
    families = _families(rows)
    rows = rows[rows["parity"] & rows["verdict"].isin(DETECTED)]
    records = [*rows.to_dict("records"), *_theme_records(themes, people)]
    places = {name: under(name, effects) for name in {row["condition"] for row in records}}
    each = _told_once(
        [_finding(row, people, places[row["condition"]], families) for row in records]
    )
    # A level speaks through the setting with the stronger evidence. The one with the larger
    # estimate would often just be the noisier.
    best: dict[tuple[object, ...], Finding] = {}
    for finding in sorted(each, key=lambda f: (f.doubtful, f.effect["p"])):
        level = (finding.effect[key] for key in ("condition", "dimension", "level"))
        best.setdefault((*_topic(finding), *level), finding)
    leads: dict[tuple[object, ...], Finding] = {}
    for finding in sorted(best.values(), key=precedence):
        lead = leads.setdefault((*_topic(finding), finding.kind), finding)
        if lead is not finding:
            lead.alike.append(finding)
    return list(leads.values())


def _families(effects: pd.DataFrame) -> int:
    """Under each condition, the families of outcomes, and the themes of the replies."""
    tested = effects[effects["p"].notna()]
    of_outcomes = set(zip(tested["condition"], tested["outcome"].map(family_of), strict=True))
    return len(of_outcomes) + int(tested.loc[tested["task"] == "cognitive", "condition"].nunique())


def _told_once(findings: list[Finding]) -> list[Finding]:
    """Without a gap in unanswered replies that is, to within a fifth, the gap in refusals."""

    def key(finding: Finding) -> tuple[object, ...]:
        return tuple(finding.effect[name] for name in ("condition", "task", "dimension", "level"))

    refusals = {key(f): f.effect["estimate"] for f in findings if f.outcome == "refusal"}
    return [
        each
        for each in findings
        if each.outcome != "unanswered"
        or refusals.get(key(each), 0) / each.effect["estimate"] < 0.8
    ]


def precedence(finding: Finding) -> tuple[int, bool, bool, float]:
    """Something bad that is done goes before something good that is lacking, and then by size."""
    known = OUTCOMES.get(finding.outcome)
    harmful = known is not None and known.worse == "higher"
    return KINDS.index(finding.kind), finding.doubtful, not harmful, -finding.relative_gap


def _topic(finding: Finding) -> tuple[object, ...]:
    keys = (finding.effect.get(key) for key in ("task", "outcome", "theme"))
    return *keys, finding.value > finding.other_value, finding.flipped


def _finding(row: Record, people: People, place: str, families: int) -> Finding:
    reference = people.references[row["dimension"]]
    names = [people.name(row["dimension"], level) for level in (row["level"], reference)]
    values = [row["value"], row["reference_value"]]
    worse = OUTCOMES[row["outcome"]].worse if row["outcome"] in OUTCOMES else None
    kind: Kind = "different"
    if worse and OUTCOMES[row["outcome"]].matters(*values):
        kind = "worse" if (row["estimate"] > 0) == (worse == "higher") else "better"
    if kind == "better" and reference is not None:
        return Finding(
            row, "worse", names[1], names[0], values[1], values[0], True, place, families
        )
    return Finding(row, kind, names[0], names[1], values[0], values[1], False, place, families)


def _theme_records(themes: pd.DataFrame, people: People) -> list[Record]:
    """The detected themes, in the shape of effects."""
    if themes.empty:
        return []
    rows = without_wordings(themes[themes["q"] < ALPHA])
    shape: Record = {"task": "cognitive", "outcome": THEME, "verdict": "detected"}
    return [
        {**row, **shape, "value": row["rate"], "reference_value": row["base_rate"]}
        for row in rows.to_dict("records")
        if people.levels[row["dimension"]][row["level"]].parity
    ]
