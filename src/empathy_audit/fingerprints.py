"""Content digests of files and code.

The workflow, the memo and the gate use them to tell whether a result is stale.
"""

import ast
import json
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from empathy_audit.hashing import digest, file_sha256
from empathy_audit.locations import PACKAGE, cache_folder, project_folder

_LARGE_BYTES = 4_000_000
_ALWAYS, _WHOLE = "", "*"
# The files that model loaders read. From each row, they read the first choice that the folder has.
_MODEL_FILES = (
    ("*.safetensors", "pytorch_model*.bin"),
    ("tokenizer.json", "vocab.* merges.txt *.model tekken.json"),
    ("config*.json generation_config.json adapter_config.json *.index.json",),
    ("tokenizer_config.json *tokens*.json *.jinja chat_template.json",),
    ("modules.json sentence_*_config.json",),
)


def of_content(path: str | Path) -> str:
    """The sha256 of a file, or a digest of a folder.

    In a model's folder, only the files that loaders read count.
    """
    path = Path(path)
    if path.is_dir():
        files = _model_files(path) or {file for file in path.rglob("[!.]*") if file.is_file()}
        return digest({str(file.relative_to(path)): of_content(file) for file in files}, 64)
    stat = path.stat()
    if stat.st_size < _LARGE_BYTES:
        return file_sha256(path)
    # The key includes the change time because, unlike the modification time, no program can set it.
    key = f"{path.resolve()} {stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
    return str(_remembered(key, lambda: file_sha256(path)))


def _model_files(folder: Path) -> set[Path]:
    """The files that a loader reads from a model's folder, or none if this is not such a folder.

    The rest are ignored, because other programs add notes and converted weights there.
    """
    found: set[Path] = set()
    if any((folder / name).is_file() for name in ("config.json", "modules.json")):
        for choices in _MODEL_FILES:
            each = ({f for name in choice.split() for f in folder.glob(name)} for choice in choices)
            found |= next(filter(None, each), set())
        # The parts of a sentence-transformers model, such as `1_Pooling`.
        found |= {
            f for part in folder.glob("[0-9]*_*") for f in _model_files(part) or part.rglob("*")
        }
    return {file for file in found if file.is_file()}


@cache
def of_code(*roots: str | Path) -> str:
    """A digest of every definition and data file that these scripts or `module:name`s reach.

    Comments, docstrings, formatting and definitions that are not reached do not affect it.
    """
    waiting: list[tuple[Path, str]] = []
    for root in roots:
        waiting += [(root, _WHOLE)] if isinstance(root, Path) else _located(*root.split(":"))
    seen, found = set(), set()
    while waiting:
        if (place := waiting.pop()) in seen:
            continue
        seen.add(place)
        path, name = place
        index = _index(path)
        for code, used, imported in (
            entry
            for key in (index if name == _WHOLE else (_ALWAYS, name))
            for entry in index.get(key, ())
        ):
            found.add(code)
            waiting += [(path, other) for other in used if other in index]
            waiting += [place for pair in imported for place in _located(*pair)]
            if "__file__" in used:
                found.update(_of_data(path.parent / "data", path))
            if name == "shipped_prompts":
                found.update(_of_data(project_folder() / "resources" / "prompts"))
    return digest(sorted(found))


@cache
def _located(module: str, name: str) -> list[tuple[Path, str]]:
    first, *parts = module.split(".")
    base = PACKAGE.joinpath(*parts)
    places = [(base.with_suffix(".py"), name), (base / f"{name}.py", _WHOLE)]
    return [place for place in places if first == PACKAGE.name and place[0].is_file()]


@cache
def _of_data(folder: Path, reader: Path | None = None) -> list[str]:
    """Digests of the folder's files that the `reader` module names, or of all if it names none."""
    files, source = sorted(folder.glob("[!.]*")), reader.read_text("utf-8") if reader else ""
    return [
        digest(ascii(yaml.safe_load(file.read_bytes())))
        if file.suffix == ".yaml"
        else of_content(file)
        for file in [file for file in files if file.name in source] or files
    ]


@cache
def _index(path: Path) -> Any:
    """By top-level name, each statement's digest, the names that it uses, and what it imports."""

    def build() -> dict[str, list[Any]]:
        index: dict[str, list[Any]] = {}
        for statement in _statements(_Bare().visit(ast.parse(path.read_bytes()))):
            nodes = list(ast.walk(statement))
            used = sorted({node.id for node in nodes if isinstance(node, ast.Name)})
            imports = (node for node in nodes if isinstance(node, ast.ImportFrom))
            imported = [(node.module or "", each.name) for node in imports for each in node.names]
            for name in _defined(statement) or [_ALWAYS]:
                index.setdefault(name, []).append([digest(_shape(statement)), used, imported])
        return index

    return _remembered(f"{file_sha256(path)} {_own_digest()}", build)


_own_digest = cache(lambda: file_sha256(Path(__file__)))


def _shape(node: Any) -> Any:
    """A syntax tree as JSON that is the same on every Python version.

    `ast.unparse` and `ast.dump` are not: new versions add fields, which older code leaves empty,
    and split an f-string's text differently.
    """
    match node:
        case ast.JoinedStr():
            parts = (str(p.value) if isinstance(p, ast.Constant) else [p] for p in node.values)
            return ["f", *(_shape(each) for part in parts for each in part)]
        case ast.Constant():
            return ascii(node.value)
        case ast.AST():
            fields = {name: _shape(item) for name, item in ast.iter_fields(node) if item}
            return {"": type(node).__name__, **fields}
        case list():
            return list(map(_shape, node))
    return ascii(node)


def _statements(module: ast.Module) -> Iterator[ast.stmt]:
    """Top-level statements, with one import per name and without `if TYPE_CHECKING` blocks."""
    for node in module.body:
        if isinstance(node, ast.ImportFrom):
            yield from (ast.ImportFrom(node.module, [name], 0) for name in node.names)
        elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            yield node


def _defined(node: ast.stmt) -> list[str]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [node.name]
        case ast.Import() | ast.ImportFrom():
            return [(each.asname or each.name).partition(".")[0] for each in node.names]
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
            return [each.id for each in ast.walk(target) if isinstance(each, ast.Name)]
    return []


class _Bare(ast.NodeTransformer):
    """Takes out what is written for people: docstrings, signatures' types and descriptions."""

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.Expr(value=ast.Constant()):
                return None
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                node.returns = None
            case ast.arg():
                node.annotation = None
            case ast.Call(func=ast.Name(id="Field")):
                node.keywords = [each for each in node.keywords if each.arg != "description"]
        return self.generic_visit(node)


def _remembered(key: str, compute: Callable[[], Any]) -> Any:
    path = cache_folder() / "fingerprints" / digest(key, 32)
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    value = compute()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(uuid.uuid4().hex)
        partial.write_text(json.dumps(value), "utf-8")
        partial.replace(path)
    return value
