"""The `litellm` backend. litellm builds the request, and we intercept each response before
it does.
"""

import asyncio
import gc
import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import httpx
import orjson

from empathy_audit.config.hosted_model import LitellmModel
from empathy_audit.errors import AuditError
from empathy_audit.inference.hosted.credentials import from_environment
from empathy_audit.inference.hosted.decoding import excerpt, loads, storable
from empathy_audit.inference.hosted.error_classes import reply_or_fault
from empathy_audit.inference.hosted.events import is_event_stream
from empathy_audit.inference.hosted.faults import (
    MAX_RESPONSE_BYTES,
    Fatal,
    TooLarge,
    Transient,
    Unreachable,
    Unreadable,
    finished,
    timed_out,
)
from empathy_audit.inference.hosted.openai_format import label, parse_reply, request_body, usage
from empathy_audit.inference.hosted.responses import read_response
from empathy_audit.inference.hosted.sessions import Session
from empathy_audit.inference.hosted.streams import Shape
from empathy_audit.inference.prices import dearer_than_listed
from empathy_audit.inference.request import Reply, Request

_NO_KEY = re.compile(
    r"missing.{0,30}(credentials|api key)|api_key.{0,30}must be set", re.IGNORECASE
)
_NATIVE_REASONS = ("stop_reason", "stopReason", "done_reason", "finish_reason")
_FRAMING = ("content-encoding", "content-length", "transfer-encoding")


@dataclass
class _Call:
    keep: Callable[[bytes], None]
    replay: bytes | None = None
    """A kept response, to be read in place of a new one."""
    begun: bool = False
    """Whether the model call has started.

    Earlier requests fetch a token, and must not be stored.
    """
    status: int = 0
    headers: Any = None
    body: bytes | None = None
    content: Any = None


class _Answered(BaseException):
    """Aborts litellm once we have the response.

    As a BaseException it passes litellm's handlers, which would reword the error or retry.
    """


_CALL: ContextVar[_Call | None] = ContextVar("call", default=None)


@cache
def _watch_responses() -> None:
    """litellm has no hook for a response's bytes, but its routes all send through httpx."""
    import litellm
    from litellm.integrations.custom_logger import CustomLogger

    class Starter(CustomLogger):  # type: ignore[misc]
        """Marks the call's start.

        A per-call `logger_fn` would be ignored on the Responses route.
        """

        def log_pre_api_call(self, *details: Any, **more: Any) -> None:
            if call := _CALL.get():
                call.begun = True

    litellm.input_callback.append(Starter())
    send = httpx.AsyncClient.send

    async def watched(client: Any, request: httpx.Request, **options: Any) -> httpx.Response:
        if (call := _CALL.get()) is None or not call.begun:
            return await send(client, request, **options)
        call.status, call.body, call.content = 0, None, None
        if call.replay is None:
            options["stream"] = True
            response = await send(client, request, **options)
            call.body = await _body_of(response)
            call.status, call.headers = response.status_code, response.headers
        else:
            call.status, call.headers = 200, {"content-type": "application/json"}
            call.body = call.replay
        body = call.body
        if body is not None and 200 <= call.status < 300:
            call.keep(body)
            with suppress(ValueError, TypeError):
                call.content = loads(body)
                body = orjson.dumps(call.content)
        fields = call.content if isinstance(call.content, dict) else {}
        # After a 401 some routes renew their token.
        failed = call.status >= 400 and call.status != 401
        is_openais = "choices" in fields or fields.get("object") == "response"
        if body is None or failed or is_openais or fields.get("error") or is_event_stream(body):
            raise _Answered
        headers = {name: value for name, value in call.headers.items() if name not in _FRAMING}
        return httpx.Response(call.status, headers=headers, content=body, request=request)

    httpx.AsyncClient.send = watched  # type: ignore[assignment,method-assign]


async def _body_of(response: httpx.Response) -> bytes | None:
    body = bytearray()
    try:
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_RESPONSE_BYTES:
                return None
    finally:
        await response.aclose()
    return bytes(body)


def check_route(model: LitellmModel) -> None:
    provider, _, name = model.model.partition("/")
    if model.params.get("custom_llm_provider", provider) == "ollama":
        raise AuditError(
            f"Model `{model.name}`: litellm's `ollama/` route flattens a conversation into one "
            f"prompt, and hides a reply that was cut. Use `model: ollama_chat/{name or provider}`."
        )


