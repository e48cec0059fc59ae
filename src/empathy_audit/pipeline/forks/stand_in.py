"""The process that Snakemake starts for a job. It runs without site-packages, to start fast."""

import marshal
import os
import signal
import socket
import sys


def main(address: str, script: str) -> int:
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        request = marshal.dumps((script, os.getcwd(), dict(os.environ)))  # noqa: PTH109
        socket.send_fds(server, [len(request).to_bytes(8)], [0, 1, 2])
        server.sendall(request)
        # Pass each stop signal on to the job. The server kills the job if this process dies.
        for name in ("INT", "TERM", "HUP", "QUIT", "USR1", "USR2", "XCPU"):
            if signal.getsignal(number := getattr(signal, f"SIG{name}")) != signal.SIG_IGN:
                signal.signal(number, lambda *_: server.send(b"!"))
        status = server.recv(1)
    return status[0] if status else 1


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except ConnectionError:
        sys.exit("Error: the process that starts jobs has ended. Run again.")
