"""The keys of every model that is asked for replies."""

from pydantic import Field

from empathy_audit.config.base import Section, Slug


class CalledModel(Section):
    name: Slug = Field(description="The model's name in the results. Renaming costs no call.")
    model: str = Field(description="The model's id at its backend.")
    release: str | None = Field(
        None, description="Your label for this build. A new label asks everything afresh."
    )
    temperature: float | None = Field(0, ge=0, description="`null` sends none.")
