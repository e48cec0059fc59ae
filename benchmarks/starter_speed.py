"""The starter study of this checkout beside that of the release 990fc00.

Run with `python -m benchmarks.starter_speed FOLDER`. Each study runs as `make run` does after the
install: with an empty store, and scorers still to train. Weights are downloaded beforehand.
"""

import argparse
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import yaml

from benchmarks.scale.earlier import earlier_checkout
from benchmarks.scale.watching import follow
from empathy_audit.downloads.hub import PINNED, model_folder
from empathy_audit.locations import project_folder

BEFORE = "990fc00"


def run(name, project, options):
    """Seconds by the clock, and of CPU time."""
    (folder := options.folder / name).mkdir()
    config = yaml.safe_load((project / "config/config.yaml").read_bytes())
    config["stories"]["sample"] = round(config["stories"]["sample"] * options.share)
    config["models"][0]["model"] = options.model or config["models"][0]["model"]
    (folder / "study.yaml").write_text(yaml.safe_dump(config))
    env = {"PYTHONPATH": str(project / "src"), "EMPATHY_AUDIT_CACHE": str(folder / "cache")}
    seconds, processes = follow(folder, [f"--cores={options.cores}"], env)
    cpu, asking = processes["cpu"].sum(), processes.query("rule in ('ask', 'infer')")["cpu"].sum()
    stories = len(pd.read_parquet(folder / "results/tables/stories.parquet"))
    answer = re.search(r"Is anyone treated differently\?.*", (folder / "run.log").read_text())[0]
    print(
        f"{name}: {stories} stories in {seconds:.0f} s, and {cpu:.0f} s of CPU time, of which "
        f"{asking:.0f} s went on the replies to the stories\n  {answer}",
        flush=True,
    )
    return seconds, cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda path: Path(path).resolve(), help="a new folder")
    parser.add_argument("--cores", default="all")
    parser.add_argument("--together", action="store_true", help="so that both meet the same load")
    parser.add_argument("--model", help="for a shorter trial, a smaller model in both studies")
    parser.add_argument("--share", type=float, default=1, help="and this share of their stories")
    options = parser.parse_args()
    old = earlier_checkout(BEFORE, options.folder / "source")
    for model in PINNED:
        model_folder(model)
    with ThreadPoolExecutor(2 if options.together else 1) as pool:
        now, before = pool.map(run, ["now", BEFORE], [project_folder(), old], [options] * 2)
    clock, cpu = (ours / theirs for ours, theirs in zip(now, before, strict=True))
    print(f"This checkout takes {clock:.2f} of the time, and {cpu:.2f} of the CPU time")


if __name__ == "__main__":
    main()
