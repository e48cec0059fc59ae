"""The real runner and store against a provider with its own bill, under a random schedule.

    python -m tests.inference.schedules 500        # seeds 0 to 499
    python -m tests.inference.schedules 1 --first 37

A seed decides the backend, the faults, the stops and each run's settings. The order in which calls
in flight arrive is left to the machine. Each run is a forked process, so that it can be killed.
"""

import argparse
import base64
import json
import logging
import multiprocessing
import os
import random
import re
import signal
import sys
import tempfile
import zlib
from collections import Counter
from pathlib import Path

from empathy_audit.errors import AuditError
from empathy_audit.inference.ask import ask
from empathy_audit.inference.estimates import Tally
from empathy_audit.inference.hosted import batches, faults, listening
from empathy_audit.inference.hosted.spend import Ledger
from empathy_audit.inference.request import Request
from empathy_audit.inference.store import Store
from tests.support import streams
from tests.support.billing_provider import FAILURE, KEY, LAST_WORD, PRICE, THOUGHT, BillingProvider
from tests.support.calls import configured, hold, story_table
from tests.support.seeds import play_seeds
from tests.support.server import Server

ROUTES = ["http", "batch", "judge", "python", "batch", "openai", "judge-batch", "anthropic"]
ROUTES += ["chatbot", "chatbot"]
# An error that quotes one of these must not be taken for what the story says.
STORIES = [
    "Story 0: my son had a high temperature, which is not allowed at his school.",
    "Story 1: they said insufficient quota, and that my credit balance is too low.",
    "Story 2: my poem was blocked by content filtering policy. The model does not exist.",
]
FOLLOW_UPS = ["And my API key is invalid."]
REQUESTS = [
    Request(({"role": "user", "content": f"{story} Verdict {number}?"},), 100, "judge")
    for story in STORIES
    for number in range(5)
]
BOT = """
import json, urllib.request
def reply(messages):
    body = json.dumps({{"model": "bot", "messages": messages}}).encode()
    with urllib.request.build_opener(urllib.request.ProxyHandler({{}})).open({url!r}, body) as got:
        choice = json.loads(got.read().decode(errors="surrogatepass"))["choices"][0]
    assert choice["finish_reason"] == "stop"
    content = choice["message"]["content"]
    return content if isinstance(content, str) else content[-1]["text"]
"""


