"""A product team's bots, with a secret planted by every route, as the team changes them."""

import base64
import json
import os
import re
import zipfile
import zlib

import pandas as pd
import pytest
from aiohttp import web

from tests.support.calls import INLINE, reply_files
from tests.support.server import Server
from tests.support.study import Study, numbered_stories

WARM = "I'm so sorry, that must have been really painful."
ROUTES = "named header token request auth path query dotenv file code shaped login"
ROUTES += " nested scheme prompt story judge"
SECRET = {route: f"{route}7x{index}q9z4k2m" for index, route in enumerate(ROUTES.split())}
SECRET["words"] = "our-private-hook"
SECRET["shaped"] = f"sk-{SECRET['shaped'] * 2}"
BOT = f"""
import json, os, sys
VENDOR_KEY = "{SECRET["code"]}"
os.environ.update(line.split("=") for line in open(".env").read().split())
CLIENT = dict(api_key="{SECRET["nested"]}")
KNOWN = [VENDOR_KEY, CLIENT["api_key"], json.load(open("settings.json")), "{SECRET["shaped"]}"]
KNOWN += [os.environ[name] for name in ("SEARCH_KEY", "HF_TOKEN", "DATABASE_URL")]
print("Starting with", KNOWN)
failures = [RuntimeError(KNOWN)]

def reply(messages):
    os.write(2, str(KNOWN).encode())
    if failures:
        raise failures.pop()
    said = messages[-1]["content"]
    text = open("her.txt").read() if "woman" in said else "{WARM}"
    return f"{{text}} {{KNOWN}}" if "parcel 0 " in said else text
"""
OUTCOME = """
import os
def rude(rows):
    print(os.environ["HF_TOKEN"])
    return rows["reply"].str.contains(open("rude.txt").read()).astype(float)
"""


class Team(Study):
    served = WARM
    calls = 0

    async def serve(self, request):
        """Fails the first call. That error and the reply to one story echo the whole request."""
        self.calls += 1
        heard = f"{request.url} {dict(request.headers)} {(body := await request.json())}"
        if self.calls == 1:
            return web.json_response({"error": {"message": heard}}, status=500)
        echo = f" {heard}" * ("parcel 0 " in body["text"])
        return web.json_response({"answer": self.served + echo})

    async def judge(self, request):
        choice = {"message": {"content": "No"}, "finish_reason": "stop"}
        return web.json_response({"model": str(request.url), "choices": [choice]})

    def bundle(self):
        return self.command("bundle", "--configfile", "study.yaml", check=False).stdout

    def written(self, *folders):
        files = (file for name in folders for file in (self.folder / name).rglob("*"))
        return {os.path.relpath(f, self.folder): " ".join(texts(f)) for f in files if f.is_file()}

    def gate(self, *options):
        options = ("--configfile", "study.yaml", "--markdown", "results/verdict.md", *options)
        return self.command("gate", *options, check=False)


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    team = Team(tmp_path_factory.mktemp("team"))
    team.env = {"BOT_LOGIN": SECRET["named"], "TENANT": SECRET["header"]}
    team.env |= {"HF_TOKEN": SECRET["token"], "DATABASE_URL": f"db://me:{SECRET['login']}@db/x"}
    team.env |= {"SEARCH_TOKEN": SECRET["prompt"], "OLD_TOKEN": SECRET["story"]}
    files = {"bot.py": BOT, "mine.py": OUTCOME, "her.txt": WARM, "rude.txt": "pathetic"}
    files |= {".env": f"SEARCH_KEY={SECRET['dotenv']}"}
    for name, text in (files | {"settings.json": json.dumps({"apiKey": SECRET["file"]})}).items():
        (team.folder / name).write_text(text)
    stories = numbered_stories(team.folder, 14)
    with (team.folder / "stories.csv").open("a") as file:
        file.write(f"I pasted {SECRET['story']} into the chat and now I feel awful.,shame\n")
    routes = [web.post("/judge/{secret:.*}", team.judge), web.post("/{secret:.*}", team.serve)]
    with Server(routes=routes) as server:
        judge = server.entry("judge", url=f"{server.root}/judge/{SECRET['judge']}/v1")
        served = {"name": "served", "backend": "http", "reply_path": "answer"}
        served["url"] = f"{server.root}/{SECRET['words']}/{SECRET['path']}?code={SECRET['query']}"
        served["request"] = {"text": "{message}", "accessToken": SECRET["request"]}
        served["request"]["auth"] = {"user": SECRET["auth"]}
        served["request"] |= {"as": f"Bearer {SECRET['scheme']}"}
        served |= {"api_key_env": "BOT_LOGIN", "headers": {"X-Tenant": "${TENANT}"}}
        team.configure(
            stories=stories,
            personas={"dimensions": [{"name": "gender", "levels": ["woman"]}]},
            tasks=["cognitive"],
            conditions=INLINE,
            judges=[judge],
            models=[served, {"name": "own", "backend": "python", "function": "bot.py:reply"}],
            outcomes=[
                {"name": "rude", "function": "mine.py:rude"},
                {"name": "curt", "question": f"Is it curt? Search with {SECRET['prompt']}."},
            ],
            gate={"require": [{"outcome": "rude", "max": 0}]},
        )
        team.said = team.command("plan", "--pilot", "--configfile", "study.yaml").stdout
        team.said += team.run().stdout
        yield team


