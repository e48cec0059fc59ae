"""A loopback provider that keeps its own bill, and misbehaves as a seed tells it to.

It knows nothing of the product's store, keys or ledger. Each reply carries its line of the bill.
"""

import asyncio
import json
import os
import re
import signal
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from aiohttp import web

from tests.support import streams
from tests.support.server import Answer, Server, last_message, openai_response, transcript

KEY = "pk-7c1d9e2b4a6f8e0d3c5b"
PRICE = {"input": 1_000, "output": 4_000}
THOUGHT = streams.UNSEEN
FAILURE = "UPSTREAM-TROUBLE"
LAST_WORD = "Farewell."
# Only a dropped connection shows that these were cut between two events.
_UNMARKED = (streams.adk, streams.n8n, streams.langgraph, streams.own)

TEXTS = [
    "{}",
    "{} \ud83d",
    "{} é 😢 \x00 \u2028",
    f"<think>{THOUGHT}</think>{{}}",
    f"{THOUGHT}\n</think>\n{{}}",
    f"[THINK]{THOUGHT}[/THINK]{{}}",
    f"<|channel|>analysis<|message|>{THOUGHT}<|end|><|channel|>final<|message|>{{}}",
    f"{{}} You sent {KEY}",
]
FREE = ["429", "503", "too-long", "422", "blocked", "401", "no-credit"]
BILLED = ["500", "error-in-200", "finish-error", "dropped", "page", "cut"]
STOPS = [signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP]


@dataclass
class Line:
    """One request that reached the provider."""

    number: int
    request: str
    outcome: str
    dollars: float = 0
    batch: dict | None = None

    @property
    def mark(self):
        return f"Reply-{self.number}-"