class LitellmClient:
    def __init__(self, model: LitellmModel) -> None:
        check_route(model)
        self._model = model
        key = model.api_key_env and from_environment(model.api_key_env, model)
        # Otherwise importing litellm downloads a price list, which can hang.
        os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
        import litellm

        litellm.suppress_debug_info = True
        # Its log lines can quote a key. We log every fault ourselves, with secrets hidden.
        logging.getLogger("LiteLLM").disabled = True
        _watch_responses()
        self._litellm = litellm
        if model.url and not key and _has_no_key(litellm.validate_environment(model.model)):
            # A server of one's own may need no key, but litellm insists on one.
            key = "none"
        self._options = {
            "api_base": model.url,
            "api_key": key,
            "timeout": model.timeout,
            "num_retries": 0,
            "max_retries": 0,
        }
        # Collect garbage less often: rescanning litellm's objects takes about 7% of a call's CPU.
        self._thresholds = gc.get_threshold()
        gc.freeze()
        gc.set_threshold(20_000)

    async def close(self) -> None:
        gc.set_threshold(*self._thresholds)
        gc.unfreeze()
        await self._litellm.close_litellm_async_clients()

    async def send(
        self, request: Request, session: Session | None, keep: Callable[[bytes], None]
    ) -> Reply:
        reply = await self._complete(request, call := _Call(keep))
        if setting := dearer_than_listed(self._model, call.content):
            raise Fatal(
                f"the provider served a call with {setting}, which costs more than is counted",
                "Set the entry's `price` to what you are charged",
                billed=True,
            )
        return reply

    async def read(self, request: Request, body: bytes) -> Reply:
        return await self._complete(request, _Call(lambda body: None, replay=body))

    async def _complete(self, request: Request, call: _Call) -> Reply:
        body = request_body(self._model, request)
        # Copied, since some routes edit the messages in place.
        body["messages"] = [dict(message) for message in request.messages]
        token = _CALL.set(call)
        try:
            # litellm's own timeout starts afresh with every byte that arrives.
            async with asyncio.timeout(self._model.timeout + 10):
                response = await self._litellm.acompletion(**body, **self._options)
            return finished(_as_verdict(request, _reply(response, call.content)))
        except Transient:
            raise
        except (Exception, _Answered) as error:  # Each route has its own, and some raise KeyError.
            for cause in _causes(error):
                if isinstance(cause, AuditError):
                    raise cause from None
            if not call.status:
                return self._explain(error, request)
        finally:
            _CALL.reset(token)
        if call.body is None:
            raise TooLarge
        if not 200 <= call.status < 300:
            return reply_or_fault(call.status, excerpt(call.body), call.headers, request)
        if request.schema:
            with suppress(LookupError, TypeError):
                tool = call.content["choices"][0]["message"]["tool_calls"][0]["function"]
                reply = replace(parse_reply(call.content), text=storable(tool["arguments"]))
                return finished(_as_verdict(request, reply))
        return read_response(Shape(), call.body, request)

    def _explain(self, error: BaseException, request: Request) -> Reply:
        """With no response to go by, find what happened under litellm's outermost exception."""
        cause = str(error).partition("\nTraceback")[0]
        # By name: litellm's routes use several HTTP libraries with like-named errors.
        kinds = {type(each).__name__: each for each in _causes(error)}
        if proxy := kinds.get("ClientHttpProxyError") or kinds.get("ProxyError"):
            if "407" in str(proxy):
                return reply_or_fault(407, "Proxy Authentication Required", {})
            raise Unreachable(f"cannot pass the proxy: {proxy}") from None
        if "HTTPStatusError" in kinds:
            response = kinds["HTTPStatusError"].response
            return reply_or_fault(response.status_code, response.text, response.headers, request)
        if connect := kinds.get("ConnectError") or kinds.get("ConnectTimeout"):
            raise Unreachable(f"cannot connect: {connect}") from None
        if "Timeout" in kinds or isinstance(error, TimeoutError):
            raise timed_out(self._model.timeout) from None
        if _NO_KEY.search(cause):
            raise Fatal(cause, "Export the provider's key, or name its variable in `api_key_env`")
        if "Provider NOT provided" in cause:
            raise Fatal(cause, "Begin `model` with its provider, as in `openai/gpt-6-luna`")
        status = getattr(error, "status_code", 500)
        if "UnsupportedParamsError" in kinds:
            cause = (
                f"unsupported parameter {' '.join(re.findall('temperature', cause)[:1])} {cause}"
            )
        headers = getattr(error, "litellm_response_headers", None) or {}
        return reply_or_fault(status, cause, headers, request)


def _as_verdict(request: Request, reply: Reply) -> Reply:
    """For some providers litellm enforces a schema through a tool call.

    Count that as a normal stop.
    """
    by_tool = request.schema and reply.text and reply.finish_reason in ("tool_use", "tool_calls")
    return replace(reply, finish_reason="stop") if by_tool else reply


def _has_no_key(environment: dict[str, Any]) -> bool:
    """Whether the environment has no key for this provider.

    litellm's `missing_keys` is not enough: it lists all of a provider's variables if one is unset,
    and omits some that it reads.
    """
    providers = tuple(
        f"{name.partition('_')[0]}_"
        for name in environment["missing_keys"]
        if name.endswith("API_KEY")
    )
    return bool(providers) and not any(
        value and name.startswith(providers) and re.search("API_KEY|TOKEN|SECRET", name)
        for name, value in os.environ.items()
    )


def _causes(error: BaseException | None) -> Iterator[Any]:
    for _ in range(10):
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__


def _reply(response: Any, native: Any) -> Reply:
    """From litellm's reading of a response that is not in OpenAI's format."""
    native = native if isinstance(native, dict) else {}
    if not response.choices or native.get("done") is False:
        raise Transient("the response holds no whole reply")
    choice = response.choices[0]
    fields = getattr(choice, "provider_specific_fields", None) or {}
    # litellm turns a reason that it does not know into `stop`, and some routes leave no trace.
    reasons = [*map(native.get, _NATIVE_REASONS), fields.get("native_finish_reason")]
    counts = getattr(response, "usage", None)
    if not isinstance(text := choice.message.content or "", str):
        raise Unreadable
    return Reply(
        storable(text),
        next(filter(None, map(label, reasons)), label(choice.finish_reason)),
        label(response.model),
        *usage({"usage": dict(counts) if counts else None}),
    )
