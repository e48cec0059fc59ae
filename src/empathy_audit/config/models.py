"""The entries of `models` and `judges`, and the `inference` section."""

from typing import Annotated, Literal

from pydantic import Field

from empathy_audit.config.base import Section, Slug, UserFile
from empathy_audit.config.called_model import CalledModel
from empathy_audit.config.local_model import LocalModel


class LitellmModel(CalledModel):
    backend: Literal["litellm"] = Field(description="Any provider that litellm knows.")
    url: str | None = Field(None, description="Overrides the provider's API base.")


class HttpModel(CalledModel):
    backend: Literal["http"] = Field(description="An OpenAI-style server, or your own chatbot.")
    url: str = Field(description="The API base.")


class RecordedModel(Section):
    name: Slug = Field(description="The model's name in the results.")
    backend: Literal["recorded"] = Field(description="Replies from a table.")
    path: UserFile = Field(description="The table.")


Model = Annotated[
    LocalModel | LitellmModel | HttpModel | RecordedModel, Field(discriminator="backend")
]


class Inference(Section):
    shards: int | None = Field(
        None, ge=1, le=1000, description="Jobs per model and task. Default: one per 20 personas."
    )
