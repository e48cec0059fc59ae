"""Fine-tuning a small pretrained model on this machine, once, and keeping it in the cache."""

import logging
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock

from empathy_audit.errors import AuditError
from empathy_audit.fingerprints import of_code
from empathy_audit.locations import cache_folder

log = logging.getLogger(__name__)

SEED = 0


def kept_at(name: str, train: Callable[[Path], None]) -> Path:
    """Where `trained` keeps what `train` makes."""
    recipe = of_code(f"{train.__module__}:{train.__name__}")
    return cache_folder() / "trained" / f"{name}-{recipe}"


def trained(name: str, train: Callable[[Path], None]) -> Path:
    """The folder that `train` filled, now or in an earlier run of the same code.

    The folder appears whole or not at all, and a second process waits for the first.
    """
    folder = kept_at(name, train)
    if folder.is_dir():
        return folder
    lock = folder.with_suffix(".lock")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock.touch()
    except OSError as error:
        raise AuditError(
            f"Cannot keep the {name} ({error}). Set EMPATHY_AUDIT_CACHE to a folder you can write."
        ) from None
    with FileLock(lock):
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
    doing: str = "Training",
) -> None:
    """Train `model` in place on tokenized examples, showing progress."""
    from transformers import PrinterCallback, Trainer, TrainingArguments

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
            disable_tqdm=True,
            remove_unused_columns=False,
            dataloader_pin_memory=False,
            seed=SEED,
        )
        trainer = Trainer(model, arguments, data_collator=collator, train_dataset=examples)
        trainer.remove_callback(PrinterCallback)
        trainer.add_callback(_progress(doing))
        trainer.train()
    model.eval()


def _progress(doing: str) -> Any:
    """A line for every twentieth of the work. A job's console shows the log, and no bar."""
    from transformers import TrainerCallback

    start = time.monotonic()
    level = logging.INFO if log.isEnabledFor(logging.INFO) else logging.WARNING

    def on_step_end(self: Any, arguments: Any, state: Any, control: Any, **_: Any) -> None:
        done, steps = state.global_step, state.max_steps
        if 20 * done // steps > 20 * (done - 1) // steps:
            left = (time.monotonic() - start) * (steps - done) / done
            log.log(level, "%s: %d%%, about %.0f min left.", doing, 100 * done / steps, left / 60)

    return type("Progress", (TrainerCallback,), {"on_step_end": on_step_end})()
