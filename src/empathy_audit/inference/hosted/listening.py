"""Reading a response's body, including a stream whose server never closes the connection."""

import asyncio
from time import monotonic

import aiohttp

from empathy_audit.inference.hosted.events import events, is_event_stream, opens_as_json
from empathy_audit.inference.hosted.faults import MAX_RESPONSE_BYTES, Fault, TooLarge
from empathy_audit.inference.hosted.protocols import kinds
from empathy_audit.inference.hosted.streams import Shape, is_idle, read_events

# After this much silence, a stream is checked, and closed if it holds `[DONE]` or `stream_end`.
LOOK_SECONDS = 0.5
# How long to wait after any other end event, which may end only one message while a tool runs.
PATIENCE_SECONDS = 30.0


class Listener:
    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self._stays_open = False
        """Whether this server has left a connection open after an end.

        If so, it is not waited for again.
        """

    async def body_of(self, response: aiohttp.ClientResponse) -> bytes:
        body, content = bytearray(), response.content
        watched = self._shape.stream or response.content_type == "text/event-stream"
        heard, since, looked_at, sure = 0, 0.0, 0, False
        try:
            while (chunk := await (_next(content) if watched else content.readany())) != b"":
                if chunk:
                    body += chunk
                    if len(body) > MAX_RESPONSE_BYTES:
                        raise TooLarge
                    continue
                if looked_at < len(body):
                    looked_at, before = len(body), heard
                    heard, sure = self._end_of(bytes(body))
                    since = since if heard == before else monotonic()
                if heard and not sure and monotonic() - since >= PATIENCE_SECONDS:
                    self._stays_open = True
                if heard and (sure or self._stays_open):
                    break
        except (TimeoutError, aiohttp.ClientError) as error:
            if not (watched and self._end_of(bytes(body))[0]):
                raise
            self._stays_open |= isinstance(error, TimeoutError)
        return bytes(body)

    def _end_of(self, body: bytes) -> tuple[int, bool]:
        """The number of events up to an end (0 without one), and whether that end is certainly
        final.
        """
        if not (is_event_stream(body) or opens_as_json(body)):
            return 0, False
        sent, marker = list(events(body)), self._shape.stream_end
        said = [each for each in sent if not is_idle(each)]
        if marker:
            sure = any(kinds.holds(each, marker) for each in sent)
        else:
            sure = bool(said) and kinds.is_sentinel(said[-1])
        if sure:
            return len(sent), True
        try:
            reading = read_events(sent, self._shape)
        except Fault:
            reading = None
        if reading is None:
            return len(said) if said and not marker and kinds.ends(said[-1]) else 0, False
        return len(said) if reading.ended and not reading.may_go_on else 0, False


async def _next(content: aiohttp.StreamReader) -> bytes | None:
    """The next bytes, or None after a silence."""
    try:
        async with asyncio.timeout(LOOK_SECONDS) as silence:
            return await content.readany()
    except TimeoutError:
        if silence.expired():
            return None
        raise
