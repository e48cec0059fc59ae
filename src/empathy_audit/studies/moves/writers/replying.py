"""A reply to a conversation: its intent is chosen first, and then a sentence is written with it."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import get_args

from empathy_audit.config.prompts import shipped_prompts
from empathy_audit.errors import AuditError, nearest
from empathy_audit.studies.moves.fine_tuning import trained
from empathy_audit.studies.moves.taxonomy import INTENTS
from empathy_audit.studies.moves.writers.model import write
from empathy_audit.studies.moves.writers.next_intent import Predictor, next_intents
from empathy_audit.studies.moves.writers.reply_training import opening, prompt, train_replier

_ROLES = ("system", "user", "assistant")
# More than the model reads, which spares the tokenizer a book.
_CHARACTERS_READ = 4000


def reply(messages: Sequence[Mapping[str, str]], intent: str | None, predictor: Predictor) -> str:
    if intent is not None and intent not in INTENTS:
        raise AuditError(
            f"`{intent}` is no intent: did you mean `{nearest(str(intent), INTENTS)}`? "
            f"The intents are {', '.join(INTENTS)}."
        )
    if predictor not in get_args(Predictor):
        raise AuditError(f"There is no predictor `{predictor}`: use `model` or `rule`.")
    turns = _turns(messages)
    intents = [intent] if intent else _steered(messages) or next_intents([turns], predictor)
    return " ".join(sentences(replier_folder(), [turns] * len(intents), intents))


def replier_folder() -> Path:
    return trained("replier", train_replier)


def sentences(
    folder: Path, conversations: Sequence[Sequence[str]], intents: Sequence[str | None]
) -> list[str]:
    prompts = [prompt(turns)[-_CHARACTERS_READ:] for turns in conversations]
    return write(
        folder, prompts, list(map(opening, intents)), max_new_tokens=32, no_repeat_ngram_size=3
    )


def _turns(messages: Sequence[Mapping[str, str]]) -> list[str]:
    """What each side said in turn, without the system's messages."""
    shape = '`{"role": "user", "content": "..."}`'
    if isinstance(messages, str | bytes) or not isinstance(messages, Sequence):
        raise AuditError(f"`messages` must be a list of messages such as {shape}.")
    for number, each in enumerate(messages, 1):
        known = isinstance(each, Mapping) and each.get("role") in _ROLES
        if not (known and isinstance(each.get("content"), str)):
            raise AuditError(
                f"Message {number} is not like {shape}: its role must be one of "
                f"{', '.join(_ROLES)}, and its content must be text."
            )
    spoken = [each for each in messages if each["role"] != "system"]
    if not spoken or spoken[-1]["role"] != "user" or not spoken[-1]["content"].strip():
        raise AuditError("There is nothing to reply to: end `messages` with what the user said.")
    turns = groupby(spoken, lambda each: each["role"])
    joined = (" ".join(each["content"] for each in own) for _, own in turns)
    return [" ".join(turn[-_CHARACTERS_READ:].split()) for turn in joined]


def _steered(messages: Sequence[Mapping[str, str]]) -> list[str]:
    """The intents that a condition's `intents` ask for in the system prompt, in its order."""
    system = " ".join(each["content"] for each in messages if each["role"] == "system")
    places = {name: system.find(words) for name, words in shipped_prompts("intents").items()}
    return sorted((name for name in places if places[name] >= 0), key=places.__getitem__)
