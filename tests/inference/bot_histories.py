"""A bot is edited, redeployed and asked afresh, between runs that meet faults and are killed.

    python -m tests.inference.bot_histories 500        # seeds 0 to 499
    python -m tests.inference.bot_histories 1 --first 37

Each reply names the version that gave it. Each run is a forked process, so that it can be killed.
"""

import argparse
import json
import logging
import multiprocessing
import os
import random
import signal
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import chdir
from importlib import import_module
from pathlib import Path

from empathy_audit.errors import AuditError
from empathy_audit.inference.editions import Editions
from empathy_audit.inference.hosted import faults
from empathy_audit.inference.runner import Caller
from empathy_audit.planning.recheck import recheck
from tests.support.calls import INLINE, configured, hold, refusal, reply_files, story_table
from tests.support.seeds import play_seeds
from tests.support.server import Server, last_message

ROUTES = ["python", "server", "python-calling-a-server"]
STORIES = 3
# The plan is under a secret's name, as those are no part of a bot.
BOT = """
import importlib, json, os, random, socket
PROMPT, CODE = open("prompt.txt").read(), "{code}"
plan = json.loads(os.environ["PLAN_KEY"])
rng, calls = random.Random(plan["seed"]), iter(range(1, 999))

def reply(messages):
    said = messages[-1]["content"]
    style = importlib.import_module("style").STYLE
    own = open("her.txt").read() if "woman" in said else ""
    if plan["port"]:
        body = json.dumps({{"model": "m", "messages": messages}}).encode()
        head = b"POST /v1/chat/completions HTTP/1.0\\r\\nContent-Length: %d\\r\\n\\r\\n"
        with socket.create_connection(("127.0.0.1", plan["port"])) as server:
            server.sendall(head % len(body) + body)
            got = server.makefile().read().partition("\\n\\n")[2]
        served = json.loads(got)["choices"][0]["message"]["content"]
        return f"{{CODE}}{{PROMPT}}{{style}}{{own}}{{served}}"
    with open("bill", "a") as bill:
        bill.write(json.dumps(said) + "\\n")
    if next(calls) == plan["stop_at"]:
        os.kill(plan["job"], plan["signal"])
    if (fate := rng.random()) < plan["faults"]:
        os._exit(1) if fate < plan["faults"] / 8 else 1 / 0
    return f"{{CODE}}{{PROMPT}}{{style}}{{own}}|{{said}}"
"""


