"""A chat server that costs almost no CPU, in its own process, and that times its clients.

Every client is timed here, from its first call to its last reply, so none pays for its imports.
"""

import asyncio
import json
import multiprocessing
import re
import time
from contextlib import contextmanager
from urllib.request import urlopen

REPLY = "That sounds hard, and I am sorry that it happened. How have you been since then? " * 8
_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
_COMPLETION = json.dumps(
    {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": "bot",
        "choices": [
            {
                "index": 0,
                "message": {"role": "assistant", "content": REPLY + "(%d)"},
                "finish_reason": "stop",
            }
        ],
        "usage": {"prompt_tokens": 200, "completion_tokens": 150, "total_tokens": 350},
    }
).encode()


def _response(body, status=b"200 OK", headers=b""):
    head = b"HTTP/1.1 %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n%s\r\n"
    return head % (status, len(body), headers) + body


class _Meter:
    """Counts calls. A rate limit is a bucket that holds one second's worth."""

    def __init__(self, latency, per_second):
        self.latency, self.per_second = latency, per_second
        self.reset()

    def reset(self):
        self.bucket, self.filled = self.per_second, time.time()
        self.counts = {"answered": 0, "refused": 0, "first": None, "last": None}

    def admit(self):
        now = time.time()
        self.counts["first"] = self.counts["first"] or now
        if self.per_second:
            self.bucket = min(self.per_second, self.bucket + (now - self.filled) * self.per_second)
            self.filled = now
            if self.bucket < 1:
                self.counts["refused"] += 1
                return False
            self.bucket -= 1
        self.counts["answered"] += 1
        self.counts["last"] = now + self.latency
        return True


class _Connection(asyncio.Protocol):
    def __init__(self, meter):
        self.meter, self.buffer = meter, b""

    def connection_made(self, transport):
        self.write = transport.write

    def data_received(self, data):
        self.buffer += data
        head, complete, body = self.buffer.partition(b"\r\n\r\n")
        length = _LENGTH.search(head)
        if not complete or (length and len(body) < int(length[1])):
            return
        self.buffer, meter = b"", self.meter
        if head.startswith(b"GET"):
            self.write(_response(json.dumps(meter.counts).encode()))
            if b"/reset" in head:
                meter.reset()
        elif not meter.admit():
            refusal = b'{"error": {"message": "Rate limit reached."}}'
            self.write(_response(refusal, b"429 Too Many Requests", b"Retry-After: 1\r\n"))
        else:
            response = _response(_COMPLETION % meter.counts["answered"])
            if meter.latency:
                asyncio.get_running_loop().call_later(meter.latency, self.write, response)
            else:
                self.write(response)


async def _serve(meter, pipe):
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: _Connection(meter), "127.0.0.1", 0, backlog=1024)
    pipe.send(server.sockets[0].getsockname()[1])
    await server.serve_forever()


def _main(latency, per_second, pipe):
    asyncio.run(_serve(_Meter(latency, per_second), pipe))


@contextmanager
def running(latency=0, per_second=0):
    """Yields the API base."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_main, args=(latency, per_second, theirs), daemon=True)
    process.start()
    try:
        yield f"http://127.0.0.1:{ours.recv()}/v1"
    finally:
        process.terminate()


def peek(url):
    with urlopen(url) as response:
        return json.load(response)


def take_counts(url):
    """What the server has seen since the last time, with `rate` in answered calls a second."""
    counts = peek(f"{url}/reset")
    return counts | {"rate": counts["answered"] / (counts["last"] - counts["first"])}
