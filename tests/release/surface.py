"""What the installed code offers its users, as lists of names.

`offered.json` holds those that the user docs of the release 990fc00 show.
"""

import json
import re
from pathlib import Path
from typing import get_type_hints

import pyarrow.parquet as pq
import typer.main

import empathy_audit
from empathy_audit.cli.main import app
from empathy_audit.locations import project_folder

HERE = Path(__file__).parent


def released():
    return json.loads((HERE / "offered.json").read_text("utf-8"))


def assert_released_columns(results_folder):
    """Each table in a `results` folder has every column that the release's docs show.

    Returns the names of the tables that were there to check.
    """
    checked = set()
    for pattern, columns in released()["columns"].items():
        for path in Path(results_folder).glob(pattern):
            lost = set(columns.split()) - set(pq.read_schema(path).names)
            assert not lost, f"{path} has lost the columns {sorted(lost)}"
            checked.add(pattern)
    assert checked, f"{results_folder} holds no table"
    return checked


def commands(command=None, name="empathy-audit"):
    command = command or typer.main.get_command(app)
    yield name
    options = [each for each in command.params if each.param_type_name == "option"]
    yield from (f"{name} {flag}" for each in options for flag in [*each.opts, *each.secondary_opts])
    for word, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{name} {word}")


def config_keys():
    """Every key, and every word of those that take one of a few."""
    schema = get_type_hints(empathy_audit.load_config)["return"].model_json_schema()

    def keys(node, path):
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
        if backend := node.get("properties", {}).get("backend", {}).get("const"):
            path += f"({backend})"
        for word in node.get("enum", [node["const"]] if "const" in node else []):
            yield f"{path}: {word}"
        for name, below in node.get("properties", {}).items():
            yield f"{path}.{name}"
            yield from keys(below, f"{path}.{name}")
        inside = [node.get("items"), node.get("additionalProperties")]
        for below in [*node.get("anyOf", []), *node.get("oneOf", []), *inside]:
            if isinstance(below, dict):
                yield from keys(below, path)

    return (key[1:] for key in keys(schema, ""))


def rules():
    folder = project_folder() / "workflow"
    for path in [folder / "Snakefile", *folder.rglob("*.smk")]:
        yield from re.findall(r"(?m)^\s*(?:use rule \w+ as|rule) (\w+)", path.read_text("utf-8"))


KINDS = {
    "commands": commands,
    "studies": lambda: (path.stem for path in (project_folder() / "config").glob("*.yaml")),
    "config": config_keys,
    "rules": rules,
}
