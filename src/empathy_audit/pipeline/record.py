"""`results/run.json`: the config and the files that made a set of results."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from empathy_audit.config.schema import Config
from empathy_audit.hashing import digest, file_sha256
from empathy_audit.locations import RESULTS
from empathy_audit.pipeline.inference import tracked

RECORD = "run.json"

_ADDRESS = re.compile(r"(\w+://)(?:[^/?#\s]*@)?([^?#\s]*)\S*")


def public_config(config: Config) -> dict[str, Any]:
    """The settings as they may be published: with no header's value and no address's query."""
    public: dict[str, Any] = _public(_settings(config))
    return public


def describe_run(config: Config) -> dict[str, Any]:
    """What the record takes from the config. It reads no file."""
    settings = {key: digest(value, 8) for key, value in _flatten(_settings(config))}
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


def _settings(config: Config) -> dict[str, Any]:
    """The keys that decide what the tables hold, so that a new margin or cap outdates nothing."""
    settings = config.model_dump(exclude={"gate", "inference"})
    for role in ("models", "judges"):
        for model, entry in zip(getattr(config, role), settings[role], strict=True):
            for key in entry.keys() - tracked(model, config.inference).keys():
                del entry[key]
    settings["stories"]["source"] = Path(config.stories.source)
    settings["analysis"]["human_baseline"] = Path(config.analysis.human_baseline)
    return {key: _without_folders(value) for key, value in settings.items()}


def _without_folders(value: Any) -> Any:
    """Results stay valid when a study is moved."""
    if isinstance(value, dict):
        return {key: _without_folders(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_folders(item) for item in value]
    return value.name if isinstance(value, Path) else value


def _public(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        if key == "headers":
            return dict.fromkeys(value, "(hidden)")
        return {name: _public(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_public(item) for item in value]
    return _ADDRESS.sub(r"\1\2", value) if key == "url" and isinstance(value, str) else value


def _flatten(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _flatten(item, f"{key}.{name}" if key else name)
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from _flatten(item, f"{key}[{index}]")
    elif value is not None:
        yield key, value
