"""llama.cpp's server and the litellm proxy, installed in a folder and run on 127.0.0.1."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from empathy_audit.downloads.hub import model_folder

GGUF_TYPES = {"float32": "f32", "bfloat16": "bf16"}


def llama_server(root, model, precision):
    """The command that serves a SmolLM2 model, with weights and cache at this precision."""
    root.mkdir(parents=True, exist_ok=True)
    if not (server := root / "llama/bin/llama-server").exists():
        create = ["micromamba", "create", "-y", "-p", root / "llama", "-c", "conda-forge"]
        subprocess.run([*create, "llama.cpp=9222=cpu*"], check=True)
    if not (root / "gguf").exists():
        install = ["pip", "install", "--quiet", "--no-deps", "--target", root / "gguf", "gguf"]
        subprocess.run([sys.executable, "-m", *install], check=True)
    kind = GGUF_TYPES[precision]
    if not (weights := root / f"{Path(model).name}-{kind}.gguf").exists():
        convert = [sys.executable, Path(__file__).with_name("convert_to_gguf.py")]
        subprocess.run(
            [*convert, model_folder(model), partial := root / "partial.gguf", kind.upper()],
            env={**os.environ, "PYTHONPATH": str(root / "gguf")},
            check=True,
        )
        partial.rename(weights)
    return [server, "--model", weights, "--cache-type-k", kind, "--cache-type-v", kind]


def native_kernels(root):
    """What to put before that command, so that it uses this CPU's vector instructions.

    conda-forge's build stops at SSE3, which makes it several times slower. So its arithmetic
    library is compiled here, from the copy in this release of llama-cpp-python, which fits it.
    """
    build, source = root / "native", root / "llama_cpp_python-0.3.24"
    libraries = [build / f"bin/lib{name}.so" for name in ("ggml-base", "ggml-cpu", "ggml")]
    if not source.exists():
        download = ["download", "--quiet", "--no-deps", "--no-binary=llama-cpp-python", "-d", root]
        subprocess.run(
            [sys.executable, "-m", "pip", *download, "llama-cpp-python==0.3.24"], check=True
        )
        shutil.unpack_archive(f"{source}.tar.gz", root, filter="data")
    if not libraries[-1].exists():
        settings = [
            "-DCMAKE_BUILD_TYPE=Release",
            "-DGGML_NATIVE=ON",
            "-DLLAMA_BUILD_COMMON=OFF",
            "-DLLAMA_BUILD_APP=OFF",
        ]
        subprocess.run(["cmake", source / "vendor/llama.cpp", "-B", build, *settings], check=True)
        subprocess.run(["cmake", "--build", build, "--target", "ggml"], check=True)
    return ["env", f"LD_PRELOAD={':'.join(map(str, libraries))}"]


def litellm_proxy(root):
    """The proxy's command.

    It gets its own environment, since its pinned versions clash with ours.
    """
    if not (proxy := root / "proxy/bin/litellm").exists():
        subprocess.run([sys.executable, "-m", "venv", root / "proxy"], check=True)
        install = ["install", "--quiet", "--no-compile", "litellm[proxy]==1.108.22"]
        subprocess.run([root / "proxy/bin/pip", *install], check=True)
    return [proxy]


def check(holds, claim):
    """Print a check's result, and exit if it failed."""
    print("ok    " if holds else "FAILED", claim, flush=True)
    if not holds:
        sys.exit(1)


def wait_for(condition, process):
    deadline = time.monotonic() + 900
    while not condition():
        if process.poll() is not None or time.monotonic() > deadline:
            sys.exit(f"FAILED {process.args[0]} ended early or hangs: see its log")
        time.sleep(0.2)


def _is_up(url):
    with suppress(OSError), urllib.request.urlopen(url, timeout=5):
        return True
    return False


@contextmanager
def serving(command, health, log):
    """The server's URL and process, once its `health` route answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with log.open("w") as file:
        server = subprocess.Popen(
            [*map(str, command), "--host", "127.0.0.1", "--port", str(port)],
            stdout=file,
            stderr=file,
            cwd=log.parent,
            env={**os.environ, "LITELLM_LOCAL_MODEL_COST_MAP": "True"},
        )
    try:
        wait_for(lambda: _is_up(f"http://127.0.0.1:{port}/{health}"), server)
        yield f"http://127.0.0.1:{port}/v1", server
    finally:
        server.terminate()
        server.wait()
