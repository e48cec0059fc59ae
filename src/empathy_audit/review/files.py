"""Which files are reviews. The Snakefile imports this, so it must not need pandas."""

import re
from pathlib import Path

REVIEWS = Path("reviews")
"""Relative to the working folder."""
THEMES = "themes"
"""The name that a review of themes has in place of an outcome's."""

# The last three cannot be read. They are listed so that the user is told how to save them.
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers")


def review_files() -> dict[str, list[Path]]:
    """By outcome: `NAME.csv`, and any other table whose name starts with that word."""
    found: dict[str, list[Path]] = {}
    for path in sorted(REVIEWS.glob("*")):
        # This skips a spreadsheet's lock files, which start with `.` or `~`.
        if (name := re.match(r"[\w-]+", path.name)) and path.suffix.lower() in _TABLES:
            found.setdefault(name[0], []).append(path)
    return found


def own_file(name: str) -> Path:
    """The review file that `empathy-audit review` writes."""
    return REVIEWS / f"{name}.csv"
