"""Store keys: digests of everything that decides a reply. They must never change."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from empathy_audit.config.hosted_model import HttpModel, PythonModel
from empathy_audit.config.local_model import LocalModel
from empathy_audit.config.models import AskedModel
from empathy_audit.hashing import digest
from empathy_audit.inference.local import backend as local
from empathy_audit.inference.request import Request


class Step(NamedTuple):
    """A request and its place in the store."""

    part: str
    key: str
    request: Request
    calls_left: int = 1
    """The calls that its conversation still needs, this one included."""
    attempt: int = 0
    """How often a stateful chatbot's conversation was begun and broken off before."""
    former_key: str | None = None
    """Its key under `reasoning.former_text`, if that gives the conversation a different history."""

    @property
    def by_user(self) -> bool:
        """Whether it goes to the simulated user's model. Its `calls_left` are then the bot's."""
        return self.request.purpose == "user"


def identity(model: AskedModel) -> dict[str, Any]:
    """The model's part of every key.

    Unset values are left out, so that adding a config option keeps old keys valid.
    """
    known: dict[str, Any] = {
        "backend": model.backend,
        "model": model.model,
        "release": model.release,
        "temperature": None if model.temperature is None else float(model.temperature),
    }
    if isinstance(model, LocalModel):
        known |= local.identity(model)
    elif isinstance(model, PythonModel):
        known |= {"model": model.model or Path(model.function).name, "build": model.build}
    else:
        known |= {"url": model.url and model.url.rstrip("/"), "params": model.params}
    if isinstance(model, HttpModel):
        known |= model.model_dump(
            include={"request", "reply_path", "memory", "session_path", "session_url"}
        )
    return {key: value for key, value in known.items() if value not in (None, "", {})}


def folder_name(known: dict[str, Any]) -> str:
    """A model's folder in the store, from its identity."""
    label = re.sub(r"[^a-z0-9.]+", "-", known.get("model", "").lower())[-60:].strip("-.")
    return f"{label or 'chatbot'}-{digest(known, 12)}"


def request_key(model_digest: str, request: Request) -> str:
    return digest([model_digest, request.messages, request.max_tokens, request.draw], 32)
