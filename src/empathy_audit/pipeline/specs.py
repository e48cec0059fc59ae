"""The one plain dict that each rule takes as `params.spec`."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from empathy_audit.hashing import digest, file_sha256
from empathy_audit.locations import PACKAGE, project_folder

_IMPORT = re.compile(r"^\s*from empathy_audit([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def spec(script: str, **values: Any) -> dict[str, Any]:
    """A rule's slice of the config as JSON values, with a digest of the code that its script uses.

    Snakemake tracks neither objects nor imported modules, so without this a changed scorer would
    leave stale results in place.
    """
    return {**to_jsonable_python(values), "code": code_digest(script)}


@cache
def code_digest(script: str) -> str:
    """Digest of the modules that a script imports, directly or not, and of their data files."""
    seen: set[Path] = set()
    waiting = [project_folder() / "workflow" / "scripts" / f"{script}.py"]
    while waiting:
        if (path := waiting.pop()) not in seen:
            seen.add(path)
            waiting += _used_by(path)
    return digest(sorted(map(_file_digest, seen)))


_file_digest = cache(file_sha256)


@cache
def _used_by(path: Path) -> list[Path]:
    if path.suffix != ".py":
        return []
    source = path.read_text(encoding="utf-8")
    used = [file for file in (path.parent / "data").glob("*") if file.name in source]
    if "shipped_prompts(" in source:
        used += (project_folder() / "resources" / "prompts").glob("*.yaml")
    for module, names in _IMPORT.findall(source):
        parent = PACKAGE.joinpath(*module.split("."))
        used += [
            parent.with_suffix(".py"),
            *(parent / f"{n}.py" for n in re.findall(r"\w+", names)),
        ]
    return [file for file in used if file.is_file()]
