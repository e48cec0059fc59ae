"""Escaping text for LaTeX, and the float that holds a table or a figure."""

import re
import unicodedata
from collections.abc import Iterable

from empathy_audit.prose import printable

# A longer word, such as a hash or an address, may break anywhere.
_LONGEST_WORD = 18

_REPLACED = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After the `\\` that ends a row, a bare bracket or star would be read as its option.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "−": r"\ensuremath{-}",
    "±": r"\ensuremath{\pm}",
    "×": r"\ensuremath{\times}",
    "→": r"\ensuremath{\rightarrow}",
    "†": r"\ensuremath{\dagger}",
    "‡": r"\ensuremath{\ddagger}",
}
# What pdfLaTeX can set with no package and in any font encoding.
_KNOWN = frozenset("“”‘’–—…¡¿ßæÆœŒøØłŁı£§")
_ACCENTS = {
    "\u0300": "`",
    "\u0301": "'",
    "\u0302": "^",
    "\u0303": "~",
    "\u0304": "=",
    "\u0306": "u",
    "\u0307": ".",
    "\u0308": '"',
    "\u030a": "r",
    "\u030b": "H",
    "\u030c": "v",
    "\u0323": "d",
    "\u0327": "c",
}


def latex_text(text: str) -> str:
    """Escape any text for LaTeX. Where pdfLaTeX lacks a character, it prints its code."""
    parts = re.split(r"([ -])", unicodedata.normalize("NFC", printable(text)))
    return "".join(
        (r"\allowbreak{}" if len(part) > _LONGEST_WORD else "").join(map(_character, part))
        for part in parts
    )


def _character(character: str) -> str:
    if character in _REPLACED or character.isascii() or character in _KNOWN:
        return _REPLACED.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    letter, accent = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        return rf"\{_ACCENTS[accent]}{{{letter}}}"
    # XeLaTeX and LuaLaTeX define this command.
    return rf"\ifdefined\Umathchar {character}\else{{[U+{ord(character):X}]}}\allowbreak\fi{{}}"


def is_coded(character: str) -> bool:
    """Tell whether pdfLaTeX lacks the character, and so prints its code instead."""
    return _character(character).startswith(r"\ifdefined")


def latex_float(kind: str, wide: bool, lines: Iterable[str]) -> list[str]:
    """A `table` or `figure`. A `wide` one spans both columns, where the paper has two."""
    name = kind + "*" * wide
    return [
        # LaTeX stops when too many floats wait for a page, unless they are set first.
        r"\expandafter\ifx\csname @freelist\endcsname\empty\clearpage\fi",
        # It also takes fifty floats in a row, with no page between them, for a loop.
        r"\deadcycles=0",
        rf"\begin{{{name}}}[tp]",
        r"\centering",
        *lines,
        rf"\end{{{name}}}",
    ]


def latex_label(prefix: str, name: str) -> str:
    return rf"\label{{{prefix}:{re.sub(r'[^A-Za-z0-9.-]', '-', name)}}}"
