"""A `models` entry that runs on this machine."""

from typing import Literal

from pydantic import Field

from empathy_audit.config.called_model import CalledModel


class LocalModel(CalledModel):
    backend: Literal["local"] = Field(description="A Hugging Face model, run here.")
