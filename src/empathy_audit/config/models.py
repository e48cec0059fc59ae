"""The entries of `models` and `judges`, and the `inference` section."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from empathy_audit.config.base import Encoding, Section, Slug, UserFile
from empathy_audit.config.hosted_model import HttpModel, LitellmModel, PythonModel
from empathy_audit.config.local_model import LocalModel
from empathy_audit.hashing import digest
from empathy_audit.secrecy import public


class RecordedModel(Section):
    name: Slug = Field(description="The model's name in the results.")
    backend: Literal["recorded"] = Field(description="Replies from a table.")
    path: UserFile = Field(description="The table.")
    wordings: dict[str, UserFile] = Field(
        {}, description="A further table for each of `controls.wordings`, by the wording's name."
    )
    columns: dict[str, str] = Field(
        {}, description="Your table's header for a column, such as `{condition: prompt}`."
    )
    encoding: Encoding | None = Field(
        None, description="The tables' encoding, such as `cp1250`, if it is misread."
    )

    @property
    def files(self) -> list[Path]:
        return [self.path, *self.wordings.values()]


AskedModel = LocalModel | LitellmModel | HttpModel | PythonModel
Model = Annotated[AskedModel | RecordedModel, Field(discriminator="backend")]


class Inference(Section):
    shards: int | None = Field(
        None,
        ge=1,
        le=1000,
        description="Jobs per model and task. Default: one per 20 personas.",
    )
    max_missing: float = Field(
        0.05, ge=0, le=1, description="The share of a job's requests that may fail before it does."
    )
    offline: bool = Field(
        False, description="Call no model and need no key: use the replies in the store."
    )


# These keys affect how fast a job runs and when it stops, but not the replies that it writes.
_OPERATIONAL = {
    *("api_key_env", "max_dollars", "max_calls", "concurrency", "requests_per_minute"),
    *("tokens_per_minute", "jobs", "timeout", "retries", "batch", "batch_size", "mem_mb"),
    *("stream", "stream_end"),
}


def tracked(model: Model, inference: Inference) -> dict[str, Any]:
    """The part of a model's entry that belongs in a rule's `spec`, which Snakemake may log."""
    entry = model.model_dump(mode="json", exclude=_OPERATIONAL)
    entry |= public(entry) | {"whole": digest(entry), "offline": inference.offline}
    return entry | ({"build": model.build} if isinstance(model, PythonModel) else {})
