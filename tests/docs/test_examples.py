"""Every config, Python example, table and link in the manual."""

import ast
import csv
import re
from contextlib import chdir
from inspect import signature
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

import pytest
import yaml

from empathy_audit import load_config
from empathy_audit.studies.schema import Config
from tests.docs.pages import ROOT, Example, blocks, faults, in_prose, prose

MODELS = [{"name": name, "backend": "local", "model": "a/b"} for name in ("one", "two")]


def values(data, key=None):
    if isinstance(data, dict):
        return [pair for name, item in data.items() for pair in values(item, name)]
    if isinstance(data, list):
        return [pair for item in data for pair in values(item, key)]
    return [(key, data)]


def check_config(example):
    """A part of a config is given two models, and an empty file for each that it names."""
    data = yaml.safe_load(example.text)
    if "jobs" in data or "steps" in data:  # A workflow for CI.
        return
    assert data.keys() <= Config.model_fields.keys(), "it must start from a top-level key"
    with TemporaryDirectory() as folder, chdir(folder):
        for key, value in values(data):
            if key == "results":
                Path(value).mkdir(parents=True)
            elif file := re.fullmatch(
                r"(\w[\w/-]*\.(csv|tsv|xlsx|jsonl?|parquet|py|txt|md))(:\w+)?", str(value)
            ):
                Path(file[1]).parent.mkdir(parents=True, exist_ok=True)
                Path(file[1]).touch()
        Path("example.yaml").write_text(example.text, encoding="utf-8")
        load_config("example.yaml", overrides={} if "models" in data else {"models": MODELS})


def check_python(example):
    if re.search(r"^(use )?rule ", example.text, re.M):  # Part of a Snakefile.
        rules = "".join(path.read_text() for path in ROOT.glob("workflow/**/*.smk"))
        for name in re.findall(r"\brules\.(\w+)", example.text):
            assert f"rule {name}:" in rules + example.text, f"there is no rule `{name}`"
        return
    tree, imported = ast.parse(example.text), {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("empathy_audit"):
            imported |= {n.name: resolve_name(f"{node.module}:{n.name}") for n in node.names}
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        if function := imported.get(getattr(call.func, "id", None)):
            signature(function).bind(*call.args, **{each.arg: None for each in call.keywords})


def check_table(example):
    header, *rows = csv.reader(example.text.splitlines())
    assert rows and all(len(row) == len(header) for row in rows), "its rows are ragged"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_link(example):
    path, _, anchor = example.text.partition("#")
    target = example.page.parent / path if path else example.page
    assert target.exists(), "there is no such file"
    assert not anchor or anchor in anchors(target), "there is no such heading"


def check_path(example):
    assert any(ROOT.glob(example.text.rstrip("/"))), "there is no such file"


@pytest.mark.parametrize(
    ("language", "check"),
    [("yaml", check_config), ("python", check_python), ("csv", check_table)],
)
def test_every_block_is_valid(language, check):
    assert not (found := faults(blocks(language), check)), found


def test_every_link_leads_somewhere():
    links = in_prose(r'(?:\]\(|src=")((?!https?:|mailto:)[^)"\s]+)')
    assert not (found := faults(links, check_link)), found


def test_every_page_is_listed_in_the_manual():
    index = ROOT / "docs/README.md"
    listed = {(index.parent / path).resolve() for path in re.findall(r"\]\(([^)#]+)", prose(index))}
    assert {page.resolve() for page in ROOT.glob("docs/**/*.md") if page != index} <= listed


def test_every_page_that_the_code_names_exists():
    folders = ("src", "workflow", "config", "profiles", "tools", "benchmarks")
    named = [
        Example(file, number, page)
        for folder in folders
        for file in (ROOT / folder).rglob("*")
        if file.suffix in (".py", ".smk", ".yaml", ".yml", ".jinja")
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
        for page in re.findall(r"\bdocs/[\w/-]+\.md", line)
    ]
    assert not (found := faults(named, check_path)), found


def test_every_file_of_the_project_that_is_named_exists():
    folders = "tests|tools|benchmarks|workflow/(?:rules|scripts)|envs|resources/(?:prompts|stories)"
    paths = in_prose(rf"`((?:{folders})/[a-z0-9_./*-]+)`")
    assert not (found := faults(paths, check_path)), found


@pytest.mark.parametrize("file", sorted(ROOT.glob("config/*.yaml")), ids=lambda file: file.stem)
def test_every_shipped_config_is_valid(file):
    check_config(Example(file, 1, file.read_text(encoding="utf-8")))


@pytest.mark.parametrize(
    ("check", "text"),
    [
        (check_config, "jury:\n  criteria: [{name: plain, question: How plain is it?}]"),
        (check_config, "stories: {samples: 3}"),
        (check_config, "sample: 3"),
        (check_python, "from empathy_audit import load_everything"),
        (check_python, "from empathy_audit import load_results\nload_results(path='.')"),
        (check_table, "a,b\n1"),
        (check_link, "docs/gone.md"),
        (check_link, "docs/reference/files.md#gone"),
    ],
)
def test_a_wrong_example_is_caught(check, text):
    assert faults([Example(ROOT / "README.md", 1, text)], check)
