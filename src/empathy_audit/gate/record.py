"""`results/run.json`: the config and the files that made a set of results."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from empathy_audit.config.models import tracked
from empathy_audit.downloads.datasets import dataset_of
from empathy_audit.fingerprints import of_code, of_content
from empathy_audit.hashing import digest
from empathy_audit.locations import RESULTS, script_path
from empathy_audit.studies.schema import Config

RECORD = "run.json"

# The scripts on the way to the tables that the record vouches for.
_SCRIPTS = (
    *("sample_stories", "build_personas", "introduce", "ask", "infer", "join_recorded"),
    "train_scorer",
    *("train_labeller", "score_affective", "score_cognitive", "score_choice", "collect_scores"),
    *("deal_replies", "estimate_effects", "analyse_language", "join_tables"),
)
_ADDRESS = re.compile(r"(\w+://)(?:[^/?#\s]*@)?([^?#\s]*)\S*")


def public_config(config: Config) -> dict[str, Any]:
    """The settings as they may be published: with no header's value and no address's query."""
    public: dict[str, Any] = _public(_settings(config))
    return public


def describe_run(config: Config) -> dict[str, Any]:
    """What the record takes from the config. It reads none of the user's files."""
    deciding = _settings(config) | {"ratings": None, "jury": None}
    settings = {key: digest(value, 8) for key, value in _flatten(deciding)}
    values = _flatten(config.model_dump(exclude={"gate", "ratings"}))
    files = {key: str(value) for key, value in values if isinstance(value, Path)}
    for section in ("outcomes", "models", "judges"):
        for index, entry in enumerate(getattr(config, section)):
            code = entry.files if getattr(entry, "function", None) else []
            files |= {f"{section}[{index}].function[{n}]": str(f) for n, f in enumerate(code)}
    if config.stories.table:
        files["stories.source"] = str(config.stories.table)
    functions = dict.fromkeys(each.function for each in config.scored if each.function)
    declared = [(each.name, each.reads, each.family, repr(each.scale)) for each in config.scored]
    code = digest([of_code(*map(script_path, _SCRIPTS), *functions), declared])
    return {
        "version": version("empathy-audit"),
        "settings": settings,
        "inputs": files,
        "code": code,
    }


def receipts_used(config: Config) -> list[str]:
    """Under `results/`, the receipts of the data and the weights behind the tables."""
    scoring, source = config.scoring, config.stories.source
    used = {
        source: not config.stories.table,
        "isear": "isear" in (source, config.analysis.baseline_source(source)),
        "nrc": "affective" in config.tasks and scoring.affect == "nrc" and not scoring.nrc_path,
        "epitome": "cognitive" in config.tasks and scoring.empathy == "epitome",
    } | {outcome.trained_on: True for outcome in config.scored if outcome.trained_on}
    recorded = [file for m in config.models if m.backend == "recorded" for file in m.files]
    used |= {name: True for name in map(dataset_of, [config.stories.table, *recorded]) if name}
    called = [] if config.inference.offline else [*config.models, *config.scoring_judges]
    foreign = "affective" in config.tasks and scoring.language != "en"
    return [
        *("inputs/encoder.json", "inputs/large_encoder.json"),
        *(["inputs/multilingual.json"] if foreign else []),
        *(f"inputs/data/{name}.json" for name, is_used in used.items() if is_used),
        *(f"inputs/models/{m.name}.json" for m in called if m.backend == "local"),
    ]


def write_record(run: Mapping[str, Any], results: Iterable[str], path: Path) -> None:
    """`run` is from `describe_run`; `results` are the tables that the record vouches for."""
    record = {
        "version": run["version"],
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "inputs": {key: of_content(file) for key, file in run["inputs"].items()},
        "results": {
            Path(file).relative_to(RESULTS).as_posix(): of_content(file) for file in results
        },
        "code": run["code"],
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
        return {
            key: _without_folders(
                Path(item) if key == "function" and isinstance(item, str) else item
            )
            for key, item in value.items()
        }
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
