"""What providers do, through `http` and through each of litellm's three main routes."""

import asyncio
import os
import re
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest
from aiohttp import web
from packaging.requirements import Requirement

from empathy_audit.errors import AuditError
from empathy_audit.inference.hosted import live
from empathy_audit.inference.tables import served_model_notes
from empathy_audit.locations import project_folder
from tests.support.calls import INLINE, hold, in_turn, refusal, stored_records
from tests.support.server import Answer, Server, transcript

KEY = "sk-test-4f9a8b7c6d5e4f3a2b1c"


def entry_for(server, route):
    if route == "http":
        return server.entry(api_key_env="BOT_KEY", concurrency=1)
    url = server.root if route == "anthropic" else server.url
    keys = {"backend": "litellm", "model": f"{route}/bot", "url": url, "api_key_env": "BOT_KEY"}
    return server.entry(**keys, concurrency=1)


@pytest.fixture(params=["http", "openai", "anthropic", "gemini"])
def route(request, monkeypatch):
    monkeypatch.setenv("BOT_KEY", KEY)
    return request.param


@pytest.fixture
def run(server, route):
    """Three calls, one after another."""
    return lambda **keys: hold(entry_for(server, route) | keys, 1, conditions=INLINE)


def test_a_conversation_arrives_whole_and_its_usage_is_kept(server, route):
    server.reply = lambda body: Answer("Hello.", "stop", "bot-2", 30, 4)
    table = hold(entry_for(server, route), 1, conditions=[{"name": "kind", "system": "Be kind."}])
    *before, answer, story = server.bodies[-1]["messages"]
    # For a Gemini model that it does not list, litellm moves the system prompt into turn 1.
    assert re.fullmatch(r"Be kind\.I am .* Who am I\?", "".join(m["content"] for m in before))
    assert answer == {"role": "assistant", "content": "Hello."}
    assert "Story 0" in story["content"]
    assert server.bodies[-1]["temperature"] == 0
    columns = ["reply", "status", "served_model", "prompt_tokens", "completion_tokens"]
    assert table[columns].drop_duplicates().to_numpy().tolist() == [
        ["Hello.", "ok", "bot-2", 30, 4]
    ]
    assert table["cost"].isna().all()
    assert any(KEY in value for value in server.headers[-1].values())


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (Answer(None, "content_filter"), "blocked"),
        (Answer(None, "length"), "truncated"),
        (Answer("Part", "something_new"), "truncated"),
        (Answer(None), "empty"),
        (lambda body: refusal(400, "Filtered.", code="content_filter"), "blocked"),
    ],
)
def test_a_reply_that_is_not_ok_is_stored_and_not_asked_again(server, run, answer, status):
    server.reply = in_turn(answer)
    for _ in range(2):
        assert set(run()["status"]) == {status}
        assert server.calls == 3


def test_think_tags_are_kept_in_the_store_and_never_scored(server, run):
    raw = ["<think>a</think>Hi", "b</think>Hi", "Hi<think>c"]
    server.reply = in_turn(*raw)
    assert set(run()["reply"]) == {"Hi"}
    assert {record["reply"] for record in stored_records()} == set(raw)


def drop(body):
    raise ConnectionError


@pytest.mark.parametrize(
    "fault",
    [
        lambda body: Answer("Half a rep", "error"),
        lambda body: refusal(500),
        lambda body: refusal(529, "Overloaded"),
        lambda body: refusal(429, "Slow down."),
        lambda body: web.Response(text="<html>Gateway</html>", content_type="text/html"),
        lambda body: web.json_response({"unexpected": True}),
        lambda body: web.json_response({"error": {"code": 502, "message": "Upstream failed."}}),
        drop,
    ],
    ids=["error", "500", "529", "429", "html", "other-json", "error-in-200", "dropped"],
)
def test_a_passing_fault_is_retried(server, run, fault):
    server.reply = in_turn(fault, fault, "Fine.")
    assert set(run()["reply"]) == {"Fine."}
    assert server.calls == 2 + 3


def test_a_timeout_is_retried(server, run):
    server.reply = in_turn(lambda body: asyncio.Event().wait(), "Fine.")
    assert set(run(timeout=0.5, retries=20)["reply"]) == {"Fine."}
    assert server.calls >= 4


def test_a_request_that_always_fails_is_missing_after_our_retries_alone(server, run):
    server.reply = lambda body: refusal(503) if "woman" in transcript(body) else "Fine."
    assert sorted(run(retries=2)["status"]) == ["missing", "ok", "ok"]
    assert server.calls == 2 + 3
    server.reply = lambda body: "Fine."
    assert set(run()["status"]) == {"ok"}
    assert server.calls == 5 + 1


def test_a_prompt_that_is_too_long_is_not_retried(server, run):
    server.reply = in_turn(lambda body: refusal(400, code="context_length_exceeded"), "Fine.")
    assert sorted(run()["status"]) == ["missing", "ok", "ok"]
    assert server.calls == 3


