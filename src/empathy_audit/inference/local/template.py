"""From a conversation to a prompt, and from written tokens to text, by the model's own template."""

import re
from datetime import datetime
from typing import Any, NamedTuple

from jinja2 import TemplateError

from empathy_audit.errors import AuditError
from empathy_audit.inference.request import Request

# The date that a chat template is given. It is fixed, because store keys do not include the
# rendered prompt.
TODAY = datetime(2026, 1, 1)
# transformers cannot pass a function to a template, so a macro replaces its `strftime_now`.
_CLOCK = (
    "{% macro strftime_now(format) %}{{ format"
    + "".join(
        f"|replace('{code}', '{TODAY.strftime(code)}')"
        for code in (
            f"%{flag}{letter}" for flag in ("", "-") for letter in "aAbBcdDeFHIjmMpSTxXyYzZ"
        )
    )
    + " }}{% endmacro %}"
)

_REASONING = r"[\w:|]*(?:think|thought|reasoning)[\w|]*"
_OPENED = re.compile(rf"(?:<{_REASONING}>|\[THINK\])\s*\Z", re.IGNORECASE)
_MARKER = re.compile(rf"</?{_REASONING}>|\[/?THINK\]|<\|?channel\|?>", re.IGNORECASE)
_AROUND_CHANNELS = ("<|start|>", "<|message|>", "<|end|>")


class Prompt(NamedTuple):
    tokens: list[int]
    begun: str
    """The part of the reply that the prompt already holds."""


class Template:
    def __init__(self, tokenizer: Any, model: str) -> None:
        self._tokenizer, self._model = tokenizer, model
        source = tokenizer.get_chat_template()
        self.dated = "strftime_now" in source
        self._source = _CLOCK + source if self.dated else source
        added = tokenizer.added_tokens_decoder.items()
        special = {id: token.content for id, token in added if token.special}
        kept = _AROUND_CHANNELS if "<|channel|>" in special.values() else ()
        # Without its markers, reasoning could not be told from the reply.
        self._dropped = {
            id for id, text in special.items() if not _MARKER.fullmatch(text) and text not in kept
        }

    def prompt(self, request: Request, start: str) -> Prompt:
        try:
            text = self._tokenizer.apply_chat_template(
                list(request.messages),
                add_generation_prompt=True,
                tokenize=False,
                chat_template=self._source,
            )
        except TemplateError as error:
            raise AuditError(
                f"The chat template of `{self._model}` rejects this conversation: {error}. If it "
                "takes no system prompt, use conditions without `system`, and `delivery: turn` or "
                "`inline`."
            ) from None
        opened = found[0] if (found := _OPENED.search(text)) else ""
        if opened and start:
            # A started answer belongs after the reasoning, not in it.
            tag = opened.strip()
            text += tag.replace("START", "END") if "START" in tag else f"{tag[0]}/{tag[1:]}\n\n"
        return Prompt(
            self._tokenizer.encode(text + start, add_special_tokens=False), start or opened
        )

    def text(self, prompt: Prompt, written: list[int]) -> str:
        # SentencePiece drops the space that opens a text, so decode after the prompt's last token.
        before = prompt.tokens[-1:] if prompt.begun else []
        whole, head = (
            str(self._tokenizer.decode([id for id in tokens if id not in self._dropped]))
            for tokens in (before + written, before)
        )
        return prompt.begun + whole.removeprefix(head)