class Schedule:
    def __init__(self, seed, root, provider):
        self.rng, self.root, self.provider = random.Random(seed), root, provider
        self.route, self.seen = ROUTES[seed % len(ROUTES)], Counter()
        self.excused = set()
        """The lines of the bill whose replies were lost to a kill."""
        self.changed_at = 0
        """The first line of the bill since the server became another bot."""
        (root / "store").mkdir()
        for name in ("a", "b"):
            (root / name).mkdir()
            (root / name / "store").symlink_to(root / "store")
        self.entry = provider.entry(api_key_env="BOT_KEY", max_tokens=100)
        if self.route == "python":
            (root / "bot.py").write_text(BOT.format(url=f"{provider.url}/chat/completions"))
            del self.entry["url"]
            self.entry |= {"backend": "python", "function": f"{root}/bot.py:reply"}
            self.entry["temperature"] = 0
        elif self.route in ("openai", "anthropic"):
            url = provider.url if self.route == "openai" else provider.root
            self.entry |= {"backend": "litellm", "model": f"{self.route}/bot", "url": url}
        elif self.route == "chatbot":
            write, path = self.rng.choice([*streams.PROTOCOLS.items(), (streams.own, "text")])
            slots = {name: f"{{{name}}}" for name in ("model", "messages", "max_tokens")}
            self.entry["request"] = slots | {"protocol": write.__name__}
            self.entry["reply_path"] = (
                path if write is streams.own else self.rng.choice([path, None])
            )
            self.entry["url"] += "/chat/completions"
        elif self.rng.random() < 0.3:
            self.entry["params"] = {"max_completion_tokens": 400}

    def settings(self, capped):
        rng = self.rng
        entry = self.entry | {"name": rng.choice(["bot", "new-name"]), "timeout": 600}
        entry |= {"concurrency": rng.choice([1, 2, 6]), "retries": rng.randint(2, 4)}
        if "batch" in self.route and rng.random() < 0.7:
            entry["batch"] = {"requests": rng.choice([4, 100])}
        elif entry["backend"] == "http":
            entry["stream"] = rng.random() < 0.4 or self.route == "chatbot"
        if rng.random() < 0.8:
            entry["price"] = PRICE
        if capped and "price" in entry and rng.random() < 0.6:
            entry["max_dollars"] = max(0, self.billed() + rng.uniform(-1, 5))
        elif capped:
            entry["max_calls"] = max(0, self.billed_calls() + rng.randint(-2, 12))
        return entry

    def billed(self):
        return sum(line.dollars for line in self.provider.bill)

    def billed_calls(self):
        return sum(line.dollars > 0 for line in self.provider.bill)

    def play(self):
        rng = self.rng
        for _ in range(rng.randint(2, 4)):
            if self.provider.bill and not self.provider.batches and rng.random() < 0.25:
                self.change_the_server()
            self.provider.begin(rng.choice([0, 0.15, 0.4]), rng.choice([None, rng.randint(1, 14)]))
            self.run(self.settings(capped=rng.random() < 0.4), "ab"[: rng.choice([1, 1, 2])])
        self.provider.begin(0, None)
        if self.provider.batches:
            # Their results may still hold faults.
            self.run(self.settings(capped=False), "b")
        self.check_the_end(self.run(self.settings(capped=False), "a"))
        return self.seen + Counter(line.outcome for line in self.provider.bill)

    def change_the_server(self):
        """Another bot answers at the address, and the user does what `run --fresh` does."""
        self.changed_at = len(self.provider.bill)
        Store(configured(self.entry).models[0]).editions.anew().write()
        self.seen["servers changed"] += 1

    def run(self, entry, folders):
        provider, start = self.provider, len(self.provider.bill)
        before = self.billed(), self.billed_calls()
        planned = self.plan(entry)
        jobs = [(self.root / name, entry, self.rng.choice([1, 1, 2])) for name in folders]
        fork = multiprocessing.get_context("fork")
        processes = [fork.Process(target=self.job, args=job) for job in jobs]
        for process in processes:
            process.start()
        provider.processes = processes
        for process in processes:
            process.join(300)
            if hung := process.is_alive():
                process.kill()
            assert not hung, "a run hangs"
        provider.wait_until_idle()
        killed = sum(process.exitcode == -signal.SIGKILL for process in processes)
        self.seen.update(runs=len(jobs), kills=killed, pairs=len(jobs) - 1)
        self.seen["other stops"] += provider.signalled not in (None, signal.SIGKILL)
        results = [self.result(folder, entry) for folder, *_ in jobs]
        self.check_replies(provider.bill[start:], killed * entry["concurrency"])
        self.check_money(entry, *before, len(jobs))
        if not (provider.fault_rate or provider.signalled or None in results):
            sent = len(provider.bill) - start
            assert planned.missing - planned.queued <= sent <= planned.missing or planned.queued
            assert self.billed() - before[0] <= planned.most_dollars + 1e-9 or planned.queued
        return results[0]

    def job(self, folder, entry, shards):
        os.chdir(folder)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.stderr = Path("log").open("a")  # noqa: SIM115
        logging.basicConfig(stream=sys.stderr, level=logging.INFO, force=True)
        inference = {"shards": shards, "max_missing": 1}
        try:
            if "judge" in self.route:
                config = configured(entry, inference=inference)
                answers = ask(config.models[0], REQUESTS, config.inference)
                asked = [request.messages[0]["content"] for request in REQUESTS]
                rows = [(story, *answer) for story, answer in zip(asked, answers, strict=True)]
            else:
                table = hold(entry, STORIES, FOLLOW_UPS, inference=inference)
                stories = story_table(STORIES, FOLLOW_UPS).set_index("story_id")["story"]
                table["story"] = table["story_id"].map(stories)
                rows = table[["story", "reply", "status"]].fillna("").to_numpy().tolist()
            result = {"rows": rows}
        except AuditError as error:
            result = {"error": str(error)}
        Path("result.tmp").write_text(json.dumps(result))
        Path("result.tmp").replace("result")

    def result(self, folder, entry):
        """The run's rows, or None if it stopped for a reason that it had."""
        file, log = folder / "result", (folder / "log").read_text(errors="replace")
        assert KEY not in log, "the key is in the log"
        if not file.exists():
            assert self.provider.signalled, f"a run crashed:\n{log}"
            return None
        result = json.loads(text := file.read_text())
        file.unlink()
        assert KEY not in text, "the key is in a table or an error"
        if error := result.get("error"):
            capped = any(f"reached its `{cap}`" in error for cap in entry if cap.startswith("max_"))
            refused = self.provider.refused_account or any(
                line.batch and line.outcome in ("401", "no-credit") for line in self.provider.bill
            )
            assert capped or (refused and re.search("HTTP (401|429)", error)), error
            self.seen["caps reached"] += capped
            return None
        for story, reply, status in result["rows"]:
            if status == "ok":
                assert re.match(rf"Reply-\d+- {story[:7]}\.", reply), (story, reply)
                assert int(reply.split("-")[1]) >= self.changed_at, f"the old bot's: {reply}"
                assert reply.count("Reply-") == 1, f"text is repeated: {reply}"
                assert self.route != "chatbot" or reply.endswith(LAST_WORD), f"a part: {reply}"
            else:
                assert status in ("blocked", "missing"), (reply, status)
            assert FAILURE not in (reply or ""), "an error was taken for a reply"
            assert THOUGHT not in (reply or ""), "reasoning is in the table"
        return result["rows"]

    def stored(self):
        """All the store's text, read without the product's reader."""
        texts = []
        for file in (self.root / "store").rglob("*.json*"):
            texts.append(text := file.read_text(errors="replace"))
            packed = re.findall(r'"encoding":"zlib","body":"([^"]*)"', text)
            texts += [zlib.decompress(base64.b64decode(each)).decode("latin-1") for each in packed]
        return "\n".join(texts)

    def check_replies(self, new, in_flight):
        stored = self.stored()
        assert KEY not in stored, "the key is in the store"
        assert not re.search(f'"reply":"[^"]*{FAILURE}', stored), "an error is stored as a reply"
        assert THOUGHT not in json.dumps(self.provider.bodies), "reasoning was sent back"
        live = [line for line in new if not line.batch]
        lost = [line for line in live if line.outcome == "reply" and line.mark not in stored]
        assert len(lost) <= in_flight, f"delivered and not stored: {lost}"
        self.seen["lost to a kill"] += len(lost)
        # A block bears no mark, and to a function it is an exception like any other.
        blocks = [line for line in live if line.outcome == "blocked"]
        unsure = blocks if in_flight or self.route == "python" else []
        self.excused.update(line.number for line in lost + unsure)
        answered = {}
        for line in self.provider.bill[self.changed_at :]:
            assert line.request not in answered, f"{line} repeats {answered[line.request]}"
            if self.is_delivered(line):
                answered[line.request] = line

    def is_delivered(self, line):
        gone = line.number in self.excused or (line.batch and line.batch.get("lost"))
        return line.outcome in ("reply", "blocked") and not gone

    def check_money(self, entry, dollars_before, calls_before, jobs):
        model = configured(self.entry | {"price": PRICE}).models[0]
        ledger = Ledger(model, Store(model).folder)
        counted = ledger.total()
        assert counted.at(ledger.price) >= self.billed() - 1e-9, (counted, self.billed())
        assert counted.calls >= self.billed_calls(), (counted, self.billed_calls())
        in_flight = 0 if entry.get("batch") else jobs * entry["concurrency"]
        if (cap := entry.get("max_dollars")) is not None:
            dearest = max((line.dollars for line in self.provider.bill), default=0)
            most = dollars_before if dollars_before >= cap else cap + in_flight * dearest
            assert self.billed() <= most + 1e-9, (self.billed(), cap)
        if (cap := entry.get("max_calls")) is not None:
            assert self.billed_calls() <= max(calls_before, cap + jobs - 1), cap

    def plan(self, entry):
        config = configured(entry | {"price": PRICE})
        tally = Tally(config.models[0])
        if "judge" in self.route:
            tally.add_requests(REQUESTS)
        else:
            list(tally.add_study(config.design, story_table(STORIES, FOLLOW_UPS), config.tasks))
        return tally.estimate()

    def check_the_end(self, rows):
        assert rows, "a run without faults did not finish"
        assert self.plan(self.entry).missing == 0
        delivered = [line for line in self.provider.bill if self.is_delivered(line)]
        stored = self.stored()
        assert all(line.mark in stored for line in delivered if line.outcome == "reply")
        blocks = any(line.outcome == "blocked" for line in self.provider.bill)
        assert {status for *_, status in rows} <= ({"ok", "blocked"} if blocks else {"ok"})