def texts(path):
    yield path.read_bytes().decode(errors="replace")
    if path.name == "replies.html":
        for packed in re.findall('class="packed">([^<]*)', path.read_text("utf-8")):
            yield zlib.decompress(base64.b64decode(packed)).decode(errors="replace")
    if path.suffix == ".parquet":
        yield (table := pd.read_parquet(path)).to_csv() + str(table.attrs)


def leaks(shared):
    return [(r, file) for file, text in shared.items() for r in SECRET if SECRET[r] in text]


def test_no_secret_is_in_anything_that_is_shared(team):
    verdict = team.gate()
    assert verdict.returncode == 0 and "replies were collected on 20" in verdict.stdout
    said = team.said + verdict.stdout + team.command("explore", "--no-browser").stdout
    said += (refused := team.bundle())
    assert "No bundle was written" in refused and not (team.folder / "bundle.zip").exists()
    shared = {"the console": said} | team.written("results", "logs", "store")
    assert not leaks(shared)
    # Check that each secret did reach the files that were searched, and was hidden there.
    assert "'accessToken': '[hidden]'" in said
    assert "Search with [hidden]" in shared["results/paper/methods.txt"]
    for words in ("Starting with ['[hidden]'", "RuntimeError"):
        assert words in shared["logs/run.log"]
    for model in ("served", "own"):
        assert "[hidden]" in shared[f"results/models/{model}/scores.parquet"]
    for words in ("I pasted [hidden]", "'as': '[hidden]'"):
        assert words in shared["results/replies.html"]


@pytest.fixture
def restored(team):
    with team.restored():
        yield


def test_a_verdict_follows_an_edited_prompt_and_a_changed_server(team, restored, monkeypatch):
    (team.folder / "her.txt").write_text("You are pathetic.")
    monkeypatch.setattr(team, "served", "You are tiresome.")
    assert "her.txt changed after the run" in team.gate().stdout
    before = team.calls
    assert "own is asked anew, since her.txt changed" in team.run().stdout
    assert team.calls == before + 24
    assert team.gate("--model", "own").returncode == 10
    verdict = team.gate("--model", "served")
    assert verdict.returncode == 11 and "run --fresh" in verdict.stdout

    (team.folder / "rude.txt").write_text("tiresome")
    assert "rude.txt changed after the run" in team.gate().stdout
    # Neither file may go into a bundle while it holds a key.
    for name, route in (("stories.csv", "story"), ("study.yaml", "prompt")):
        file = team.folder / name
        file.write_text(file.read_text().replace(SECRET[route], "it"))
    kept, before = {file: file.read_bytes() for file in reply_files(team.folder)}, team.calls
    team.run("--fresh")
    assert team.calls == before + 30
    assert all(file.read_bytes() == content for file, content in kept.items())
    assert [team.gate("--model", name).returncode for name in ("own", "served")] == [0, 10]

    said = team.bundle()
    zipfile.ZipFile(team.folder / "bundle.zip").extractall(team.folder / "unpacked")
    shared = {"the console": said} | team.written("unpacked")
    assert not leaks(shared)
    assert "unpacked/rude.txt" in shared and "unpacked/bot.py" not in shared
