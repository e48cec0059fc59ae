"""Imports what each script imports, and then runs the script in a fork of itself."""

import ast
import atexit
import gc
import marshal
import os
import runpy
import select
import signal
import socket
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from empathy_audit.pipeline.stops import on_stop

# Imported while Snakemake is still planning. Scripts import onnx lazily, so it is named here.
_MOST_JOBS = ("snakemake.iocontainers", "snakemake.logging", "empathy_audit.pipeline.job", "onnx")


def imports_of(script: str) -> list[str]:
    statements = ast.parse(Path(script).read_bytes()).body
    plain = [name.name for s in statements if isinstance(s, ast.Import) for name in s.names]
    return plain + [s.module for s in statements if isinstance(s, ast.ImportFrom) and s.module]


def _load(modules: list[str]) -> None:
    for module in modules:
        # A failed import fails again in the job, which reports it.
        with suppress(Exception):
            import_module(module)
    # Otherwise garbage collection in each fork would touch, and so copy, every page of memory.
    gc.freeze()


def _serve(listener: socket.socket) -> str | None:
    """Fork for each request. Returns the script's path in a fork, and None when Snakemake ends."""
    usual = on_stop(lambda *_: None)
    usual[signal.SIGCHLD] = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.disable()
    _load(list(_MOST_JOBS))
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as stand_in, suppress(EOFError, OSError):
            length, streams, *_ = socket.recv_fds(stand_in, 8, 3)
            request = stand_in.recv(int.from_bytes(length), socket.MSG_WAITALL) if length else b""
            script, folder, environment = marshal.loads(request)
            _load(imports_of(script))
            if os.fork() == 0:
                listener.close()
                signal.signal(signal.SIGCHLD, usual[signal.SIGCHLD])
                if job := os.fork():
                    _answer_for(job, stand_in)
                for number, handler in usual.items():
                    signal.signal(number, handler)
                _become_job(streams, folder, environment)
                return str(script)
            for stream in streams:
                os.close(stream)
    with suppress(OSError):
        address = Path(listener.getsockname())
        address.unlink()
        address.parent.rmdir()
    return None


def _answer_for(job: int, stand_in: socket.socket) -> None:
    """Pass the stand-in's signals on to the job, and the job's exit status back."""

    def relay() -> None:
        with suppress(OSError):
            while stand_in.recv(1):
                os.kill(job, signal.SIGTERM)
        with suppress(OSError):
            os.kill(job, signal.SIGKILL)

    try:
        threading.Thread(target=relay, daemon=True).start()
        code = os.waitstatus_to_exitcode(os.waitpid(job, 0)[1])
        stand_in.send(bytes([code if code >= 0 else 128 - code]))
    finally:
        os._exit(0)


def _become_job(streams: list[int], folder: str, environment: dict[str, str]) -> None:
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    if (threads := int(environment.get("OMP_NUM_THREADS", "1"))) > 1:
        threadpool_limits(threads)
    gc.enable()


def _end_job() -> None:
    """End without freeing objects, which would copy the server's memory page by page.

    A script must therefore close the files that it writes.
    """
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


if __name__ == "__main__" and (chosen := _serve(socket.socket(fileno=int(sys.argv[1])))):
    sys.argv = [chosen]
    runpy.run_path(chosen, run_name="__main__")
    _end_job()