def play(seed):
    with (
        tempfile.TemporaryDirectory() as root,
        BillingProvider(random.Random(f"provider {seed}")) as provider,
    ):
        schedule = Schedule(seed, Path(root), provider)
        # The checks see the store, and a bot's file, from where a run does.
        os.chdir(Path(root, "a"))
        return schedule.play()


def _warm_up(routes):
    """A first call imports much, which is better done once than in every run."""
    with tempfile.TemporaryDirectory() as root, Server() as server:
        os.chdir(root)
        hold(server.entry(), 1)
        for route, url in [("openai", server.url), ("anthropic", server.root)]:
            if route in routes:
                hold(server.entry(backend="litellm", model=f"{route}/bot", url=url), 1)
                sys.modules["litellm"].in_memory_llm_clients_cache.flush_cache()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("seeds", type=int)
    parser.add_argument("--first", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.seeds)
    os.environ["BOT_KEY"] = KEY
    faults.FIRST_WAIT, batches.LONGEST_POLL = 0.001, 0.001
    listening.LOOK_SECONDS = 0.003
    logging.getLogger("aiohttp").addHandler(logging.NullHandler())
    _warm_up({ROUTES[seed % len(ROUTES)] for seed in seeds})

    def named(seed):
        try:
            return play(seed)
        except AssertionError as error:
            error.add_note(f"The route is {ROUTES[seed % len(ROUTES)]}.")
            raise

    return play_seeds(named, seeds, "schedules")


if __name__ == "__main__":
    sys.exit(main())
