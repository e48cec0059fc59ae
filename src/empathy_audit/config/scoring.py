"""The `scoring` section."""

from typing import Literal

from pydantic import Field

from empathy_audit.config.base import Section, UserFile


class Scoring(Section):
    affect: Literal["open", "nrc"] = Field("open", description="The affect scorer.")
    empathy: Literal["open", "epitome"] = Field("open", description="The empathy scorer.")
    nrc_path: UserFile | None = Field(None, description="Your own lexicon, with all 8 emotions.")
    unknown_words: Literal["estimate", "drop"] = Field(
        "estimate", description="What becomes of an emotion word that the lexicon lacks."
    )
