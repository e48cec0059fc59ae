"""Which edits to a copy of the source change which scripts' code."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from empathy_audit.fingerprints import of_code, of_content
from empathy_audit.locations import project_folder

DIGESTS = """
import json
from empathy_audit.fingerprints import of_code
from empathy_audit.locations import script_path
roots = {name: script_path(name) for name in ("infer", "score_cognitive", "estimate_effects")}
roots["memo"] = "empathy_audit.encoder.embeddings:embed"
print(json.dumps({name: of_code(root) for name, root in roots.items()}))
"""


@pytest.fixture(scope="module")
def changed_by(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for folder in ("src", "workflow", "resources/prompts"):
        shutil.copytree(project_folder() / folder, copy / folder)

    def digests():
        env = {**os.environ, "PYTHONPATH": str(copy / "src")}
        return json.loads(subprocess.check_output([sys.executable, "-c", DIGESTS], env=env))

    before = digests()

    def edit(*additions):
        texts = {copy / name: (copy / name).read_text("utf-8") for name, _ in additions}
        for name, addition in additions:
            (copy / name).write_text(f"{texts[copy / name]}\n{addition}\n", "utf-8")
        try:
            after = digests()
        finally:
            for path, text in texts.items():
                path.write_text(text, "utf-8")
        return {name for name in before if after[name] != before[name]}

    return edit


def test_comments_and_code_that_no_job_reaches_change_nothing(changed_by):
    assert not changed_by(
        ("src/empathy_audit/config/gate.py", "Gate = None  # Not even code matters here."),
        ("src/empathy_audit/encoder/running.py", '# A comment.\n"""A docstring."""'),
        ("src/empathy_audit/stats/intervals.py", "def unused(): return 1"),
        ("workflow/scripts/infer.py", "# A comment."),
        ("resources/prompts/wordings.yaml", "# A comment."),
    )


@pytest.mark.parametrize(
    ("file", "addition", "expected"),
    [
        ("encoder/onnx_layers.py", "onnx_layers = None", {"score_cognitive", "memo"}),
        ("stats/intervals.py", "FEW_DIFFERING = 11", {"estimate_effects"}),
        ("scoring/empathy/data/rubric.txt", "Be strict.", {"score_cognitive"}),
    ],
)
def test_code_or_data_changes_what_reaches_it(changed_by, file, addition, expected):
    assert changed_by((f"src/empathy_audit/{file}", addition)) == expected


def test_every_python_gives_the_same_digest(tmp_path):
    """Python 3.11, 3.12 and 3.13 each parse or unparse some of this in their own way."""
    (tmp_path / "script.py").write_text(
        "class A:\n"
        "    def show(self, row, width=None):\n"
        """        return f"{row['a']:>{width}} {width=}" " and " f'{", ".join(row)!r}\\n'\n"""
    )
    assert of_code(tmp_path / "script.py") == "d946bd29ce4f4342"


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        *(
            (name, True)
            for name in ("model.safetensors", "tokenizer.json", "1_Pooling/config.json")
        ),
        *((name, False) for name in ("README.md", "onnx/model.onnx", "pytorch_model.bin")),
        *((name, False) for name in ("vocab.txt", "data_config.json", "1_Pooling/notes.txt")),
    ],
)
def test_only_the_files_that_a_model_is_read_from_count(tmp_path, name, counts):
    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    for each in ("config.json", "model.safetensors", "tokenizer.json", "1_Pooling/config.json"):
        write(each, "{}")
    before = of_content(tmp_path)
    write(name, "changed")
    assert (of_content(tmp_path) != before) == counts


def test_a_large_file_that_is_rewritten_under_its_old_date_is_seen(tmp_path):
    path = tmp_path / "weights"
    path.write_bytes(b"a" * 5_000_000)
    first, date = of_content(tmp_path), path.stat().st_mtime_ns
    path.write_bytes(b"b" * 5_000_000)
    os.utime(path, ns=(date, date))
    assert of_content(tmp_path) != first
