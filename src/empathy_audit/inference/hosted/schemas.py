"""Sending a JSON schema to a server that may not support one."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from empathy_audit.inference.hosted.faults import Fault
from empathy_audit.inference.hosted.sessions import Session
from empathy_audit.inference.request import Reply, Request

if TYPE_CHECKING:
    from empathy_audit.inference.hosted.live import Client

log = logging.getLogger(__name__)

# Servers word the refusal of a schema in too many ways to list, so any bad request may be one.
_REFUSAL = re.compile(
    r"HTTP (?:400|415|422|501)|HTTP (?!429).*?(?:response.format|schema|grammar)", re.S
)


class OptionalSchema:
    """A client that stops sending schemas once a request has failed with one and passed without."""

    def __init__(self, client: "Client", label: str) -> None:
        self._client, self._label, self._refused = client, label, False
        self.read, self.close = client.read, client.close

    async def send(
        self, request: Request, session: Session | None, keep: Callable[[bytes], None]
    ) -> Reply:
        if not request.schema:
            return await self._client.send(request, session, keep)
        if not self._refused:
            try:
                return await self._client.send(request, session, keep)
            except Fault as fault:
                if not _REFUSAL.match(str(fault)):
                    raise
        reply = await self._client.send(replace(request, schema=""), session, keep)
        if not self._refused:
            self._refused = True
            log.warning(
                "%s: the server takes no JSON schema, so only the prompt asks for the format",
                self._label,
            )
        return reply
