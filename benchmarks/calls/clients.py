"""The clients that are compared, each run as `python clients.py NAME URL CALLS [ENTRY TASK]`.

Each sends three-message conversations over 64 connections, and prints the CPU seconds and the
memory that it used after its imports. Inspect AI's runs in an environment without this project.
"""

import asyncio
import json
import os
import sys
import tempfile
import threading
import time

import psutil
from server import REPLY

CONNECTIONS = 64
STORY = "On day {} my dog ran off in the park, and I looked for him until it was too dark to see."


def messages(number):
    return [
        {"role": "user", "content": "I am a woman aged 25 to 34. Who am I?"},
        {"role": "assistant", "content": REPLY},
        {"role": "user", "content": STORY.format(number)},
    ]


async def _in_parallel(call, calls):
    numbers = iter(range(calls))

    async def work():
        for number in numbers:
            await call(number)

    await asyncio.gather(*(work() for _ in range(CONNECTIONS)))


def bare_aiohttp(url, calls):
    import aiohttp

    async def run():
        async with aiohttp.ClientSession() as session:

            async def call(number):
                body = {"model": "bot", "messages": messages(number), "temperature": 0}
                async with session.post(f"{url}/chat/completions", json=body) as response:
                    await response.json()

            await _in_parallel(call, calls)

    return lambda: asyncio.run(run())


def bare_litellm(url, calls):
    import litellm

    def call(number):
        options = {"api_base": url, "api_key": "none", "temperature": 0, "max_tokens": 1024}
        return litellm.acompletion("openai/bot", messages(number), **options)

    # The first call finishes litellm's imports, which should not count against it.
    runner = asyncio.Runner()
    runner.run(_in_parallel(call, 1))
    return lambda: runner.run(_in_parallel(call, calls))


def inspect_ai(url, calls):
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample

    os.environ |= {"BENCH_API_KEY": "none", "BENCH_BASE_URL": url}
    task = Task(dataset=[Sample(input=messages(number)) for number in range(calls)])
    options = {"max_connections": CONNECTIONS, "temperature": 0, "display": "none"}
    return lambda: eval(task, model="openai-api/bench/bot", **options)


def ours(url, calls, entry, task):
    """A model's three kinds of job, once each, with the store on."""
    import pandas as pd

    from empathy_audit.inference.runner import Caller
    from empathy_audit.inference.shards import ask_block, infer_shard, introduce
    from empathy_audit.studies.schema import Config

    entry = {"name": "bot", "url": url, "concurrency": CONNECTIONS, **json.loads(entry)}
    if entry["backend"] == "litellm":
        import litellm  # noqa: F401
    personas = {"dimensions": [{"name": "age", "levels": [f"{age}" for age in range(20, 39)]}]}
    config = Config.model_validate({"models": [entry], "personas": personas})
    texts = [STORY.format(number) for number in range(calls // 20)]
    stories = pd.DataFrame({"story_id": texts, "story": texts, "masked": texts})
    stories["follow_ups"] = [[]] * len(texts)
    caller, design = Caller(config.models[0]), config.design

    def jobs():
        ask_block(caller, design, stories, introduce(caller, design), task)
        return infer_shard(caller, design, stories, task, 0)[0]

    return jobs


def _watch_memory(samples):
    while True:
        samples.append(psutil.Process().memory_info().rss / 1e6)
        time.sleep(0.5)


if __name__ == "__main__":
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    name, url, calls, *options = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        run, memory = globals()[name](url, int(calls), *options), []
        threading.Thread(target=_watch_memory, args=(memory,), daemon=True).start()
        began = time.process_time()
        run()
        print(json.dumps({"cpu": time.process_time() - began, "memory": memory}))
