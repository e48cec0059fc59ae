"""The `http` backend."""

import ipaddress
import logging
import re
import resource
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any
from urllib.parse import quote, urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import orjson

from empathy_audit.config.hosted_model import HttpModel, slots_in
from empathy_audit.inference.hosted.credentials import from_environment
from empathy_audit.inference.hosted.decoding import excerpt
from empathy_audit.inference.hosted.error_classes import reply_or_fault
from empathy_audit.inference.hosted.events import is_event_stream
from empathy_audit.inference.hosted.faults import (
    Fatal,
    NoText,
    Overloaded,
    Transient,
    Unreachable,
    Unreadable,
    Unsure,
    timed_out,
)
from empathy_audit.inference.hosted.listening import Listener
from empathy_audit.inference.hosted.openai_format import request_body
from empathy_audit.inference.hosted.responses import read_response
from empathy_audit.inference.hosted.sessions import Session, ids_at
from empathy_audit.inference.hosted.streams import Shape
from empathy_audit.inference.hosted.template import NOT_YET, fill_slots, render
from empathy_audit.inference.request import Reply, Request
from empathy_audit.inference.status import UNMARKED, is_bad_end
from empathy_audit.secrecy import VARIABLE

log = logging.getLogger(__name__)

_CHAT = "/chat/completions"
# If this many responses have nothing at `reply_path`, and none has had text there, the path must be
# wrong.
_MAX_MISSES = 5
_IF_UNSURE = (
    "Set `reply_path` to a field that only the reply has, ask the bot not to stream, or read its "
    "stream in a `python` function (as it is, such replies will be `missing`)"
)


