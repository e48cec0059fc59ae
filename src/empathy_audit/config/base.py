"""What every config section shares."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo, model_validator

from empathy_audit.downloads.datasets import is_fetched_on_demand
from empathy_audit.errors import nearest
from empathy_audit.locations import data_folders


class Section(BaseModel):
    """A block of the config. Each field's `description` becomes its line in config/README.md."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            unknown = [
                f"unknown key `{key}`: did you mean `{nearest(str(key), cls.model_fields)}`?"
                for key in data
                if key not in cls.model_fields
            ]
            if unknown:
                raise ValueError("; ".join(unknown))
        return data


def require_unique(names: Iterable[str], what: str) -> None:
    """Refuse a repeated name. Case is ignored, because headers and some file systems ignore it."""
    for name, count in Counter(name.casefold() for name in names).items():
        if count > 1:
            raise ValueError(f"{what} `{name}` appears {count} times: remove or rename one")


def _check_slug(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}", name):
        suggestion = re.sub(r"[^A-Za-z0-9._-]+", "-", name).strip("-._")[:80] or "my-name"
        raise ValueError(
            f"`{name}` names files, so it takes letters, digits, `.`, `_` and `-` only: "
            f"try `{suggestion}`"
        )
    return name


def places(path: Path, info: ValidationInfo) -> list[Path]:
    """Where a path in the config may lead: from the working folder, or from the config's own."""
    folders = [Path.cwd(), *(info.context or {}).get("folders", [])]
    return list(dict.fromkeys((folder / path.expanduser()).resolve() for folder in folders))


def locate(path: Path, info: ValidationInfo, exists: Callable[[Path], bool]) -> Path | None:
    """The one of its `places` that exists, if any does. Two would be ambiguous, and are refused."""
    found = list(filter(exists, places(path, info)))
    if len(found) > 1:
        raise ValueError(f"`{path}` could be {' or '.join(map(str, found))}: give the full path")
    return found[0] if found else None


def find_file(path: Path, info: ValidationInfo) -> Path:
    """A file that the config names. It may also be in a data folder, or be downloaded to one."""
    if found := locate(path, info, Path.is_file):
        return found
    for folder in data_folders():
        if (folder / path).is_file():
            return folder / path
    if is_fetched_on_demand(download := data_folders()[-1] / path):
        return download
    raise ValueError(f"no file at {' or '.join(map(str, places(path, info)))}: correct the path")


def name_or_file(given: str, names: Sequence[str], info: ValidationInfo) -> str:
    """For a key that takes one of `names` or a file: that name, or the file's full path."""
    if given in names:
        return given
    try:
        return str(find_file(Path(given), info))
    except ValueError as error:
        if Path(given).suffix:
            raise
        raise ValueError(f"{error}, or did you mean `{nearest(given, names)}`?") from None


def _check_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"`{name}` is not an encoding of text: try utf-8 or cp1250") from None
    return name


Encoding = Annotated[str, AfterValidator(_check_encoding)]
Slug = Annotated[str, AfterValidator(_check_slug)]
UserFile = Annotated[Path, AfterValidator(find_file)]