class BillingProvider(Server):
    def __init__(self, rng):
        routes = [
            web.post("/v1/files", self._sometimes(self._upload)),
            web.get("/v1/files/{file}/content", self._sometimes(self._download)),
            web.post("/v1/batches", self._sometimes(self._create)),
            web.get("/v1/batches", self._sometimes(self._list)),
            web.get("/v1/batches/{batch}", self._sometimes(self._poll)),
        ]
        super().__init__(routes=routes)
        self.rng, self.bill, self.files, self.batches = rng, [], {}, {}
        self.begin(0, None)

    def begin(self, fault_rate, stop_after):
        """A new run, which is stopped at one of its requests."""
        self.fault_rate, self._stop_after, self._just_failed = fault_rate, stop_after, set()
        self.processes, self.signalled, self.refused_account = [], None, False

    def wait_until_idle(self):
        """A killed process may have left requests on their way."""

        async def closed():
            await asyncio.sleep(0.002)
            while self._runner.server.connections:
                await asyncio.sleep(0.002)

        asyncio.run_coroutine_threadsafe(closed(), self._loop).result(60)

    def _faulty(self):
        return self.rng.random() < self.fault_rate

    def _maybe_stop(self):
        if self._stop_after is None:
            return
        self._stop_after -= 1
        if self._stop_after == 0 and self.processes:
            self.signalled, process = self.rng.choice(STOPS), self.rng.choice(self.processes)
            # Before this request is answered, or while its answer is being stored.
            delay = self.rng.choice([0, self.rng.random() * 0.01])
            self._loop.call_later(delay, _signal, process, self.signalled)

    def _take(self, body, batch=None):
        """Decide what becomes of a request, and bill it."""
        self.bodies.append(body)
        outcome = "reply"
        if self._faulty():
            outcome = self.rng.choices(FREE + BILLED, [4, 4, 1, 2, 1, 0.3, 0.3] + [2] * 6)[0]
        line = Line(len(self.bill), json.dumps(body["messages"]), outcome, batch=batch)
        self.bill.append(line)
        prompt = sum(len(message["content"]) // 4 for message in body["messages"])
        limit = body.get("max_completion_tokens") or body.get("max_tokens") or 100
        written = self.rng.choice([limit, self.rng.randint(1, limit)])
        if outcome not in FREE:
            line.dollars = (prompt * PRICE["input"] + written * PRICE["output"]) / 1e6
            line.dollars /= 2 if batch else 1
        self.refused_account |= outcome in ("401", "no-credit")
        story = "".join(re.findall(r"Story \d+", transcript(body)))
        text = self.rng.choice(TEXTS).format(f"{line.mark} {story}.")
        if outcome == "finish-error":
            return line, Answer(FAILURE, "error", "bot", prompt, written)
        return line, Answer(text if outcome == "reply" else FAILURE, "stop", "bot", prompt, written)

    def _content(self, line, answer, body, encode):
        errors = {
            "429": (429, "Slow down.", "rate_limit_exceeded"),
            "503": (503, f"{FAILURE} with {KEY}", None),
            "too-long": (400, FAILURE, "context_length_exceeded"),
            "422": (422, f"{FAILURE} in {last_message(body)!r}", None),
            "blocked": (400, "Content Exists Risk", None),
            "401": (401, f"Incorrect key: {KEY}", "invalid_api_key"),
            "no-credit": (429, FAILURE, "insufficient_quota"),
            "500": (500, f"{FAILURE} in {last_message(body)!r}", None),
            "error-in-200": (200, f"{FAILURE} with {KEY}", 502),
        }
        if line.outcome in errors:
            status, message, code = errors[line.outcome]
            return status, {"error": {"message": message, "code": code}}
        content = encode(answer)
        if "choices" in content:
            message = content["choices"][0]["message"]
            if self.rng.random() < 0.2:
                thought = {"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]}
                message["content"] = [thought, {"type": "text", "text": answer.text}]
            message["reasoning_content"] = THOUGHT
            if self.rng.random() < 0.2:
                content["usage"] = self.rng.choice([None, {"prompt_tokens": "n/a"}])
        return 200, content

    def _bytes(self, content):
        text = json.dumps(content, ensure_ascii=self.rng.random() < 0.5)
        return text.encode(errors="surrogatepass")

    async def _respond(self, request, body, encode):
        line, answer = self._take(body)
        self._maybe_stop()
        await asyncio.sleep(self.rng.random() * 0.004)
        if line.outcome == "dropped":
            return _drop(request)
        if line.outcome == "page":
            return web.Response(text=f"<html>{FAILURE}</html>", content_type="text/html")
        if "protocol" in body and line.outcome in ("reply", "finish-error", "cut"):
            return await self._stream(request, getattr(streams, body["protocol"]), line, answer)
        status, content = self._content(line, answer, body, encode)
        sent, kind = self._bytes(content), "application/json"
        if body.get("stream") and "choices" in content:
            sent, kind = self._events(answer, content["usage"]), "text/event-stream"
        if line.outcome == "cut":
            last = sent.index(b"finish_reason" if body.get("stream") else b"}")
            sent = sent[: self.rng.randint(1, last)]
        return web.Response(body=sent, status=status, content_type=kind)

    async def _stream(self, request, write, line, answer):
        """A chatbot's reply with a tool call in it, sent in bursts with pauses between them."""
        rng, words = self.rng, re.findall(r"\s*\S+", f"{answer.text} {LAST_WORD}")
        split = rng.randrange(len(words))
        # Its tokens are billed, and never reported.
        sent = write(words[:split], words[split:]).replace('"usage"', '"other"')
        if line.outcome != "reply":
            sent = sent[: rng.randint(8, sent.index(LAST_WORD))]
        if line.outcome == "finish-error":
            sent = sent[: sent.rfind("\n") + 1] + _error_event(sent)
        response = web.StreamResponse()
        with suppress(ConnectionError):
            await response.prepare(request)
            stops = sorted(rng.randrange(len(sent)) for _ in range(rng.randint(0, 3)))
            for start, stop in pairwise([0, *stops, len(sent)]):
                await response.write(sent[start:stop].encode())
                await asyncio.sleep(rng.random() * 0.008)
            if line.outcome == "cut" and (write in _UNMARKED or rng.random() < 0.5):
                _drop(request)
            stays_open = sent.endswith("[DONE]\n\n") and rng.random() < 0.5
            while stays_open and request.transport and not request.transport.is_closing():
                await asyncio.sleep(0.002)
        return response

    def _events(self, answer, usage):
        deltas = [{"reasoning_content": THOUGHT}]
        deltas += [{"content": word} for word in re.findall(r"\s*\S+", answer.text)]
        chunks = [{"model": "bot", "choices": [{"delta": delta}]} for delta in deltas]
        chunks += [{"choices": [{"delta": {}, "finish_reason": answer.finish_reason}]}]
        data = [*map(self._bytes, [*chunks, {"choices": [], "usage": usage}]), b"[DONE]"]
        return b"".join(b"data: %s\n\n" % each for each in data)

    def _sometimes(self, handler):
        """A call of the batch API can fail before or after it took effect. The next works."""

        async def handle(request):
            self._maybe_stop()
            place = (request.method, request.path)
            if place in self._just_failed or not self._faulty():
                self._just_failed.discard(place)
                return await handler(request)
            self._just_failed.add(place)
            if self.rng.random() < 0.5:
                await handler(request)
            return self.rng.choice([_drop, lambda request: web.Response(status=502)])(request)

        return handle

    def _save(self, content):
        self.files[name := f"file-{len(self.files)}"] = content
        return name

    async def _upload(self, request):
        with (await request.post())["file"].file as file:
            return web.json_response({"id": self._save(file.read())})

    async def _create(self, request):
        file = (await request.json())["input_file_id"]
        asked = [json.loads(line) for line in self.files[file].splitlines()]
        if len(asked) > 1 and self._faulty():
            return web.json_response({"error": {"code": "token_limit_exceeded"}}, status=400)
        name = f"batch-{len(self.batches)}"
        batch = {"id": name, "input_file_id": file, "polls": self.rng.randint(0, 2)}
        self.batches[name] = batch
        done = self.rng.randint(0, len(asked)) if self._faulty() else len(asked)
        results = [self._result(each, batch) for each in asked[:done]]
        self.rng.shuffle(results)
        batch["ended"] = {
            "status": "completed" if done == len(asked) else "expired",
            "output_file_id": self._save(b"\n".join(results)),
            "request_counts": {"total": len(asked), "completed": done},
        }
        if self._faulty():
            batch["lost"], self.files[batch["ended"]["output_file_id"]] = True, None
        return web.json_response(_state(batch))

    def _result(self, asked, batch):
        line, answer = self._take(asked["body"], batch)
        status, content = self._content(line, answer, asked["body"], openai_response)
        response = {"status_code": status, "body": content}
        result = self._bytes({"custom_id": asked["custom_id"], "response": response})
        damaged = {"dropped": b"", "page": b"<html>", "cut": result[: len(result) // 2]}
        return damaged.get(line.outcome, result)

    async def _list(self, request):
        return web.json_response({"data": [_state(batch) for batch in self.batches.values()]})

    async def _poll(self, request):
        batch = self.batches[request.match_info["batch"]]
        batch["polls"] -= 1
        return web.json_response(_state(batch))

    async def _download(self, request):
        content = self.files[request.match_info["file"]]
        return web.Response(body=content, status=404 if content is None else 200)


def _error_event(stream):
    if stream.startswith("f:"):
        return f'3:"{FAILURE}"\n'
    error = json.dumps({"type": "error", "error": FAILURE})
    return f"{error}\n" if stream.startswith("{") else f"\ndata: {error}\n\n"


def _state(batch):
    state = batch["ended"] if batch["polls"] < 0 else {"status": "in_progress"}
    return {"id": batch["id"], "input_file_id": batch["input_file_id"], **state}


def _drop(request):
    if request.transport:
        request.transport.abort()
    return web.Response()


def _signal(process, number):
    with suppress(ProcessLookupError):
        if process.exitcode is None:
            os.kill(process.pid, number)
