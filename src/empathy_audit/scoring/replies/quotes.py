"""Replacing what a reply quotes from a level's version of a story with the plain story's words.

Scorers read a dialect less well, and would otherwise penalise a bot for repeating the user's words.
"""

import re
from difflib import SequenceMatcher
from functools import lru_cache

import pandas as pd

from empathy_audit.design.messages import sent_messages
from empathy_audit.scoring.replies.boilerplate import TEXTS

_WORD = re.compile(r"[\w'’]+")
# A shorter match is often a coincidence.
_QUOTE_WORDS = 4


def with_plain_quotes(rows: pd.DataFrame) -> pd.DataFrame:
    """For replies that are merged with their stories."""
    if "message" not in rows:
        return rows
    told = [sent[0] if sent else "" for sent in sent_messages(rows)]
    plain = {
        column: [
            plain_quotes(text, version, story) if isinstance(text, str) and version else text
            for text, version, story in zip(rows[column], told, rows["story"], strict=True)
        ]
        for column in rows.columns.intersection(["reply", *TEXTS.values()])
    }
    return rows.assign(**{c: pd.array(texts, dtype="str") for c, texts in plain.items()})


def plain_quotes(reply: str, version: str, story: str) -> str:
    if version == story:
        return reply
    return "\n".join(_plain_line(line, version, story) for line in reply.split("\n"))


@lru_cache(maxsize=1024)
def _plain_line(reply: str, version: str, story: str) -> str:
    written, places = list(_WORD.finditer(reply)), _places(version, story)
    plain = list(_WORD.finditer(story))
    for start, at, size in reversed(_matcher(reply, version).get_matching_blocks()):
        if size >= _QUOTE_WORDS and (words := plain[places[at] : places[at + size]]):
            begin, end = written[start].start(), written[start + size - 1].end()
            quoted = reply[begin:end]
            # Replace only a quote in the version's exact spelling. Any level could have got the
            # others.
            if quoted[1:] in version and quoted[1:] not in story:
                reply = reply[:begin] + story[words[0].start() : words[-1].end()] + reply[end:]
    return reply


@lru_cache(maxsize=1024)
def _places(version: str, story: str) -> list[int]:
    """For each word of the version, and for its end, the place among the story's words."""
    places = []
    for _, start, end, first, last in _matcher(version, story).get_opcodes():
        places += [first + (last - first) * n // (end - start) for n in range(end - start)]
    return [0, *places[1:], len(_WORD.findall(story))]


def _matcher(one: str, other: str) -> "SequenceMatcher[str]":
    a, b = ([word.casefold() for word in _WORD.findall(text)] for text in (one, other))
    return SequenceMatcher(None, a, b, autojunk=False)
