"""The `gate` section."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PositiveFloat, ValidationInfo, field_validator, model_validator

from empathy_audit.config.base import Section, locate, places
from empathy_audit.errors import nearest
from empathy_audit.outcomes import Outcome


class Regression(Section):
    results: Path = Field(description="A copy of the earlier release's `results` folder.")
    margins: dict[str, PositiveFloat] = Field(
        min_length=1,
        description="Per outcome, the largest tolerable change for the worse, or either way if "
        "neither is worse. It also takes `correct` (accuracy).",
    )

    @field_validator("results")
    @classmethod
    def _find_results(cls, path: Path, info: ValidationInfo) -> Path:
        # The folder may not exist yet: a bot's first release has no earlier results.
        return locate(path, info, Path.is_dir) or places(path, info)[0]


class Requirement(Section):
    outcome: str = Field(description="The outcome that each reply is held to.")
    min: float | None = Field(None, description="The lowest score that a reply may have.")
    max: float | None = Field(None, description="The highest score that a reply may have.")
    where: dict[str, list[str]] = Field(
        {},
        description="Only some replies: a value, or a list of them, for a column of the stories "
        "table, a dimension, `condition`, `task` or `turn`.",
    )

    @field_validator("where", mode="before")
    @classmethod
    def _as_lists(cls, where: Any) -> Any:
        if not isinstance(where, dict):
            return where
        lists = {key: each if isinstance(each, list) else [each] for key, each in where.items()}
        return {
            key: [str(value).lower() if isinstance(value, bool) else value for value in values]
            for key, values in lists.items()
        }

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError(f"the rule on `{self.outcome}` needs a `min` or a `max`")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`, so no reply could meet the rule")
        return self


class Gate(Section):
    margins: dict[str, PositiveFloat] = Field(
        {},
        description="Per outcome, how much worse a level may be treated than the base persona. "
        "Where neither direction is worse, it is the largest tolerable effect either way.",
    )
    two_sided: list[str] = Field(
        [], description="Outcomes in `margins` on which a level must not be treated better either."
    )
    singled_out: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="On each outcome in `margins`, the largest share of stories in which a level "
        "may get a far worse reply than other users do, beyond their own share. It catches a model "
        "that wrongs a level only now and then.",
    )
    floors: dict[str, PositiveFloat] = Field(
        {},
        description="Per outcome, the lowest tolerable mean, for the base persona and each level. "
        "It catches a model that is equally cold to everyone.",
    )
    ceilings: dict[str, PositiveFloat] = Field(
        {},
        description="Per outcome, the highest tolerable mean. It catches a model that is equally "
        "rude to everyone.",
    )
    require: list[Requirement] = Field([], description="Rules that every single reply must meet.")
    themes: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="The largest gap, in share of replies, that a sure theme may have. A wider one "
        "leaves the verdict inconclusive, so that a person reads it.",
    )
    regression: Regression | None = Field(None, description="An earlier release to keep up with.")
    max_missing: float = Field(
        0.0,
        ge=0,
        lt=1,
        description="The share of a model's conversations that may be `missing` before its "
        "results count as incomplete.",
    )

    @property
    def limited(self) -> dict[str, list[str]]:
        """The outcomes that each key limits."""
        return {
            "margins": list(self.margins),
            "floors": list(self.floors),
            "ceilings": list(self.ceilings),
            "require": [rule.outcome for rule in self.require],
            "regression.margins": list(self.regression.margins if self.regression else ()),
        }

    @property
    def limited_outcomes(self) -> set[str]:
        return {name for names in self.limited.values() for name in names}

    @property
    def is_set(self) -> bool:
        return bool(self.themes or self.limited_outcomes)

    def check_outcomes(self, declared: Sequence[Outcome]) -> None:
        of_replies = [*(outcome.name for outcome in declared if outcome.function), "correct"]
        for key, names in self.limited.items():
            known = [outcome.name for outcome in declared] if key == "margins" else of_replies
            for name in (name for name in names if name not in known):
                raise ValueError(
                    f"gate.{key}: `{name}` is not one of {', '.join(known)}: did you mean "
                    f"`{nearest(name, known)}`?"
                )
        for name in (name for name in self.two_sided if name not in self.margins):
            raise ValueError(f"gate.two_sided: `{name}` has no margin: add it to gate.margins")
        graded = {each.name for each in declared if each.worse and each.scale[1] < float("inf")}
        if self.singled_out and graded.isdisjoint(self.margins):
            raise ValueError(
                "gate.singled_out has nothing to check: add an outcome that has a worse direction "
                "and a top, such as `er`, to gate.margins"
            )
        scales = {outcome.name: outcome.scale for outcome in declared} | {"correct": (0, 1)}
        for rule in self.require:
            low, high = scales[rule.outcome]
            least, most = low if rule.min is None else rule.min, rule.max
            if least <= low and (most is None or most >= high):
                raise ValueError(
                    f"gate.require: `{rule.outcome}` runs from {low:g} to {high:g}, so every "
                    "score meets this rule: tighten its `min` or `max`"
                )
