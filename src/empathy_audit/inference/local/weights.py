"""Which weights wrote a local model's stored replies.

A folder or a branch can come to hold different weights under the same name, which would give the
same store keys. So the model's folder in the store lists every set of weights that was used. The
first set keeps the plain keys, and each later one gets its own.
"""

import logging
from contextlib import suppress
from pathlib import Path

from empathy_audit.config.local_model import LocalModel
from empathy_audit.downloads.hub import cached_commit
from empathy_audit.fingerprints import of_content
from empathy_audit.hashing import digest

log = logging.getLogger(__name__)

_LIST = "weights.txt"
# The files that affect replies, unlike notes, training logs and optimiser states. Store keys depend
# on this list, so it is separate from the one in `fingerprints`.
_DECIDING = (
    *("*.safetensors", "pytorch_model*.bin", "*config.json", "*.index.json", "*.jinja", "*.model"),
    *("tokenizer*", "chat_template*", "*tokens*.json", "vocab.*", "merges.txt", "tekken.json"),
)


def other_weights(model: LocalModel, stored: Path) -> str | None:
    """An id of the model's weights, or None if they are the first that this store used.

    If the model is not on this machine, the weights that were used last count.
    """
    met = _met(stored)
    now = _present(model) or (met[-1] if met else None)
    return now if met and now != met[0] else None


def note_weights(model: LocalModel, stored: Path) -> None:
    met, now = _met(stored), _present(model)
    if now is None or met[-1:] == [now]:
        return
    if met:
        log.warning(
            f"`{model.name}` has other weights than last time: their replies are kept apart."
        )
    elif (last := _newest([*stored.rglob("*.jsonl")])) and last < _newest(_files(model)):
        log.warning(
            f"The files in {model.model} are newer than their replies in {stored}, which are "
            f"reused. If the weights have changed since, give `{model.name}` a new `release`."
        )
    # A read-only store can still be read. It fails later, when a reply must be added.
    with suppress(OSError):
        stored.mkdir(parents=True, exist_ok=True)
        with (stored / _LIST).open("a", encoding="utf-8") as file:
            file.write(f"{now}\n")


def _met(stored: Path) -> list[str]:
    return (stored / _LIST).read_text("utf-8").split() if (stored / _LIST).exists() else []


def _present(model: LocalModel) -> str | None:
    if files := _files(model):
        return digest({file.name: of_content(file) for file in files}, 32)
    return cached_commit(model.model, model.revision)


def _files(model: LocalModel) -> list[Path]:
    folder = Path(model.model).expanduser()
    return sorted({file for name in _DECIDING for file in folder.glob(name) if file.is_file()})


def _newest(files: list[Path]) -> float:
    return max((file.stat().st_mtime for file in files), default=0)
