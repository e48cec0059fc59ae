"""The `litellm` backend, with litellm's own retries off and its rewording of responses undone."""

import gc
import logging
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import orjson

from empathy_audit.config.hosted_model import LitellmModel
from empathy_audit.inference.hosted.credentials import from_environment
from empathy_audit.inference.hosted.faults import (
    Fatal,
    Fault,
    TimedOut,
    Transient,
    Unreachable,
    reply_or_fault,
)
from empathy_audit.inference.hosted.openai_format import parse_reply, request_body, usage
from empathy_audit.inference.request import Reply, Request

_NO_KEY = re.compile(
    r"missing.{0,30}(credentials|api key)|api_key.{0,30}must be set", re.IGNORECASE
)


class LitellmClient:
    def __init__(self, model: LitellmModel) -> None:
        self._model = model
        key = model.api_key_env and from_environment(model.api_key_env, model)
        # Or the import fetches a price list, and can hang.
        os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
        import litellm

        litellm.suppress_debug_info = True
        # Its log lines can quote a key. Every fault reaches ours, scrubbed.
        logging.getLogger("LiteLLM").disabled = True
        self._litellm = litellm
        if model.url and not key and litellm.validate_environment(model.model)["missing_keys"]:
            # A server of one's own may need no key, but litellm insists on one.
            key = "none"
        self._options = {
            "api_base": model.url,
            "api_key": key,
            "timeout": model.timeout,
            "num_retries": 0,
            "max_retries": 0,
        }
        # Scanning the objects of litellm's modules again and again takes about 7% of a call's CPU.
        self._thresholds = gc.get_threshold()
        gc.freeze()
        gc.set_threshold(20_000)

    async def close(self) -> None:
        gc.set_threshold(*self._thresholds)
        gc.unfreeze()
        await self._litellm.close_litellm_async_clients()

    async def send(self, request: Request, conversation_id: str) -> Reply:
        body = request_body(self._model, request)
        # Copied, since some routes edit the messages in place.
        body["messages"] = [dict(message) for message in request.messages]
        received: list[Any] = []

        def keep_response(details: dict[str, Any]) -> None:
            if details.get("log_event_type") == "post_api_call":
                received.append(details.get("original_response"))

        try:
            response = await self._litellm.acompletion(
                **body, **self._options, logger_fn=keep_response
            )
        except Exception as error:  # Each route raises its own kinds, and some raise KeyError.
            return self._explain(error)
        return _reply(response, received[-1] if received else None)

    def _explain(self, error: Exception) -> Reply:
        """Classify by what the server did, which litellm's outermost exception often hides."""
        cause = str(error).partition("\nTraceback")[0]
        # By name: litellm's routes use several HTTP libraries with like-named errors.
        kinds = {type(each).__name__: each for each in _causes(error)}
        if "HTTPStatusError" in kinds:
            response = kinds["HTTPStatusError"].response
            return reply_or_fault(response.status_code, response.text, response.headers)
        if connect := kinds.get("ConnectError") or kinds.get("ConnectTimeout"):
            raise Unreachable(f"cannot connect: {connect}") from None
        if "Timeout" in kinds:
            raise TimedOut(f"no reply within the `timeout` of {self._model.timeout:g} s") from None
        if _NO_KEY.search(cause):
            raise Fatal(cause, "Export the provider's key, or name its variable in `api_key_env`")
        if "Provider NOT provided" in cause:
            raise Fatal(cause, "Begin `model` with its provider, as in `openai/gpt-4o-mini`")
        status = getattr(error, "status_code", 500)
        if status == 422:
            # Not the server's own status, but the Gemini route's word for an unreadable 200.
            raise Transient(f"the response could not be read: {cause}") from None
        return reply_or_fault(status, cause, getattr(error, "litellm_response_headers", None) or {})


def _causes(error: BaseException | None) -> Iterator[Any]:
    for _ in range(10):
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__


def _reply(response: Any, received: Any) -> Reply:
    if not response.choices:
        raise Transient("the response holds no reply")
    choice = response.choices[0]
    fields = getattr(choice, "provider_specific_fields", None) or {}
    counts = getattr(response, "usage", None)
    reply = Reply(
        # Half an emoji is valid to litellm, but cannot be stored.
        (choice.message.content or "").encode(errors="replace").decode(),
        fields.get("native_finish_reason") or choice.finish_reason,
        response.model or "",
        # litellm reports usage that the server left out as zero, which would make calls free.
        *usage({"usage": dict(counts) if counts and counts.total_tokens else None}),
    )
    with suppress(ValueError, TypeError, KeyError, Fault):
        native = orjson.loads(received)
        if "choices" in native:
            # litellm cuts think tags out of the text, and the store keeps the raw reply.
            raw = parse_reply(native)
            return replace(reply, text=raw.text, finish_reason=raw.finish_reason)
        # The Anthropic route turns an unknown reason into `stop`, and leaves no trace of it.
        return replace(reply, finish_reason=str(native["stop_reason"] or reply.finish_reason))
    return reply
