"""Have Snakemake start this workflow's scripts through the server."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from snakemake.script import PythonScript

from empathy_audit.locations import script_path

_STAND_IN = Path(__file__).with_name("stand_in.py")
# The longest path that a Unix socket can have.
_MAX_BYTES = 107
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
}
"""The server's environment. A fork loses all other threads, and Python 3.12 warns of that."""


@contextmanager
def forked_jobs() -> Iterator[None]:
    """Run the workflow's scripts as forks of a server. Linux only: macOS cannot fork safely."""
    with TemporaryDirectory() as folder:
        address = str(Path(folder, "jobs"))
        off = sys.platform != "linux" or os.environ.get("EMPATHY_AUDIT_FORK") == "0"
        if off or len(os.fsencode(address)) > _MAX_BYTES:
            yield
            return
        ordinary = PythonScript.execute_script

        def execute_script(script: Any, fname: str, edit: bool = False) -> None:
            source = Path(script.path.get_path_or_uri(secret_free=True)).resolve()
            apart = script.conda_env or script.container_img or script.env_modules
            if apart or script.bench_record or source != script_path(source.stem):
                ordinary(script, fname, edit)
                return
            words = [sys.executable, "-IS", str(_STAND_IN), address, fname]
            script._execute_cmd("{words:q}", words=words, is_python_script=True)

        with _server(address):
            PythonScript.execute_script = execute_script
            try:
                yield
            finally:
                PythonScript.execute_script = ordinary


@contextmanager
def _server(address: str) -> Iterator[None]:
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen(socket.SOMAXCONN)
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.server", str(listener.fileno())],
            # The server exits when this pipe closes, which happens however Snakemake ends.
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | ONE_THREAD,
        )
    with server:
        try:
            yield
        finally:
            server.kill()
