"""The `python` backend: a user's function, which runs in a process of its own."""

import asyncio
from collections.abc import Callable

from empathy_audit.config.functions import function_root
from empathy_audit.config.hosted_model import PythonModel
from empathy_audit.inference.editions import Editions
from empathy_audit.inference.hosted.credentials import from_environment
from empathy_audit.inference.hosted.decoding import storable
from empathy_audit.inference.hosted.faults import (
    MAX_RESPONSE_BYTES,
    Fatal,
    Fault,
    Rejected,
    TooLarge,
    Transient,
    timed_out,
)
from empathy_audit.inference.hosted.sessions import Session
from empathy_audit.inference.request import Reply, Request
from empathy_audit.secrecy import LEARNED, in_settings
from empathy_audit.user_code.process import Process, Returned, why


class PythonClient:
    def __init__(self, model: PythonModel) -> None:
        self._model, self._editions = model, Editions(model)
        if model.api_key_env:
            from_environment(model.api_key_env, model)
        LEARNED.update(in_settings(model.model_dump()))
        self._process = self._start()

    def _start(self) -> Process:
        function, edition = self._model.function, self._editions.current
        journal = self._editions.new_journal()
        return Process(function, function_root(function), edition.notes, journal, edition.name)

    async def close(self) -> None:
        self._process.close()

    async def send(
        self, request: Request, session: Session | None, keep: Callable[[bytes], None]
    ) -> Reply:
        if self._process.has_ended:
            self._process.close()
            self._editions = self._editions.require_current()
            self._process = self._start()
        call = self._process.call("reply", list(request.messages), MAX_RESPONSE_BYTES)
        try:
            async with asyncio.timeout(self._model.timeout):
                answer = await asyncio.wrap_future(call)
        except TimeoutError:
            raise timed_out(self._model.timeout) from None
        if answer.state != "ok":
            raise _fault(answer)
        return Reply(storable(answer.value), "", "")

    async def read(self, request: Request, body: bytes) -> Reply:
        return Reply(body.decode(), "", "")


def _fault(answer: Returned) -> Fault:
    fault: Fault
    match answer.state:
        case "too long":
            fault = TooLarge()
        case "unfit":
            fault = Rejected(answer.value)
        case "raised":
            fault = Transient(f"the function raised {answer.value.strip().splitlines()[-1]}")
            fault.detail = answer.value
        case "changed":
            fault = Fatal(why(answer), "Finish your edits to the bot")
        case "unrecorded":
            fault = Fatal(why(answer), "Make room there or allow writing")
        case _:
            fault = Transient(why(answer))
    fault.billed = True
    return fault
