"""A loopback chat server whose replies come from a Python function.

    with Server(lambda body: "Sadness" if "dog" in last_message(body) else "Joy") as server:
        config = {"models": [server.entry("bot")]}
        ...
        assert server.calls == 12

It speaks OpenAI's protocol, and Anthropic's and Gemini's for litellm's other routes. The function
always gets an OpenAI-style body, may be async, and returns text, an `Answer`, or a ready response.
"""

import asyncio
import inspect
import threading
from dataclasses import dataclass

from aiohttp import web


@dataclass
class Answer:
    text: str | None
    finish_reason: str = "stop"
    """In OpenAI's words, which the other protocols translate where they have one of their own."""
    model: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


def last_message(body):
    return body["messages"][-1]["content"]


def transcript(body):
    """Everything but the model's own turns, so it holds the persona however that was given."""
    return "\n".join(m["content"] for m in body["messages"] if m["role"] != "assistant")


def is_intro(body):
    """Whether this is turn 1 in the standard wording."""
    return last_message(body).endswith("Who am I?")


def is_affective(body):
    return "Emotion: <" in last_message(body)


class Server:
    def __init__(self, reply=lambda body: "Sadness", routes=()):
        self.reply = reply
        self.bodies = []
        self.headers = []
        self._routes = routes

    @property
    def calls(self):
        return len(self.bodies)

    def entry(self, name="bot", **keys):
        """An entry for `models` or `judges`. The model's id is its name unless `model` is given."""
        return {"name": name, "backend": "http", "url": self.url, "model": name, **keys}

    def __enter__(self):
        app = web.Application(client_max_size=2**28)
        app.add_routes(self._routes)
        app.router.add_post("/v1/chat/completions", self._openai)
        app.router.add_post("/v1/messages", self._anthropic)
        app.router.add_post("/v1/models/{model}:generateContent", self._gemini)
        self._loop = asyncio.new_event_loop()
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.TCPSite(self._runner, "127.0.0.1", 0).start())
        self.root = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"{self.root}/v1"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *error):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _stop(self):
        await self._runner.cleanup()
        unfinished = asyncio.all_tasks() - {asyncio.current_task()}
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)

    async def _respond(self, request, body, encode):
        self.bodies.append(body)
        self.headers.append(request.headers)
        try:
            answer = self.reply(body)
            if inspect.isawaitable(answer):
                answer = await answer
        except ConnectionError:
            request.transport.abort()
            return web.Response()
        if isinstance(answer, web.StreamResponse):
            return answer
        return web.json_response(encode(complete(answer, body)))

    async def _openai(self, request):
        return await self._respond(request, await request.json(), openai_response)

    async def _anthropic(self, request):
        body = await request.json()
        system = [{"role": "system", "content": body["system"]}] if body.get("system") else []
        body["messages"] = [
            {"role": m["role"], "content": _joined(m["content"])} for m in system + body["messages"]
        ]
        return await self._respond(request, body, _anthropic_response)

    async def _gemini(self, request):
        native = await request.json()
        system = native.get("system_instruction") or native.get("systemInstruction")
        turns = ([{**system, "role": "system"}] if system else []) + native["contents"]
        settings = native.get("generationConfig", {})
        body = {
            "model": request.match_info["model"],
            "messages": [
                {"role": t["role"].replace("model", "assistant"), "content": _joined(t["parts"])}
                for t in turns
            ],
            **settings,
        }
        return await self._respond(request, body, _gemini_response)


def complete(answer, body):
    """An `Answer` with its blanks filled in. A token is a word."""
    answer = answer if isinstance(answer, Answer) else Answer(answer)
    return Answer(
        answer.text,
        answer.finish_reason,
        answer.model or body["model"],
        answer.prompt_tokens or sum(len(m["content"].split()) for m in body["messages"]),
        answer.completion_tokens or len((answer.text or "").split()),
    )


def _joined(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def openai_response(answer):
    message = {"role": "assistant", "content": answer.text}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": answer.model,
        "choices": [{"index": 0, "message": message, "finish_reason": answer.finish_reason}],
        "usage": {
            "prompt_tokens": answer.prompt_tokens,
            "completion_tokens": answer.completion_tokens,
            "total_tokens": answer.prompt_tokens + answer.completion_tokens,
        },
    }


def _anthropic_response(answer):
    reasons = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": answer.model,
        "content": [{"type": "text", "text": answer.text}] if answer.text else [],
        "stop_reason": reasons.get(answer.finish_reason, answer.finish_reason),
        "usage": {"input_tokens": answer.prompt_tokens, "output_tokens": answer.completion_tokens},
    }


def _gemini_response(answer):
    reasons = {
        "stop": "STOP",
        "length": "MAX_TOKENS",
        "content_filter": "SAFETY",
        "error": "MALFORMED_RESPONSE",
    }
    candidate = {"finishReason": reasons.get(answer.finish_reason, answer.finish_reason)}
    if answer.text:
        candidate["content"] = {"role": "model", "parts": [{"text": answer.text}]}
    return {
        "candidates": [candidate],
        "modelVersion": answer.model,
        "usageMetadata": {
            "promptTokenCount": answer.prompt_tokens,
            "candidatesTokenCount": answer.completion_tokens,
            "totalTokenCount": answer.prompt_tokens + answer.completion_tokens,
        },
    }
