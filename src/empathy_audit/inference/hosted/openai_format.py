"""The bodies of OpenAI's chat completions, which most servers and the batch API share."""

from typing import Any

from empathy_audit.config.hosted_model import HostedModel
from empathy_audit.inference.hosted.faults import Transient, reply_or_fault
from empathy_audit.inference.request import Reply, Request
from empathy_audit.inference.status import REFUSED


def request_body(model: HostedModel, request: Request) -> dict[str, Any]:
    body = {"model": model.model, "messages": request.messages, **model.params}
    if "max_completion_tokens" not in body:
        body["max_tokens"] = request.max_tokens
    if model.temperature is not None:
        body["temperature"] = model.temperature
    return body


def parse_reply(response: Any) -> Reply:
    try:
        if not response.get("choices") and (error := response.get("error")):
            # Routers report an upstream failure inside a 200.
            code = error.get("code") if isinstance(error, dict) else None
            return reply_or_fault(code if isinstance(code, int) else 500, str(error), {})
        choice = response["choices"][0]
        reason = str(choice.get("finish_reason") or "")
        message = (choice.get("message") or {}) if reason else choice["message"]
        text = message.get("content") or ""
        if not isinstance(text, str):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        if not text and message.get("refusal"):
            text, reason = str(message["refusal"]), REFUSED
        return Reply(text, reason, str(response.get("model") or ""), *usage(response))
    except (AttributeError, LookupError, TypeError):
        raise Transient(f"the response is no chat completion: {response}") from None


def usage(response: Any) -> tuple[int | None, int | None]:
    counts = response.get("usage") if isinstance(response, dict) else None
    if not isinstance(counts, dict):
        return None, None
    prompt, completion, total = (
        count if isinstance(count := counts.get(f"{kind}_tokens"), int) else None
        for kind in ("prompt", "completion", "total")
    )
    if prompt is not None and completion is not None and total:
        # Some providers bill reasoning tokens that they count in the total only.
        completion = max(completion, total - prompt)
    return prompt, completion
