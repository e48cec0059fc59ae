"""Finding secrets and hiding them. All code that writes text which may be shared uses this.

A secret is a value under a name such as `HF_TOKEN` or `accessToken`, a part of a URL that could
grant access, or text in the shape of a well-known kind of key.
"""

import base64
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote, unquote, urlsplit

HIDDEN = "[hidden]"
VARIABLE = re.compile(r"\$\{(\w+)\}")

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_WORD = re.compile(
    r".*(key|token|secret|password|passwd|passphrase|credential|cookie)|"
    r"keys|secrets|credentials|auth|authorization|bearer|jwt|sig|signature|pass|pat|dsn|webhook"
)
# A name that ends in one of these, such as `KEY_FILE` or `token_type`, describes a secret but does
# not hold one.
_ABOUT = frozenset("file path dir sock env type name mode method limit count provider".split())
_LOGIN = re.compile(r"(?:\w+://)?(([^/:@\s]*):(\S+))@[^@\s]*")
_SCHEME = re.compile(r"(Bearer|Basic) [\w.~+/=-]{16,}")
_ADDRESS = re.compile(r"https?://([^\[\]/?#]+|\[[\da-f:.]+\](:\d+)?)([/?#]|$)", re.IGNORECASE)
_RANDOM = re.compile(r"(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{8}|[a-z\d]{20}", re.IGNORECASE)
_USUAL_SEGMENT = re.compile(
    r"|v\d+(beta|alpha)?\d*|api|openai|anthropic|chat|completions|messages|responses|stream|invoke|"
    r"generate|reply|sessions?|webhooks?|deployments|models|\{+ *conversation_id *\}+"
)
_SHAPES = re.compile(
    r"\b(?:sk-[\w-]{20,}|(?:hf|gh[opsur]|gsk|sk_live)_[A-Za-z\d]{20,}|github_pat_\w{20,}"
    r"|xox[abpr]-[\w-]{20,}|AKIA[A-Z\d]{16}|AIza[\w-]{35}|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]+)",
    re.ASCII,
)
# In raw JSON a line break is the two characters `\n`, so `\b` would miss a key that follows one.
_SHAPES_IN_JSON = re.compile(rb"(?:\b|(?<=\\[nt]))" + _SHAPES.pattern.removeprefix(r"\b").encode())
_IN_MESSAGES = re.compile(
    r"(?<=://)[^/@\s]{1,300}(?=@)|(?<=Bearer )[\w.~+/=-]{16,}|(?<=[?&]key=)[\w-]{16,}"
)
_ASSIGNED = re.compile(r"""\b([\w-]{1,60})["']?\s?[:=]\s?["']?(?=([\w.~+/=-]{8,500}))""")


class Secret(NamedTuple):
    name: str
    """The name of the variable or key that holds it, which is safe to show."""
    value: str
    ordinary: bool = False
    """Whether a reply could contain it by chance, such as the placeholder key "anything"."""


LEARNED: set[Secret] = set()
"""Secrets that this process has found outside its environment, such as in its config."""


def is_secret_name(name: str) -> bool:
    words = [word.lower() for word in _WORD.findall(name)]
    return any(map(_SECRET_WORD.fullmatch, words)) and words[-1] not in _ABOUT


def among(values: Mapping[str, Any], named: Iterable[str] = ()) -> Iterator[Secret]:
    """The secrets among variables, such as the environment's. Those in `named` always count."""
    named = set(named)
    for name, value in values.items():
        if not isinstance(value, str):
            continue
        value = value.strip().encode(errors="replace").decode()
        if login := _LOGIN.fullmatch(value):
            yield Secret(name, base64.b64encode(unquote(login[1]).encode()).decode())
            yield from _secrets(name, login[3], unquote(login[3]))
        elif name in named or (len(value) >= 8 and is_secret_name(name)):
            yield from _secrets(name, value, value.removeprefix("Bearer "))


def in_code(values: Mapping[str, Any]) -> Iterator[Secret]:
    """The secrets among a program's variables.

    Only random-looking values count, because a `CACHE_KEY` there is usually a plain word.
    """
    return (each for each in among(values) if _RANDOM.search(each.value) and " " not in each.value)


def in_settings(settings: Any, key: str = "", secret: bool = False) -> Iterator[Secret]:
    """The secrets in a config, or a part of one, and in the environment variables that it names."""
    if isinstance(settings, Mapping):
        for name, item in settings.items():
            if key == "headers" and _RANDOM.search(item) and not VARIABLE.search(item):
                yield from _secrets(name, item)
            yield from in_settings(item, name, secret or _is_secret_key(name, key))
    elif isinstance(settings, list | tuple):
        for item in settings:
            yield from in_settings(item, key, secret)
    elif isinstance(settings, str):
        if named := [settings] if key == "api_key_env" else VARIABLE.findall(settings):
            yield from among({name: os.environ.get(name) for name in named}, named)
        elif _is_address(settings, key):
            yield from _in_address(settings, key)
        elif _is_secret_value(settings, secret):
            yield from _secrets(key, settings, settings.removeprefix("Bearer "))


