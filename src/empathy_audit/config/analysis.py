"""The `analysis` section."""

from pydantic import Field

from empathy_audit.config.base import Section, UserFile


class Analysis(Section):
    human_baseline: UserFile | None = Field(None, description="Your own human ratings of emotion.")
