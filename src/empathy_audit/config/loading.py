"""From YAML files to a checked config, or to an error that names the key and the fix."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from empathy_audit.errors import AuditError
from empathy_audit.limits import MAX_CONFIG_DEPTH, MAX_CONFIG_VALUES
from empathy_audit.locations import DEFAULT_CONFIG
from empathy_audit.secrecy import LEARNED, in_settings

Schema = TypeVar("Schema", bound=BaseModel)

_BACKENDS = ("local", "litellm", "http", "python", "recorded")
_TOO_DEEP = f"is nested more than {MAX_CONFIG_DEPTH} levels deep: look for stray brackets"
_TOO_LARGE = f"has over {MAX_CONFIG_VALUES:,} values once its aliases (`*name`) are written out"


class _Numeral(str):
    """An unquoted `1.10` or `1e-3`. It stays text in a label, and is a number in a numeric key."""

    @property
    def number(self) -> float:
        return float(self)


class _Loader(yaml.SafeLoader):
    """Reads scalars as people mean them: `no`, `on`, `12:30`, `007` and dates all stay text."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        lines: dict[str, int] = {}
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise yaml.YAMLError(
                    f"`{name}` is set on line {lines[name]} and again on line {line}: keep one"
                )
            lines[name] = line
        return super().construct_mapping(node, deep)

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        super().flatten_mapping(node)
        if len(node.value) > MAX_CONFIG_VALUES:
            raise yaml.YAMLError(f"it {_TOO_LARGE}")


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"-?(0|[1-9][0-9]{0,99})",
    "float": r"-?[0-9]+\.[0-9]*[1-9]",
    "numeral": r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_tag}", re.compile(f"^(?:{_pattern})$"), None
    )
_Loader.add_constructor("tag:yaml.org,2002:numeral", lambda _, node: _Numeral(node.value))


def read_config(
    schema: type[Schema], paths: Sequence[str | Path], overrides: Mapping[str, Any] | None
) -> Schema:
    files = [Path(path).expanduser() for path in paths] or [DEFAULT_CONFIG]
    data: dict[str, Any] = {}
    for layer in [*map(_read_yaml, files), _bounded(overrides or {}, "--config")]:
        data = _merge(data, layer)
    return check_config(schema, data, files)


def check_config(schema: type[Schema], data: Any, files: Sequence[str | Path]) -> Schema:
    """`files` are those that `data` was read from, if any."""
    where = ", ".join(map(str, files)) or "The config"
    context = {"folders": [Path(file).parent for file in files]}
    try:
        config = schema.model_validate(_bounded(data, where), context=context)
    except ValidationError as error:
        problems = "".join(f"\n  {_explain(detail)}" for detail in error.errors())
        raise AuditError(f"{where} needs fixing:{problems}") from None
    for key, value in _walk(config.model_dump(), where):
        if isinstance(value, int) and not -(2**63) <= value < 2**64:
            raise AuditError(f"{where} needs fixing:\n  {_key_path(key)}: use at most 18 digits")
    LEARNED.update(in_settings(config.model_dump(include={"models", "judges", "simulated_user"})))
    return config


def check_options(options: Sequence[str]) -> None:
    """Check the YAML in Snakemake's options first, because bad YAML can hang or crash Snakemake."""
    for at, option in enumerate(options):
        flag, _, first = option.partition("=")
        later = takewhile(lambda value: not value.startswith("-"), options[at + 1 :])
        for value in [first] if first else later:
            if flag in ("--configfile", "--configfiles"):
                _read_yaml(Path(value))
            elif flag in ("--config", "-C") and re.search(r"[\[{&\n]|[-?] ", value):
                _parse(value.partition("=")[2], f"--config {value.partition('=')[0]}")


def _walk(data: Any, where: object) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Every value with its key path, up to the limits: a few aliases can expand to billions of
    values.
    """
    waiting: list[tuple[tuple[Any, ...], Any]] = [((), data)]
    size = 0
    while waiting:
        keys, value = waiting.pop()
        size += 1 + (len(value) // 100 if isinstance(value, str) else 0)
        if size > MAX_CONFIG_VALUES or len(keys) > MAX_CONFIG_DEPTH:
            raise AuditError(f"{where} {_TOO_LARGE if size > MAX_CONFIG_VALUES else _TOO_DEEP}.")
        yield keys, value
        if isinstance(value, Mapping | list | tuple):
            items = value.items() if isinstance(value, Mapping) else enumerate(value)
            waiting += [((*keys, key), item) for key, item in items]


def _bounded(data: Any, where: object) -> Any:
    for keys, value in _walk(data, where):
        if isinstance(value, str) and re.search("[\ud800-\udfff]", value):
            raise AuditError(f"{where}, {_key_path(keys)}: type the character, not its `\\u` code.")
    return data


def _parse(text: str | bytes, where: object) -> Any:
    try:
        return _bounded(yaml.load(text, _Loader), where)
    except (yaml.YAMLError, ValueError) as error:
        raise AuditError(f"{where} is not valid YAML: {error}") from None
    except RecursionError:
        raise AuditError(f"{where} {_TOO_DEEP}.") from None


def _read_yaml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise AuditError(
            f"There is no config at {path}. Write one with `empathy-audit init`, "
            "or name one with --configfile."
        )
    data = _parse(path.read_bytes(), path)
    if not isinstance(data, dict):
        raise AuditError(f"{path} must hold keys and values, with at least `models`.")
    # A heading whose keys are all commented out means the defaults.
    return {key: value for key, value in data.items() if value is not None}


def _merge(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        both_blocks = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _merge(merged[key], value) if both_blocks else value
    return merged


def _key_path(location: Sequence[int | str]) -> str:
    # Pydantic names the backend it chose after the index of a model, but that is not a key.
    parts = [p for i, p in enumerate(location) if not (i == 2 and p in _BACKENDS)]
    return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in parts).lstrip(".")


def _explain(detail: ErrorDetails) -> str:
    key = _key_path(detail["loc"])
    match detail["type"]:
        case "value_error":
            problem = str(detail["ctx"]["error"])
        case "missing":
            problem = "this key is required: add it"
        case "union_tag_invalid" | "union_tag_not_found":
            key, problem = f"{key}.backend", f"set it to one of {', '.join(_BACKENDS)}"
        case "model_type" | "model_attributes_type" | "dict_type":
            problem = "should be a block of keys and values"
        case "too_short":
            problem = "is empty: add an entry"
        case _:
            problem = detail["msg"].removeprefix("Input ")
            if not isinstance(detail["input"], dict | list):
                given = "null" if detail["input"] is None else str(detail["input"])
                problem += f", not `{given[:200]}`"
    return f"{key}: {problem}" if key else problem
