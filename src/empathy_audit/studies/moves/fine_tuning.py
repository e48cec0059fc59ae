"""Fine-tuning a small pretrained model on this machine, once, and keeping it in the cache."""

import logging
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock

from empathy_audit.fingerprints import of_code
from empathy_audit.locations import cache_folder

log = logging.getLogger(__name__)

SEED = 0


def trained(name: str, train: Callable[[Path], None]) -> Path:
    """The folder that `train` filled, now or in an earlier run of the same code.

    The folder appears whole or not at all, and a second process waits for the first.
    """
    recipe = of_code(f"{train.__module__}:{train.__name__}")
    folder = cache_folder() / "trained" / f"{name}-{recipe}"
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            log.warning("Training the %s, once. It will be kept at %s.", name, folder)
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            train(partial)
            partial.rename(folder)
    return folder


def fine_tune(
    model: Any,
    examples: Sequence[Mapping[str, Any]],
    collator: Callable[..., Any],
    *,
    epochs: float,
    rate: float,
    batch: int = 32,
) -> None:
    """Train `model` in place on tokenized examples, showing progress."""
    from transformers import Trainer, TrainingArguments

    with TemporaryDirectory() as unused:
        arguments = TrainingArguments(
            unused,
            num_train_epochs=epochs,
            learning_rate=rate,
            per_device_train_batch_size=batch,
            warmup_steps=0.06,
            weight_decay=0.01,
            # On a CPU, padding costs as much as words do.
            train_sampling_strategy="group_by_length",
            save_strategy="no",
            logging_strategy="no",
            report_to="none",
            dataloader_pin_memory=False,
            seed=SEED,
        )
        Trainer(model, arguments, data_collator=collator, train_dataset=examples).train()
    model.eval()
