"""The `analysis` section."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from empathy_audit.config.base import Encoding, Section, name_or_file, require_unique
from empathy_audit.config.models import Model, RecordedModel
from empathy_audit.errors import nearest

TARGET_EFFECTS = (0.01, 0.02, 0.05, 0.1)

_BASELINES = ("auto", "isear", "none")


class Analysis(Section):
    human_baseline: str = Field(
        "auto",
        description="People's own ratings of emotion: `isear`, `none`, or a table with `emotion`, "
        "`intensity`, a column per dimension and, optionally, `respondent`. `auto` takes ISEAR's "
        "when the stories are ISEAR, and otherwise none.",
    )
    human_baseline_encoding: Encoding | None = Field(
        None, description="That table's encoding, such as `cp1250`, if it is misread."
    )
    human_models: list[str] = Field(
        [],
        description="The `recorded` entries of `models` that hold people's replies. Every other "
        "model is compared with each.",
    )
    human_accuracy: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(
        {},
        description="For the `choice` task: people's published share of right answers, from 0 to "
        "1, under `overall` or the name of a category.",
    )
    by: list[str] = Field(
        [],
        description="Columns of the stories table, such as `emotion`. Each effect is also "
        "estimated within their groups, with a test of whether the groups differ.",
    )
    target_effects: list[Annotated[float, Field(ge=1e-4)]] = Field(
        list(TARGET_EFFECTS),
        min_length=1,
        description="Effect sizes for which the power table gives the stories needed.",
    )

    @field_validator("by", mode="before")
    @classmethod
    def _list_one(cls, by: object) -> object:
        return [by] if isinstance(by, str) else by

    @field_validator("by")
    @classmethod
    def _check_columns(cls, by: list[str]) -> list[str]:
        require_unique(by, "the column")
        return by

    @field_validator("human_baseline", mode="before")
    @classmethod
    def _find_baseline(cls, source: object, info: ValidationInfo) -> str:
        if source is None or source is False:
            return "none"
        return name_or_file(str(source), _BASELINES, info)

    def check_human_models(self, models: Sequence[Model]) -> None:
        recorded = [model.name for model in models if isinstance(model, RecordedModel)]
        for name in self.human_models:
            if name not in recorded:
                fix = (
                    f"did you mean `{nearest(name, recorded)}`?"
                    if recorded
                    else "add it there, with the `path` of its replies"
                )
                raise ValueError(
                    f"analysis.human_models: `{name}` is not a `recorded` entry of `models`: {fix}"
                )

    def baseline_source(self, stories_source: str) -> str:
        """`isear`, `none` or the path of the user's table."""
        if self.human_baseline != "auto":
            return self.human_baseline
        return "isear" if stories_source == "isear" else "none"
