"""What in a config decides a run's results. The Snakefile imports it, so it needs no pandas."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from empathy_audit.config.design import Design
from empathy_audit.config.models import tracked
from empathy_audit.config.schema import CoreConfig
from empathy_audit.hashing import digest
from empathy_audit.secrecy import public


class Recipe(BaseModel):
    version: str
    settings: dict[str, str]
    """The digest of each setting, by its key."""
    files: dict[str, str]
    """The user's files, by the key that names each."""
    functions: list[str]
    """The user's own functions: outcomes, judges and the simulated user."""


def public_config(config: CoreConfig) -> dict[str, Any]:
    """The settings as they may be published."""
    shown: dict[str, Any] = public(_settings(config))
    return shown


def public_design(design: Design) -> dict[str, Any]:
    """The design for the manifest, with any secret in a prompt hidden."""
    parts = design.model_dump()
    return parts | {"arms": public(parts["arms"])}


def recipe_of(config: CoreConfig) -> Recipe:
    """The config's recipe. It names the user's files without reading them."""
    deciding = _settings(config) | {"ratings": None, "jury": None}
    settings = {key: digest(value, 8) for key, value in _flatten(deciding)}
    values = _flatten(config.model_dump(exclude={"gate", "ratings"}))
    files = {key: str(value) for key, value in values if isinstance(value, Path)}
    users = [config.user_model] if config.user_model else []
    sections = {name: getattr(config, name) for name in ("outcomes", "models", "judges")}
    sections["simulated_user"] = users
    for section, own_entries in sections.items():
        for index, entry in enumerate(own_entries):
            code = entry.files if getattr(entry, "function", None) else []
            files |= {f"{section}[{index}].function[{n}]": str(f) for n, f in enumerate(code)}
    if config.stories.table:
        files["stories.source"] = str(config.stories.table)
    entries = (*config.outcomes, *config.judges, *users)
    own = [function for entry in entries if (function := getattr(entry, "function", None))]
    return Recipe(version=version("empathy-audit"), settings=settings, files=files, functions=own)


def model_entries(settings: dict[str, Any]) -> list[dict[str, Any]]:
    """The entries of a dumped config, in the order of its `every_model`."""
    users = [user["model"]] if (user := settings.get("simulated_user")) else []
    return [*settings["models"], *settings.get("judges", []), *users]


def _settings(config: CoreConfig) -> dict[str, Any]:
    """The settings that decide what the tables hold. Limits and caps are left out."""
    settings = config.model_dump(exclude={"gate", "inference"})
    for model, entry in zip(config.every_model, model_entries(settings), strict=True):
        for key in entry.keys() - tracked(model, config.inference).keys():
            del entry[key]
    settings["stories"]["source"] = Path(config.stories.source)
    settings["analysis"]["human_baseline"] = Path(config.analysis.human_baseline)
    return {key: _without_folders(value) for key, value in settings.items()}


def _without_folders(value: Any) -> Any:
    """Keep only the last part of each path, so that results stay valid when a study is moved."""
    if isinstance(value, dict):
        return {
            key: _without_folders(
                Path(item) if key == "function" and isinstance(item, str) else item
            )
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_without_folders(item) for item in value]
    return value.name if isinstance(value, Path) else value


def _flatten(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _flatten(item, f"{key}.{name}" if key else name)
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from _flatten(item, f"{key}[{index}]")
    elif value is not None:
        yield key, value
