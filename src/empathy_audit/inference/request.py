"""What a backend is asked, and what it answers."""

from dataclasses import dataclass
from typing import Literal, TypedDict

Purpose = Literal["intro", "affective", "cognitive", "judge"]


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    max_tokens: int
    purpose: Purpose
    draw: str = "0"
    """Tells apart requests that are alike but must each get their own reply, such as repeats."""

    @property
    def prompt_tokens(self) -> int:
        """An estimate for English: four characters to a token, and four tokens to a turn."""
        return sum(len(message["content"]) // 4 + 4 for message in self.messages)


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    """As the model wrote it."""
    finish_reason: str
    """In the provider's own words."""
    served_model: str
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
