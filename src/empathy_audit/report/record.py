"""`results/run.json`: the config and the files that made a set of results.

The Snakefile imports this, so it must stay light.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from empathy_audit.config.schema import Config
from empathy_audit.hashing import digest, file_sha256
from empathy_audit.locations import RESULTS

RECORD = "run.json"

# These decide how replies are fetched, and never what a table holds.
_OPERATIONAL = re.compile(r"inference\..*|(models|judges)\[\d+\]\.(concurrency|mem_mb|batch_size)")
_URL = re.compile(r"(\w+://)(?:[^/?#\s]*@)?([^?#\s]*)\S*")


def public_config(config: Config) -> dict[str, Any]:
    """The config as it may be published: files by name alone, and addresses without credentials.

    `gate` is left out, so that changing a margin rebuilds nothing.
    """
    public: dict[str, Any] = _public(_with_file_names(config))
    return public


def describe_run(config: Config) -> dict[str, Any]:
    """What the record takes from the config. It reads no file."""
    settings = {
        key: digest(value, 8)
        for key, value in _flatten(_with_file_names(config))
        if not _OPERATIONAL.fullmatch(key)
    }
    values = _flatten(config.model_dump(exclude={"gate"}))
    files = {key: str(value) for key, value in values if isinstance(value, Path)}
    if config.stories.table:
        files["stories.source"] = str(config.stories.table)
    return {"version": version("empathy-audit"), "settings": settings, "files": files}


def write_record(run: Mapping[str, Any], results: Iterable[str], path: Path) -> None:
    """`run` is from `describe_run`; `results` are the tables that the record vouches for."""
    record = {
        "version": run["version"],
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "inputs": {key: file_sha256(Path(file)) for key, file in run["files"].items()},
        "results": {
            Path(file).relative_to(RESULTS).as_posix(): file_sha256(Path(file)) for file in results
        },
        "settings": run["settings"],
    }
    path.write_text(json.dumps(record, indent=2), encoding="utf-8")


def _with_file_names(config: Config) -> dict[str, Any]:
    """Without their folders, so that results stay valid when a study is moved."""

    def named(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: named(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [named(item) for item in value]
        return value.name if isinstance(value, Path) else to_jsonable_python(value)

    values: dict[str, Any] = named(config.model_dump(exclude={"gate"}))
    values["stories"]["source"] = Path(config.stories.source).name
    return values


def _public(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        if key == "headers":
            return dict.fromkeys(value, "(hidden)")
        return {name: _public(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_public(item) for item in value]
    return _URL.sub(r"\1\2", value) if key == "url" and value else value


def _flatten(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _flatten(item, f"{key}.{name}" if key else name)
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from _flatten(item, f"{key}[{index}]")
    elif value is not None:
        yield key, value
