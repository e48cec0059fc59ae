"""What an error response stands for: by its status, then its codes, then the provider's words."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from empathy_audit.inference.hosted.decoding import loads
from empathy_audit.inference.hosted.faults import Fatal, Overloaded, Rejected, Throttled, Transient
from empathy_audit.inference.request import Reply, Request

# The patterns are matched against lower-case words with single spaces, so `_` and `-` count as
# spaces. Gemini's per-minute limit also mentions "quota" and "billing", so neither word alone means
# that the credit is used up.
_NO_CREDIT = re.compile(
    r"insufficient (quota|balance|credit|funds)|credit balance|hard limit|arrearage|out of credits"
    r"|billing (is )?(not active|not enabled|disabled)|account (is not active|deactivated)"
    r"|spend(ing)? (limit|cap)|budget (has been )?exceeded|exceeded ?budget|exceeded current quota"
    r"|(credits?|balance|funds) (is |are |has been |have been )?(depleted|exhausted|used up)"
    r"|no (more |remaining |available )?credits|used all available credits|t have any credits"
    r"|insufficient \w+ (balance|credit)|(balance|credits?) (is |are )?(insufficient|too low)"
    r"|not enough (credit|balance|funds)|payment required|余额不足"
)
_USED_UP = re.compile(r"usage limit|quota (exceeded|exhausted)|exceeded your current quota")
_DAILY = re.compile(r"per ?(day|week|month)|daily|weekly|monthly|\b[rt]pd\b|usage limit reached")
_BAD_KEY = re.compile(
    r"api ?key.{0,20}(invalid|not valid|expired)|(invalid|incorrect).{0,10}api ?key"
)
_BAD_MODEL = re.compile(
    r"(unknown|invalid|not a valid|no such) model|deployment ?not ?found"
    r"|\bmodel .{0,80}(not exist|not found|decommissioned|retired|no longer (available|supported))"
    r"|\bmodel (decommissioned|deprecated|not (found|available|supported))"
    r"|\bmodel .{0,60}(has been (deprecated|removed|shut down)|end of (its )?life)"
)
_FILTERED = re.compile(
    r"content ?filter|content ?policy|content management policy|content exists risk"
    r"|(prompt|input|content|request) was flagged|data ?inspection ?failed|inappropriate content"
    r"|responsibleaipolicyviolation|prohibited content|considered high risk|moderation blocked"
    r"|violates usage guidelines|violated guardrail|guardrail intervened|sensitive ?content"
    r"|(blocked|rejected).{0,30}safety|\bnew sensitive\b|可能包含不安全或敏感"
    r"|for safety reasons|violat\w+ (\w+ ){0,3}(usage|safety) (polic|guideline)"
    r"|safety (system|filter)|\b(cyber|bio) policy"
    r"|(prompt|content|message) (has been |is |was )?flagged"
)
_FILTER_DOWN = re.compile(r"filter\w* (error|service)|unavailable|timed out|timeout")
_TOO_LONG = re.compile(
    r"context (length|window|size)|(prompt|input) is too long|request too large"
    r"|input token count.{0,30}exceeds"
)
# The model ran, and used all its tokens before it had written anything.
_OUT_OF_TOKENS = re.compile(
    r"(output|token) limit was reached|max (completion |output )?tokens (limit )?(was )?reached"
)
_REFUSES = (
    r"(unsupported|unrecognized|unknown|deprecated|not (be )?(support|allow|permit)\w*|t support)"
)
_TEMPERATURE = re.compile(
    rf"(?:{_REFUSES}|invalid)( \w+){{0,3}} temperature"
    rf"|temperature( \w+){{0,4}} (?:{_REFUSES}|must|only|should be|cannot|has to|range)"
)
_OTHER_LIMIT = re.compile(rf"{_REFUSES}.{{0,200}}max completion tokens|use max completion tokens")
_BAD_SETTING = re.compile(
    rf"{_REFUSES} (request )?(param|field|name|argument|value)|extra (forbidden|inputs)"
    rf"|(param\w*|system (role|prompt|instruction|message)s?)( \w+){{0,4}} {_REFUSES}"
    r"|max tokens is too large|location is not supported"
    r"|budget tokens|thinking ?budget|reasoning effort|service tier"
    r"|max ?(completion |output )? ?tokens( \w+){0,4} (must|should|cannot|which is the maximum)"
)
_SETTING = re.compile(
    r"max_\w*tokens|top_[kp]|\w+_penalty|seed|stop|service_tier|speed|verbosity"
    r"|(reasoning|thinking|response_format|stream_options)([._].*)?"
)
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s|retry after (\d+) seconds")

_CODES = {"code", "type", "status", "reason", "quotaId", "error_code", "errorCode", "__type"}
_PLACES = {"param", "loc"}
_ECHOES = {"input", "body", "request", "messages", "prompt", "flagged_input", "ctx"}
_ECHOED_SETTING = re.compile(r"""["']\w+\\?["']\s*:\s*[\d.]+""")
_QUOTE_WORDS = 3

# A longer wait is a quota, and the user should decide when to come back.
_LONGEST_WAIT = 300


class _Error:
    """An error's own words, without those that it repeats from the request."""

    def __init__(self, body: str, request: Request | None) -> None:
        fields: dict[str, list[str]] = {"codes": [], "places": [], "prose": []}
        waiting: list[tuple[str, Any]] = [("prose", body)]
        with suppress(ValueError):
            waiting = [("prose", loads(body))]
        while waiting:
            kind, value = waiting.pop()
            if isinstance(value, dict):
                waiting += [
                    ("codes" if key in _CODES else "places" if key in _PLACES else "prose", item)
                    for key, item in value.items()
                    if key not in _ECHOES
                ]
            elif isinstance(value, list):
                waiting += [(kind, item) for item in value]
            elif isinstance(value, str):
                fields["prose" if " " in value else kind].append(value)
        self.places = fields["places"]
        self._codes = " | ".join(" ".join(_words(code)) for code in fields["codes"])
        sent = _words(" ".join(each["content"] for each in request.messages) if request else "")
        self._sent = " ".join(sent)
        runs = {tuple(sent[at : at + _QUOTE_WORDS]) for at in range(len(sent))}
        self._prose = [_unquoted(_words(_ECHOED_SETTING.sub("", p)), runs) for p in fields["prose"]]

    def says(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self._codes)) or any(
            match[0] not in self._sent for text in self._prose for match in pattern.finditer(text)
        )


