"""Training a scorer once, and finding it again in the cache folder."""

import logging
from pathlib import Path

from safetensors import SafetensorError
from safetensors.numpy import load_file

from empathy_audit.errors import AuditError
from empathy_audit.files.memo import write_arrays
from empathy_audit.hashing import digest, file_sha256
from empathy_audit.locations import cache_folder
from empathy_audit.minilm.weights import Floats

log = logging.getLogger(__name__)

_HERE = Path(__file__).parent
_RECIPE = (
    *("labelled.py", "mentions.py", "model.py", "training.py", "tuning.py", "../sentences.py"),
    *("data/examples.txt", "data/identity-words.txt"),
)


def trained_weights(name: str) -> dict[str, Floats]:
    """The weights of `open` or `epitome`, which are trained now unless the cache has them."""
    recipe = digest([file_sha256(_HERE / file) for file in _RECIPE], 8)
    path = cache_folder() / "scorers" / f"{name}-{recipe}.safetensors"
    try:
        return load_file(path)
    except (OSError, SafetensorError):
        log.info("Training the `%s` empathy scorer. It is kept at %s.", name, path)
    from empathy_audit.scoring.empathy.labelled import epitome_replies
    from empathy_audit.scoring.empathy.training import train_epitome, train_open

    weights = train_open() if name == "open" else train_epitome(epitome_replies())
    try:
        write_arrays(path, weights)
    except OSError as error:
        raise AuditError(f"{error}. Set EMPATHY_AUDIT_CACHE to a folder you can write.") from None
    return weights
