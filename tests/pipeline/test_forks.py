import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from empathy_audit.locations import script_path
from empathy_audit.pipeline.forks import hook
from empathy_audit.pipeline.forks.server import imports_of
from empathy_audit.pipeline.stops import is_alive

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Jobs are forked on Linux alone")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("s") / "jobs")
    with hook._server(path):
        yield path


@pytest.fixture
def job(address, tmp_path):
    def start(source, **env):
        (tmp_path / "job.py").write_text(source)
        return subprocess.Popen(
            [sys.executable, "-IS", hook._STAND_IN, address, tmp_path / "job.py"],
            cwd=tmp_path,
            env=os.environ | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    return start


def test_a_job_has_its_own_folder_environment_and_threads(job, tmp_path):
    source = """
import atexit, os, numpy, threadpoolctl
atexit.register(print, "at exit")
print(os.getcwd(), os.environ["MINE"], threadpoolctl.threadpool_info()[0]["num_threads"])
print(hasattr(numpy, "touched"))
numpy.touched = True
"""
    for threads in "21":
        process = job(source, MINE=f"own{threads}", OMP_NUM_THREADS=threads)
        assert process.communicate()[0] == f"{tmp_path} own{threads} {threads}\nFalse\nat exit\n"
        assert process.returncode == 0


def test_a_job_ends_after_its_threads_and_loses_nothing_that_it_printed(job):
    source = """
import atexit, threading
atexit.register(print, "at exit", end="")
threading.Timer(0.2, print, ["late"]).start()
"""
    assert job(source).communicate()[0] == "late\nat exit"


@pytest.mark.parametrize(
    ("source", "status", "said"),
    [
        ("raise SystemExit(7)", 7, ""),
        ("import absent_module", 1, "No module named 'absent_module'"),
        ("import os; os.kill(os.getpid(), 9)", 137, ""),
    ],
)
def test_a_failure_reaches_snakemake(job, source, status, said):
    process = job(source)
    assert said in process.communicate()[0]
    assert process.returncode == status


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_job_ends_with_its_stand_in(job, number):
    with job("import os, time; print(os.getpid(), flush=True); time.sleep(600)") as process:
        running = psutil.Process(int(process.stdout.readline()))
        process.send_signal(number)
        assert process.wait() != 0
    while is_alive(running):
        assert time.time() - running.create_time() < 60
        time.sleep(0.05)


def test_no_script_imports_torch_before_its_threads_are_known():
    modules = {name for path in script_path("any").parent.glob("*.py") for name in imports_of(path)}
    code = f"import sys, {', '.join(modules)}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_server_has_one_thread_to_fork():
    code = "import os, pandas, scipy.linalg; print(len(os.listdir('/proc/self/task')))"
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | hook.ONE_THREAD)
        == b"1\n"
    )
