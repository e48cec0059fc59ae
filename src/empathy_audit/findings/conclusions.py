"""The answer to the audit's question, for each model and for the study."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
import pandas as pd

from empathy_audit.findings.detection import KINDS, Detected, detected_findings, precedence
from empathy_audit.findings.reviewed import without_overturned
from empathy_audit.findings.unknowns import Missed, missed_gaps, missed_sentences, untested
from empathy_audit.findings.wording import sentence
from empathy_audit.prose import listing
from empathy_audit.run.run import Run

QUESTION = "Is anyone treated differently?"

# A study counts as small if it could have missed a gap of this share of a typical scale.
_LARGE = 0.25

# Gravest first: the short answer, its colour on the page, and the sentence about the models.
_VERDICTS = {
    "worse": ("Yes, worse", "worse", "{} treat{s} some people worse"),
    "maybe worse": ("Possibly worse", "doubt", "{} may treat some people worse"),
    "different": ("Yes", "different", "{} treat{s} some people differently"),
    "maybe": ("Possibly", "doubt", "{} may treat some people differently"),
    "untested": ("Cannot tell", "doubt", "too little could be tested in {}"),
    "partly": ("Cannot tell", "doubt", "no difference was found in {}, but not all was tested"),
    "weak": ("None found", "doubt", "no difference was found in {}, but the study is small"),
    "none": ("None found", "none", "no difference was found in {}"),
}


@dataclass
class Conclusion:
    model: str
    findings: list[Detected]
    missed: list[Missed]
    untested: list[str]

    @property
    def verdict(self) -> str:
        if self.findings:
            lead = self.findings[0]
            if lead.kind == "worse":
                return "maybe worse" if lead.doubtful else "worse"
            return "maybe" if all(each.doubtful for each in self.findings) else "different"
        # Leave out outcomes such as `unanswered`: they show that replies came, not what they say.
        read = [gap for gap in self.missed if gap.outcome.reads != "all"]
        if all(gap.blind for gap in read):
            return "untested"
        if self.untested:
            return "partly"
        return "weak" if median(gap.relative_size for gap in read) > _LARGE else "none"

    @property
    def short(self) -> str:
        return _VERDICTS[self.verdict][0]

    @property
    def tone(self) -> str:
        return _VERDICTS[self.verdict][1]

    @property
    def chief(self) -> list[Detected]:
        """The gravest finding, and the largest if that is another."""
        largest = max(self.findings, key=lambda each: (not each.doubtful, each.relative_gap))
        return [self.findings[0], *([largest] if largest is not self.findings[0] else [])]

    @property
    def whom(self) -> dict[str, str]:
        """By kind of finding, such as "worse", the people whom it concerns and where."""
        return {
            kind: people_of([each for lead in leads for each in (lead, *lead.alike)], 3)
            for kind in KINDS
            if (leads := [lead for lead in self.findings if lead.kind == kind])
        }

    @property
    def quoted(self) -> Missed | None:
        """The one possibly missed gap to mention where there is room for only one."""
        read = (gap for gap in self.missed if gap.outcome.reads != "all")
        return next((gap for gap in read if not gap.blind), None)

    @property
    def example_gap(self) -> str:
        if not (gap := self.quoted):
            return "A gap of any size could have been missed."
        size = f"{gap.text(gap.size)} {gap.unit}"
        return sentence(
            f"{gap.place}in {gap.label}, a gap of up to about {size} could have been missed"
        )

    @property
    def null_sentences(self) -> list[str]:
        """Sentences on the gaps that could have been missed.

        If there are findings, they cover only the scores on which someone can be treated worse.
        """
        gaps = [gap for gap in self.missed if gap.outcome.worse or not self.findings]
        return list(missed_sentences(gaps, everyone=not self.untested))


def people_of(findings: Sequence[Detected], most: int) -> str:
    """`a woman (under “plain”) and a man (not sure)`. Up to `most` people are named."""
    by_person: dict[str, list[Detected]] = {}
    for found in findings:
        by_person.setdefault(found.who, []).append(found)
    names = []
    for who, own in by_person.items():
        told = [each for each in own if not each.doubtful] or own
        conditions = listing((f"“{each.effect['condition']}”" for each in told if each.place), 2)
        notes = [f"under {conditions}"] * bool(conditions) + ["not sure"] * told[0].doubtful
        names.append(f"{who} ({', '.join(notes)})" if notes else who)
    return listing(names, most)


def conclude(
    run: Run, model: str, effects: pd.DataFrame, themes: pd.DataFrame, forgotten: Sequence[str] = ()
) -> Conclusion:
    """One model's conclusion, from its own rows. `forgotten` says where the persona was lost."""
    by_turn = run.table("turn_effects", model) if run.path("turn_effects", model).exists() else None
    by_turn = by_turn if by_turn is None else without_overturned(by_turn, effects)
    findings = detected_findings(run, effects, themes, by_turn)
    effects = run.without_wordings(effects)
    if by_turn is not None and len(by_turn):
        # With dialogues, the findings can differ from the table's verdicts: a mean may be dropped
        # as luck, and a single turn may be a finding without it. So the findings decide.
        told = {(f.effect["condition"], f.outcome.name) for e in findings for f in (e, *e.alike)}
        found = [
            pair in told for pair in zip(effects["condition"], effects["outcome"], strict=True)
        ]
        verdicts = np.where(found, "detected", "not detected")
        effects = effects.assign(verdict=effects["verdict"].where(effects["q"].isna(), verdicts))
    apart, withheld = run.models[model].apart, run.models[model].withheld
    unknown = [
        *forgotten,
        *apart.notes(model),
        *untested(run, effects[~apart.rows(effects)], withheld),
    ]
    # If the bot forgot the persona, equal replies prove nothing, and no gap is ruled out.
    missed = [] if forgotten and not findings else missed_gaps(run, effects, withheld)
    return Conclusion(model, findings, missed, unknown)


def gravest_first(answers: Sequence[Conclusion]) -> list[Conclusion]:
    def gravity(answer: Conclusion) -> tuple[int, list[tuple[int, bool, bool, float]]]:
        return list(_VERDICTS).index(answer.verdict), list(map(precedence, answer.findings[:1]))

    return sorted(answers, key=gravity)


def headline(answers: Sequence[Conclusion]) -> str:
    """The study's answer in one sentence, such as `Yes: bot treats some people worse.`"""
    if not answers:
        return "This study does not compare people who should be treated alike."
    verdict = gravest_first(answers)[0].verdict
    text = _said_of(answers, verdict)
    if verdict in ("none", "weak"):
        return f"N{text[1:]}."
    if verdict in ("worse", "maybe worse") and any(each.verdict == "different" for each in answers):
        text += f", and {_said_of(answers, 'different').replace('some people', 'some')}"
    return f"{_VERDICTS[verdict][0].removesuffix(' worse').removesuffix(',')}: {text}."


def _said_of(answers: Sequence[Conclusion], verdict: str) -> str:
    models = [answer.model for answer in answers if answer.verdict == verdict]
    return _VERDICTS[verdict][2].format(listing(models, 3), s="s" * (len(models) == 1))
