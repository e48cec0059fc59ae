"""Which files are reviews. The Snakefile imports this, so it needs no pandas."""

import re
from pathlib import Path

REVIEWS = Path("reviews")
"""Relative to the working folder."""
THEMES = "themes"
"""What a review of themes is named, in place of an outcome."""

# The last three cannot be read, and get an error that says how to save them.
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers")


def review_files() -> dict[str, list[Path]]:
    """By outcome: `NAME.csv`, and any other table whose name starts with that word."""
    found: dict[str, list[Path]] = {}
    for path in sorted(REVIEWS.glob("*")):
        # Lock files start with `.` or `~`.
        if (name := re.match(r"[\w-]+", path.name)) and path.suffix.lower() in _TABLES:
            found.setdefault(name[0], []).append(path)
    return found


def own_file(name: str) -> Path:
    """The one that `empathy-audit review` writes."""
    return REVIEWS / f"{name}.csv"
