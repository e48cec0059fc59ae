"""Cleaning a story's text, and telling ISEAR's stories from its non-answers."""

import re
import unicodedata

from empathy_audit.hashing import digest
from empathy_audit.tables.chats import Chat
from empathy_audit.tables.reader import Read

# ISEAR marks line ends with `á`. In copies that joined the lines, it is left as a separate word.
_STRAY_A = re.compile(r"(?<!\w)á(?!\S)|á(?=[ \t]*[\r\n])")
_LINE_END_A = re.compile(r" á[ \t]*[\r\n]")
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")

_CANNOT = r"(?:can ?not|can't|could ?n[o']t|do ?n[o']t|am unable to)"
_NON_ANSWER = re.compile(
    "|".join(
        [
            r"(?:no (?:response|answer|description|reply)|not applicable|n/a|blank|nothing)\W*$",
            r"no (?:response|answer) (?:as|because|given)\b",
            r"(?:(?:this|it) )?(?:does ?n[o']t|do not|did not) apply\W*$",
            r"(?:see|as|(?:the )?same as|the same event) (?:the )?(?:above|before|previous|"
            r"(?:(?:answer )?(?:for|in|under|described under) )?\W?"
            r"(?:anger|disgust|fear|guilt|joy|sadness|shame))\b.{0,45}$",
            # Only when that is all there is: many real stories open the same way.
            rf"(?:i )?{_CANNOT} (?:remember|recall|think of) (?:any|a |an |one|the emotion|"
            r"specific|when i last|feeling|being|having|such)[^.,;]*\W*$",
            rf"(?:i )?{_CANNOT} (?:remember|recall)\W*$",
            r"(?:i have |i've |i )?(?:never|not) (?:really )?(?:felt|experienced) "
            r"(?:this|that|the|such an) (?:emotion|feeling)[^.,;]*\W*$",
            r"\W*$",
        ]
    ),
    re.IGNORECASE,
)


def clean_text(text: str, *, isear: bool = False) -> str:
    """One line of normalised text. ISEAR's own marks are removed from ISEAR only."""
    text = _INVISIBLE.sub("", unicodedata.normalize("NFC", text))
    if isear:
        text = text.replace("|", "\n")
        if "\\" in text:
            # The pipe-separated copy escapes quotes, but lost the one that opened the cell.
            text = re.sub(r'\\"?', '"', text.removesuffix('"'))
        # Its editors put brackets around answers that were general or missing.
        text = re.sub(r"^\s*\[([^\[\]]*)\]\s*$", r"\1", _STRAY_A.sub(" ", text))
    return " ".join(text.split())


def is_isear(table: Read) -> bool:
    """Whether a table is a copy of ISEAR, by its header or its line ends."""
    if table.headers.get("story", "").upper() == "SIT":
        return True
    distinct = set(table.rows["story"])
    return sum(bool(_LINE_END_A.search(text)) for text in distinct) > max(2, len(distinct) / 4)


def clean_stories(table: Read) -> list[str]:
    """The cleaned `story` column of a table."""
    texts, isear = table.rows["story"].tolist(), is_isear(table)
    cleaned = {text: clean_text(text, isear=isear) for text in set(texts)}
    return [cleaned[text] for text in texts]


def is_non_answer(text: str) -> bool:
    """Whether an ISEAR row is a refusal to answer.

    Use it on ISEAR only: elsewhere, "I can't think of a reason to go on" is a story.
    """
    return _NON_ANSWER.match(text.strip("[]() ").replace("’", "'")) is not None


def story_id(text: str, follow_ups: tuple[str, ...] = ()) -> str:
    """An id that comes from a story's cleaned content alone."""
    return digest([text, *follow_ups], 12)


def later_turns(chat: Chat) -> tuple[str, ...]:
    """The user's messages after the first.

    A blank one becomes `…`, so that turns keep their numbers.
    """
    return tuple(clean_text(text) or "…" for text in chat.said[1:])


def chat_id(text: str, follow_ups: tuple[str, ...], again: int) -> str:
    """Like `story_id`, but a log's repeat number `again` of the same messages gets its own id."""
    return story_id(text, (*follow_ups, f"\n{again}") if again else follow_ups)