class HttpClient:
    def __init__(self, model: HttpModel, saw_end_event: Callable[[], None] = lambda: None) -> None:
        self._model, self._shape, self._saw_end_event = model, Shape.of(model), saw_end_event
        self._sends_id, self._sends_history = model.sends_id, model.sends_history
        self._url = model.url if model.request else self.endpoint(_CHAT)
        self._proxy = _proxy_for(model.url)
        self._headers = {
            name: self._with_variables(value)
            for name, value in model.headers.items()
            if not slots_in(value)
        }
        if model.api_key_env:
            self._headers["Authorization"] = f"Bearer {from_environment(model.api_key_env, model)}"
        self._json = {"Content-Type": "application/json"}
        if model.stream:
            self._json["Accept"] = "text/event-stream, application/json"
        self._found, self._misses, self._remembers = False, 0, False
        self._listener, self._was_unsure = Listener(self._shape), False
        _allow_sockets(model.concurrency)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=model.timeout, sock_connect=10),
            # A shared jar would carry one persona's conversation into another's.
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    def endpoint(self, path: str) -> str:
        base = urlsplit(self._model.url)
        return base._replace(path=base.path.rstrip("/").removesuffix(_CHAT) + path).geturl()

    async def close(self) -> None:
        await self._session.close()

    @asynccontextmanager
    async def open(
        self, method: str, url: str, **options: Any
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        options["headers"] = {**self._headers, **options.get("headers", {})}
        try:
            # A redirect would take the key somewhere that the user did not name.
            async with self._session.request(
                method, url, proxy=self._proxy, allow_redirects=False, **options
            ) as response:
                yield response
        except aiohttp.ClientHttpProxyError as error:
            if error.status == 407:
                reply_or_fault(error.status, error.message, {})
            raise Unreachable(f"the proxy answered {error.status} {error.message}") from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise Unreachable(str(error)) from None
        except aiohttp.InvalidURL:
            raise Fatal("an address is not valid", "Check `url` and HTTPS_PROXY") from None
        except TimeoutError:
            raise timed_out(self._model.timeout) from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            raise Transient(f"the connection failed: {error}") from None

    async def body_of(self, response: aiohttp.ClientResponse) -> bytes:
        return await self._listener.body_of(response)

    async def send(
        self, request: Request, session: Session | None, keep: Callable[[bytes], None]
    ) -> Reply:
        model, url, headers = self._model, self._url, self._json
        conversation_id: object = ""
        if session:
            await self._begin(session, request)
            conversation_id = session.own_id
            if model.session_path:
                conversation_id = NOT_YET if session.given_id is None else session.given_id
            url, headers = self._addressed(session, conversation_id)
        carried = session and (session.cookie_header or session.given_id is not None)
        sent = (
            render(model, request, conversation_id)
            if model.request
            else request_body(model, request)
        )
        async with self.open("POST", url, data=orjson.dumps(sent), headers=headers) as response:
            body = await self.body_of(response)
        if not 200 <= response.status < 300:
            if session and session.turns and response.status in (404, 410):
                raise Overloaded(f"the session is gone: HTTP {response.status}: {excerpt(body)}")
            return reply_or_fault(response.status, excerpt(body), response.headers, request)
        keep(body)
        reply = self._read_new(request, body, response)
        if session:
            self._remember(session, response, body)
            session.turns += 1
            return replace(reply, session="kept") if carried else reply
        return replace(reply, session="offered") if "Set-Cookie" in response.headers else reply

    async def read(self, request: Request, body: bytes) -> Reply:
        try:
            return self._read(self._shape, request, body)
        except Unsure:
            self._was_unsure = True
            raise

    def _read_new(self, request: Request, body: bytes, response: aiohttp.ClientResponse) -> Reply:
        shape = self._shape
        if shape.own and response.content_type == "text/plain" and response.content_length is None:
            shape = shape._replace(stream=True)
        try:
            return self._read(shape, request, body)
        except Unsure as fault:
            if self._was_unsure:
                # An earlier run stopped to show such a stream, and the user has chosen to go on.
                raise
            raise Fatal(str(fault), _IF_UNSURE, billed=True) from None

    def _read(self, shape: Shape, request: Request, body: bytes) -> Reply:
        try:
            reply = read_response(shape, body, request)
        except Unsure:
            raise
        except (NoText, Unreadable) as fault:
            self._misses += 1
            hopeless = not self._found and self._misses > min(_MAX_MISSES, self._model.retries)
            if not (shape.own and hopeless):
                raise
            raise Fatal(str(fault), "Set `reply_path` to where the reply is", billed=True) from None
        self._found = True
        reason = reply.finish_reason
        if is_event_stream(body) and reason not in ("", UNMARKED) and not is_bad_end(reason):
            self._saw_end_event()
        return reply

    async def _begin(self, session: Session, request: Request) -> None:
        """Open the session if needed, and check that the chatbot can link a later turn to the
        earlier ones.
        """
        model = self._model
        if model.session_url and not session.opened:
            async with self.open("POST", model.session_url, json={}) as response:
                body = await self.body_of(response)
            if not 200 <= response.status < 300:
                reply_or_fault(response.status, f"`session_url`: {excerpt(body)}", response.headers)
            self._remember(session, response, body)
            session.opened = True
        if not (session.turns or session.opened):
            return
        if model.session_path and session.given_id is None:
            cause = f"the chatbot handed out no id at `{model.session_path}`"
            remedy = "Set `session_path` to where the id is"
        elif not (self._sends_history or self._sends_id or session.cookie_header):
            cause = "its `request` sends one message with no memory of earlier turns, nor a cookie"
            remedy = 'Add "{conversation_id}" or "{messages}" to it, or use `delivery: inline`'
        else:
            self._remembers = True
            return
        raise Overloaded(cause) if self._remembers else Fatal(cause, remedy)

    def _remember(self, session: Session, response: aiohttp.ClientResponse, body: bytes) -> None:
        session.take_cookies(response.headers.getall("Set-Cookie", ()))
        if path := self._model.session_path:
            session.take_id(path, body, response.headers)
        elif not session.turns and not self._remembers:
            for name, slot in (self._model.request or {}).items():
                named = re.search("session|conversation|thread|chat", name, re.IGNORECASE)
                theirs = named and slots_in(slot) == {"conversation_id"} and ids_at(name, body)
                if theirs and session.own_id not in str(theirs[0]):
                    self._remembers = True
                    log.warning(
                        f"`{self._model.name}` answers with a `{name}` of its own. If it remembers "
                        f"by that one, set `session_path: {name}`, or it never hears turn 1."
                    )

    def _addressed(self, session: Session, conversation_id: object) -> tuple[str, dict[str, str]]:
        known = conversation_id is not NOT_YET
        text = str(conversation_id) if known else ""
        url = fill_slots(self._url, {"conversation_id": quote(text, safe="")})
        if not known and self._url.endswith("/{conversation_id}"):
            url = url.removesuffix("/")
        own = {
            name: self._with_id(value, text)
            for name, value in self._model.headers.items()
            if known and slots_in(value)
        }
        if cookies := session.cookie_header:
            fixed = {name.lower(): name for name in {**self._headers, **own}}.get(
                "cookie", "Cookie"
            )
            own[fixed] = "; ".join(filter(None, [{**self._headers, **own}.get(fixed), cookies]))
        return url, self._json | own

    def _with_id(self, value: str, conversation_id: str) -> str:
        # Fill in variables first, so that an id like `${KEY}` is never read from the environment.
        marked = fill_slots(value, {"conversation_id": "\0"})
        return self._with_variables(marked).replace("\0", conversation_id)

    def _with_variables(self, value: str) -> str:
        return VARIABLE.sub(lambda match: from_environment(match[1], self._model), value)


def _proxy_for(url: str) -> str | None:
    """The proxy for a URL. It is looked up once, because aiohttp's `trust_env` would use a thread
    per call.
    """
    parts = urlsplit(url)
    host = parts.hostname or ""
    return None if _is_this_machine(host) or proxy_bypass(host) else getproxies().get(parts.scheme)


def _is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _allow_sockets(count: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count + 256:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (count + 256, hard))
