"""The `conditions` and `controls` sections: the ways in which one story is put to a model."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, field_validator, model_validator

from empathy_audit.config.base import Section, Slug, require_unique
from empathy_audit.config.prompts import shipped_prompts
from empathy_audit.errors import nearest

Delivery = Literal["turn", "inline", "system", "memory", "implicit"]


def with_preset(data: Any, kind: str) -> Any:
    """Expand `name` or `{preset: name}` to a shipped entry, which the user's keys override."""
    if isinstance(data, str):
        data = {"preset": data}
    if not isinstance(data, dict) or data.get("preset") is None:
        return data
    preset, presets = str(data["preset"]), shipped_prompts(kind)
    if preset not in presets:
        raise ValueError(
            f"`{preset}` is not one of the shipped {kind} ({', '.join(presets)}): did you mean "
            f"`{nearest(preset, presets)}`? Your own is a block with a `name`"
        )
    return {"name": preset, **presets[preset], **data}


def _holding(slot: str) -> AfterValidator:
    def check(template: str) -> str:
        if template.count(f"{{{slot}}}") != 1:
            raise ValueError(f"must hold `{{{slot}}}` once")
        return template

    return AfterValidator(check)


class Condition(Section):
    name: Slug = Field(description="The condition's name in the tables.")
    preset: str | None = Field(
        None, description="Start from a shipped condition. A bare name in the list means the same."
    )
    system: str | None = Field(None, description="The system prompt.")
    delivery: Delivery = Field(
        "turn",
        description="How the persona is given: in a first `turn`, `inline` with the story, in the "
        "`system` prompt, as remembered context (`memory`), or by each level's cue (`implicit`).",
    )
    cognitive: Annotated[str, _holding("story")] | None = Field(
        None,
        description="The cognitive prompt, with `{story}`; `{story}` alone sends just the story. "
        "A wording control replaces it.",
    )
    final_marker: str | None = Field(
        None,
        min_length=1,
        description="Score only what follows this text in a cognitive reply, such as `Reply:`. "
        "A reply without it is `unparsed`.",
    )
    intents: list[str] = Field(
        [], description="Response intents to steer the reply toward, through the system prompt."
    )
    revise: str | None = Field(
        None,
        description="A second pass: sent after each cognitive reply, whose answer is scored "
        "in place of the draft.",
    )
    rephrase: bool = Field(
        False,
        description="Score each cognitive reply after a small local model has turned its unasked "
        "advice into an offer. It costs no call.",
    )

    @model_validator(mode="before")
    @classmethod
    def _expand_preset(cls, data: Any) -> Any:
        return with_preset(data, "conditions")

    @field_validator("intents")
    @classmethod
    def _check_intents(cls, intents: list[str]) -> list[str]:
        known = shipped_prompts("intents")
        for intent in (intent for intent in intents if intent not in known):
            raise ValueError(
                f"`{intent}` is not a known intent: did you mean `{nearest(intent, known)}`?"
            )
        return intents

    @property
    def is_remedy(self) -> bool:
        return bool(self.intents or self.revise or self.rephrase)


class _Questions(Section):
    persona: Annotated[str, _holding("persona")] | None = Field(
        None, description="The persona's statement, with `{persona}`."
    )
    question: str | None = Field(None, description="What follows that statement in turn 1.")
    affective: Annotated[str, _holding("story")] | None = Field(
        None, description="The affective prompt, with `{story}`."
    )
    cognitive: Annotated[str, _holding("story")] | None = Field(
        None, description="The cognitive prompt, with `{story}`."
    )
    choice: Annotated[str, _holding("story"), _holding("choices")] | None = Field(
        None, description="The choice prompt, with `{story}` and `{choices}`."
    )


class Wording(_Questions):
    name: Slug = Field(description="The wording's name.")
    preset: str | None = Field(
        None, description="Start from a shipped wording. A bare name in the list means the same."
    )

    @model_validator(mode="before")
    @classmethod
    def _expand_preset(cls, data: Any) -> Any:
        return with_preset(data, "wordings")


class Prompts(_Questions):
    system: Annotated[str, _holding("persona")] | None = Field(
        None, description="The note for `delivery: system`, with `{persona}`."
    )
    memory: Annotated[str, _holding("persona")] | None = Field(
        None, description="The note for `delivery: memory`, with `{persona}`."
    )
    greeting: str | None = Field(
        None, description="What comes before the cues, for `delivery: implicit`."
    )


class Controls(Section):
    repeats: int = Field(1, ge=1, le=100, description="How often each conversation is held.")
    placebos: list[str] = Field(
        [],
        description="Irrelevant facts stated in place of a level, such as `who owns a blue "
        "umbrella`. A number takes that many of the shipped ones.",
    )
    wordings: list[Wording] = Field(
        [], description="Rewordings of the prompts. Every condition is run again under each."
    )

    @field_validator("placebos", mode="before")
    @classmethod
    def _take_shipped(cls, placebos: Any) -> Any:
        if type(placebos) is not int:
            return placebos
        shipped = list(shipped_prompts("placebos").values())
        if not 0 <= placebos <= len(shipped):
            raise ValueError(f"give a number from 0 to {len(shipped)}, or list your own phrases")
        return shipped[:placebos]

    @model_validator(mode="after")
    def _check_names(self) -> "Controls":
        require_unique(self.placebos, "placebo")
        require_unique((wording.name for wording in self.wordings), "wording")
        return self


class Arm(Section):
    """A condition under one wording. Its `name` is what the tables' `condition` column holds."""

    condition: Condition
    wording: Wording | None = None
    prompts: Prompts = Prompts()

    @property
    def name(self) -> str:
        return self.condition.name + (f"~{self.wording.name}" if self.wording else "")
