"""The `simulated_user` section."""

from pydantic import Field, field_validator

from empathy_audit.config.base import Section
from empathy_audit.config.models import Model
from empathy_audit.limits import MAX_TURNS


class SimulatedUser(Section):
    model: Model = Field(
        description="Plays the user: an entry as in `models`. Its `max_tokens` for `cognitive` "
        "limits each message."
    )
    turns: int = Field(
        6,
        ge=1,
        le=MAX_TURNS,
        description="The bot's replies in a conversation, the first included.",
    )

    @field_validator("model")
    @classmethod
    def _check_called(cls, model: Model) -> Model:
        if model.backend == "recorded":
            raise ValueError("a table cannot answer the bot: give a model that can be called")
        return model
