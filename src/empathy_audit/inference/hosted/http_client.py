"""The `http` backend."""

import ipaddress
import resource
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import orjson

from empathy_audit.config.hosted_model import VARIABLE, HttpModel
from empathy_audit.inference.hosted.credentials import from_environment
from empathy_audit.inference.hosted.faults import (
    Fatal,
    TimedOut,
    Transient,
    Unreachable,
    reply_or_fault,
)
from empathy_audit.inference.hosted.openai_format import parse_reply, request_body, usage
from empathy_audit.inference.hosted.template import fill_slots, find_reply, render
from empathy_audit.inference.request import Reply, Request

_CHAT = "/chat/completions"
_JSON = {"Content-Type": "application/json"}
# Responses with no reply at `reply_path`, and none with one, after which the path must be wrong.
_MAX_MISSES = 5


class Response(NamedTuple):
    status: int
    body: bytes
    headers: Mapping[str, str]

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")

    def json(self) -> Any:
        try:
            return orjson.loads(self.body)
        except ValueError:
            raise Transient(f"HTTP {self.status}, but not JSON: {self.text}") from None


class HttpClient:
    def __init__(self, model: HttpModel) -> None:
        self._model = model
        self._stateful = model.stateful
        self._url = model.url if model.request else self.endpoint(_CHAT)
        self._proxy = _proxy_for(model.url)
        self._headers = self._with_variables(model.headers)
        if model.api_key_env:
            self._headers["Authorization"] = f"Bearer {from_environment(model.api_key_env, model)}"
        self._found, self._misses = False, 0
        _allow_sockets(model.concurrency)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=model.timeout, sock_connect=10),
            # A cookie could carry one persona's conversation into another's.
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    def endpoint(self, path: str) -> str:
        base = urlsplit(self._model.url)
        return base._replace(path=base.path.rstrip("/").removesuffix(_CHAT) + path).geturl()

    async def close(self) -> None:
        await self._session.close()

    async def fetch(self, method: str, url: str, **options: Any) -> Response:
        options["headers"] = {**self._headers, **options.get("headers", {})}
        try:
            # A redirect would take the key somewhere that the user did not name.
            async with self._session.request(
                method, url, proxy=self._proxy, allow_redirects=False, **options
            ) as response:
                return Response(response.status, await response.read(), response.headers)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise Unreachable(str(error)) from None
        except TimeoutError:
            raise TimedOut(f"no reply within the `timeout` of {self._model.timeout:g} s") from None
        except aiohttp.ClientError as error:
            raise Transient(f"the connection failed: {error}") from None

    async def send(self, request: Request, conversation_id: str) -> Reply:
        model, url, headers = self._model, self._url, _JSON
        if self._stateful:
            url, own = fill_slots([url, model.headers], {"conversation_id": conversation_id})
            headers = _JSON | self._with_variables(own)
        body = (
            render(model, request, conversation_id)
            if model.request
            else request_body(model, request)
        )
        response = await self.fetch("POST", url, data=orjson.dumps(body), headers=headers)
        if not 200 <= response.status < 300:
            return reply_or_fault(response.status, response.text, response.headers)
        if model.reply_path is None and model.request is None:
            return parse_reply(response.json())
        return self._own_reply(response)

    def _with_variables(self, headers: dict[str, str]) -> dict[str, str]:
        return {
            name: VARIABLE.sub(lambda match: from_environment(match[1], self._model), value)
            for name, value in headers.items()
        }

    def _own_reply(self, response: Response) -> Reply:
        content, path = response.json(), self._model.reply_path
        try:
            if path is None:
                find_reply(content, "choices.0.message.content")
                reply = parse_reply(content)
            else:
                served = content.get("model") if isinstance(content, dict) else None
                reply = Reply(find_reply(content, path), "", str(served or ""), *usage(content))
        except LookupError:
            self._misses += 1
            cause = f"no text at `{path or 'choices.0.message.content'}` in {response.text}"
            if not self._found and self._misses > min(_MAX_MISSES, self._model.retries):
                raise Fatal(cause, "Set `reply_path` to where the reply is") from None
            raise Transient(cause) from None
        self._found = True
        return reply


def _proxy_for(url: str) -> str | None:
    """Looked up once: aiohttp's `trust_env` would do it in a thread for every call."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    with suppress(ValueError):
        if host == "localhost" or ipaddress.ip_address(host).is_loopback:
            return None
    return None if proxy_bypass(host) else getproxies().get(parts.scheme)


def _allow_sockets(count: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count + 256:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (count + 256, hard))
