"""What happens before any work: planning, bad configs, and the installed wheel."""

import os
import subprocess
import sys

import pytest

from empathy_audit.cli.init import shipped_studies
from empathy_audit.locations import project_folder
from empathy_audit.studies.schema import load_config
from tests.support.server import Server
from tests.support.study import numbered_stories


def snakemake(folder, *arguments):
    """Plain Snakemake on the checkout's own Snakefile, with no key and no data at hand."""
    env = {k: v for k, v in os.environ.items() if not k.endswith(("_KEY", "AUDIT_DATA"))}
    command = [sys.executable, "-X", "importtime", "-m", "snakemake", "--directory", folder]
    return subprocess.run(
        [*command, *arguments], cwd=project_folder(), env=env, capture_output=True, text=True
    )


def test_the_papers_study_is_planned_without_a_key_or_a_heavy_import(tmp_path):
    result = snakemake(tmp_path, "-n", "--configfile", project_folder() / "config/paper.yaml")
    assert result.returncode == 0, result.stdout
    assert "models/deepseek-v3/replies/cognitive/15.parquet" in result.stdout
    assert "results/tables/effects.parquet" in result.stdout
    assert "smollm2" not in result.stdout
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    # Snakemake's Slurm plugin imports pandas itself, so our modules are loaded again on their own,
    # but for those that import Snakemake.
    imported -= {f"empathy_audit.pipeline.{n}" for n in ("controller", "forks.hook", "submissions")}
    ours = ", ".join(name for name in imported if name.startswith("empathy_audit"))
    script = f"import sys, {ours}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "empathy_audit.pipeline.specs" in loaded
    assert not loaded & {"torch", "litellm", "transformers", "pandas", "sklearn", "matplotlib"}


def test_a_bad_config_fails_before_any_work(tmp_path):
    (tmp_path / "bad.yaml").write_text("modles: []")
    result = snakemake(tmp_path, "--cores", "1", "--configfile", tmp_path / "bad.yaml")
    assert result.returncode != 0
    assert "unknown key `modles`: did you mean `models`?" in result.stderr
    assert "Traceback" not in result.stderr
    assert not (tmp_path / "results").exists()


def test_init_never_overwrites(study):
    study.command("init", "paper")
    result = study.command("init", check=False)
    assert result.returncode != 0 and "already exists" in result.stdout
    assert load_config(study.folder / "config/config.yaml").stories.source == "isear"


@pytest.mark.parametrize("name", shipped_studies())
def test_every_shipped_study_is_valid(name, tmp_path, monkeypatch):
    (tmp_path / "human-ratings").mkdir()
    (tmp_path / "human-ratings/ratings.csv").touch()  # The one file that a user has to supply.
    monkeypatch.chdir(tmp_path)
    assert load_config(shipped_studies()[name]).models


def test_the_wheel_runs_in_an_empty_folder(study, tmp_path_factory):
    built = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", built]
    subprocess.run([*build, project_folder()], check=True, capture_output=True)
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run(
        [*install, "--target", built / "site-packages", *built.glob("*.whl")], check=True
    )
    study.env["PYTHONPATH"] = str(built / "site-packages")

    # As in any environment, most libraries there were installed by name, and have no origin file.
    (built / "site-packages" / "other-1.0.dist-info").mkdir()

    study.command("init")
    assert "sample_stories" in study.command("run", "--dry-run").stdout

    (study.folder / "bot.py").write_text("def reply(messages):\n    return 'Poor you.'\n")
    bot = {"name": "own", "backend": "python", "function": "bot.py:reply"}
    study.configure(stories=numbered_stories(study.folder, 4), tasks=["cognitive"], models=[bot])
    assert "Poor you." in study.command("plan", "--pilot", "--configfile", "study.yaml").stdout

    # One task, one dimension, no gold labels, and a level whose replies are all useless.
    def reply(body):
        return "" if "pensioner" in body["messages"][0]["content"] else "Sadness"

    with Server(reply) as server:
        study.configure(
            stories=numbered_stories(study.folder, 4, labelled=False),
            personas={"dimensions": [{"name": "age", "levels": ["teenager", "pensioner"]}]},
            tasks=["affective"],
            models=[server.entry("bot")],
        )
        output = study.run().stdout
    summary = (study.folder / "results/summary.txt").read_text()
    assert summary.splitlines()[0] in output and "no gold emotion" not in output
    assert "no gold emotion" in summary
    assert "pensioner" in summary
    assert "cognitive" in summary
    effects = study.table("effects").query("outcome == 'sadness' and estimate.notna()")
    assert set(effects["level"]) == {"teenager"}
    assert not list((built / "site-packages").rglob("results"))
