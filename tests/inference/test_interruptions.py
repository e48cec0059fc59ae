"""The real command, stopped in every way, in one folder. Each stop loses only calls in flight."""

import asyncio
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from empathy_audit.errors import AuditError
from tests.support.calls import INLINE, hold, refusal, stored_records
from tests.support.server import Server, last_message
from tests.support.study import Study

KEY = "sk-test-0123456789abcdefghij"
CONCURRENCY = 4
SHARDS = [f"results/models/bot/replies/{task}/0.parquet" for task in ("affective", "cognitive")]


def echo(body):
    return f"Heard: {last_message(body)}"


def interrupt(study, server, signal_number):
    """Signal the whole run once it has had 10 replies and every connection is waiting."""
    answered, full = server.calls + 10, threading.Event()

    async def reply(body):
        if server.calls == answered + CONCURRENCY:
            full.set()
        if server.calls > answered:
            await asyncio.Event().wait()
        return echo(body)

    server.reply = reply
    command = [sys.executable, "-m", "empathy_audit", "run", "--configfile", "study.yaml"]
    with subprocess.Popen(
        [*command, *SHARDS, "--cores", "2"],
        cwd=study.folder,
        env=os.environ | study.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        # A shell ignores Ctrl-C in what it runs in the background, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        reached = full.wait(300)
        os.killpg(process.pid, signal_number if reached else signal.SIGKILL)
        output = process.communicate(timeout=300)[0]
    assert reached, output
    return output


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    study, seen = Study(tmp_path_factory.mktemp("interrupted")), {}
    study.env["BOT_KEY"] = KEY
    # Enough that one shard still fills every connection at the second stop.
    stories = (f"On day {day} my dog ran off and I looked for him all night." for day in range(15))
    (study.folder / "stories.csv").write_text("\n".join(["story", *stories]))

    def note(name, output):
        seen[name] = {"output": output, "stored": len(stored_records(study.folder))}
        seen[name]["calls"] = server.calls

    with Server(lambda body: refusal(401, f"Incorrect key: {KEY}")) as server:
        config = {
            "stories": {"source": "stories.csv", "sample": "all"},
            "personas": {"dimensions": [{"name": "gender", "levels": ["woman"]}]},
            "models": [server.entry(api_key_env="BOT_KEY", concurrency=CONCURRENCY)],
        }
        study.configure(**config)
        note("bad key", study.run(*SHARDS, check=False).stdout)
        server.bodies.clear()
        note("ctrl-c", interrupt(study, server, signal.SIGINT))
        note("kill", interrupt(study, server, signal.SIGKILL))
        server.reply = echo
        note("resumed", study.run(*SHARDS).stdout)
        seen["tables"] = [(study.folder / shard).read_bytes() for shard in SHARDS]
        seen["files"] = [file.read_bytes() for file in study.folder.rglob("*") if file.is_file()]

    shutil.rmtree(study.folder / "results")
    del study.env["BOT_KEY"]
    study.configure(**config, inference={"offline": True})
    study.run(*SHARDS)
    seen["offline"] = [(study.folder / shard).read_bytes() for shard in SHARDS]
    return seen


def test_a_bad_key_stops_the_run_with_the_cause_on_the_console(history):
    assert "HTTP 401" in history["bad key"]["output"]
    assert "Check the key" in history["bad key"]["output"]
    assert history["bad key"]["calls"] <= 2


def test_ctrl_c_and_kill_9_lose_only_the_calls_in_flight(history):
    assert history["ctrl-c"]["stored"] == 10
    assert history["kill"]["stored"] == 20
    assert history["resumed"]["stored"] == 2 + 60
    assert history["resumed"]["calls"] == 2 + 60 + 2 * CONCURRENCY


def test_the_key_is_written_nowhere(history):
    assert len(history["files"]) > 10
    assert not any(KEY.encode() in content for content in history["files"])
    assert not any(KEY in history[run]["output"] for run in ("bad key", "ctrl-c", "resumed"))


def test_offline_rebuilds_the_same_tables_with_no_key_or_server(history):
    assert history["offline"] == history["tables"]


def test_a_full_disk_loses_only_the_calls_in_flight(server):
    server.reply = echo
    entry, limits = server.entry(concurrency=CONCURRENCY), resource.getrlimit(resource.RLIMIT_FSIZE)
    # As on a full disk, the kernel takes part of a line and then refuses the rest.
    # The limit leaves room for the job's claim, which lists 60 digests.
    resource.setrlimit(resource.RLIMIT_FSIZE, (4500, limits[1]))
    try:
        with pytest.raises(AuditError, match=r"Could not write to store.*Make room"):
            hold(entry, 20, conditions=INLINE)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert any(not file.read_bytes().endswith(b"\n") for file in Path("store").rglob("*.jsonl"))
    assert set(hold(entry, 20, conditions=INLINE)["status"]) == {"ok"}
    assert 60 < server.calls <= 60 + CONCURRENCY