def _words(text: str) -> list[str]:
    # A quote may have been escaped more than once.
    text = re.sub(r"\\(?:u[0-9a-fA-F]{4}|x[0-9a-f]{2}|[nrt])|&#?\w{2,6};", " ", text)
    return re.findall(r"[a-z0-9]+|[\u4e00-\u9fff]+", text.lower())


def _unquoted(words: list[str], runs: set[tuple[str, ...]]) -> str:
    own = words.copy()
    for at in range(len(words) - _QUOTE_WORDS + 1):
        if tuple(words[at : at + _QUOTE_WORDS]) in runs:
            own[at : at + _QUOTE_WORDS] = ["\n"] * _QUOTE_WORDS
    return " ".join(own)


def reply_or_fault(
    status: int, body: str, headers: Mapping[str, str], request: Request | None = None
) -> Reply:
    """Raise the fault that an error response stands for. A block or a cut is a reply instead."""
    cause, error = f"HTTP {status}: {body}", _Error(body, request)
    wait = _retry_after(headers, body if status == 429 else "")
    if status == 402 or error.says(_NO_CREDIT):
        raise Fatal(cause, "The account is out of credit, or at its spending limit: add some")
    if status == 451 or (status in (400, 403, 422) and error.says(_FILTERED)):
        return Reply("", "content_filter", "")
    if status in (400, 422) and error.says(_OUT_OF_TOKENS) and not error.says(_TOO_LONG):
        return Reply("", "length", "")
    if status == 413 or (status in (400, 422, 429) and error.says(_TOO_LONG)):
        raise Rejected(cause)
    if status == 429:
        if error.says(_DAILY) or (wait or 0) > _LONGEST_WAIT:
            raise Fatal(cause, "A daily or longer quota is used up: wait for it to renew")
        raise Throttled(cause, wait)
    if status >= 500 or status in (408, 409, 424, 425, 498, 499):
        kind = Overloaded if status in (409, 425, 498, 503, 529) else Transient
        raise kind(cause, wait and min(wait, _LONGEST_WAIT))
    if status == 407:
        raise Fatal(cause, "The proxy refuses the call: check HTTPS_PROXY and HTTP_PROXY")
    if error.says(_USED_UP):
        raise Fatal(cause, "The account's usage limit is reached: raise it or wait for it to renew")
    if status == 403 and "<html" in body.lower():
        # A firewall in front of the server, which may object to one story only.
        raise Rejected(cause)
    if status in (401, 403) or error.says(_BAD_KEY):
        raise Fatal(cause, "Check the key and what it may use (see `api_key_env`)")
    if status in (404, 405, 410, 415) or status < 400:
        raise Fatal(cause, "Check the entry's `model` and `url`")
    if "temperature" in error.places or error.says(_TEMPERATURE):
        raise Fatal(cause, "It rejects the temperature: set `temperature: null` on this model")
    if error.says(_OTHER_LIMIT) and "max_tokens" in body:
        raise Fatal(cause, "Set `params: {max_completion_tokens: 2000}`, or the limit you want")
    if error.says(_BAD_MODEL):
        raise Fatal(cause, "Check the entry's `model` and `url`")
    if error.says(_BAD_SETTING) or any(map(_SETTING.fullmatch, error.places)):
        raise Fatal(cause, "Check the entry's `params` and `max_tokens`")
    raise Rejected(cause)


def status_of(body: str, request: Request, otherwise: int) -> int:
    """The status that an error would have, where it came inside a 200 or a batch without one."""
    error = _Error(body, request)
    blocked = error.says(_FILTERED) and not error.says(_FILTER_DOWN)
    return 400 if blocked or error.says(_TOO_LONG) or error.says(_OUT_OF_TOKENS) else otherwise


def _retry_after(headers: Mapping[str, str], body: str) -> float | None:
    named = {name.lower(): value for name, value in headers.items()}
    if match := re.fullmatch(r"\d+(\.\d+)?", named.get("retry-after-ms", "")):
        return float(match[0]) / 1000
    if match := re.fullmatch(r"\d+(\.\d+)?", named.get("retry-after", "")):
        return float(match[0])
    try:
        return max(0, parsedate_to_datetime(named["retry-after"]).timestamp() - time.time())
    except (KeyError, ValueError, OverflowError):
        return float(match[1] or match[2]) if (match := _RETRY_DELAY.search(body)) else None
