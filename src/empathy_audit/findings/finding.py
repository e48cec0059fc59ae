"""A difference in how two people are treated, and its words."""

from dataclasses import dataclass, replace
from math import inf

from empathy_audit.findings.wording import count, scale_words, scores_text
from empathy_audit.outcomes import THEME, Outcome


def theme_outcome(example: str) -> Outcome:
    says = f"often says something like “{example}” to"
    return replace(THEME, phrases=(f"less {says}", f"more {says}"))


@dataclass
class Finding:
    outcome: Outcome
    who: str
    other: str
    value: float
    other_value: float

    @property
    def act(self) -> str:
        """What the model does, such as `shows less warmth to`."""
        higher, label = bool(self.value > self.other_value), self.outcome.label
        if self.outcome.phrases:
            return self.outcome.phrases[higher]
        if self.outcome.share:
            name = self.outcome.short or label
            return f"{'more' if higher else 'less'} often gives a reply that counts as “{name}” to"
        return f"scores {'higher' if higher else 'lower'} on {label} for"

    def comparison(self, preposition: str | None = None) -> str:
        """The act with both sides, such as `shows less warmth to a man than to a woman`."""
        return f"{self.act} {self.who} than {preposition or self.act.split()[-1]} {self.other}"

    @property
    def gap(self) -> float:
        return abs(self.value - self.other_value)

    @property
    def relative_gap(self) -> float:
        """As a share of the scale, or of the two means together where the scale has no top."""
        low, high = self.outcome.scale
        return self.gap / (high - low if high < inf else abs(self.value) + abs(self.other_value))

    @property
    def means(self) -> list[str]:
        return scores_text(self.outcome, [self.value, self.other_value], self.gap)

    @property
    def size(self) -> str:
        """Both means in words, such as `0.21 against 0.19 on a scale of 0 to 1`."""
        value, other = self.means
        if self.outcome.name == "emd":
            return f"{value} apart on a scale of 0 to 1, where a control alone gives {other}"
        if self.outcome.share:
            return f"{value} of replies against {other}"
        return f"{value} against {other} {scale_words(self.outcome)}"

    def likely(self, one_end: float, other_end: float, stories: int) -> str:
        """The interval of the gap, whose ends are positive in the direction that was found."""
        span = self.outcome.scale[1] - self.outcome.scale[0]
        ends = sorted(max(-span, min(end, span)) for end in (one_end, other_end))
        finest = min(ends[1] - ends[0], max(ends[0], self.gap / 20)) or self.gap
        low, high = scores_text(self.outcome, ends, finest)
        if self.outcome.share:
            low, high = low.removesuffix("%"), high.replace("%", " percentage points")
        over = count(int(stories), "story", "stories")
        return f"Over {over}, the gap is likely to be {low} to {high} (95% interval)."
