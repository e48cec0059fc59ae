"""The manual's pages, and the examples in them."""

import re
import textwrap
from typing import NamedTuple

from empathy_audit.locations import project_folder

ROOT = project_folder()
PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted(ROOT.glob("docs/**/*.md"))]

_FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.S | re.M)


class Example(NamedTuple):
    page: object
    line: int
    text: str

    def __str__(self):
        return f"{self.page.relative_to(ROOT)}:{self.line}"


def _found(page, text, match, content):
    return Example(page, text.count("\n", 0, match.start()) + 1, content)


def blocks(*languages):
    return [
        _found(page, text, match, textwrap.dedent(match[2]))
        for page in PAGES
        for text in [page.read_text(encoding="utf-8")]
        for match in _FENCED.finditer(text)
        if match[1] in languages
    ]


def prose(page):
    """The page with its blocks blanked, so that lines keep their numbers."""
    return _FENCED.sub(lambda match: "\n" * match[0].count("\n"), page.read_text(encoding="utf-8"))


def in_prose(pattern):
    """Each match's first group, outside the blocks."""
    return [
        _found(page, text, match, " ".join(match[1].split()))
        for page in PAGES
        for text in [prose(page)]
        for match in re.finditer(pattern, text)
    ]


def faults(examples, check):
    """Each example that fails `check`, with its place and the reason."""
    assert examples, "no example was found"
    found = []
    for example in examples:
        try:
            check(example)
        except (Exception, SystemExit) as error:
            found.append(f"{example}: {example.text[:70]!r}: {type(error).__name__}: {error}")
    return "\n".join(found)