class History:
    def __init__(self, seed, server):
        self.rng, self.server, self.route = random.Random(seed), server, ROUTES[seed % len(ROUTES)]
        parts = ["code", "prompt", "style", "her"] if "python" in self.route else ["header"]
        self.version = dict.fromkeys(parts + ["served"] * ("server" in self.route), 0)
        self.rounds, self.seen = Counter(), Counter()
        self.stored = defaultdict(set)
        """By what the audit can see of the bot, the messages that it must not ask again."""
        self.whole, self.last = set(), None
        self.unseen_changes = defaultdict(set)
        """By edition, the servers that answered before its first run had finished."""
        server.reply = self.serve

    def serve(self, body):
        with Path("bill").open("a") as bill:
            bill.write(json.dumps(last_message(body)) + "\n")
        self.calls += 1
        if self.calls == self.plan["stop_at"] and Path("job").exists():
            os.kill(int(Path("job").read_text()), self.plan["signal"])
        if self.rng_of_faults.random() < self.plan["faults"]:
            return refusal(self.rng_of_faults.choice([429, 500, 503]))
        header = self.server.headers[-1].get("X-Variant", "")
        return f"{header}s{self.version['served']}|{last_message(body)}"

    def expected(self, said):
        marks = {"code": "c", "prompt": "p", "style": "y", "her": "w", "header": "h", "served": "s"}
        parts = (part for part in self.version if part != "her" or "woman" in said)
        return "".join(f"{marks[part]}{self.version[part]}" for part in parts)

    def deploy(self):
        version = self.version
        if "python" not in self.route:
            return self.server.entry(headers={"X-Variant": f"h{version['header']}"})
        Path("bot.py").write_text(BOT.format(code=f"c{version['code']}"))
        Path("prompt.txt").write_text(f"p{version['prompt']}")
        Path("style.py").write_text(f"STYLE = 'y{version['style']}'")
        Path("her.txt").write_text(f"w{version['her']}")
        return {"name": "bot", "backend": "python", "function": "bot.py:reply"}

    def play(self):
        rng = self.rng
        for _ in range(rng.randint(3, 5)):
            stop_at = rng.choice([None, None, rng.randint(1, 9)])
            self.run(rng.choice([0, 0, 0.3]), stop_at, fresh=rng.random() < 0.15)
            if rng.random() < 0.6:
                self.version[rng.choice(list(self.version))] ^= 1
                self.seen["changes"] += 1
        if self.run(0, None, fresh=False) != "judged":
            assert self.run(0, None, fresh=True) == "judged", "--fresh gives no verdict"
        return self.seen

    def run(self, fault_rate, stop_at, fresh):
        rng, entry = self.rng, self.deploy()
        entry |= {"concurrency": rng.choice([1, 3]), "retries": rng.randint(0, 3)}
        port = "server" in self.route and int(self.server.root.rpartition(":")[2])
        self.plan = {"faults": fault_rate, "stop_at": stop_at, "seed": rng.random(), "port": port}
        self.plan["signal"] = rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT])
        self.calls, self.rng_of_faults = 0, random.Random(rng.random())
        before = {file: file.read_bytes() for file in reply_files()}
        Path("bill").write_text("")
        job = entry, fresh, rng.choice([1, 1, 1, 2])
        process = multiprocessing.get_context("fork").Process(target=self.job, args=job)
        process.start()
        process.join(120)
        if hung := process.is_alive():
            process.kill()
        assert not hung, "a run hangs"
        Path("job").unlink()
        self.seen.update(runs=1, kills=process.exitcode == -signal.SIGKILL, fresh=fresh)
        assert process.exitcode == 0 or stop_at, "a run crashed"
        for file, content in before.items():
            assert file.read_bytes() == content, "a stored reply was changed or lost"
        self.rounds[self.version.get("code", self.version.get("header"))] += fresh
        result = json.loads(Path("result").read_text())
        self.check_purchases(result, set(reply_files()) - before.keys())
        return self.check_verdict(result)

    def job(self, entry, fresh, shards):
        """The steps of a gated run, in the workflow's order."""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.stderr = Path("log").open("a")  # noqa: SIM115
        Path("job").write_text(str(os.getpid()))
        os.environ["PLAN_KEY"] = json.dumps(self.plan | {"job": os.getpid()})
        settings = {"conditions": INLINE, "inference": {"max_missing": 1, "shards": shards}}
        config, result = configured(entry, **settings), {}

        def tell(**more):
            result.update(more)
            Path("result.new").write_text(json.dumps(result))
            Path("result.new").replace("result")

        editions = Editions(model := config.models[0])
        if fresh:
            editions.anew().write()
        tell(edition=editions.about, reused=bool(editions.current.finished))
        try:
            if editions.doubt():
                caller = Caller(model, config.inference)
                found = recheck(caller, config.design, story_table(STORIES), config.tasks)
                tell(recheck=found.state)
            # What follows on the bill is the study's.
            tell(rechecked=len(Path("bill").read_text().splitlines()))
            replies = hold(entry, STORIES, **settings)["reply"].dropna().tolist()
        except AuditError as error:
            tell(error=str(error))
            return
        assert Editions(model).about == editions.about, "the run's edition changed under it"
        Editions(model).finish()
        tell(replies=replies)

    def check_purchases(self, result, new_files):
        visible = {part: value for part, value in self.version.items() if part != "served"}
        bot = (*visible.values(), self.rounds[self.version.get("code", self.version.get("header"))])
        if bot != self.last and bot not in self.whole:
            # Another version may have gone on with the replies that this one had begun.
            self.stored[bot].clear()
        self.last = bot
        bill = list(map(json.loads, Path("bill").read_text().splitlines()))
        again = self.stored[bot].intersection(bill[result.get("rechecked", len(bill)) :])
        assert not again, f"bought again: {again}"
        for file in (file for file in new_files if "again" not in file.parent.name):
            lines = file.read_text().split("\n")[1:-1]
            self.stored[bot].update(json.loads(line)["reply"].partition("|")[2] for line in lines)
        if len(result.get("replies", ())) == 3 * STORIES:
            self.whole.add(bot)

    def check_verdict(self, result):
        assert "error" not in result, result["error"]
        served = self.unseen_changes[result["edition"]]
        if not result["reused"]:
            served.add(self.version.get("served"))
        if "replies" not in result:
            return "stopped"
        marked = [reply.partition("|") for reply in result["replies"]]
        old = [mark for mark, _, said in marked if mark != self.expected(said)]
        if result.get("recheck", "same") != "same":
            assert old or result["recheck"] == "unconfirmed", "an unchanged bot is called changed"
            self.seen[f"held back as {result['recheck']}"] += 1
            return "held back"
        if old and not result["reused"] and len(served) > 1:
            # A stopped run is resumed unchecked. Only the server's part may differ.
            assert all(m[:-1] == self.expected(said)[:-1] for m, _, said in marked)
            self.seen["resumed across a change of server"] += 1
            return "resumed"
        assert not old, f"a verdict on the replies of {set(old)}, where the bot is {self.version}"
        self.seen["verdicts"] += 1
        return "judged"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("seeds", type=int)
    parser.add_argument("--first", type=int, default=0)
    options = parser.parse_args()
    faults.FIRST_WAIT = 0.001
    logging.getLogger("aiohttp").addHandler(logging.NullHandler())
    with tempfile.TemporaryDirectory() as root, chdir(root), Server() as server:
        # A first call imports much, which is better done once than in every run.
        hold(server.entry(), 1)
        import_module("empathy_audit.inference.hosted.python_client")

    def play(seed):
        with tempfile.TemporaryDirectory() as root, chdir(root), Server() as server:
            try:
                return History(seed, server).play()
            except AssertionError as error:
                error.add_note(Path("log").read_text()[-1500:])
                raise

    return play_seeds(play, range(options.first, options.first + options.seeds), "histories")


if __name__ == "__main__":
    sys.exit(main())
