"""Digests that are the same on every machine and in every release."""

import hashlib
from pathlib import Path

import orjson


def digest(value: object, length: int = 16) -> str:
    """Hex digest of a JSON value. Store keys and ids depend on it, so it must never change."""
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:length]


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
