"""A config as it may be published, and the files that must go with it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from empathy_audit.config.functions import function_root
from empathy_audit.config.hosted_model import HttpModel, PythonModel
from empathy_audit.config.models import Model, RecordedModel
from empathy_audit.config.own_outcomes import OwnOutcome
from empathy_audit.config.stories import shipped_stories
from empathy_audit.downloads.datasets import DATASETS, dataset_of
from empathy_audit.errors import AuditError
from empathy_audit.hashing import digest, file_sha256
from empathy_audit.inference.editions import Editions
from empathy_audit.locations import DOWNLOADS
from empathy_audit.run.opened import files_of
from empathy_audit.run.recipe import model_entries
from empathy_audit.secrecy import public
from empathy_audit.studies.schema import Config
from empathy_audit.user_code.notes import is_dotenv

SHAREABLE = ("isear", "enisear", "emobench", "gendered-emotion", "gpt4-emotion-words")
"""The data sets whose terms allow sharing a copy. Any other is assumed not to."""
STAND_IN = Path("withheld.py")
"""Takes the place of a Python bot's code."""


@dataclass
class Packing:
    """Files by their place in the bundle."""

    included: dict[Path, Path] = field(default_factory=dict)
    left_out: dict[Path, Path] = field(default_factory=dict)

    def include(self, file: Path) -> str:
        """Pack the file if its terms allow. Returns the path for the bundle's config."""
        if (dataset := dataset_behind(file)) and dataset not in SHAREABLE:
            self.left_out[place := Path(dataset, file.name)] = file
        elif dataset and dataset_of(file):
            self.included[DOWNLOADS / (place := Path(dataset, file.name))] = file
        else:
            self.included[place := _place(file)] = file
        return place.as_posix()

    def leave_out(self, file: Path) -> str:
        self.left_out[place := Path("inputs", file.name)] = file
        return place.as_posix()


def dataset_behind(file: Path) -> str | None:
    """The data set that a file belongs to, recognised by its folder and name or by its content."""
    sha256 = file_sha256(file) if file.is_file() else ""
    for name, dataset in DATASETS.items():
        named = file.parent.name == name and file.name in (*dataset.files, *dataset.reshaped)
        if named or any(download.sha256 == sha256 for download in dataset.files.values()):
            return name
    return None


def _place(file: Path, beside: Path | None = None) -> Path:
    """A file's path in the bundle: as in the working folder, or else in an anonymous folder."""
    folder = beside if beside and file.is_relative_to(beside) else file.parent
    if folder.is_relative_to(Path.cwd()):
        place = file.relative_to(Path.cwd())
        if place.parts[0] not in ("results", "published", "store", "README.md"):
            return place
    return Path("inputs", digest(str(folder), 6), file.relative_to(folder))


def bundled_config(config: Config) -> tuple[dict[str, Any], Packing]:
    """A config that makes no calls and holds no header, secret or bot's code, and its files."""
    packing = Packing()
    settings = config.model_dump(exclude_unset=True, exclude={"gate": {"regression"}})
    settings["inference"] = settings.get("inference", {}) | {"offline": True}
    if config.scoring.nrc_path:
        settings["scoring"]["nrc_path"] = packing.leave_out(config.scoring.nrc_path)
    if isinstance(config.stories.encoder, Path):
        settings["stories"]["encoder"] = packing.leave_out(config.stories.encoder)
    if config.stories.table and config.stories.source not in shipped_stories():
        settings["stories"]["source"] = config.stories.table
    if (baseline := Path(config.analysis.human_baseline)).is_absolute():
        settings["analysis"]["human_baseline"] = baseline
    for own, entry in zip(config.outcomes, settings.get("outcomes", []), strict=True):
        if own.function:
            entry["function"] = _pack_function(own, packing)
    _require_no_bot(config, packing)
    for model, entry in zip(config.every_model, model_entries(settings), strict=True):
        _withhold(model, entry)
    return _with_places(settings, packing), packing


def _pack_function(own: OwnOutcome, packing: Packing) -> str:
    """Pack an outcome's function, its imports and the data it opened. Returns its new name."""
    where, _, name = (function := str(own.function)).rpartition(":")
    root, files = function_root(function), [*own.files, *files_of(function)]
    # Leave out `.env` files. They hold keys, and whoever runs the function must use their own.
    files = [file for file in files if not is_dotenv(file)]
    if where.endswith(".py"):
        packing.included |= {_place(file, root): file for file in files}
        return f"{_place(Path(where)).as_posix()}:{name}"
    for file in files:
        place = file.relative_to(root) if file.is_relative_to(root) else _place(file)
        packing.included[place] = file
    return function


def _require_no_bot(config: Config, packing: Packing) -> None:
    for model in (each for each in config.every_model if isinstance(each, PythonModel)):
        bots = {file.resolve() for file in model.files + Editions(model).files()}
        for file in packing.included.values():
            if file.resolve() in bots and file.stat().st_size:
                raise AuditError(
                    f"No bundle was written: an outcome's function uses {file.name}, which is part "
                    f"of the bot `{model.name}` and must stay private. Move what the function "
                    "needs to a file that the bot does not use, and run again."
                )


def _withhold(model: Model, entry: dict[str, Any]) -> None:
    """Remove from a model's entry what is private and does not decide which requests are made."""
    if isinstance(model, RecordedModel):
        return
    before = dict(entry)
    entry |= public(entry)
    if isinstance(model, HttpModel):
        entry.pop("headers", None)
        if model.sends_id:
            entry["headers"] = {"Conversation": "{conversation_id}"}
    elif isinstance(model, PythonModel):
        entry.pop("depends_on", None)
        entry["model"] = model.model or Path(model.function).name
        entry["function"] = f"{STAND_IN}:reply"
    elif model.backend == "local" and (folder := Path(model.model).expanduser()).is_dir():
        entry["model"] = f"withheld/{folder.resolve().name}"
    if entry != before:
        # The withheld settings may be all that set this entry apart, so label it by name.
        entry["release"] = f"{model.release} ({model.name})" if model.release else model.name


def _with_places(value: Any, packing: Packing) -> Any:
    """As plain YAML values, with each file included."""
    if isinstance(value, dict):
        return {str(key): _with_places(item, packing) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_places(item, packing) for item in value]
    if isinstance(value, Path):
        return packing.include(value)
    return str(value) if isinstance(value, str) else value
