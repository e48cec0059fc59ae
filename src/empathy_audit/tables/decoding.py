"""From a file's bytes to its text, whatever program saved it."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import chardet

from empathy_audit.errors import AuditError

BLOCK_BYTES = 4_000_000

# The Unicode encodings, and the code pages in which spreadsheet programs save CSV.
_USUAL = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252 mac-roman "
    "cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 cp932 cp949 gb18030 big5hkscs"
).split()
# These get double weight, because English text with one accent fits several other encodings equally
# well.
_WESTERN = ("Windows-1252", "MacRoman")
# A word with an apostrophe or accent in UTF-8. A file that has one is read as UTF-8 even if other
# parts are invalid, because any guessed encoding would garble those words.
_UTF8_WORD = re.compile(rb"[a-z]{2}(\xe2\x80|\xc3[\xa0-\xbc])")
_REMEDY = "Save it as UTF-8, or set `encoding` (on a command, --encoding), for example to cp1250."


def decode(data: bytes, path: Path, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text, with `\\n` for every line ending, and a note if the encoding was a guess."""
    notes: list[str] = []
    return "".join(text_blocks(io.BytesIO(data), path, encoding, notes, BLOCK_BYTES)), notes


def text_blocks(
    raw: BinaryIO, path: Path, encoding: str | None, notes: list[str], size: int
) -> Iterator[str]:
    """About `size` characters at a time, in whole lines unless one is longer than that.

    It closes `raw`, and may add to `notes`.
    """
    # Plain ASCII says nothing about the encoding.
    blocks = iter(lambda: raw.read(size) + raw.readline(size), b"")
    sample = next((block for block in blocks if b"\0" in block or not block.isascii()), b"")
    raw.seek(0)
    name = encoding or "utf-8"
    if not encoding and not _UTF8_WORD.search(sample):
        found = chardet.detect_all(sample, True, max_bytes=2 * size + 1, include_encodings=_USUAL)
        best = max(found, key=lambda one: one["confidence"] * (1 + (one["encoding"] in _WESTERN)))
        name = best["encoding"] or name
    guessed = not encoding and not name.lower().startswith("utf")
    try:
        with raw, io.TextIOWrapper(raw, name, newline="") as file:
            while text := file.read(size) + file.readline(size):
                text = re.sub(r"\r+\n|\r", "\n", text).replace("\ufeff", "").rstrip("\x00\x1a")
                if "\x00" in text:
                    raise AuditError(
                        f"{path} holds a NUL byte, so it is damaged or not text. "
                        "If it is a table, save it as CSV, TSV, xlsx, JSON Lines or Parquet."
                    )
                if guessed and not text.isascii():
                    notes.append(_guess_note(text, path, name))
                    guessed = False
                yield text
    except UnicodeDecodeError as error:
        near = error.object[max(0, error.start - 30) : error.end + 30].decode(name, "replace")
        raise AuditError(
            f"{path} is not valid {name} at `{' '.join(near.split())}`. {_REMEDY}"
        ) from None
    except (LookupError, ValueError):
        raise AuditError(f"`{name}` is not an encoding of this text. {_REMEDY}") from None


def _guess_note(text: str, path: Path, name: str) -> str:
    words = dict.fromkeys(w for w in re.findall(r"[^\s,;\"|]+", text) if not w.isascii())
    shown = ", ".join(f"`{word[:30]}`" for word in list(words)[:8])
    return (
        f"{path.name} is not UTF-8, and was read as {name}, which gives {shown}. If that is not "
        f"what was typed, the file has another encoding. {_REMEDY}"
    )
