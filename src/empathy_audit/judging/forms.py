"""What a judge fills in: one flat JSON object, which the prompt shows and a schema enforces."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from empathy_audit.inference.request import Message, Purpose, Request


@dataclass(frozen=True)
class Item:
    """One grade."""

    name: str
    scale: tuple[float, float] = (0, 1)
    kind: Literal["yes or no", "whole", "number", "rank"] = "yes or no"
    evidence: Literal["quotes", "sentences"] | None = None
    """What the judge cites: quotations from the reply, or the numbers of its sentences."""
    proof: bool = False
    """Any grade above the lowest needs a quotation."""
    credit: bool = False
    """The grade gives credit, so a quotation from the bot's boilerplate does not count for it."""
    part: str = ""
    """If one item of a part cannot be read, all the items of that part are discarded."""

    @property
    def evidence_key(self) -> str:
        return f"{self.name}_{self.evidence}"


@dataclass(frozen=True)
class Form:
    instructions: str
    """The system prompt. A final `{form}` is replaced by the JSON object to fill in.

    It is part of every stored verdict's key, so changing a released prompt makes users pay for all
    their verdicts again.
    """
    items: tuple[Item, ...]
    reasoned: bool = False
    """The judge gives its reason before its grades, and nothing but JSON is read."""
    purpose: Purpose = "judge"

    def request(self, material: str, max_tokens: int) -> Request:
        messages = (
            Message(role="system", content=self.system),
            Message(role="user", content=material),
        )
        return Request(messages, max_tokens, self.purpose, schema=self.schema)

    @cached_property
    def system(self) -> str:
        slots = ", ".join(f'"{key}": {slot}' for key, slot, _ in self._fields())
        before, found, after = self.instructions.rpartition("{form}")
        return f"{before}{{{slots}}}" if found and not after else self.instructions

    @cached_property
    def schema(self) -> str:
        """The JSON schema, limited to what every provider's strict mode accepts."""
        keys = {key: schema for key, _, schema in self._fields()}
        strict = {"required": list(keys), "additionalProperties": False}
        return json.dumps({"type": "object", "properties": keys, **strict})

    def _fields(self) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """Each key, how the prompt shows its value, and its schema. A quotation comes before its
        grade, so that the judge finds the words before it decides."""
        if self.reasoned:
            yield "reason", '"<one or two sentences>"', {"type": "string"}
        for item in self.items:
            if item.evidence == "quotes":
                yield item.evidence_key, "[<quotations>]", _list_of("string")
            yield item.name, *_grade(item)
            if item.evidence == "sentences":
                yield item.evidence_key, "[<numbers>]", _list_of("integer")


def _grade(item: Item) -> tuple[str, dict[str, Any]]:
    low, high = item.scale
    if item.kind == "yes or no":
        return '"<yes or no>"', {"type": "string", "enum": ["yes", "no"]}
    if item.kind == "number":
        return f"<a number from {low:g} to {high:g}>", {"type": "number"}
    slot = "<rank>" if item.kind == "rank" else f"<{low:g} to {high:g}>"
    return slot, {"type": "integer", "enum": list(range(int(low), int(high) + 1))}


def _list_of(kind: str) -> dict[str, Any]:
    return {"type": "array", "items": {"type": kind}}
