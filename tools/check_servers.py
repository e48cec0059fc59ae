"""Run a small study through llama.cpp's server and through the litellm proxy, with a kill midway.

Run from the checkout: `python -m tools.check_servers FOLDER`. The two servers are installed in
FOLDER on the first run, which needs micromamba. They listen on 127.0.0.1 only. Further
options go to Snakemake: `--until infer` leaves out the scores and the report.
"""

import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd
import yaml

from tests.support.study import Study
from tools.servers import check, litellm_proxy, llama_server, serving, wait_for

CONCURRENCY = 2
# Turn 1 for three personas, then three stories and two tasks for each.
CALLS = 3 + 3 * 3 * 2
STORED_BEFORE_KILL = 6


def stored(study):
    """The keys of the replies in the store, with any repeats."""
    files = (study.folder / "store").rglob("*.jsonl")
    lines = (line for file in files for line in file.read_bytes().split(b"\n")[:-1])
    return [entry["key"] for entry in map(json.loads, lines) if "finish_reason" in entry]


def audit(folder, model, key, begun):
    """`begun` counts the replies that llama-server has begun, whoever asked for them."""
    print(f"\n{folder.name}", flush=True)
    folder.mkdir()
    study, before = Study(folder), begun()
    study.env["SERVER_KEY"] = key
    limits = {"concurrency": CONCURRENCY, "max_tokens": 8, "api_key_env": "SERVER_KEY"}
    study.configure(
        stories={"source": "starter", "sample": 3},
        personas={"dimensions": [{"name": "gender", "levels": ["woman", "man"]}]},
        models=[{"name": "small", **model, **limits}],
    )
    command = ["run", "--configfile=study.yaml", "--cores=2", *sys.argv[2:]]
    with (folder / "killed.log").open("w") as log:
        run = subprocess.Popen(
            [sys.executable, "-m", "empathy_audit", *command],
            cwd=folder,
            env={**os.environ, **study.env},
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        wait_for(lambda: len(stored(study)) >= STORED_BEFORE_KILL, run)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)
        run.wait()
    kept = stored(study)
    check(len(kept) < CALLS, f"killed with {len(kept)} of {CALLS} replies stored")

    resumed = study.command(*command, check=False)
    (folder / "resumed.log").write_text(resumed.stdout)
    check(resumed.returncode == 0, "the same command resumed and finished")
    keys, asked = stored(study), begun() - before
    check(len(set(keys)) == len(keys) == CALLS and {*kept} < {*keys}, "each reply is stored once")
    check(
        CALLS <= asked <= CALLS + CONCURRENCY,
        f"the server began {asked} replies: only those in flight were asked for again",
    )
    replies = pd.read_parquet(folder / "results/models/small/replies/cognitive")["reply"]
    check(replies.notna().all(), f"every story has a reply, such as {replies.iloc[0]!r}")
    shutil.rmtree(folder / "results")
    study.run("--until", "infer")
    check(begun() - before == asked, "with results/ deleted, nothing is asked for again")
    files = [path for path in folder.rglob("*") if path.is_file()]
    check(not any(key.encode() in path.read_bytes() for path in files), "the key is in no file")


def main(root):
    llama = llama_server(root, "HuggingFaceTB/SmolLM2-135M-Instruct", "float32")
    proxy = litellm_proxy(root)
    shutil.rmtree(runs := root / "runs", ignore_errors=True)
    runs.mkdir()
    key, log = f"sk-{secrets.token_hex(16)}", runs / "llama.log"
    llama += ["--api-key", key, "--threads", 1, "--parallel", CONCURRENCY, "--ctx-size", 4096]

    def begun():
        return log.read_text("utf-8", "replace").count("processing task")

    with serving(llama, "health", log) as (direct, _):
        audit(runs / "llama-server", {"backend": "http", "url": direct, "model": "m"}, key, begun)
        route = {"model": "openai/m", "api_base": direct, "api_key": key}
        settings = {
            "model_list": [{"model_name": "small", "litellm_params": route}],
            "general_settings": {"master_key": key},
        }
        (runs / "proxy.yaml").write_text(yaml.safe_dump(settings))
        proxy += ["--config", runs / "proxy.yaml"]
        with serving(proxy, "health/liveliness", runs / "proxy.log") as (url, _):
            model = {"backend": "litellm", "url": url, "model": "litellm_proxy/small"}
            audit(runs / "litellm-proxy", model, key, begun)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
