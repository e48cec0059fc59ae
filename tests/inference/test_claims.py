"""Claims between jobs that share nothing but files, as on the nodes of a cluster."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from empathy_audit.inference import claims

HOLDER = """
import signal, sys, time, pathlib
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's `&` has it ignored.
from empathy_audit.inference import claims
claims._RENEW_SECONDS = 0.05
if sys.argv[2] == "another node":
    claims._machine = lambda: "another node"
with claims.claim(pathlib.Path(sys.argv[1]), {"a", "b"}, "holder") as job:
    print(job, flush=True)
    while True:
        time.sleep(0.05)
"""


@pytest.fixture
def holder(tmp_path):
    started = []

    def start(where):
        command = [sys.executable, "-c", HOLDER, tmp_path, where]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        return started[-1], started[-1].stdout.readline().decode().strip()

    yield start
    for process in started:
        process.kill()
        process.communicate()


def take(folder, *wanted):
    with claims.claim(folder, set(wanted), "taker"):
        return True


def age(folder, job):
    os.utime(folder / "running" / job, (0, time.time() - 121))


def test_another_nodes_claim_holds_until_it_lapses(tmp_path, holder):
    process, job = holder("another node")
    age(tmp_path, job)
    deadline = time.monotonic() + 30
    while not claims.is_running(tmp_path, job):  # It renews the claim.
        assert time.monotonic() < deadline
    assert take(tmp_path, "c")
    process.kill()
    process.wait()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(take, tmp_path, "b")
        time.sleep(0.5)
        held = not waiting.done()
        age(tmp_path, job)
        assert held and waiting.result(30)


def test_a_claim_on_this_machine_lasts_exactly_as_long_as_its_process(tmp_path, holder):
    process, job = holder("here")
    process.send_signal(signal.SIGSTOP)
    age(tmp_path, job)
    assert claims.is_running(tmp_path, job)
    os.utime(tmp_path / "running" / job)
    process.kill()
    process.wait()
    assert not claims.is_running(tmp_path, job)


def test_a_job_that_was_suspended_until_its_claim_was_taken_stops(tmp_path, holder):
    process, job = holder("another node")
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    age(tmp_path, job)
    assert take(tmp_path, "a")
    process.send_signal(signal.SIGCONT)
    assert b"another took over" in process.communicate(timeout=30)[1]


def test_jobs_that_start_together_take_turns(tmp_path):
    def count(_):
        with claims.alone(tmp_path):
            seen = len(counted)
            time.sleep(0.002)
            counted.append(seen)

    counted = []
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(count, range(40)))
    assert counted == list(range(40))
