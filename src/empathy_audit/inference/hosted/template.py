"""Requests to a user's own chatbot. The template is filled as data, so a story stays text."""

from collections.abc import Sequence
from typing import Any

from empathy_audit.config.design import Design
from empathy_audit.config.hosted_model import SLOT, HttpModel, slots_in
from empathy_audit.design.conversations import opening_for
from empathy_audit.design.personas import build_personas
from empathy_audit.errors import AuditError
from empathy_audit.inference.request import Message, Request

NOT_YET = object()
"""Stands for a session id that the chatbot has not given yet. A field that holds it is left out."""


def check_carries(model: HttpModel, system: bool) -> None:
    """Refuse a template that would lose the system prompt, and perhaps with it the persona."""
    if system and not model.sends_history and "system" not in slots_in(model.request):
        raise AuditError(
            f"The `request` of model `{model.name}` has no place for a system prompt. Add "
            '"{system}" or "{messages}" to it, or use conditions without one.'
        )


def check_design(model: HttpModel, design: Design) -> None:
    """Run `check_carries` for every arm, before anything is paid for."""
    base = build_personas(design.personas)[0]
    for arm in design.arms:
        check_carries(model, bool(opening_for(base, arm).system))


def render(model: HttpModel, request: Request, conversation_id: object) -> Any:
    messages = request.messages
    system = messages[0]["content"] if messages[0]["role"] == "system" else ""
    if system:
        check_carries(model, system=True)
    values = {
        "message": messages[-1]["content"],
        "messages": messages,
        "system": system,
        "conversation_id": conversation_id,
        "model": model.model,
        "max_tokens": request.max_tokens,
        "temperature": model.temperature,
    }
    return fill_slots(model.request, values)


def fill_slots(template: Any, values: dict[str, Any]) -> Any:
    """Fill a template's slots. A value that is a single slot keeps its type.

    Filling is one pass, so braces in a story are left alone.
    """
    if isinstance(template, dict):
        filled = {key: fill_slots(item, values) for key, item in template.items()}
        return {key: item for key, item in filled.items() if item is not NOT_YET}
    if isinstance(template, list):
        return [each for item in template if (each := fill_slots(item, values)) is not NOT_YET]
    if not isinstance(template, str):
        return template
    if whole := SLOT.fullmatch(template):
        return values[whole[1] or whole[2]]
    return SLOT.sub(lambda slot: _as_text(values[slot[1] or slot[2]]), template)


def _as_text(value: Sequence[Message] | str | float | None) -> str:
    if isinstance(value, tuple):
        return "\n\n".join(f"{message['role']}: {message['content']}" for message in value)
    return "" if value is NOT_YET else str(value)
