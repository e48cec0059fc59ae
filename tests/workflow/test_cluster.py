"""What a cluster needs from the workflow. tools/check_slurm.py runs it on a real one."""

import re
import tomllib
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from empathy_audit.locations import project_folder
from empathy_audit.pipeline.controller import require_writable
from empathy_audit.pipeline.memory import growing
from empathy_audit.tables.parquet import write_parquet

PROJECT = project_folder()
RULE = re.compile(r"^( *)(use )?(?:rule|checkpoint) .*?(\w+)(?: with)?:\n((?:\1 .*\n|\n)+)", re.M)


def undeclared(source):
    """(rule, what it lacks). A `use rule` inherits whatever it does not restate."""
    for _, inherits, name, body in RULE.findall(source):
        needed = [] if inherits else ["threads:"]
        computed = re.search(r"\*\*\w+\.resources", body)  # Left to the dry run below.
        if (not inherits or "resources:" in body) and not computed:
            needed += ["mem_mb=", "runtime="]
        yield from ((name, key) for key in needed if not re.search(rf"^ +{key}", body, re.M))


def test_every_rule_declares_threads_memory_and_runtime():
    files = sorted((PROJECT / "workflow" / "rules").rglob("*.smk"))
    source = "\n".join(path.read_text("utf-8") for path in files)
    assert len(RULE.findall(source)) == len(re.findall(r"^ *(use )?rule \w", source, re.M)) > 10
    assert list(undeclared(source)) == []
    lacking = undeclared(source.replace("runtime=", "time="))
    assert {("fetch_dataset", "runtime="), ("infer", "runtime=")} <= set(lacking)


def test_a_sites_own_profile_gives_each_job_a_sane_request_and_local_judges_a_gpu(study):
    local = {"backend": "local", "model": "someone/model"}
    study.configure(
        stories={"source": "starter"},
        personas={"design": "isolation"},
        models=[{"name": "a", **local}, {"name": "b", **local}],
        judges=[{"name": "judge", **local}],
        scoring={"empathy": "judge"},
        jury={"judges": ["judge", "a"]},
    )
    site = {"executor": "slurm", "jobs": 20, "set-resources": {"infer_local": {"gpu": 1}}}
    (study.folder / "site").mkdir()
    (study.folder / "site/config.yaml").write_text(yaml.safe_dump(site))
    # A cluster sets no limit on cores, but a dry run would assume one core.
    options = ["--profile=site", "--dry-run", "--cores=5000"]
    plan = study.command("run", "--configfile=study.yaml", *options).stdout
    jobs = dict(re.findall(r"^ *(?:local)?rule (\w+):\n((?: +\w+: .*\n)+)", plan, re.M))
    lacking = [name for name, has in jobs.items() if "mem_mb=" not in has or "runtime=" not in has]
    assert lacking == ["all"]
    assert max(map(int, re.findall(r"^    threads: (\d+)", plan, re.M))) == 8
    loading = {"introduce_local", "infer_local", "score_cognitive", "poll_judge_local"}
    assert {name for name, has in jobs.items() if "gpu=1" in has} - {"measure_empathy"} == loading


def test_the_papers_study_takes_few_submissions(study):
    options = ["--profile=slurm", "--dry-run", "--verbose", "--set-resources=infer:runtime=240"]
    plan = study.command("run", "--configfile", PROJECT / "config/paper.yaml", *options).stdout
    groups, alone = re.findall(r"Group job (\S+)", plan), re.findall(r"^rule (\w+):", plan, re.M)
    kinds = Counter(name.rpartition("_")[0] for name in groups)
    assert kinds == dict.fromkeys(["ask", "infer", "score_affective", "score_cognitive"], 4)
    assert not kinds.keys() & set(alone)
    assert (
        re.findall(r"Group job ask_.*\n(?:.*\n)*? +resources: .*runtime=(\d+)", plan) == ["240"] * 4
    )


def test_a_read_only_folder_is_named_before_any_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("results").mkdir(mode=0o555)
    # Root may write anywhere, so go by the folder's mode.
    monkeypatch.setattr("os.access", lambda path, _: bool(Path(path).stat().st_mode & 0o200))
    require_writable(".snakemake", "logs")
    with pytest.raises(SystemExit, match="results is read-only"):
        require_writable(".snakemake", "results")


def test_memory_grows_with_the_inputs_that_exist(tmp_path):
    whole, torn, absent = (str(tmp_path / f"{name}.parquet") for name in ["a", "b", "c"])
    write_parquet(pd.DataFrame({"reply": [f"{n:01000}" for n in range(10_000)]}), whole)
    Path(torn).write_bytes(Path(whole).read_bytes()[:100])
    inputs = [whole, torn, absent]
    assert growing(500, kb_per_row=2)(None, inputs) == 500 + 20
    assert growing(500, times_size=6)(None, inputs) == 500 + 60


def by_name(lines):
    return {canonicalize_name(each.name): each.specifier for each in map(Requirement, lines)}


def test_both_environments_pin_every_dependency_alike_and_within_its_range():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = (PROJECT / "envs" / "constraints.txt").read_text("utf-8").splitlines()
    pins = by_name(line for line in lines if not line.startswith("#"))
    conda = yaml.safe_load((PROJECT / "envs" / "environment.yaml").read_text("utf-8"))
    needed = by_name(project["dependencies"])
    assert needed.keys() <= pins.keys(), "pin it in envs/constraints.txt and environment.yaml"
    assert by_name(conda["dependencies"][-1]["pip"]) == {name: pins[name] for name in needed}
    for name, allowed in needed.items():
        assert str(pins[name]).removeprefix("==") in allowed, name
