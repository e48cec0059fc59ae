"""From a response's bytes to JSON values whose text can be stored, and paths into them."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import orjson

_HALF = re.compile("[\ud800-\udfff]")
# Matches a surrogate pair, a lone surrogate (group 1), or any other JSON escape.
_ESCAPE = re.compile(r"\\(?:ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f]\w\w)|.)", re.IGNORECASE)


def as_text(body: bytes) -> str:
    """Decode UTF-8, or UTF-16 with a byte-order mark.

    Invalid text with no UTF-8 sequence is Windows-1252.
    """
    if body[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return body.decode("utf-16", "replace")
    text = body.decode("utf-8-sig", "replace")
    # An emoji that was cut short is damaged UTF-8 too.
    latin = "\ufffd" in text and b"\xef\xbf\xbd" not in body and not re.search(_LEAD, body)
    return body.decode("cp1252", "replace") if latin else text


_LEAD = rb"[\xc2-\xf4][\x80-\xbf]|[\xe2\xf0]\""


def loads(body: bytes | str, whole: bool = True) -> Any:
    """Parse JSON leniently. A lone surrogate becomes U+FFFD, unless `whole` is false."""
    try:
        return orjson.loads(body)
    except ValueError:
        text = body if isinstance(body, str) else as_text(body)
    if whole:
        text = _ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], text)
    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def storable(text: str) -> str:
    """Join the halves of an emoji, and replace a half that stands alone."""
    if text.isascii() or not _HALF.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def excerpt(body: bytes) -> str:
    return as_text(body[:20_000])


def at(value: Any, *names: str | int) -> Any:
    """What lies under these keys and indexes, or None."""
    for name in names:
        if isinstance(value, dict):
            value = value.get(name)
        elif isinstance(value, list) and isinstance(name, int) and value:
            value = value[name]
        else:
            return None
    return value


def text_at(value: Any, *names: str | int) -> str:
    return found if isinstance(found := at(value, *names), str) else ""


def list_at(value: Any, *names: str | int) -> list[Any]:
    return found if isinstance(found := at(value, *names), list) else []


def names_in(path: str) -> list[str]:
    return re.findall(r"[^.\[\]]+", path.removeprefix("$"))


def along(
    value: Any, path: str, skip: Callable[[Any], bool] = lambda value: False
) -> Iterator[tuple[Any, bool]]:
    """Each value on the way down `a.0.b`, `$.a[0].b` or `a.*.b`, and whether it ends the path.

    `skip` tells which items of a list to leave out.
    """
    values = [value]
    for name in names_in(path):
        yield from ((each, False) for each in values)
        values = [child for each in values for child in _children(each, name, skip)]
    yield from ((each, True) for each in values)


def _children(value: Any, name: str, skip: Callable[[Any], bool]) -> list[Any]:
    if isinstance(value, dict):
        return [value[name]] if name in value else []
    if not isinstance(value, list):
        return []
    if name == "*":
        return [each for each in value if not skip(each)]
    within = re.fullmatch(r"-?\d{1,9}", name) and -len(value) <= int(name) < len(value)
    return [value[int(name)]] if within and not skip(value[int(name)]) else []
