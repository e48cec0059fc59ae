"""Rewrite the key reference in config/README.md from the schema."""

import json
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from empathy_audit.config.called_model import CalledModel
from empathy_audit.locations import project_folder
from empathy_audit.studies.schema import Config

README = project_folder() / "config" / "README.md"
MARK = "<!-- From here on, written by tools/config_reference.py. -->\n"


def sections_in(annotation: Any) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [section for inner in get_args(annotation) for section in sections_in(inner)]


def default_of(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = to_jsonable_python(field.get_default(call_default_factory=True))
    if value in (None, [], {}) or (field.default_factory and sections_in(field.annotation)):
        return ""
    return f"`{json.dumps(value).replace(chr(34), '')}`"


def rows(fields: dict[str, FieldInfo], prefix: str = "") -> Iterator[str]:
    for name, field in fields.items():
        if not field.description:
            raise ValueError(f"`{prefix}{name}` has no description")
        yield f"| `{prefix}{name}` | {default_of(field)} | {field.description} |"
        sections = sections_in(field.annotation)
        # The keys of a model entry are listed once, under `models[]`.
        for section in [] if any(issubclass(s, CalledModel) for s in sections) else sections:
            each = "[]" if "list" in str(field.annotation) else ""
            yield from rows(section.model_fields, f"{prefix}{name}{each}.")


def table(title: str, lines: Iterator[str]) -> str:
    return "\n".join([f"## {title}\n", "| Key | Default | Meaning |", "|---|---|---|", *lines, ""])


def backend_tables(backends: list[type[BaseModel]]) -> Iterator[str]:
    """Keys that backends inherit from one class stand once, under all their names."""
    groups: dict[tuple[str, ...], dict[str, FieldInfo]] = {}
    for backend in backends:
        for name, field in backend.model_fields.items():
            sharing = tuple(
                get_args(other.model_fields["backend"].annotation)[0]
                for other in backends
                if name in other.model_fields
                and other.model_fields[name].description == field.description
                and other.model_fields[name].default == field.default
            )
            groups.setdefault(sharing, {})[name] = field
    for names in sorted(groups, key=len, reverse=True):
        yield table(f"`models[]`: {', '.join(names)}", rows(groups[names]))


def reference() -> str:
    fields = Config.model_fields
    top = (f"| `{name}` | {default_of(f)} | {f.description} |" for name, f in fields.items())
    parts = [table("Top level", top)]
    for name, field in fields.items():
        sections = sections_in(field.annotation)
        if name == "models":
            parts += backend_tables(sections)
        elif sections and not any(issubclass(section, CalledModel) for section in sections):
            parts.append(table(f"`{name}`", rows(sections[0].model_fields)))
    return "\n".join(parts)


def current() -> str:
    return README.read_text("utf-8").partition(MARK)[0] + MARK + "\n" + reference()


if __name__ == "__main__":
    README.write_text(current(), "utf-8")
