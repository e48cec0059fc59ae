"""What a backend is asked, and what it answers."""

from dataclasses import dataclass
from typing import Literal, TypedDict

Purpose = Literal["intro", "affective", "cognitive", "choice", "judge", "rubrics", "user"]


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    max_tokens: int
    purpose: Purpose
    draw: str = "0"
    """Distinguishes identical requests that must each get their own reply, such as repeats."""
    schema: str = ""
    """A JSON schema for the answer, for backends that can enforce one.

    The messages ask for the same format, so the schema is not part of the store key.
    """

    @property
    def prompt_tokens(self) -> int:
        """An estimate for English: four characters to a token, and four tokens to a turn."""
        return sum(len(each["content"]) // 4 + 4 for each in self.messages) + len(self.schema) // 4

    @property
    def most_prompt_tokens(self) -> int:
        """A high estimate: outside ASCII, a byte can be a token."""
        total = len(self.schema) // 3
        for message in self.messages:
            text = message["content"]
            plain = len(text) if text.isascii() else len(text.encode("ascii", "ignore"))
            total += plain // 3 + 8 + (plain < len(text) and len(text.encode()) - plain)
        return total


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    """As the model wrote it."""
    finish_reason: str
    """In the provider's own words."""
    served_model: str
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    session: Literal["kept", "offered"] | None = None
    """`kept` if the request carried a cookie or id from the chatbot.

    `offered` if the chatbot set a cookie that was not used.
    """
