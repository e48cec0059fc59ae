"""What can go wrong with a call, sorted by what to do about it."""

import random
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from empathy_audit.errors import AuditError
from empathy_audit.inference.request import Reply
from empathy_audit.inference.status import FAILED

FIRST_WAIT = 0.5


class Fault(Exception):
    """A call that brought no reply."""


class Fatal(Fault):
    """Every other call would fail too: stop the job."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.remedy = remedy


class Rejected(Fault):
    """This request will never be answered, though others may be."""


class Transient(Fault):
    """Worth another try."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


class Throttled(Transient):
    """Refused for coming too fast."""


class Unreachable(Transient):
    """No connection, which is no fault of this request."""


class TimedOut(Transient):
    """Unanswered in time, though the provider may still bill for it."""


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


# Gemini's per-minute limit also speaks of "quota" and "billing", so neither word is enough.
_NO_CREDIT = _pattern(r"insufficient[_ ](quota|balance|credit|funds)|credit balance|hard[_ ]limit")
_DAILY = _pattern(r"per[ _-]?(day|month)|daily|monthly|\b[RT]PD\b")
_BAD_KEY = _pattern(r"api[_ -]?key.{0,20}(invalid|not valid|expired)|invalid.{0,10}api[_ -]?key")
_BAD_MODEL = _pattern(
    r"model_not_found|(unknown|invalid|not a valid) model|model.{0,80}(not exist|not found)"
)
_FILTERED = _pattern(
    r"content_filter|content_policy_violation|content management policy|(prompt|input) was flagged"
)
_TOO_LONG = _pattern(r"context[_ ](length|window)|prompt is too long|request too large")
_UNSUPPORTED = _pattern(r"unsupported|not support|unrecognized|unknown (param|field|name)")
_RETRY_DELAY = _pattern(r"retryDelay\W+([\d.]+)s")

# A longer wait is a quota, and the user should decide when to come back.
_LONGEST_WAIT = 300


def reply_or_fault(status: int, body: str, headers: Mapping[str, str]) -> Reply:
    """Raise the fault that an error response stands for. A safety block is a reply, not a fault."""
    cause = f"HTTP {status}: {body}"
    wait = _retry_after(headers, body)
    if status == 402 or _NO_CREDIT.search(body):
        raise Fatal(cause, "The account is out of credit: add some")
    if status in (400, 403) and _FILTERED.search(body):
        return Reply("", "content_filter", "")
    if status == 413 or (status < 500 and _TOO_LONG.search(body)):
        raise Rejected(cause)
    if status == 429:
        if _DAILY.search(body) or (wait or 0) > _LONGEST_WAIT:
            raise Fatal(cause, "A daily or longer quota is used up: wait for it to renew")
        raise Throttled(cause, wait)
    if status >= 500 or status in (408, 409, 425):
        raise Transient(cause, wait and min(wait, _LONGEST_WAIT))
    if status in (401, 403) or _BAD_KEY.search(body):
        raise Fatal(cause, "Check the key and what it may use (see `api_key_env`)")
    if "temperature" in body.lower():
        raise Fatal(cause, "It rejects the temperature: set `temperature: null` on this model")
    if "max_completion_tokens" in body and "max_tokens" in body:
        raise Fatal(cause, "Set `params: {max_completion_tokens: 2000}`, or the limit you want")
    if status in (404, 405) or status < 400 or _BAD_MODEL.search(body):
        raise Fatal(cause, "Check the entry's `model` and `url`")
    if _UNSUPPORTED.search(body):
        raise Fatal(cause, "Check the entry's `params` and `max_tokens`")
    raise Rejected(cause)


def check_finished(reply: Reply) -> None:
    if reply.finish_reason.lower() in FAILED:
        raise Transient(f"the reply broke off with finish reason `{reply.finish_reason}`")


def back_off(tries: int) -> float:
    """Seconds to wait after so many failed tries, where the server names no time."""
    return min(30, FIRST_WAIT * 2.0 ** min(tries - 1, 20)) * random.uniform(0.5, 1)


def stopped(model: str, cause: str, remedy: str) -> AuditError:
    return AuditError(
        f"Model `{model}` cannot go on: {cause}\n"
        f"{remedy}, then run the same command again. The replies so far are stored."
    )


def _retry_after(headers: Mapping[str, str], body: str) -> float | None:
    named = {name.lower(): value for name, value in headers.items()}
    if match := re.fullmatch(r"\d+(\.\d+)?", named.get("retry-after-ms", "")):
        return float(match[0]) / 1000
    if match := re.fullmatch(r"\d+(\.\d+)?", named.get("retry-after", "")):
        return float(match[0])
    try:
        return max(0, parsedate_to_datetime(named["retry-after"]).timestamp() - time.time())
    except (KeyError, ValueError):
        return float(match[1]) if (match := _RETRY_DELAY.search(body)) else None
