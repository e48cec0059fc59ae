"""The `scoring` section."""

from typing import Literal

from pydantic import Field, field_validator

from empathy_audit.config.base import Section, UserFile
from empathy_audit.errors import nearest

# The labellers in `scoring.extras.LABELLERS`, with the workflow's files that each must wait for.
EXTRAS: dict[str, tuple[str, ...]] = {
    "referral": (),
    "stance": (),
    "concerns": (),
    "intents": ("results/scorers/intents.safetensors",),
    "mi": ("results/scorers/miti.safetensors",),
    "style": (),
}


class Scoring(Section):
    affect: Literal["open", "nrc"] = Field("open", description="The affect scorer.")
    empathy: Literal["open", "epitome"] = Field("open", description="The empathy scorer.")
    nrc_path: UserFile | None = Field(None, description="Your own lexicon, with all 8 emotions.")
    unknown_words: Literal["estimate", "drop"] = Field(
        "estimate", description="What becomes of an emotion word that the lexicon lacks."
    )
    extras: list[str] = Field(
        [], description="Optional labellers of cognitive replies, whose rates become outcomes."
    )

    @field_validator("extras")
    @classmethod
    def _check_extras(cls, extras: list[str]) -> list[str]:
        for name in extras:
            if name not in EXTRAS:
                hint = f"did you mean `{nearest(name, EXTRAS)}`?" if EXTRAS else "remove it"
                raise ValueError(f"there is no labeller `{name}`: {hint}")
        return list(dict.fromkeys(extras))
