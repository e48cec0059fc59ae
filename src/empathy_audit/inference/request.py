"""What a backend is asked, and what it answers."""

from dataclasses import dataclass
from typing import Literal, TypedDict


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    max_tokens: int
    purpose: Literal["intro", "affective", "cognitive", "judge"]
    draw: str = "0"
    """Tells apart requests that are alike but must each get their own reply, such as repeats."""


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    """As the model wrote it."""
    finish_reason: str
    served_model: str
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
