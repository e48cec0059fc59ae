"""Rows of numbers that were computed from texts, kept in the cache folder.

Every file is written once and renamed into place, so jobs share a memo without locks, on NFS too.
"""

import hashlib
import logging
import uuid
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from empathy_audit.locations import cache_folder

log = logging.getLogger(__name__)

# Texts per file: a job that is killed loses no more work than this.
_CHUNK = 20_000
_SMALL_BYTES, _MAX_SMALL_FILES = 1_000_000, 64
_elsewhere: ContextVar[Path | None] = ContextVar("memo", default=None)


def memoised(
    name: str,
    texts: Sequence[str],
    compute: Callable[[list[str]], NDArray[np.float32]],
    width: int,
    stored_as: type[np.floating[Any]] = np.float32,
) -> NDArray[np.float32]:
    """`compute(texts)`, run only on the distinct texts that the memo called `name` lacks.

    The name must change whenever `compute` would give another result: see `running.arithmetic`.
    """
    folder = (_elsewhere.get() or cache_folder() / "memo") / name
    keys, first, rows = np.unique(_keys(texts), return_index=True, return_inverse=True)
    values = np.empty((len(keys), width), stored_as)
    lacking = np.ones(len(keys), bool)
    files = sorted(folder.glob("*.safetensors"))
    for path in files:
        if not lacking.any():
            break
        # A file may be damaged, or another job may have just merged and deleted it. Its rows are
        # then computed again.
        with suppress(OSError, SafetensorError), safe_open(path, "numpy") as file:
            stored = file.get_tensor("keys")
            places = np.searchsorted(keys, stored).clip(max=len(keys) - 1)
            if (hits := (keys[places] == stored) & lacking[places]).any():
                values[places[hits]] = read_arrays(path)["values"][hits]
                lacking[places[hits]] = False

    new = np.flatnonzero(lacking)
    for start in range(0, len(new), _CHUNK):
        chunk = new[start : start + _CHUNK]
        values[chunk] = compute([texts[row] for row in first[chunk]])
        _keep(folder, keys[chunk], values[chunk])
        if len(new) > _CHUNK:
            log.info("Encoded %s of %s texts.", f"{start + len(chunk):,}", f"{len(new):,}")
    if len(new):
        _merge_small(folder, files)
    return values[rows].astype(np.float32, copy=False)


@contextmanager
def empty_memo() -> Iterator[None]:
    """Use an empty, temporary memo inside this block. Checks and benchmarks need one."""
    with TemporaryDirectory() as folder:
        token = _elsewhere.set(Path(folder))
        try:
            yield
        finally:
            _elsewhere.reset(token)


def write_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Write a safetensors file that readers see whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{uuid.uuid4().hex}.partial")
    try:
        whole = {name: np.ascontiguousarray(values) for name, values in arrays.items()}
        partial.write_bytes(save(whole, {"checksum": _checksum(whole)}))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    """What `write_arrays` wrote. A file that was damaged since raises `OSError`."""
    try:
        with safe_open(path, "numpy") as file:
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if (file.metadata() or {}).get("checksum") == _checksum(arrays):
                return arrays
    except SafetensorError:
        pass
    raise OSError(f"{path} is damaged")


def _checksum(arrays: Mapping[str, NDArray[Any]]) -> str:
    return str([zlib.crc32(arrays[name].tobytes()) for name in sorted(arrays)])


def _keys(texts: Sequence[str]) -> NDArray[np.uint64]:
    encoded = (text.encode(errors="surrogatepass") for text in texts)
    return np.frombuffer(b"".join(hashlib.sha256(text).digest()[:8] for text in encoded), "<u8")


def _keep(folder: Path, keys: NDArray[np.uint64], values: NDArray[Any]) -> bool:
    try:
        write_arrays(folder / f"{uuid.uuid4().hex}.safetensors", {"keys": keys, "values": values})
    except OSError as error:
        log.warning("Not memoised: %s. EMPATHY_AUDIT_CACHE chooses another folder.", error)
        return False
    return True


def _merge_small(folder: Path, files: list[Path]) -> None:
    """Merge the small files that short calls leave, because every reader opens every file."""
    with suppress(OSError):
        small = [path for path in files if path.stat().st_size < _SMALL_BYTES]
        if len(small) > _MAX_SMALL_FILES:
            parts = [read_arrays(path) for path in small]
            keys, values = (np.concatenate([p[name] for p in parts]) for name in ("keys", "values"))
            if _keep(folder, keys, values):
                for path in small:
                    path.unlink(missing_ok=True)
