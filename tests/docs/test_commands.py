"""Every command in the manual, against the parser or the file that it names."""

import ast
import re
import shlex
from functools import cache
from itertools import dropwhile, groupby, takewhile

import pytest
import typer
from snakemake.cli import get_argument_parser

from empathy_audit.cli.init import shipped_studies
from empathy_audit.cli.main import app
from tests.docs.pages import PAGES, ROOT, Example, blocks, faults, in_prose
from tests.release import surface

# Other people's programs, whose arguments are not checked.
OTHERS = {
    *("apt-get", "bibtex", "cd", "conda", "cp", "curl", "echo", "export", "git", "mkdir", "mv"),
    *(
        "micromamba",
        "npm",
        "open",
        "pdflatex",
        "pip",
        "printf",
        "rm",
        "source",
        "unzip",
        "uv",
        "uvx",
    ),
}
snakemake_parser = cache(get_argument_parser)


def commands(text):
    """Each simple command's words, without `sudo`, variables and redirections."""
    for line in text.replace("\\\n", " ").splitlines():
        split = groupby(shlex.split(line, comments=True), lambda word: word in ("&&", "||", "|"))
        for part in (part for is_joint, part in split if not is_joint):
            words = takewhile(lambda word: not re.match(r"\d?>", word), part)
            words = list(dropwhile(lambda word: re.match(r"sudo$|[A-Z_]+=", word), words))
            if words:
                yield [words[0].rpartition("/")[2], *words[1:]]


def check_ours(words, whole):
    command = typer.main.get_command(app)
    while hasattr(command, "commands") and words and not words[0].startswith("-"):
        assert words[0] in command.commands, f"there is no command `{words[0]}`"
        command, words = command.commands[words[0]], words[1:]
    if "--help" in words or hasattr(command, "commands"):
        return
    if not whole:
        # A sentence may name an option without its value.
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        if command.name == "run":
            known |= snakemake_parser()._option_string_actions.keys()
        assert {word for word in words if word.startswith("--")} <= known, "unknown option"
        given = {"study": words[0]} if words and not words[0].startswith("-") else {}
    else:
        context = command.make_context(command.name, words)
        given = context.params
        if command.name == "run":
            check_snakemake(context.args)
    if command.name == "init" and (study := given.get("study")):
        assert study.isupper() or study in shipped_studies(), f"there is no study `{study}`"


def check_snakemake(words):
    arguments, unknown = snakemake_parser().parse_known_args(words)
    assert not unknown, f"Snakemake has no {unknown}"
    rules = "".join(path.read_text() for path in ROOT.glob("workflow/**/*.smk"))
    named = [*arguments.targets, *(arguments.forcerun or []), *(arguments.until or [])]
    for name in (name for name in named if "/" not in name):
        assert re.search(rf"^(rule|use rule \w+ as) {name}\b", rules, re.M), f"no rule `{name}`"


def check_python(words):
    if words[:1] == ["-m"]:
        module, words = words[1].replace(".", "/"), words[2:]
        if module in ("pip", "venv"):
            return
        file = ROOT / (f"{module}/__main__.py" if (ROOT / module).is_dir() else f"{module}.py")
    elif words[:1] == ["-c"]:
        ast.parse(words[1])
        return
    else:
        file, words = ROOT / words[0], words[1:]
    # Importing a benchmark takes seconds, so its options are looked for in its source.
    source = file.read_text()
    for option in (word.partition("=")[0] for word in words if word.startswith("--")):
        assert f'"{option}"' in source or f"{option[2:].replace('-', '_')}:" in source, option


def check_command(example, whole=True):
    for program, *words in commands(example.text):
        if program == "empathy-audit":
            check_ours(words, whole)
        elif program == "snakemake":
            check_snakemake(words)
        elif program == "make":
            targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.M)
            assert {word for word in words if "=" not in word} <= {*targets}, "no such target"
        elif re.fullmatch(r"python[\d.]*", program):
            check_python(words)
        elif program == "pytest":
            for path in (word.partition("::")[0] for word in words if word.startswith("tests")):
                assert (ROOT / path).exists(), f"there is no {path}"
        else:
            assert program in OTHERS, f"`{program}` is not a program that this test knows"


def test_every_command_in_a_block_is_understood():
    assert not (found := faults(blocks("sh", "bash"), check_command)), found


def test_every_command_in_a_sentence_is_understood():
    named = in_prose(r"`((?:empathy-audit|snakemake|make|python|pytest)\s[^`]*)`")
    assert not (found := faults(named, lambda each: check_command(each, whole=False))), found


def test_every_command_and_option_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    names = {name.split()[-1] for name in surface.commands()}
    # A switch is documented by one of its two forms, and a short option by its long one.
    names = {name.replace("--no-", "--") for name in names if not re.fullmatch(r"-\w", name)}
    assert names <= set(re.findall(r"[\w-]+", manual.replace("--no-", "--")))


@pytest.mark.parametrize(
    "command",
    [
        "empathy-audit gait",
        "empathy-audit init no-such-study",
        "empathy-audit plan --pilots",
        "empathy-audit label",
        "empathy-audit run --coress 2",
        "empathy-audit run no_such_rule",
        "cd x && empathy-audit ratings export --nope",
        "make tests",
        "python -m benchmarks.gone",
        "python tools/config_reference.py --nope",
        "pytest tests/gone.py",
    ],
)
def test_a_wrong_command_is_caught(command):
    assert faults([Example(ROOT / "README.md", 1, command)], check_command)
