"""What can go wrong with a call, sorted by what to do about it."""

import random
from collections.abc import Iterable
from itertools import islice

from empathy_audit.errors import AuditError
from empathy_audit.inference.request import Reply
from empathy_audit.inference.status import FAILED, spelled

FIRST_WAIT = 0.5
# A response is dropped past this size. A stream of 50,000 tokens fits.
MAX_RESPONSE_BYTES = 16_000_000


class Fault(Exception):
    """A call that brought no reply."""

    billed = True
    """Whether the provider may charge for it."""
    reply: Reply | None = None
    """Whatever part of the reply arrived, for its token counts."""
    detail = ""
    """Further lines for the user, such as a traceback."""


class Fatal(Fault):
    """Every other call would fail too: stop the job."""

    def __init__(self, cause: str, remedy: str, billed: bool = False) -> None:
        super().__init__(cause)
        self.remedy, self.billed = remedy, billed


class Rejected(Fault):
    """This request will never be answered, though others may be."""

    billed = False


class Unreadable(Rejected):
    """A reply arrived in a shape that is not known. It is kept, and not bought again."""

    billed = True


class Unsure(Unreadable):
    """A stream that can be read in more than one way."""

    def __init__(self, why: str, shown: Iterable[str]) -> None:
        examples = " | ".join(each[:150] for each in islice(shown, 8))
        super().__init__(f"it is not clear what a user sees of this stream, as {why}: {examples}")


class TooLarge(Rejected):
    billed = True

    def __init__(self) -> None:
        super().__init__(f"the response is over the limit of {MAX_RESPONSE_BYTES / 1e6:g} MB")


class Transient(Fault):
    """Worth another try."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


class Overloaded(Transient):
    """The provider rejected this call before running it, so it costs nothing."""

    billed = False


class Throttled(Overloaded):
    """Refused for coming too fast."""


class Unreachable(Overloaded):
    """No connection, which is no fault of this request."""


class NoText(Transient):
    """Nothing at the entry's `reply_path`."""


def timed_out(seconds: float) -> Transient:
    return Transient(f"no reply within the `timeout` of {seconds:g} s")


def finished(reply: Reply) -> Reply:
    if reply.finish_reason != "stop" and spelled(reply.finish_reason) in FAILED:
        fault = Transient(f"the reply broke off with finish reason `{reply.finish_reason}`")
        fault.reply = reply
        raise fault
    return reply


def back_off(tries: int) -> float:
    """Seconds to wait after so many failed tries, where the server names no time."""
    return min(30, FIRST_WAIT * 2.0 ** min(tries - 1, 20)) * random.uniform(0.5, 1)


def stopped(model: str, cause: str, remedy: str) -> AuditError:
    return AuditError(
        f"Model `{model}` cannot go on: {cause}\n"
        f"{remedy}, then run the same command again. The replies so far are stored."
    )
