"""The `gate` section."""

from pydantic import Field, PositiveFloat

from empathy_audit.config.base import Section


class Gate(Section):
    margins: dict[str, PositiveFloat] = Field(
        {}, description="Per outcome, the largest tolerable effect either way."
    )
