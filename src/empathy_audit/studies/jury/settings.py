"""The `jury` section."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any, Literal

from pydantic import Field, field_validator, model_validator

from empathy_audit.config.base import Section, Slug, require_unique
from empathy_audit.config.conditions import with_preset
from empathy_audit.config.models import Model, RecordedModel
from empathy_audit.errors import nearest

LETTERS = ascii_uppercase
"""The letters by which the judges know the candidates."""


class Criterion(Section):
    name: Slug = Field(description="The criterion's name in the tables.")
    preset: str | None = Field(
        None, description="Start from a shipped criterion. A bare name in the list means the same."
    )
    question: str = Field(
        min_length=1, description="What the judges are asked: `How much does the supporter...?`"
    )

    @model_validator(mode="before")
    @classmethod
    def _expand_preset(cls, data: Any) -> Any:
        return with_preset(data, "criteria")


class Jury(Section):
    judges: list[str] = Field(
        [], description="Names from `judges` or `models`. By default, every entry of `judges`."
    )
    mode: Literal["rank", "rate"] = Field(
        "rank", description="`rank` a story's replies, or `rate` each of them from 1 to 5."
    )
    criteria: list[Criterion] = Field(
        default_factory=lambda: [Criterion.model_validate(c) for c in ("empathy", "machine-like")],
        min_length=1,
        description="What is judged, in one call each. By default `empathy` and `machine-like`.",
    )
    stories: int | None = Field(
        None, ge=1, description="Judge only this many, from the start of the sample."
    )
    min_alpha: float = Field(
        0.667, ge=0, le=1, description="The least Krippendorff's alpha that allows a verdict."
    )

    @field_validator("criteria")
    @classmethod
    def _check_criteria(cls, criteria: list[Criterion]) -> list[Criterion]:
        require_unique((criterion.name for criterion in criteria), "criterion")
        return criteria

    def members(self, judges: Sequence[Model]) -> list[str]:
        return self.judges or [judge.name for judge in judges]

    def check(
        self,
        models: Sequence[Model],
        judges: Sequence[Model],
        conditions: int,
        tasks: Sequence[str],
    ) -> None:
        """Raise ValueError where the rest of the config gives the jury nothing to work with."""
        known = {model.name: model for model in [*models, *judges]}
        members = self.members(judges)
        if not members:
            raise ValueError("jury: there is no judge. List models under the top-level `judges`")
        require_unique(members, "jury.judges: the judge")
        for name in members:
            if name not in known:
                raise ValueError(
                    f"jury.judges: `{name}` is in neither `judges` nor `models`: did you mean "
                    f"`{nearest(name, known)}`?"
                )
            if isinstance(known[name], RecordedModel):
                raise ValueError(f"jury: `{name}` is a recorded model, so it cannot be asked")
        if "cognitive" not in tasks:
            raise ValueError("jury: it judges replies to the user, so add `cognitive` to `tasks`")
        candidates = len(models) * conditions
        if candidates < 2 and self.mode == "rank":
            raise ValueError(
                "jury: one reply per story cannot be ranked. Add a model or a condition, or set "
                "`mode: rate`"
            )
        if candidates > len(LETTERS):
            raise ValueError(
                f"jury: models times conditions gives {candidates} replies per story, and a judge "
                f"is shown at most {len(LETTERS)}. Remove some, or judge them in two studies"
            )
