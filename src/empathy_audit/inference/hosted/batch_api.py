"""The calls of the OpenAI-style batch API."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, TypeVar

import aiohttp

from empathy_audit.config.hosted_model import HttpModel
from empathy_audit.inference.hosted.decoding import excerpt, loads
from empathy_audit.inference.hosted.error_classes import reply_or_fault
from empathy_audit.inference.hosted.faults import (
    MAX_RESPONSE_BYTES,
    Fatal,
    Fault,
    Rejected,
    Transient,
    back_off,
)
from empathy_audit.inference.hosted.http_client import HttpClient

ENDPOINT = "/v1/chat/completions"
QUEUE_FULL = "token_limit_exceeded"

T = TypeVar("T")


class Gone(Fatal):
    """The provider no longer has a batch or its results."""


class QueueFull(Fault):
    pass


class BatchApi:
    def __init__(self, model: HttpModel, client: HttpClient) -> None:
        self._model, self._client = model, client
        # A file of 200 MB may take longer than one reply, so only a stall times out.
        self._timeout = aiohttp.ClientTimeout(sock_connect=10, sock_read=model.timeout)

    async def upload(self, content: bytes) -> str:
        async def send() -> str:
            form = aiohttp.FormData({"purpose": "batch"})
            form.add_field("file", content, filename="requests.jsonl")
            return str((await self._object("POST", "/files", data=form))["id"])

        return await self._retrying(send)

    async def create(self, file: str) -> str:
        """Start a batch.

        Before each retry, check whether the failed attempt started one after all.
        """
        tried = False

        async def send() -> str:
            nonlocal tried
            if tried and (found := await self.find(file)):
                return found
            tried = True
            body = {"input_file_id": file, "endpoint": ENDPOINT, "completion_window": "24h"}
            return str((await self._object("POST", "/batches", json=body))["id"])

        return await self._retrying(send)

    async def find(self, file: str) -> str | None:
        """The batch that was made from an uploaded file, if any."""
        query = {"limit": "100"}
        while True:
            try:
                page = await self._retrying(
                    partial(self._object, "GET", "/batches", "data", list, params=query)
                )
            except Gone:
                return None
            batches = [each for each in page["data"] if isinstance(each, dict) and "id" in each]
            for batch in batches:
                if batch.get("input_file_id") == file:
                    return str(batch["id"])
            if not page.get("has_more") or not batches or query.get("after") == batches[-1]["id"]:
                return None
            query["after"] = str(batches[-1]["id"])

    async def state(self, batch: str) -> dict[str, Any]:
        return await self._retrying(partial(self._object, "GET", f"/batches/{batch}", "status"))

    async def results(self, file: str, take: Callable[[bytes], None]) -> None:
        """Pass on each line as it arrives. After a broken download, the first ones come again."""

        async def download() -> None:
            async with self._open("GET", f"/files/{file}/content") as response:
                if response.content_type == "text/html":
                    raise Transient(f"a web page came in place of the results in {file}")
                async for line in lines_of(response.content.iter_any()):
                    take(line)

        await self._retrying(download)

    @asynccontextmanager
    async def _open(
        self, method: str, path: str, **options: Any
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        url = self._client.endpoint(path)
        async with self._client.open(method, url, timeout=self._timeout, **options) as response:
            if not 200 <= response.status < 300:
                text = excerpt(await self._client.body_of(response))
                cause = f"HTTP {response.status} from {path}: {text}"
                if response.status in (404, 410):
                    raise Gone(cause, "Check that `url` has a batch API")
                if response.status < 500 and QUEUE_FULL in text:
                    raise QueueFull(cause)
                reply_or_fault(response.status, text, response.headers)
                raise Rejected(cause)
            yield response

    async def _object(
        self, method: str, path: str, field: str = "id", kind: type = str, **options: Any
    ) -> dict[str, Any]:
        async with self._open(method, path, **options) as response:
            body = await self._client.body_of(response)
        try:
            content = loads(body)
        except ValueError:
            content = None
        if not isinstance(content, dict) or not isinstance(content.get(field), kind):
            raise Transient(f"{path} answered without `{field}`: {excerpt(body)}")
        return content

    async def _retrying(self, call: Callable[[], Awaitable[T]]) -> T:
        for tries in range(1, self._model.retries + 1):
            try:
                return await call()
            except Transient as fault:
                await asyncio.sleep(fault.wait or back_off(tries))
        return await call()


async def lines_of(chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    """The non-blank lines. One that is over the response limit is cut to one byte over it."""
    line = bytearray()
    async for chunk in chunks:
        *ended, rest = chunk.split(b"\n")
        for piece in ended:
            line += piece[: MAX_RESPONSE_BYTES + 1 - len(line)]
            if line.strip():
                yield bytes(line)
            line.clear()
        line += rest[: MAX_RESPONSE_BYTES + 1 - len(line)]
    if line.strip():
        yield bytes(line)
