"""A `models` entry that runs on this machine."""

from typing import Literal

from pydantic import Field

from empathy_audit.config.called_model import CalledModel

Precision = Literal["bfloat16", "float32", "float16", "int8"]


class LocalModel(CalledModel):
    backend: Literal["local"] = Field(description="A Hugging Face model, run here.")
    revision: str | None = Field(
        None, description="The commit, tag or branch on Hugging Face. A commit cannot drift."
    )
    precision: Precision = Field(
        "bfloat16",
        description="`bfloat16`, `float32`, `float16`, or `int8` (quantised, on a CPU). It "
        "changes replies, so each precision has its own in the store.",
    )
    answer_start: str = Field(
        "Emotion: You felt very",
        description="Text that begins each affective answer, for the model to continue. Small "
        'models need it to name an emotion; `""` turns it off.',
    )
    batch_size: int = Field(
        64, ge=1, le=4096, description="Replies written at once. Lower it to save memory."
    )
    mem_mb: int = Field(6000, ge=1, description="Memory that each of its jobs asks for, in MB.")
