"""The entries of `models` and `judges`, and the `inference` section."""

from typing import Annotated, Literal

from pydantic import Field

from empathy_audit.config.base import Section, Slug, UserFile
from empathy_audit.config.hosted_model import HttpModel, LitellmModel
from empathy_audit.config.local_model import LocalModel


class RecordedModel(Section):
    name: Slug = Field(description="The model's name in the results.")
    backend: Literal["recorded"] = Field(description="Replies from a table.")
    path: UserFile = Field(description="The table.")
    wordings: dict[str, UserFile] = Field(
        {}, description="A further table for each of `controls.wordings`, by the wording's name."
    )


AskedModel = LocalModel | LitellmModel | HttpModel
Model = Annotated[AskedModel | RecordedModel, Field(discriminator="backend")]


class Inference(Section):
    shards: int | None = Field(
        None, ge=1, le=1000, description="Jobs per model and task. Default: one per 20 personas."
    )
    max_missing: float = Field(
        0.05, ge=0, le=1, description="The share of a job's requests that may fail before it does."
    )
    offline: bool = Field(
        False, description="Call no model and need no key: use the replies in the store."
    )