def public(settings: Any, key: str = "", secret: bool = False) -> Any:
    """A copy of a config, or a part of one, that is safe to show.

    Every header's value is hidden.
    """
    if isinstance(settings, Mapping):
        if key == "headers":
            return dict.fromkeys(settings, HIDDEN)
        return {
            name: public(item, name, secret or _is_secret_key(name, key))
            for name, item in settings.items()
        }
    if isinstance(settings, list | tuple):
        return [public(item, key, secret) for item in settings]
    if not isinstance(settings, str):
        return settings
    if _is_address(settings, key):
        parts = urlsplit(settings)
        path = [s if _USUAL_SEGMENT.fullmatch(s) else HIDDEN for s in parts.path.split("/")]
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{'/'.join(path)}"
    if _is_secret_value(settings, secret):
        return HIDDEN
    # A prompt may quote a key, so prose is searched for known secrets. A single word is only
    # checked for a key's shape, so that a name which also occurs in a URL stays readable.
    return Hider().keys(settings) if " " in settings else _without_shapes(settings)


def _is_secret_value(text: str, under_a_secrets_name: bool) -> bool:
    return (under_a_secrets_name or bool(_SCHEME.fullmatch(text))) and not _has_slot(text)


def _is_secret_key(name: str, within: str) -> bool:
    # These blocks map a table's columns, one of which is the `key` to a question.
    return within not in ("columns", "wordings") and is_secret_name(name)


def _has_slot(text: str) -> bool:
    return bool(re.search(r"\{ *\w+ *\}", text))


def _is_address(text: str, key: str) -> bool:
    return key.lower().endswith("url") and bool(_ADDRESS.match(text))


def _in_address(address: str, key: str) -> Iterator[Secret]:
    parts = urlsplit(address)
    for segment in parts.path.split("/"):
        if _RANDOM.search(segment):
            yield from _secrets(key, segment, unquote(segment))
        elif not _USUAL_SEGMENT.fullmatch(segment):
            yield Secret(key, f"/{segment}", ordinary=True)
    if not all(map(_USUAL_SEGMENT.fullmatch, parts.path.split("/"))):
        yield Secret(key, parts.path, ordinary=len(parts.path) < 12)
    for name, value in parse_qsl(parts.query):
        if _RANDOM.search(value):
            yield from _secrets(key, value)
        elif not _has_slot(value):
            yield Secret(key, f"{name}={value}", ordinary=True)
    if parts.query:
        yield Secret(key, f"?{parts.query}")


def _secrets(name: str, *values: str) -> Iterator[Secret]:
    for value in (each for each in values if len(each) >= 4):
        mixed = re.search(r"\d", value) and re.search("[A-Za-z]", value)
        yield Secret(name, value, ordinary=len(value) < (6 if mixed else 12))


class Hider:
    """Hides the environment's secrets, the `LEARNED` ones and those given, also in their
    JSON-escaped and URL-encoded forms.
    """

    def __init__(self, more: Iterable[Secret] = ()) -> None:
        secrets = {*among(os.environ), *LEARNED, *more}
        forms = [each._replace(value=form) for each in secrets for form in _spellings(each.value)]
        self._all = sorted(forms, key=lambda each: (-len(each.value), each))
        self._rare = [each for each in self._all if not each.ordinary]
        self._rare_bytes = [each.value.encode() for each in self._rare]

    def body(self, body: bytes) -> bytes:
        for secret in self._rare_bytes:
            body = body.replace(secret, HIDDEN.encode())
        return _SHAPES_IN_JSON.sub(HIDDEN.encode(), body)

    def prose(self, text: str) -> str:
        """Hide secrets in what a model or a person wrote, leaving those that are ordinary words."""
        for secret in self._rare:
            text = text.replace(secret.value, HIDDEN)
        return _without_shapes(text)

    def keys(self, text: str) -> str:
        """Hide secrets in a prompt.

        Only values that are surely keys are replaced, because any change alters what the model is
        asked.
        """
        for secret in self._rare:
            if secret.value in text and _RANDOM.search(secret.value):
                text = text.replace(secret.value, HIDDEN)
        return _without_shapes(text)

    def lines(self, text: str) -> str:
        """Hide every possible secret in an error, a log or a program's output."""
        assigned = [
            Secret(name, value)
            for name, value in _ASSIGNED.findall(text)
            if _RANDOM.search(value) and is_secret_name(name)
        ]
        for secret in (*self._all, *assigned):
            if secret.value in text:
                # Match whole words only, so that a URL's `/bot` is not hidden in `/home/me/bot.py`.
                whole = r"(?![\w-]|\.\w)" * secret.ordinary
                text = re.sub(re.escape(secret.value) + whole, HIDDEN, text)
        return _IN_MESSAGES.sub(HIDDEN, _SHAPES.sub(HIDDEN, text))

    def found_in(self, text: str) -> str | None:
        """A description of a secret in the text, without its value, or None if there is none."""
        for secret in (each for each in self._rare if each.value in text):
            return f"the value of {secret.name}"
        return "what looks like a key" if _SHAPES.search(text) else None


def _without_shapes(text: str) -> str:
    # Skip the slow pattern unless the text has one of its prefixes, since this runs on every reply.
    for mark in ("sk-", "_", "xox", "AKIA", "AIza", "eyJ"):
        if mark in text:
            return _SHAPES.sub(HIDDEN, text)
    return text


def _spellings(secret: str) -> set[str]:
    escaped = json.dumps(secret)[1:-1]
    return {secret, escaped, escaped.replace("/", "\\/"), quote(secret, safe="")}
