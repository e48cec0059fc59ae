"""The `local` backend. Importing it loads neither torch nor transformers."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from empathy_audit.config.local_model import LocalModel
from empathy_audit.downloads.hub import PINNED
from empathy_audit.errors import AuditError
from empathy_audit.hashing import digest
from empathy_audit.inference.request import Reply, Request


def identity(model: LocalModel) -> dict[str, str | None]:
    """The settings that decide a local model's reply, beyond the common ones.

    Store keys depend on it.
    """
    return {
        "precision": model.precision,
        "revision": model.revision or PINNED.get(model.model),
        "answer_start": model.answer_start,
    }


def generate(
    model: LocalModel, requests: Sequence[Request], threads: int, kept: list[Any] | None = None
) -> Iterator[tuple[int, Reply]]:
    """Each request's index and reply, as soon as that reply is finished.

    Pass as many requests as are ready: they share prompt prefixes and keep the batch full. `kept`
    holds on to the weights between calls, even if another model is loaded in between.
    """
    if not requests:
        return
    # Every step reads all the weights, which is faster from huge pages. Torch reads this variable
    # once, at import.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    import torch

    from empathy_audit.inference.local.loading import Loaded, load
    from empathy_audit.inference.local.packed import write_packed
    from empathy_audit.inference.local.padded import write_padded
    from empathy_audit.inference.local.rows import NoChoice, Row, by_length

    torch.set_num_threads(threads)
    kept = [] if kept is None else kept
    loaded: Loaded = kept.pop() if kept else load(model.model, model.revision, model.precision)
    kept.append(loaded)
    temperature = loaded.temperature if model.temperature is None else model.temperature
    prompts = [
        loaded.template.prompt(each, model.answer_start if each.purpose == "affective" else "")
        for each in requests
    ]
    known = loaded.network.get_input_embeddings().num_embeddings
    if (highest := max(max(prompt.tokens, default=0) for prompt in prompts)) >= known:
        raise AuditError(
            f"The tokenizer of `{model.model}` does not fit its weights: it gives token {highest}, "
            f"and they know {known:,}. Save the two again from the same model."
        )

    def reply(row: Row) -> tuple[int, Reply]:
        written = row.written[:-1] if row.stopped else row.written
        text = loaded.template.text(prompts[row.index], written)
        return row.index, Reply(
            text=text if row.written else "",
            finish_reason="stop" if row.stopped else "length",
            served_model=loaded.name,
            prompt_tokens=len(row.prompt),
            completion_tokens=len(row.written),
        )

    rows = []
    for index, (request, (prompt, _)) in enumerate(zip(requests, prompts, strict=True)):
        limit = min(request.max_tokens, loaded.context - len(prompt))
        seed = digest([request.messages, request.draw])
        row = Row(index, prompt, limit, loaded.stops, temperature, seed)
        if limit > 0:
            rows.append(row)
        else:
            # A story beyond the model's context is a truncated reply, not the end of the study.
            yield reply(row)
    write = write_packed if loaded.packed else write_padded
    try:
        for group, batch_size in by_length(rows, model.batch_size):
            yield from map(reply, write(loaded.network, group, batch_size))
    except NoChoice:
        remedy = (
            "float16 overflows in many models, so set `precision: bfloat16`"
            if model.precision == "float16"
            else "Its weights are probably damaged, so copy or download them again"
        )
        raise AuditError(
            f"Model `{model.name}` gave logits that are NaN, infinite or all equal, so no token "
            f"can be chosen. {remedy}. No reply was stored from them."
        ) from None
    except torch.OutOfMemoryError:
        raise AuditError(
            f"Model `{model.name}` ran out of GPU memory: lower its `batch_size` (now "
            f"{model.batch_size}). The replies so far are stored."
        ) from None
