"""A working folder in which the real command is run."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import pandas as pd
import yaml


class Study:
    warm = None
    """The tests set it to their session's `WarmStarts`. Benchmarks time real starts."""

    def __init__(self, folder):
        self.folder = folder
        self.env = {}

    def configure(self, **config):
        (self.folder / "study.yaml").write_text(yaml.safe_dump(config, sort_keys=False))

    def command(self, *arguments, check=True):
        """Run `empathy-audit`; the result's stdout holds both streams."""
        arguments, env = list(map(str, arguments)), os.environ | self.env
        afresh = [sys.executable, "-m", "empathy_audit", *arguments], env
        words, env = (self.warm and self.warm.launch(arguments, env)) or afresh
        result = subprocess.run(
            words,
            cwd=self.folder,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert not check or result.returncode == 0, result.stdout[-6000:]
        return result

    def run(self, *arguments, check=True):
        """Run the workflow. Targets go first among the arguments."""
        return self.command(
            "run", "--configfile", "study.yaml", *arguments, "--cores", "2", check=check
        )

    @contextmanager
    def restored(self):
        """For a test that changes a shared study: its folder is put back afterwards."""
        with TemporaryDirectory() as scratch:
            copy = shutil.copytree(self.folder, f"{scratch}/copy", symlinks=True)
            try:
                yield self
            finally:
                shutil.rmtree(self.folder)
                shutil.move(copy, self.folder)

    def table(self, name):
        return pd.read_parquet(self.folder / "results" / "tables" / f"{name}.parquet")

    def scores(self, model):
        return pd.read_parquet(self.folder / "results" / "models" / model / "scores.parquet")


def numbered_stories(folder, count, labelled=True):
    """Write stories that a planted model can tell apart, and return their config section."""
    table = pd.DataFrame(
        {
            "story": [
                f"They lost parcel {n} and nobody would say where it went." for n in range(count)
            ]
        }
    )
    if labelled:
        table["emotion"] = "anger"
    table.to_csv(folder / "stories.csv", index=False)
    return {"source": "stories.csv", "sample": "all"}
