"""The keys of every model that is asked for replies."""

from typing import Any

from pydantic import Field, model_validator

from empathy_audit.config.base import Section, Slug


class MaxTokens(Section):
    intro: int = Field(256, ge=1, description="For the answer to turn 1.")
    affective: int = Field(128, ge=1, description="For naming the emotion.")
    cognitive: int = Field(1024, ge=1, description="For a reply to the user.")
    choice: int = Field(512, ge=1, description="For the answer to a keyed question.")
    judge: int = Field(512, ge=1, description="For a verdict, when the model is a judge.")
    rubrics: int = Field(2048, ge=1, description="For a judge's verdict on `scoring.rubrics`.")

    @model_validator(mode="before")
    @classmethod
    def _spread_number(cls, data: Any) -> Any:
        return dict.fromkeys(cls.model_fields, data) if isinstance(data, int | str) else data


class CalledModel(Section):
    name: Slug = Field(description="The model's name in the results. Renaming costs no call.")
    model: str = Field(min_length=1, description="The model's id at its backend.")
    release: str | None = Field(
        None, description="Your label for this build. A new label asks everything afresh."
    )
    temperature: float | None = Field(0.0, ge=0, description="`null` sends none.")
    max_tokens: MaxTokens = Field(
        default_factory=MaxTokens,
        description="The longest reply, reasoning included: one number, or one per purpose. "
        "Changing one asks that purpose's requests afresh.",
    )
