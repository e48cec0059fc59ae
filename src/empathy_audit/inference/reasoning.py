"""Telling a model's reasoning from its reply."""

import re

_NAME = r"(?:(?:seed|mm):)?(?:think|thinking|thought|reasoning)"
_MARK = re.compile(
    rf"(?P<opens>(?i:<{_NAME}>|<\|(?:think|start_thinking|begin_of_thought)\|>)"
    r"|\[THINK\]|◁think▷|<\|channel>thought|\AHere is my thought process:)"
    rf"|(?i:</{_NAME}>|<\|(?:/think|end_thinking|end_of_thought)\|>)"
    r"|\[/THINK\]|◁/think▷|<channel\|>"
)
_WRAPPER = re.compile(r"<\|(?:(?:START|END)_(?:RESPONSE|TEXT)|(?:begin|end)_of_solution)\|>")

# gpt-oss writes in channels. Decoded without its special tokens, their names run into the text.
_CHANNEL = re.compile(r"<\|channel\|>\s*(\w+)[^<]{0,80}(?:<\|constrain\|>\w{0,20})?<\|message\|>")
_CHANNEL_END = re.compile(r"<\|(?:end|return|call|start|channel)\|>")
_BARE_ANALYSIS = re.compile(r"\s*(?:assistant)?analysis(?=[A-Z])")
_BARE_FINAL = "assistantfinal"

_QUOTES = {"``", '""', "''", "“”", "‘’", "()"}
_WORD_BEFORE = re.compile(r"[\w,:] \Z")
_WORD_AFTER = re.compile(r"[.,;:!?)](?:\s|\Z)| (?:[a-z]|I\b)")


def visible_text(raw: str) -> str:
    """A reply without its reasoning, even where a tag is unclosed or orphaned.

    Later turns send this text as history, so their store keys depend on it: see `former_text`.
    """
    text = _final_channel(raw)
    if not ("<" in text or "THINK]" in text or "◁" in text or text.startswith("Here is my")):
        # Most replies have no mark, and a search for one is slow.
        return text.strip()
    if text.startswith("Here is my thought process:"):
        text = text.replace("Here is my response:", "</think>", 1)
    marks = list(_MARK.finditer(text))
    kept: list[str] = []
    start, thinking, skipped = 0, False, -1
    for at, mark in enumerate(marks):
        following = marks[at + 1] if at + 1 < len(marks) else None
        if thinking:
            if not mark["opens"] and not (following and _is_a_word(text, mark)):
                start, thinking = mark.end(), False
        elif at == skipped or _is_a_word(text, mark):
            continue
        elif not mark["opens"]:
            # The template opened the reasoning, so all before this was part of it.
            kept, start = [], mark.end()
        elif following and _is_an_example(text, mark, following):
            skipped = at + 1
        else:
            kept.append(text[start : mark.start()])
            thinking = True
    text = "".join(kept) + ("" if thinking else text[start:])
    return (_WRAPPER.sub("", text) if "<|" in text else text).strip()


def starts_in_reasoning(raw: str) -> bool:
    """Whether it closes reasoning that it never opened, because the chat template did."""
    first = _MARK.search(raw) if "</" in raw or "[/" in raw else None
    return bool(first and not first["opens"] and not _is_a_word(raw, first))


def has_marks(raw: str) -> bool:
    return bool(_MARK.search(raw))


def _final_channel(text: str) -> str:
    if _BARE_FINAL in text or _BARE_ANALYSIS.match(text):
        before, found, final = text.rpartition(_BARE_FINAL)
        if not found or not (before.endswith(" ") and final.startswith(" ")):
            return final if found else ""
    channels = [each for each in _CHANNEL.finditer(text) if not _is_a_word(text, each)]
    if not channels:
        return "" if text.lstrip().startswith("<|channel|>") else text
    finals = [each for each in channels if each[1] == "final"]
    return _CHANNEL_END.split(text[finals[-1].end() :], maxsplit=1)[0] if finals else ""


def _is_a_word(text: str, mark: re.Match[str]) -> bool:
    """Whether a sentence only mentions the tag: in quotes, or between its words."""
    before, after = text[max(0, mark.start() - 2) : mark.start()], text[mark.end() : mark.end() + 3]
    if before[-1:] + after[:1] in _QUOTES:
        return True
    if _WORD_BEFORE.search(before):
        return not after or bool(_WORD_AFTER.match(after))
    return bool(re.fullmatch(r"\S ", before) and re.match(r" (?:is|an|or|ta)", after))


def _is_an_example(text: str, opener: re.Match[str], closer: re.Match[str]) -> bool:
    """Whether a pair of tags stands within one sentence: `write <thought>I can</thought> down`."""
    before = text[max(0, opener.start() - 2) : opener.start()]
    after = text[closer.end() : closer.end() + 3]
    within = _WORD_BEFORE.search(before) and _WORD_AFTER.match(after) and before != ": "
    return bool(
        not closer["opens"]
        and (within or before[-1:] + after[:1] in _QUOTES)
        and "\n" not in text[opener.end() : closer.start()]
    )


_FORMER_MARK = re.compile(r"<(/?)(think|thinking|thought|reasoning)>", re.IGNORECASE)


def former_text(raw: str) -> str:
    """The visible text by version 0.1.0's rules, which stored later turns have in their keys."""
    marks = list(_FORMER_MARK.finditer(raw)) if "<" in raw else []
    if not marks:
        return raw.strip()
    last_closer = {mark[2].lower(): mark.start() for mark in marks if mark[1]}
    kept, start, open_tag = [], 0, None
    for mark in marks:
        tag = mark[2].lower()
        if open_tag is None and not mark[1] and last_closer.get(tag, -1) > mark.start():
            kept.append(raw[start : mark.start()])
            open_tag = tag
        elif mark[1] and tag == open_tag:
            start, open_tag = mark.end(), None
    text = "".join(kept) + raw[start:]
    text = text[max((mark.end() for mark in _FORMER_MARK.finditer(text) if mark[1]), default=0) :]
    return _FORMER_MARK.split(text, maxsplit=1)[0].strip()
