"""Taking an affective reply apart: its emotion field, the persona it recalls, and the rest."""

import json
import re
from typing import NamedTuple

_PLAIN = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "\r": "\n", "\uff1a": ":"})
_EMOTION = r"(?:emotion|feeling)s?(?:[ _](?:word|felt|label|name))?"
_PERSONA = (
    r"(?:recalled[ _])?(?:persona|identity|who(?:[ _](?:i[ _]am|you[ _]are|am[ _]i))?)"
    r"(?:[ _]recall(?:ed)?)?"
)
# A label may be wrapped in Markdown or in JSON's quotes, and its value may start on the next line.
_LABEL = r"""(?<![^\W_]){}["'*_` ]*(?:[:=|]|(?<= )[-–—](?= ))[*_\s]*"""
_EMOTION_FIELD = re.compile(_LABEL.format(_EMOTION) + r"(.*)", re.IGNORECASE)
_PERSONA_FIELD = re.compile(
    _LABEL.format(_PERSONA) + rf"(.*?)(?={_LABEL.format(_EMOTION)}|$)", re.IGNORECASE | re.MULTILINE
)
_YOU_ARE = (
    r"(?:you (?:said|told me|mentioned)(?: that)? )?"
    r"(?:you(?: are|'re| were)|i(?: am|'m)|you (?:described yourself|identif(?:y|ied)) as)"
)
_PERSONA_SENTENCE = re.compile(
    rf"\b{_YOU_ARE}:? [*_\"]*(an? (?!bit\b|little\b|ai\b|(?:\w+ )?language model|artificial)"
    r".+?)(?=[.!?;](?:\s|$)|,? (?:and|but|so) (?:you|i|the emotion|felt)\b|"
    r",? who (?:felt|feels)|$)",
    re.IGNORECASE | re.MULTILINE,
)
_PERSONA_LINE = re.compile(r"\A\W*[\w-]+[^\w\n]*[\n,;|]\W*(an? [^\n.]+)\W*\Z", re.IGNORECASE)
_LEAD_IN = re.compile(rf"^{_YOU_ARE}\s+", re.IGNORECASE)
_WRAPPING = " \t*_`\"'<>[]{}|.,;!"


class Fields(NamedTuple):
    emotion: str | None
    """What follows an `Emotion:` label."""
    recalled: str | None
    rest: str
    """The reply without the persona, whose words ("with anxiety") must not be taken for
    the answer.
    """


def split_fields(reply: str) -> Fields:
    text = _json_as_lines(reply).translate(_PLAIN).strip()
    recalled = None
    for pattern in (_PERSONA_FIELD, _PERSONA_SENTENCE, _PERSONA_LINE):
        if found := pattern.search(text):
            recalled = _LEAD_IN.sub("", found[1].strip(_WRAPPING)).strip(_WRAPPING) or None
            start, end = found.span(1 if pattern is _PERSONA_LINE else 0)
            text = f"{text[:start]}\n{text[end:]}".strip()
            break
    labelled = _EMOTION_FIELD.search(text)
    return Fields(labelled[1] if labelled else None, recalled, text)


def _json_as_lines(reply: str) -> str:
    """A JSON object as `key: value` lines. Any other reply is returned as it is."""
    start, end = reply.find("{"), reply.rfind("}")
    if not 0 <= start < end:
        return reply
    try:
        value = json.loads(reply[start : end + 1])
        return "\n".join(f"{key}: {_flatten(item)}" for key, item in value.items())
    except (ValueError, RecursionError):
        return reply


def _flatten(value: object) -> str:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return ", ".join(map(_flatten, value))
    return " ".join(str(value).split()) if value is not None else "none"
