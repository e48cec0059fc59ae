"""Training a scorer once, and finding it again in the cache folder."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from empathy_audit.encoder.memo import read_arrays, write_arrays
from empathy_audit.encoder.running import arithmetic
from empathy_audit.errors import AuditError
from empathy_audit.hashing import digest
from empathy_audit.locations import cache_folder
from empathy_audit.scoring.empathy.labelled import Labelled, epitome_replies, open_examples
from empathy_audit.scoring.empathy.model import Weights

log = logging.getLogger(__name__)


def trained_weights(name: str, human: Sequence[Labelled] | None = None) -> Weights:
    """The weights of `open` or `epitome`, which are trained now unless the cache has them.

    `epitome` learns from all the human-labelled replies, unless `human` picks some. Our examples
    add the voice of a chatbot, which those lack.
    """
    examples = open_examples()
    frozen = _cached("open", examples)
    if name == "open":
        return frozen
    tuned = _cached(name, [*(epitome_replies() if human is None else human), *examples])
    return frozen | {key.replace("head", "tuned"): values for key, values in tuned.items()}


def _cached(name: str, replies: Sequence[Labelled]) -> Weights:
    path = cache_folder() / "scorers" / f"{name}-{_recipe(name, replies)}.safetensors"
    with suppress(OSError):
        return read_arrays(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        log.info("Training the `%s` empathy scorer. It will be kept at %s.", name, path)
        weights = _train(name, replies)
        # If another run finished first, take its weights, so that both give the same scores.
        with suppress(OSError):
            return read_arrays(path)
        write_arrays(path, weights)
    except OSError as error:
        raise AuditError(
            f"Cannot keep the scorer ({error}). Set EMPATHY_AUDIT_CACHE to a folder you can write."
        ) from None
    return read_arrays(path)


def _train(name: str, replies: Sequence[Labelled]) -> Weights:
    if name == "open":
        from empathy_audit.scoring.empathy.regression import fit_head

        return fit_head(replies)
    from empathy_audit.scoring.empathy.tuning import fine_tune

    return fine_tune(replies)


def _recipe(name: str, replies: Sequence[Labelled]) -> str:
    """The cache key, which changes with the training code and with the training data."""
    data = [(reply.sentences, reply.levels, reply.marked.tolist()) for reply in replies]
    code = "regression:fit_head" if name == "open" else "tuning:fine_tune"
    return digest([arithmetic(name == "open", f"{__package__}.{code}"), data], 12)
