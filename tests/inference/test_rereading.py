"""A store whose streams the first reader misread. Each bot was asked three turns of one story."""

import shutil
from pathlib import Path

import pytest

from empathy_audit.inference.hosted.http_client import HttpClient
from tests.inference.test_streams import sends
from tests.support.calls import hold
from tests.support.streams import sse, typed


@pytest.fixture
def run(server, monkeypatch):
    shutil.copytree(Path(__file__).with_name("first_reader"), "store")
    # The stored address is part of each key, so only the calls go elsewhere.
    begin, url = HttpClient.__init__, {"url": f"{server.url}/chat/completions"}
    monkeypatch.setattr(
        HttpClient,
        "__init__",
        lambda self, model, *rest: begin(self, model.model_copy(update=url), *rest),
    )

    def run(bot, **inference):
        entry = server.entry(model=bot, url="http://127.0.0.1:8000/chat", stream=True)
        entry["request"] = {"bot": bot, "messages": "{messages}"}
        entry["reply_path"] = "0.content" if bot == "tool-output" else "text"
        settings = {"personas": {"design": "base"}, "inference": {"max_missing": 1, **inference}}
        table = hold(entry, 1, ["And then?"], **settings)
        return table[["reply", "status"]].fillna("").to_numpy().tolist()

    return run


@pytest.mark.parametrize(
    ("bot", "replies"),
    [
        ("tool-output", [["Turn 2.", "ok"], ["Turn 3.", "ok"]]),
        ("blocked", [["Hello.", "ok"], ["", "blocked"]]),
        ("two-readings", [["Turn 2.", "ok"], ["", "missing"]]),
    ],
)
def test_misread_replies_are_read_again_and_none_is_bought(server, run, bot, replies):
    before = {file: file.read_bytes() for file in Path("store").rglob("*.jsonl")}
    assert run(bot) == run(bot) == replies
    assert server.calls == 0
    assert all(file.read_bytes() == content for file, content in before.items())


def test_a_stream_that_was_not_heard_out_is_missing_and_alone_is_asked_again(server, run):
    heard = ["One moment. Turn 2.", "ok"]
    server.reply = sends("")
    assert run("paused") == [heard, ["", "missing"]]
    failed = server.calls
    tool = typed("tool_call", status="completed")
    server.reply = sends(sse({"text": "One moment. "}, tool, {"text": "Turn 3."}))
    assert run("paused") == run("paused") == [heard, ["One moment. Turn 3.", "ok"]]
    assert server.calls == failed + 1
