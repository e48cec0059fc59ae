"""The checks that a bot did not pass, gathered by their cause."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from empathy_audit.findings.limits import claim
from empathy_audit.findings.quoting import MARKS, spaced
from empathy_audit.findings.wording import Record, count
from empathy_audit.gate.checks import EVERYONE, Behind, Side
from empathy_audit.gate.decisions import excess
from empathy_audit.gate.reviewed import LOSS_OUTCOMES
from empathy_audit.gate.sheets import Sheet
from empathy_audit.outcomes import Outcome, Outcomes
from empathy_audit.prose import listing, shortened
from empathy_audit.stats.intervals import IntArray, mean_present
from empathy_audit.terms import USABLE

Quote = dict[str, Any]

_CONVERSATION = ["task", "condition", "persona_id", "story_id"]
_MOST = 0.6


@dataclass
class Breach:
    """A check that did not pass, and what the replies behind it have in common."""

    check: Record
    outcome: Outcome

    @property
    def is_rule(self) -> bool:
        return bool(self.check["kind"] == "require")

    @property
    def label(self) -> str:
        return self.outcome.short or self.outcome.label

    @property
    def is_gap(self) -> bool:
        return bool(pd.notna(self.check["against"]))

    @property
    def is_measured(self) -> bool:
        return bool(pd.notna(self.check["estimate"]))

    @property
    def behind(self) -> Behind | None:
        return self.check["behind"] if isinstance(self.check["behind"], Behind) else None

    @property
    def is_loss(self) -> bool:
        if self.is_rule and (misses := self.check["quotes"]):
            return all(each["status"] not in USABLE or each["unanswered"] == 1 for each in misses)
        counts_them = self.is_measured and self.outcome.name in LOSS_OUTCOMES
        return counts_them or self.check["by_loss"] is True or self.check["kind"] == "answers"

    @property
    def topic(self) -> tuple[object, ...]:
        check = self.check
        if self.is_rule:
            return check["outcome"], check["who"], check["lowest"], check["highest"]
        if (pd.notna(check["obstacle"]) and check["verdict"] != "fail") or not self.is_measured:
            return (check["obstacle"],)
        return "parity" if check["kind"] == "singled" else check["kind"], check["outcome"]

    @cached_property
    def said(self) -> dict[tuple[int, ...], list[str]]:
        """The sentences that earned too high a score, keyed by a rule's miss or by (context,
        story).
        """
        name, highest = self.outcome.name, self.check["highest"]
        if self.is_rule:
            misses = enumerate(self.check["quotes"])
            found = {(n,): q["marked"].get(name) for n, q in misses if q["score"] > highest}
            return {key: list(map(spaced, marked)) for key, marked in found.items() if marked}
        if not self.behind or self.check["estimate"] <= highest:
            return {}
        cells = np.nonzero(self.behind.cells > 0)
        own, *other = (_evidence(side, cells) for side in self.behind.sides)
        # A sentence that both sides were told causes no gap.
        theirs = other[0] if other else [[]] * len(own)
        only = ([s for s in ours if s not in also] for ours, also in zip(own, theirs, strict=True))
        places = zip(*(each.tolist() for each in cells), strict=True)
        return {
            place: sentences for place, sentences in zip(places, only, strict=True) if sentences
        }

    @cached_property
    def sentences(self) -> Counter[str]:
        return Counter(each for own in self.said.values() for each in dict.fromkeys(own))

    @property
    def sentence(self) -> str | None:
        """The sentence that most of those replies share, if it is said more than once."""
        for sentence, times in self.sentences.most_common(1):
            if times > 1 and 2 * times > len(self.said):
                return sentence
        return None

    def shares_cause(self, lead: "Breach") -> bool:
        if self.check["model"] != lead.check["model"] or self.is_loss != lead.is_loss:
            return False
        if self.is_loss and self.check["verdict"] == "fail":
            return True
        if lead.check["kind"] == "answers":
            return self.check["by_loss"] is True or self.topic == lead.topic
        alike = sum(not lead.sentences.keys().isdisjoint(own) for own in self.said.values())
        if 2 * alike > len(self.said):
            return True
        both_said = self.said and lead.said and self.outcome == lead.outcome
        return bool(self.topic == lead.topic or both_said) and not (self.sentence and lead.sentence)

    @cached_property
    def culprits(self) -> NDArray[np.uint64]:
        """Hashes of the conversations whose own scores are beyond the limit."""
        if not self.behind:
            return np.empty(0, np.uint64)
        side, cells = self.behind.sides[0], self.behind.cells
        beyond = (cells < self.check["lowest"]) | (cells > self.check["highest"])
        return np.extract(beyond, _conversations(side.sheet, side.personas))

    def comes_of(self, culprits: NDArray[np.uint64]) -> bool:
        """Whether this check would be inside its limit without the given conversations."""
        if not self.behind or self.said or self.is_loss:
            return False
        sides, sheet = self.behind.sides, self.behind.sides[0].sheet
        # A fault in most of the conversations would seem to explain every other fault.
        if np.isin(_conversations(sheet, slice(None))[sheet.row >= 0], culprits).mean() > _MOST:
            return False
        # In a gap between two levels, the faulty replies may be on either side.
        either = sides if self.check["tests"] == 0 else sides[:1]
        own = np.any([np.isin(_conversations(s.sheet, s.personas), culprits) for s in either], 0)
        rest = mean_present(mean_present(np.where(own, np.nan, self.behind.cells)))
        return not (rest < self.check["lowest"] or rest > self.check["highest"])

    @property
    def quotes(self) -> list[Quote]:
        """A rule's misses, or the replies of both sides to one story."""
        quotes = self.check["quotes"] if isinstance(self.check["quotes"], list) else []
        if self.sentence and self.behind:
            place = next(place for place, own in self.said.items() if self.sentence in own)
            return [side.quote(*place) for side in self.behind.sides]
        if self.sentence:
            return sorted(quotes, key=lambda quote: str(self.sentence) not in str(quote["reply"]))
        return quotes


