"""One study, stopped in a different way each time that it is resumed."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress

import psutil

from empathy_audit.locations import project_folder
from empathy_audit.pipeline.locks import holding, why_locked
from empathy_audit.pipeline.stops import is_alive
from tests.support.server import Server, last_message

INTROS = "results/models/bot/intros.parquet"
OURS = ["empathy_audit", "run"]
PLAIN = ["snakemake", "--snakefile", project_folder() / "workflow" / "Snakefile"]
PERSONAS, CONCURRENCY = 21 * 21, 2


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def log_in(terminal):
    # The tests themselves may be running under nohup.
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    os.login_tty(terminal)


def test_every_stop_ends_the_calls_and_the_same_command_resumes(study):
    delay = 0.5

    async def reply(body):
        await asyncio.sleep(delay)
        return "You are you."

    def begin(command, terminal=None):
        return subprocess.Popen(
            [sys.executable, "-m", *command, INTROS, "--configfile=study.yaml", "--cores=1"],
            cwd=study.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=not terminal,
            preexec_fn=terminal and (lambda: log_in(terminal)),
        )

    def stop(command, kill, number, terminal=None):
        before, run = server.calls, begin(command, terminal)
        try:
            wait_until(lambda: server.calls > before + CONCURRENCY or run.poll() is not None)
            assert run.poll() is None, run.stdout.read()
            everyone = [psutil.Process(run.pid), *psutil.Process(run.pid).children(True)]
            kill(run.pid, number)
            before = server.calls
            wait_until(lambda: not any(map(is_alive, everyone)))
        finally:
            with suppress(OSError):
                os.killpg(run.pid, signal.SIGKILL)
        assert server.calls - before < PERSONAS / 10
        return run.communicate()[0], run.returncode

    with Server(reply) as server:
        study.configure(
            stories={"source": "starter", "sample": 2},
            personas={
                "dimensions": [
                    {"name": name, "levels": [f"{name} {n}" for n in range(20)]} for name in "ab"
                ]
            },
            models=[server.entry(concurrency=CONCURRENCY, price={"input": 1, "output": 1})],
        )
        said, code = stop(OURS, os.kill, signal.SIGTERM)
        assert code == 128 + signal.SIGTERM
        assert said.endswith("Run the same command to resume.\n") and "Error" not in said
        assert "jobid" not in said and "jobid" in (study.folder / "logs/run.log").read_text()
        stop(PLAIN, os.kill, signal.SIGUSR1)
        window, terminal = os.openpty()
        _, code = stop(OURS, lambda *_: os.close(window), None, terminal)
        os.close(terminal)
        assert code == 128 + signal.SIGHUP
        # Kill only the command. test_interruptions.py kills it together with its jobs.
        stop(OURS, os.kill, signal.SIGKILL)

        # As if that last kill had come just after the job wrote its output.
        (study.folder / INTROS).write_text("half a table")
        delay = 0
        run = begin(PLAIN)
        said = run.communicate()[0]
        assert run.returncode == 0, said
    asked = Counter(map(last_message, server.bodies))
    assert len(asked) == PERSONAS
    assert asked.total() - PERSONAS <= 4 * CONCURRENCY


def test_only_the_lock_of_a_dead_run_on_this_machine_is_lifted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / ".snakemake/locks").mkdir(parents=True)
    here, parent = socket.gethostname(), psutil.Process().parent()
    dead = [here, parent.pid, ["since", "reused"], False]

    def is_lifted(*holders):
        for number, holder in enumerate(holders):
            (folder / f"{number}.run").write_text(json.dumps(holder))
        unlocked = []
        with holding(False, lambda: unlocked.append(True)):
            return bool(unlocked)

    assert not is_lifted() and "`--unlock`" in why_locked()
    assert is_lifted(dead)
    for holder, why in [
        ([here, parent.pid, parent.cmdline(), False], f"kill {parent.pid}"),
        ([*dead[:3], True], "Its jobs may still be running"),
        (["elsewhere", *dead[1:]], "A run on elsewhere"),
    ]:
        assert not is_lifted(dead, holder)
        assert why in why_locked()
