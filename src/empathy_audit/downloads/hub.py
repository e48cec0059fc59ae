"""Model weights from Hugging Face, fetched once and then read without the network."""

import re
from contextlib import suppress
from errno import EACCES, EDQUOT, ENOSPC, EROFS
from pathlib import Path

from empathy_audit.errors import AuditError

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LARGE_ENCODER = "FacebookAI/roberta-base"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WRITER = "google/flan-t5-small"

# The commits that the project's own figures were measured on.
PINNED = {
    ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    LARGE_ENCODER: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    WRITER: "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
}

_FILES = ["*.json", "*.txt", "*.jinja", "*.model", "*.safetensors"]


def model_folder(model: str, revision: str | None = None) -> Path:
    """The folder that holds a model, given as a hub id or as a folder. Downloads only if absent.

    A hub model's folder is named after its commit.
    """
    # The path is not resolved, so that a receipt notices when a link is pointed at other weights.
    if (folder := Path(model).expanduser()).is_dir():
        return folder
    if folder.is_file():
        raise AuditError(
            f"`{model}` is a file: name the folder that holds the model's config.json and "
            "safetensors weights. Serve a GGUF file with llama.cpp, and use the `http` backend."
        )
    if model.startswith(("/", ".", "~")) or model.count("/") > 1:
        raise AuditError(f"There is no folder {folder.absolute()}, so the model cannot be loaded.")

    from huggingface_hub import snapshot_download

    revision = revision or PINNED.get(model)

    def snapshot(offline: bool) -> Path:
        return Path(
            snapshot_download(
                model,
                revision=revision,
                allow_patterns=_FILES,
                ignore_patterns=["onnx/*", "openvino/*", "original/*"],
                local_files_only=offline,
            )
        )

    try:
        if _is_whole(folder := snapshot(offline=True)):
            return folder
    except (OSError, ValueError):
        pass
    try:
        return snapshot(offline=False)
    except Exception as error:  # The hub's client raises its transport's errors as well as its own.
        cause = _cause(error, model, revision)
        raise AuditError(f"Could not download `{model}` from Hugging Face: {cause}") from None


def cached_commit(model: str, revision: str | None) -> str | None:
    """The commit that `model_folder` would give without the network, if there is one."""
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):
        found = try_to_load_from_cache(model, "config.json", revision=revision or PINNED.get(model))
        return Path(found).parent.name if isinstance(found, str) else None
    return None


def _cause(error: Exception, model: str, revision: str | None) -> str:
    from huggingface_hub import errors

    # The client reports some refusals as a file that is not in the cache.
    for each in (error, error.__cause__):
        status = getattr(getattr(each, "response", None), "status_code", None)
        if isinstance(each, errors.GatedRepoError):
            return (
                f"it is gated. Accept its terms at https://huggingface.co/{model}, then set "
                "HF_TOKEN to a token of that account which may read gated models."
            )
        if isinstance(each, errors.RevisionNotFoundError):
            return f"it has no revision `{revision}`. Check `revision`."
        if isinstance(each, errors.RepositoryNotFoundError | errors.HFValidationError):
            return (
                "there is no such model or folder. Check the id, or set HF_TOKEN if it is private."
            )
        if status in (401, 403):
            return (
                f"access was refused ({status}). If it is gated or private, set HF_TOKEN to a "
                "valid token which may read it."
            )
        if isinstance(each, OSError) and each.errno in (ENOSPC, EDQUOT, EACCES, EROFS):
            return f"{each.strerror}. Set HF_HOME to a folder that has room and can be written."
    # A mirror's or a proxy's address may hold a password.
    first_line = re.sub(r"//[^/\s]*@", "//", str(error).strip().partition("\n")[0])
    return (
        f"{first_line}\nWithout a network, run `hf download {model}"
        f"{f' --revision {revision}' if revision else ''}` on another machine and copy its "
        "Hugging Face cache to this one's (HF_HOME)."
    )


def _is_whole(folder: Path) -> bool:
    """Whether a snapshot has all its weights. An interrupted download leaves some out."""
    weights = sorted(folder.glob("*.safetensors"))
    if not weights or not (folder / "config.json").exists():
        return False
    _, sharded, total = weights[0].stem.rpartition("-of-")
    return not sharded or len(weights) >= int(total)