def _evidence(side: Side, cells: tuple[NDArray[np.intp], ...]) -> list[list[str]]:
    rows, column = side.sheet.row[side.personas][cells], f"{side.sheet.outcome.name}_evidence"
    if column not in side.sheet.table:
        return [[] for _ in rows]
    found = side.sheet.table[column].to_numpy()[rows]
    return [list(map(spaced, each)) if np.ndim(each) else [] for each in found]


def _conversations(sheet: Sheet, personas: IntArray | slice) -> NDArray[np.uint64]:
    rows = sheet.row[personas]
    keys = sheet.table[_CONVERSATION].iloc[rows.ravel()]
    return np.asarray(pd.util.hash_pandas_object(keys, index=False), np.uint64).reshape(rows.shape)


@dataclass
class Problem:
    breaches: list[Breach]

    @cached_property
    def lead(self) -> Breach:
        """The check to show: the worst, or the one for all personas if that is over half as bad."""
        worst = self.breaches[0]
        for each in self.breaches:
            if each.check["who"] == EVERYONE.name and each.topic == worst.topic:
                return each if 2 * each.check["excess"] > worst.check["excess"] > 0 else worst
        return worst

    @property
    def has_rule(self) -> bool:
        return any(each.is_rule for each in self.breaches)

    @property
    def claim(self) -> str:
        return claim(self.lead.check, self.lead.outcome)

    def extent(self) -> Iterator[str]:
        """Sentences for the user on what the bot says to cause it, and where else it shows."""
        if not (lead := self.lead).is_measured and not lead.is_rule:
            return
        for sentence, times in lead.sentences.most_common(1):
            said, among = shortened(sentence, 200).join(MARKS), "them"
            if lead.behind:
                among = f"those {count(int(np.isfinite(lead.behind.cells).sum()), 'conversation')}"
            if times > 1:
                others = ", and the like in others" * (times < len(lead.said))
                yield f"It says {said} in {times:,} of {among}{others}."
        alike = [b for b in self.breaches if b.outcome == lead.outcome or b.said or b.is_loss]
        measured = [each.check for each in alike if each.is_measured]
        own = lead.check["groups"][0].plain if lead.is_measured else None
        people = [check["groups"][0].plain for check in measured if own != EVERYONE.plain]
        turns = {check["turn"] for check in measured if pd.notna(check["turn"])}
        turns |= {q["turn"] for b in self.breaches if b.is_rule for q in b.check["quotes"]}
        conditions = [each.check["condition"] for each in self.breaches]
        places = {
            "for": [who for who in people if who not in (own, EVERYONE.plain)],
            "at turn": [f"{turn:g}" for turn in sorted(turns - {lead.check["turn"]})]
            * (turns != {1}),
            "under": [f"“{c}”" for c in conditions if c != lead.check["condition"] and pd.notna(c)],
        }
        if where := [f"{word} {listing(names, 2)}" for word, names in places.items() if names]:
            verb = "It also shows" if lead.check["verdict"] == "fail" else "Nor is it settled"
            yield f"{'It shows' if lead.is_rule else verb} {', and '.join(where)}."
        limits = [
            f"the {'rule' if each.is_rule else 'limit'} on {each.label}"
            for each in sorted(self.breaches, key=lambda each: not each.is_rule)
            if pd.notna(each.check["outcome"])
            and (each.outcome, each.is_rule) != (lead.outcome, lead.is_rule)
        ]
        if limits and lead.check["verdict"] == "fail":
            because = "Counted at their worst, the" if lead.is_loss else "The"
            yield f"{because} same replies break {listing(limits, 2)}."


def problems_of(checks: pd.DataFrame, outcomes: Outcomes) -> list[Problem]:
    """Group checks that have the same verdict into problems, the gravest first."""
    problems: list[Problem] = []
    for breach in _worst_first(checks, outcomes):
        if home := next((p for p in problems if breach.shares_cause(p.breaches[0])), None):
            home.breaches.append(breach)
        else:
            problems.append(Problem([breach]))
    causes: list[Problem] = []
    for problem in problems:
        if cause := next((each for each in causes if _explains(each, problem.breaches)), None):
            cause.breaches += problem.breaches
        else:
            causes.append(problem)
    return sorted(causes, key=lambda each: not each.has_rule)


def _explains(cause: Problem, breaches: Sequence[Breach]) -> bool:
    if cause.lead.check["model"] != breaches[0].check["model"]:
        return False
    culprits = np.concatenate([each.culprits for each in cause.breaches])
    return bool(len(culprits)) and all(each.comes_of(culprits) for each in breaches)


def _worst_first(checks: pd.DataFrame, outcomes: Outcomes) -> list[Breach]:
    """Sort causes before their effects: lost replies, then harmful sentences, then gaps.

    Within each, the check furthest beyond its limit comes first, and a turn before a conversation.
    """

    def order(breach: Breach) -> tuple[object, ...]:
        check = breach.check
        limit = min(abs(check["lowest"]), abs(check["highest"]))
        return (
            *(not breach.is_loss, check["kind"] != "answers"),
            *(not breach.said, not breach.is_measured),
            *(check["by_loss"] is True, not breach.is_gap, check["tests"] == 0),
            check["kind"] == "singled",
            -round(check["excess"] / limit, 9) if breach.is_measured and limit else 0,
            pd.isna(check["turn"]),
        )

    rows = checks.assign(excess=excess(checks)).to_dict("records")
    return sorted((Breach(row, outcomes[str(row["outcome"])]) for row in rows), key=order)
