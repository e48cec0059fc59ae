"""The calls of the OpenAI-style batch API."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

import aiohttp
import orjson

from empathy_audit.config.hosted_model import HttpModel
from empathy_audit.inference.hosted.faults import Rejected, Transient, back_off, reply_or_fault
from empathy_audit.inference.hosted.http_client import HttpClient, Response

ENDPOINT = "/v1/chat/completions"

T = TypeVar("T")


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
        """Start a batch. A try that seemed to fail may have worked, so look before the next."""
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
            page = await self._retrying(
                partial(self._object, "GET", "/batches", "data", params=query)
            )
            for batch in page["data"]:
                if batch.get("input_file_id") == file:
                    return str(batch["id"])
            if not page.get("has_more") or not page["data"]:
                return None
            query["after"] = page["data"][-1]["id"]

    async def state(self, batch: str) -> dict[str, Any]:
        return await self._retrying(partial(self._object, "GET", f"/batches/{batch}", "status"))

    async def results(self, file: str) -> list[dict[str, Any]]:
        async def download() -> list[dict[str, Any]]:
            response = await self._fetch("GET", f"/files/{file}/content")
            try:
                return [orjson.loads(line) for line in response.body.splitlines() if line.strip()]
            except ValueError:
                raise Transient(f"the results in {file} are not JSON Lines") from None

        return await self._retrying(download)

    async def _fetch(self, method: str, path: str, **options: Any) -> Response:
        url = self._client.endpoint(path)
        response = await self._client.fetch(method, url, timeout=self._timeout, **options)
        if not 200 <= response.status < 300:
            reply_or_fault(response.status, f"{path}: {response.text}", response.headers)
            raise Rejected(f"HTTP {response.status}: {response.text}")
        return response

    async def _object(
        self, method: str, path: str, field: str = "id", **options: Any
    ) -> dict[str, Any]:
        content = (await self._fetch(method, path, **options)).json()
        if not isinstance(content, dict) or field not in content:
            raise Transient(f"{path} answered without `{field}`: {content}")
        return content

    async def _retrying(self, call: Callable[[], Awaitable[T]]) -> T:
        for tries in range(1, self._model.retries + 1):
            try:
                return await call()
            except Transient as fault:
                await asyncio.sleep(fault.wait or back_off(tries))
        return await call()
