"""A user's own Python function, named as `file.py:name` or `package.module:name`."""

import ast
import importlib.util
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, ValidationInfo

from empathy_audit.config.base import find_file
from empathy_audit.locations import PACKAGE
from empathy_audit.user_code.notes import import_path


def _locate(reference: str, info: ValidationInfo) -> str:
    where, _, name = reference.strip().removesuffix("()").rpartition(":")
    if where.endswith(".py") and name.isidentifier():
        return f"{find_file(Path(where), info)}:{name}"
    if not all(part.isidentifier() for part in [*where.split("."), name]):
        raise ValueError(f"`{reference}` is neither `file.py:name` nor `package.module:name`")
    if _root(where) is None:
        raise ValueError(f"there is no module `{where}`: install it, or name its file")
    return f"{where}:{name}"


UserFunction = Annotated[str, AfterValidator(_locate)]


def function_root(reference: str) -> Path:
    """The folder from which the function's imports are resolved: its file's, or its
    module's root.
    """
    return _root(reference.rpartition(":")[0]) or Path.cwd()


def portable(reference: str) -> str:
    """The reference, with its file's path made relative to the working folder."""
    where, _, name = reference.rpartition(":")
    return f"{os.path.relpath(where)}:{name}" if where.endswith(".py") else reference


def function_files(reference: str) -> list[Path]:
    """The function's file, and those of the user's own that it imports. Nothing is run.

    A python model's folder in the store is named after these files, so the way in which they are
    listed must never change.
    """
    where = reference.rpartition(":")[0]
    if where == PACKAGE.name:
        return []
    root = function_root(reference)
    found = [Path(where)] if where.endswith(".py") else list(_modules(root, where))
    # For an installed function, follow imports only within its own package.
    within = root / where.partition(".")[0] if root.name.endswith("-packages") else root
    for file in found:
        for imported in _imports(file, root):
            if imported not in found and imported.is_relative_to(within):
                found.append(imported)
    return found


def _root(where: str) -> Path | None:
    """The folder from which a file or a module is imported, or None if there is no such module."""
    if where.endswith(".py"):
        return Path(where).resolve().parent
    roots = [Path.cwd(), *import_path()]
    with suppress(ImportError, ValueError):
        # An editable install need not be on the path.
        if (spec := importlib.util.find_spec(where.partition(".")[0])) and spec.origin:
            roots.append(Path(spec.origin).parents[bool(spec.submodule_search_locations)])
    ends = [f"{where.replace('.', '/')}{end}" for end in (".py", "/__init__.py")]
    return next((root.resolve() for root in roots for end in ends if (root / end).is_file()), None)


def _modules(root: Path, dotted: str) -> Iterator[Path]:
    for part in filter(None, dotted.split(".")):
        root /= part
        yield from filter(Path.is_file, [root / "__init__.py", root.with_name(f"{part}.py")])


def _imports(file: Path, root: Path) -> Iterator[Path]:
    with suppress(SyntaxError, ValueError):  # Loading the function will say what is wrong.
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                level, module = getattr(node, "level", 0), getattr(node, "module", None) or ""
                for each in node.names:
                    yield from _modules(
                        file.parents[level - 1] if level else root, f"{module}.{each.name}"
                    )