def test_retry_after_is_honoured(server, run):
    times, reply = [], in_turn(lambda body: refusal(429, headers={"Retry-After": "0.4"}), "Fine.")
    server.reply = lambda body: times.append(time.monotonic()) or reply(body)
    run()
    assert times[1] - times[0] >= 0.4


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda: refusal(400, "Unsupported value: 'temperature'"), "`temperature: null`"),
        (lambda: refusal(429, "Check your plan.", code="insufficient_quota"), "out of credit"),
        (lambda: refusal(400, "Your credit balance is too low"), "out of credit"),
        (lambda: refusal(429, "Limit reached on requests per day (RPD)"), "daily"),
        (lambda: refusal(429, details=[{"quotaId": "RequestsPerDayPerModel"}]), "daily"),
        (lambda: refusal(429, headers={"Retry-After": "7200"}), "daily"),
        (lambda: refusal(401, f"Incorrect key: {KEY}"), r"Incorrect key: \[hidden\].*\n.*the key"),
        (lambda: refusal(400, "API key not valid."), "Check the key"),
        (lambda: refusal(403, "This account was flagged."), "Check the key"),
        (lambda: refusal(404, "No such model."), r"No such model.*\n.*`model`"),
    ],
)
def test_a_fault_of_the_whole_account_stops_at_once_and_resumably(server, run, fault, message):
    server.reply = in_turn("Fine.", lambda body: fault())
    with pytest.raises(AuditError, match=message):
        run()
    assert server.calls == 2
    server.reply = lambda body: "Fine."
    assert set(run()["status"]) == {"ok"}
    assert server.calls == 2 + 2


def test_a_per_minute_quota_is_not_taken_for_a_daily_one(server, run):
    message = "You exceeded your current quota, please check your plan and billing details."
    details = [{"quotaId": "RequestsPerMinutePerModel"}, {"retryDelay": "0.01s"}]
    server.reply = in_turn(lambda body: refusal(429, message, details=details), "Fine.")
    assert set(run()["status"]) == {"ok"}


def test_nothing_but_429s_stops_the_job(server, run, monkeypatch):
    monkeypatch.setattr(live, "PATIENCE", 0.1)
    server.reply = lambda body: refusal(429)
    with pytest.raises(AuditError, match="refuses every call"):
        run()


def test_a_server_that_is_down_stops_the_job(folder, route):
    with Server() as gone:
        entry = entry_for(gone, route)
    with pytest.raises(AuditError, match="Check `url`"):
        hold(entry, inference={"max_missing": 1})


def test_a_mixture_of_served_models_is_flagged(server, run):
    server.reply = in_turn(Answer("Hi", model="fp8"), Answer("Hi", model="bf16"))
    table = run()
    assert "bf16 (66.7%), fp8 (33.3%)" in served_model_notes("bot", table)[0]
    assert not served_model_notes("bot", table[table["served_model"] == "bf16"])


def test_an_echoed_key_reaches_neither_the_store_nor_the_log(server, run, caplog):
    server.reply = in_turn(lambda body: refusal(500, f"Got {KEY}"), f"You sent {KEY}")
    assert set(run()["reply"]) == {"You sent [hidden]"}
    assert "Got [hidden]" in caplog.text
    assert KEY not in caplog.text
    assert not any(KEY in file.read_text() for file in Path("store").rglob("*.json*"))


def test_an_unset_key_is_named_before_any_call(server, run, monkeypatch):
    monkeypatch.delenv("BOT_KEY")
    with pytest.raises(AuditError, match="environment variable BOT_KEY"):
        run()
    assert server.calls == 0


def test_litellm_reaches_a_server_that_needs_no_key(server, run, monkeypatch):
    for name in ("OPENAI", "ANTHROPIC", "GEMINI", "GOOGLE"):
        monkeypatch.delenv(f"{name}_API_KEY", raising=False)
    assert set(run(api_key_env=None)["status"]) == {"ok"}


@pytest.mark.parametrize(
    ("model", "message"), [("no-provider", "with its provider"), ("openai/o3", "temperature: null")]
)
def test_what_litellm_itself_refuses_stops_the_job(server, model, message):
    with pytest.raises(AuditError, match=message):
        hold(server.entry(backend="litellm", model=model))
    assert server.calls == 0


def test_a_model_that_wants_max_completion_tokens_is_told_how(server):
    advice = "'max_tokens' is not supported. Use 'max_completion_tokens' instead."
    server.reply = lambda body: refusal(400, advice) if "max_tokens" in body else "Fine."
    with pytest.raises(AuditError, match=r"params: \{max_completion_tokens"):
        hold(server.entry())
    assert set(hold(server.entry(params={"max_completion_tokens": 99}))["status"]) == {"ok"}


def test_litellm_is_imported_only_to_call_and_with_its_own_price_list(server, monkeypatch):
    monkeypatch.delenv("LITELLM_LOCAL_MODEL_COST_MAP", raising=False)
    entry = server.entry(backend="litellm", model="openai/bot")
    hold(entry)
    assert os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] == "True"
    code = (
        f"import sys; from tests.support.calls import hold; assert len(hold({entry})) == 6; "
        "assert not {'litellm', 'torch', 'transformers'} & set(sys.modules)"
    )
    path = os.pathsep.join([str(project_folder()), *sys.path])
    subprocess.run([sys.executable, "-c", code], check=True, env=os.environ | {"PYTHONPATH": path})


def test_the_litellm_releases_that_stole_credentials_cannot_be_installed():
    project = tomllib.loads((project_folder() / "pyproject.toml").read_text())["project"]
    (wanted,) = (r for r in map(Requirement, project["dependencies"]) if r.name == "litellm")
    assert list(wanted.specifier.filter(["1.82.7", "1.82.8", "1.114.2"])) == ["1.114.2"]
