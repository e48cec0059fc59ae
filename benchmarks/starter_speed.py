"""How long the starter study takes, as `make run` runs it after the install.

Run with `python -m benchmarks.starter_speed FOLDER`. The store is empty, and the scorers are still
to train. Weights are downloaded beforehand.
"""

import argparse
import re
import shutil
from pathlib import Path

from benchmarks.scale.watching import follow
from empathy_audit.downloads.hub import PINNED, model_folder
from empathy_audit.locations import DEFAULT_CONFIG, project_folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda path: Path(path).resolve(), help="a new folder")
    parser.add_argument("--cores", default="all")
    options = parser.parse_args()
    (folder := options.folder).mkdir(parents=True)
    shutil.copy(project_folder() / DEFAULT_CONFIG, folder / "study.yaml")
    for model in PINNED:
        model_folder(model)
    env = {"EMPATHY_AUDIT_CACHE": str(folder / "cache")}
    seconds, processes = follow(folder, [f"--cores={options.cores}"], env)
    cpu, asking = processes["cpu"].sum(), processes.query("rule in ('ask', 'infer')")["cpu"].sum()
    print(f"{seconds:.0f} s, and {cpu:.0f} s of CPU time, of which {asking:.0f} s went on replies")
    print(re.search(r"Is anyone treated differently\?.*", (folder / "run.log").read_text())[0])


if __name__ == "__main__":
    main()
