"""The bodies of OpenAI's chat completions, which most servers and the batch API share."""

import json
from typing import Any

from empathy_audit.config.hosted_model import HttpModel, LitellmModel
from empathy_audit.inference.hosted.decoding import storable
from empathy_audit.inference.hosted.protocols.kinds import is_reasoning
from empathy_audit.inference.request import Reply, Request
from empathy_audit.inference.status import REFUSED


def request_body(model: HttpModel | LitellmModel, request: Request) -> dict[str, Any]:
    body = {"model": model.model, "messages": request.messages, **model.params}
    if "max_completion_tokens" not in body:
        body["max_tokens"] = request.max_tokens
    if model.temperature is not None:
        body["temperature"] = model.temperature
    if request.schema:
        schema = {"name": "verdict", "strict": True, "schema": json.loads(request.schema)}
        body.setdefault("response_format", {"type": "json_schema", "json_schema": schema})
    if isinstance(model, HttpModel) and model.stream:
        body["stream"] = True
        if body.setdefault("stream_options", {"include_usage": True}) is None:
            del body["stream_options"]
    return body


def parse_reply(response: Any) -> Reply:
    """A completion, or one chunk of a stream. Raises LookupError if it is neither."""
    try:
        choice = response["choices"][0]
        reason = label(choice.get("finish_reason"))
        message = choice.get("message") or choice.get("delta") or {}
        if not (reason or {"message", "delta", "text"} & choice.keys()):
            raise KeyError
        text = content_text(message.get("content") if message else choice.get("text"))
        if not text and message.get("refusal"):
            text, reason = content_text(message["refusal"]), REFUSED
        return Reply(text, reason, label(response.get("model")), *usage(response))
    except (AttributeError, TypeError, RecursionError):
        raise LookupError from None


def content_text(content: Any) -> str:
    """Text, a part or a list of parts, without those that are reasoning or no text at all."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list):
        return "".join(map(content_text, content))
    if type(content) in (int, float):
        return str(content)
    if isinstance(content, dict):
        if is_reasoning(content):
            return ""
        for field in ("text", "refusal", "value"):
            if field in content:
                return content_text(content[field])
        if any(word in label(content.get("type")) for word in ("image", "audio", "tool", "refer")):
            return ""
    raise LookupError


def label(value: object) -> str:
    return storable(value[:200]) if isinstance(value, str) else ""


def count(value: object) -> int | None:
    """A number of tokens, if it can be one."""
    if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 10:
        return int(value)
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e9:
        return int(value)
    return None


def usage(response: Any) -> tuple[int | None, int | None]:
    counts = response.get("usage") if isinstance(response, dict) else None
    if not isinstance(counts, dict):
        return None, None
    prompt = count(counts.get("prompt_tokens", counts.get("input_tokens")))
    completion = count(counts.get("completion_tokens", counts.get("output_tokens")))
    if not prompt and not completion:
        # Some servers fill in zeros, which would make every call free.
        return None, None
    if prompt is not None and (total := count(counts.get("total_tokens"))):
        # Some providers bill reasoning tokens that they count in the total only.
        completion = max(completion or 0, total - prompt)
    return prompt, completion
