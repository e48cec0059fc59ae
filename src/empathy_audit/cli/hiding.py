"""Logs and printed text, which a CI system keeps, with their secrets hidden."""

import logging
import sys
from typing import Any, TextIO

from empathy_audit.secrecy import Hider


class HidingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return Hider().lines(super().format(record))


class _HidingStream:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(Hider().lines(text) if text.strip() else text)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def hide_in_streams() -> None:
    """Hide secrets in whatever this process prints, third-party libraries included."""
    sys.stdout, sys.stderr = _HidingStream(sys.stdout), _HidingStream(sys.stderr)
