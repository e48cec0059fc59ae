"""Training the model that writes one sentence with a given intent."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zlib import crc32

from empathy_audit.downloads.hub import WRITER, model_folder
from empathy_audit.studies.moves.fine_tuning import fine_tune
from empathy_audit.studies.moves.writers.dialogues import Exchange, exchanges
from empathy_audit.studies.moves.writers.model import load, show_terms

# For each intent: the one token that the decoder starts from, and words that show the intent. The
# data's labels are a classifier's, so a sentence is learnt only where its words bear the label out.
_INTENTS = {
    "questioning": ("question", r"\?$"),
    "sympathizing": ("sorry", r"\b(sorry|condolences)\b"),
    "wishing": ("luck", r"\b(congrat\w+|good luck|best of luck|wish you|best wishes)\b"),
    "consoling": ("better", r"\bhope(fully)?\b"),
    "encouraging": ("enjoy", r"\bhope(fully)?\b"),
    "suggesting": ("maybe", r"\b(maybe|perhaps) (you|it|try|next)\b|\byou (should|could|might)\b"),
    "agreeing": ("agree", r"\b(agree|exactly|true|i understand|i know (what|how|th\w+))\b"),
    "acknowledging": ("sounds", r"\b(sounds|must (be|have)|that('?s| is| sucks| stinks))\b"),
    "neutral": ("okay", r"^(?!.*\b(i|my|glad)\b)"),
}
EXAMPLES_PER_INTENT = 900
_CONTEXT_TOKENS, _WORDS = 48, range(4, 15)


def prompt(turns: Sequence[str]) -> str:
    return " | ".join(turns) + " Response:"


def opening(intent: str | None) -> str:
    """What the decoder is given before it writes."""
    return _INTENTS[intent][0] if intent else "reply"


def lessons() -> list[Exchange]:
    """As many for each intent as there are, up to a limit, and no sentence twice.

    Those that take up a word of the user's come first, or the model learns stock phrases.
    """
    by_intent: dict[str, dict[str, Exchange]] = {intent: {} for intent in _INTENTS}
    for each in exchanges(held_out=False):
        if sentence := _clear_sentence(each):
            key = " ".join(re.findall(r"\w+", sentence.lower()))
            by_intent[each.intent].setdefault(key, each._replace(reply=sentence))

    def rank(each: Exchange) -> tuple[bool, int]:
        told, said = (set(re.findall(r"\w{4,}", t.lower())) for t in (each.turns[-1], each.reply))
        return told.isdisjoint(said - {"that", "have", "what", "with"}), crc32(each.reply.encode())

    ranked = (sorted(own.values(), key=rank) for own in by_intent.values())
    return [each for own in ranked for each in own[:EXAMPLES_PER_INTENT]]


def _clear_sentence(exchange: Exchange) -> str | None:
    for sentence in re.split(r"(?<=[.!?]) ", exchange.reply):
        shown = (cue for _, cue in _INTENTS.values() if re.search(cue, sentence.lower()))
        tidy = len(sentence.split()) in _WORDS and re.fullmatch(r"[a-zA-Z0-9 ,'.!?-]+", sentence)
        if tidy and next(shown, None) == _INTENTS[exchange.intent][1]:
            sentence = re.sub(r"\bi\b", "I", sentence[0].upper() + sentence[1:])
            return sentence if sentence[-1] in ".!?" else f"{sentence}."
    return None


def train_replier(folder: Path, labelled: bool = True) -> None:
    """Without labels, it is the model that the benchmark compares this one with."""
    from transformers import DataCollatorForSeq2Seq

    show_terms("intent-dialogues")
    tokenizer, model = load(model_folder(WRITER))
    model.encoder.requires_grad_(False)
    examples = []
    for each in lessons():
        given = tokenizer(prompt(each.turns), truncation=True, max_length=_CONTEXT_TOKENS)
        start = opening(each.intent if labelled else None)
        examples.append({**given, "labels": tokenizer.encode(f"{start} {each.reply}")})
    pad = DataCollatorForSeq2Seq(tokenizer, model)

    def collate(batch: list[dict[str, Any]]) -> Any:
        padded = pad(batch)
        # The intent's token is given, so there is no loss on it.
        padded["labels"][:, 0] = pad.label_pad_token_id
        return padded

    fine_tune(model, examples, collate, epochs=1, rate=1e-3, batch=16, doing="Training replies")
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
