"""The sequence-to-sequence model that both writers start from."""

import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

from empathy_audit.downloads.datasets import DATASETS

log = logging.getLogger(__name__)

_BATCH, _TOKENS_READ = 32, 256
_ONE_AT_A_TIME = Lock()


def load(folder: Path) -> tuple[Any, Any]:
    """The tokenizer and the model. Only what lies between the embeddings can be trained."""
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    # It warns that it leaves the output layer untied, which is right for this model.
    logging.getLogger("transformers.modeling_utils").addFilter(_not_about_tying)
    # Training is too short to overfit, so dropout would only cost time.
    model = AutoModelForSeq2SeqLM.from_pretrained(folder, dropout_rate=0.0)
    for part in (model.shared, model.encoder.embed_tokens, model.decoder.embed_tokens):
        part.requires_grad_(False)
    model.lm_head.requires_grad_(False)
    return AutoTokenizer.from_pretrained(folder, truncation_side="left"), model


def show_terms(dataset: str) -> None:
    log.warning("It learns from %s. Terms: %s.", DATASETS[dataset].credit, DATASETS[dataset].terms)


def _not_about_tying(record: logging.LogRecord) -> bool:
    return "NOT tie them" not in record.getMessage()


def write(
    folder: Path, prompts: Sequence[str], openings: Sequence[str], **decoding: int
) -> list[str]:
    """What follows each opening, a token at a time and always the likeliest.

    The openings must have as many tokens as one another. Any thread may call this.
    """
    import torch

    written = [""] * len(prompts)
    order = sorted(range(len(prompts)), key=lambda n: len(prompts[n]))
    for rows in (order[at : at + _BATCH] for at in range(0, len(order), _BATCH)):
        with _ONE_AT_A_TIME:
            tokenizer, model = _loaded(folder)
            # A lone surrogate, which JSON can carry, is not text to the tokenizer.
            texts = [prompts[n].encode(errors="ignore").decode() for n in rows]
            given = tokenizer(
                texts, padding=True, truncation=True, max_length=_TOKENS_READ, return_tensors="pt"
            )
            starts = tokenizer([openings[n] for n in rows], add_special_tokens=False).input_ids
            start = torch.tensor([[tokenizer.pad_token_id, *each] for each in starts])
            made = model.generate(**given, decoder_input_ids=start, **decoding)
            texts = tokenizer.batch_decode(made[:, start.shape[1] :], skip_special_tokens=True)
        for row, text in zip(rows, texts, strict=True):
            written[row] = text.strip()
    return written


@cache
def _loaded(folder: Path) -> tuple[Any, Any]:
    # The loader is compiled. An audit must see Python open the weights, to notice new ones.
    (folder / "model.safetensors").open("rb").close()
    return load(folder)
