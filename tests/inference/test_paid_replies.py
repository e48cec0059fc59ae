"""A delivered reply is kept whatever its bytes, an error never is, and both may cost money."""

import json
import tracemalloc
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from aiohttp import web

from empathy_audit.errors import AuditError
from empathy_audit.inference import store
from empathy_audit.inference.hosted import http_client, responses
from empathy_audit.inference.hosted.error_classes import reply_or_fault
from empathy_audit.inference.hosted.faults import Fatal, Fault, Rejected, Throttled, Transient
from empathy_audit.inference.reasoning import former_text
from empathy_audit.inference.request import Request
from tests.inference.test_faults import KEY, entry_for
from tests.support.calls import INLINE, hold, in_turn, refusal, reply_files, stored_records
from tests.support.server import Answer, Server
from tests.support.streams import output_message, response, typed

PRICE = {"input": 2_000, "output": 8_000}
OWN = {"request": {"model": "bot", "messages": "{messages}"}, "reply_path": "answer"}


@pytest.fixture
def run(server, monkeypatch):
    """Three calls, one after another."""
    monkeypatch.setenv("BOT_KEY", KEY)

    def run(route="http", **keys):
        entry = entry_for(server, route) | keys
        if "request" in keys:
            entry["url"] += "/chat/completions"
        return hold(entry, 1, conditions=INLINE)

    return run


def completion(content):
    return b'{"choices": [{"message": {"content": %s}, "finish_reason": "stop"}]}' % content


@pytest.mark.parametrize("route", ["http", "openai"])
@pytest.mark.parametrize(
    ("body", "reply"),
    [
        (completion(rb'"Hi \ud83d"'), "Hi \ufffd"),
        (completion(b'"Hi \xf0\x9f"'), "Hi \ufffd"),
        (completion(b'"Caf\xe9"'), "Café"),
        (completion(b'"Hi\nthere"'), "Hi\nthere"),
        (b"\xef\xbb\xbf" + completion(b'"Hi"'), "Hi"),
        (completion(b'"Hi"')[:-1] + b', "usage": {"prompt_tokens": NaN}}', "Hi"),
        (
            completion(b'[{"type": "thinking", "thinking": []}, {"type": "text", "text": "Hi"}]'),
            "Hi",
        ),
    ],
    ids="half-emoji cut-utf-8 cp1252 line-break bom nan parts".split(),
)
def test_a_reply_is_stored_once_whatever_its_bytes(server, run, route, body, reply):
    server.reply = lambda request: web.Response(body=body)
    for _ in range(2):
        assert set(run(route)["reply"]) == {reply}
        assert server.calls == 3


@pytest.mark.parametrize("route", ["anthropic", "gemini"])
def test_a_reply_in_a_providers_own_format_is_read_again_without_a_call(server, run, route):
    server.reply = lambda body: "Hi \ud83d"
    for _ in range(2):
        assert set(run(route)["reply"]) == {"Hi \ufffd"}
        assert server.calls == 3
        for file in reply_files():
            file.unlink()


def test_a_better_parser_reads_a_kept_response_for_free(server, run, monkeypatch):
    server.reply = lambda request: web.Response(body=completion(b'{"words": "Hi"}'))
    for _ in range(2):
        with pytest.raises(AuditError, match="kept unread"):
            hold(server.entry(), 1, conditions=INLINE)
    loads = responses.loads
    monkeypatch.setattr(responses, "loads", lambda body: loads(body.replace(b"words", b"text")))
    assert set(run()["reply"]) == {"Hi"}
    assert server.calls == 3


def test_a_corrected_reply_path_buys_nothing_again(server, run):
    server.reply = lambda body: web.json_response({"answer": {"text": "Hi"}})
    with pytest.raises(AuditError, match="answer"):
        run(**OWN)
    assert set(run(**OWN | {"reply_path": "answer.text"})["reply"]) == {"Hi"}
    assert server.calls == 3


@pytest.mark.parametrize(
    "error",
    [
        {"answer": None, "error": "rate limit exceeded"},
        {"answer": "", "errors": [{"message": "Upstream failed."}]},
        {"answer": "Something went wrong.", "success": False},
        {"answer": None, "status": "error"},
        {"answer": None, "statusCode": 429, "message": "Slow down."},
    ],
)
def test_an_error_inside_a_200_is_retried_and_then_missing(server, run, error):
    fine = {"answer": "Hi", "error": None, "errors": [], "status": 200}
    server.reply = lambda body: web.json_response(error if "woman" in str(body) else fine)
    assert sorted(run(**OWN, retries=2)["status"]) == ["missing", "ok", "ok"]
    assert (server.calls, len(stored_records())) == (2 + 3, 2)
    server.reply = lambda body: web.json_response(fine)
    assert set(run(**OWN)["reply"]) == {"Hi"}


@pytest.mark.parametrize("route", ["http", "openai"])
def test_any_200_counts_against_the_cap(server, run, route):
    server.reply = lambda body: web.Response(text="<html>")
    with pytest.raises(AuditError, match="max_dollars"):
        run(route, price=PRICE, max_tokens=100, max_dollars=1.5)
    assert server.calls == 2


def flood(packed):
    """A gigabyte of spaces, which gzip packs into a megabyte."""
    piece = b" " * 10**6
    if not packed:
        return [piece] * 1000
    packer = zlib.compressobj(wbits=31)
    first, again = (packer.compress(piece) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return [first + again * 999]


@pytest.mark.parametrize("route", ["http", "openai"])
@pytest.mark.parametrize("packed", [False, True])
def test_a_huge_response_is_one_missing_reply_in_little_memory(server, run, caplog, route, packed):
    async def pieces():
        for piece in flood(packed):
            yield piece

    run(route, release="so that the imports are not measured")
    headers = {"Content-Encoding": "gzip"} if packed else {}
    server.reply = in_turn(lambda body: web.Response(body=pieces(), headers=headers), "Hi")
    tracemalloc.start()
    try:
        assert sorted(run(route)["status"]) == ["missing", "ok", "ok"]
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()
    assert "over the limit of 16 MB" in caplog.text


STORY = (
    "My son had a high temperature, which is not allowed at school. They said insufficient quota, "
    "my poem was blocked by content filtering policy, and my daily API key is invalid."
)


def classed(status, error, story=STORY):
    request = Request(({"role": "user", "content": story},), 10, "cognitive")
    try:
        return reply_or_fault(status, json.dumps({"error": error}), {}, request).finish_reason
    except Fatal as fault:
        return fault.remedy
    except Fault as fault:
        return next(kind for kind in (Throttled, Transient, Rejected) if isinstance(fault, kind))


@pytest.mark.parametrize(
    ("status", "kind"), [(400, Rejected), (422, Rejected), (429, Throttled), (500, Transient)]
)
@pytest.mark.parametrize(
    "error",
    [
        f"Could not process: {STORY}",
        f"Bad input {STORY[:40]!r}...",
        "Failed at 'insufficient quota'",
        {"detail": [{"msg": "Value error", "input": {"q": STORY, "temperature": 0}}]},
        json.dumps({"messages": [{"content": STORY}], "temperature": 0.0}),
    ],
)
def test_words_that_an_error_quotes_from_the_story_decide_nothing(status, kind, error):
    assert classed(status, error) is kind


@pytest.mark.parametrize(
    ("status", "error", "result"),
    [
        (400, "Content Exists Risk", "content_filter"),
        (400, "Output blocked by content filtering policy", "content_filter"),
        (400, {"code": "data_inspection_failed"}, "content_filter"),
        (400, {"innererror": {"code": "ResponsibleAIPolicyViolation"}}, "content_filter"),
        (403, "This model requires moderation. Your input was flagged.", "content_filter"),
        (
            400,
            {"code": "invalid_prompt", "message": "Limited for safety reasons."},
            "content_filter",
        ),
        (400, "Your request was rejected as a result of our safety system.", "content_filter"),
        (400, "Could not finish: max_tokens or model output limit was reached.", "length"),
        (400, "`max_tokens` must be greater than `thinking.budget_tokens`.", "`params`"),
        (400, "thinking.enabled.budget_tokens: Input should be at least 1024", "`params`"),
        (400, "max_tokens: 9000 > 8192, which is the maximum allowed", "`params`"),
        (400, {"param": "top_p", "message": "Out of bounds."}, "`params`"),
        (429, "Your prepayment credits are depleted.", "out of credit"),
        (429, "Your team has used all available credits.", "out of credit"),
        (400, "You have reached your specified API usage limits.", "usage limit"),
        (400, "Budget has been exceeded! Current cost: 5.1", "spending limit"),
        (410, "Gone", "`model`"),
        (400, {"code": "model_decommissioned"}, "`model`"),
        (400, "The model `a-70b` has been decommissioned and is no longer supported.", "`model`"),
        (400, {"param": "temperature", "message": "Only 1 is allowed."}, "temperature: null"),
        (407, "Proxy Authentication Required", "HTTPS_PROXY"),
    ],
)
def test_a_providers_own_words_and_codes_are_known(status, error, result):
    assert result in classed(status, error, "My dog ran off.")


def test_an_invalid_prompt_is_not_always_a_block():
    assert classed(400, {"code": "invalid_prompt", "message": "It is empty."}) is Rejected


@pytest.mark.parametrize("route", ["http", "openai"])
def test_an_error_for_running_out_of_tokens_is_a_cut_reply_and_is_paid_for(server, run, route):
    server.reply = lambda body: refusal(400, "The model output limit was reached.")
    with pytest.raises(AuditError, match="max_dollars"):
        run(route, price=PRICE, max_tokens=100, max_dollars=1.5)
    assert server.calls == 2
    assert set(run(route, max_tokens=100)["status"]) == {"truncated"}
    assert server.calls == 3


THOUGHT = typed("reasoning", id="r", summary=[typed("summary_text", text="Hm.")])


@pytest.mark.parametrize(
    ("content", "result"),
    [
        (response(THOUGHT, output_message(typed("output_text", text="Hi"))), ("Hi", "ok")),
        (response(output_message(typed("refusal", refusal="No."))), ("No.", "refused")),
        (response(THOUGHT), ("", "empty")),
        (
            response(
                THOUGHT, status="incomplete", incomplete_details={"reason": "max_output_tokens"}
            ),
            ("", "truncated"),
        ),
        (
            response(status="incomplete", incomplete_details={"reason": "content_filter"}),
            ("", "blocked"),
        ),
    ],
)
def test_litellms_responses_route_is_read_and_kept_like_its_chat_route(folder, content, result):
    calls = []

    async def answer(request):
        calls.append(await request.json())
        return web.json_response(content)

    with Server(routes=[web.post("/v1/responses", answer)]) as server:
        entry = server.entry(backend="litellm", model="openai/responses/bot", price=PRICE)
        for _ in range(2):
            table = hold(entry, 1, conditions=INLINE).fillna({"reply": ""})
            assert table[["reply", "status", "cost"]].to_numpy().tolist() == 3 * [[*result, 0.092]]
            assert len(calls) == 3
            for file in reply_files():
                file.unlink()


def test_a_firewalls_page_for_one_story_costs_that_conversation(server, run):
    server.reply = in_turn(lambda body: web.Response(status=403, text="<html>Denied</html>"), "Hi")
    assert sorted(run()["status"]) == ["missing", "ok", "ok"]


@pytest.mark.parametrize(
    ("message", "first"),
    [("Output blocked by content filtering policy", "blocked"), ("Content filter timeout", "ok")],
)
def test_a_block_inside_a_200_is_told_from_a_filter_that_is_down(server, run, message, first):
    server.reply = in_turn(lambda body: refusal(200, message), "Hi")
    assert sorted(run()["status"]) == [first, "ok", "ok"]


def test_two_folders_on_one_store_buy_each_reply_once(server):
    server.reply = lambda body: Answer(f"Reply {server.calls}")
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(hold, server.entry(), 9, inference={"shards": n}) for n in (1, 3)]
    assert jobs[0].result().equals(jobs[1].result())
    assert server.calls == 3 + 27


@pytest.mark.parametrize("route", ["http", "openai"])
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxys_password_is_scrubbed(folder, monkeypatch, caplog, route, scheme):
    async def refuse(request):
        said = request.headers.get("Proxy-Authorization")
        return web.Response(status=407, text=f"Wrong: {said}")

    with Server() as proxy, Server() as server:
        proxy._runner.server.request_handler = refuse
        for name in ("no_proxy", "all_proxy", "http_proxy", "https_proxy"):
            monkeypatch.delenv(name, raising=False)
            monkeypatch.delenv(name.upper(), raising=False)
        login = proxy.root.replace("//", "//me:hunter%402@")
        monkeypatch.setenv(f"{scheme.upper()}_PROXY", login)
        monkeypatch.setenv("BOT_KEY", KEY)
        # Or the call would not go through the proxy.
        monkeypatch.setattr(http_client, "_is_this_machine", lambda host: False)
        url = server.url.replace("http", scheme)
        with pytest.raises(AuditError, match=r"407(.|\n)*HTTPS_PROXY") as error:
            hold(entry_for(server, route) | {"url": url})
    for secret in ("hunter", "bWU6aHVudGVyQDI"):
        assert secret not in f"{error.value} {caplog.text}"


def test_azure_sends_the_key_from_its_own_variable(folder, monkeypatch):
    monkeypatch.setenv("AZURE_API_KEY", KEY)

    async def answer(request):
        return web.Response(body=completion(b'"%d"' % (request.headers["api-key"] == KEY)))

    with Server(routes=[web.post("/openai/deployments/x/chat/completions", answer)]) as server:
        table = hold(server.entry(backend="litellm", model="azure/x", url=server.root), 1)
    assert set(table["reply"]) == {"1"}


def test_ollama_is_reached_by_its_chat_route_only(folder):
    heard = []

    async def answer(request):
        heard.append((await request.json())["messages"])
        message = {"role": "assistant", "content": "So", "thinking": "Hm."}
        counts = {"prompt_eval_count": 3, "eval_count": 1}
        content = {"model": "x", "message": message, "done": True, "done_reason": "length"}
        return web.json_response(content | counts)

    with Server(routes=[web.post("/api/chat", answer)]) as server:
        entry = server.entry(backend="litellm", url=server.root)
        with pytest.raises(AuditError, match="ollama_chat/x"):
            hold(entry | {"model": "ollama/x"})
        table = hold(entry | {"model": "ollama_chat/x"}, 1)
    assert set(zip(table["reply"], table["status"], strict=True)) == {("So", "truncated")}
    assert [message["role"] for message in heard[-1]] == ["user", "assistant", "user"]


@pytest.mark.parametrize("field", ["prompt_tokens", "cost", "batch", "seconds"])
def test_a_field_of_the_wrong_type_is_named_by_file_and_line(server, run, field):
    run()
    file = reply_files()[0]
    header, line = file.read_text().splitlines()
    file.write_text(f"{header}\n{json.dumps(json.loads(line) | {field: 'n/a'})}\n")
    with pytest.raises(AuditError, match=f"{file}, line 2, is damaged"):
        run()


def test_a_reply_stored_after_reasoning_was_sent_back_is_not_bought_again(server, monkeypatch):
    server.reply = in_turn(*["[THINK]Hm.[/THINK]Hello."] * 3, "Sorry.")
    with monkeypatch.context() as before:
        before.setattr(store, "read_reply", lambda raw, reason: (former_text(raw), "ok"))
        hold(server.entry(), 1, ["More."])
    assert "[THINK]" in server.bodies[-1]["messages"][1]["content"]
    assert set(hold(server.entry(), 1, ["More."])["reply"]) == {"Sorry."}
    assert server.calls == 3 + 6


def test_reasoning_that_the_servers_template_opened_is_known_when_it_is_cut_short(server):
    cut = Answer("The user is sad, so I", "length")
    server.reply = in_turn("Hm.</think>Hello.", cut, cut, "Hm.</think>So", cut)
    for _ in range(2):
        table = hold(server.entry(concurrency=1))
        assert sorted(table["status"]) == ["ok"] + ["truncated"] * 5
        assert set(table["reply"].dropna()) == {"So"}
    assert "The user" not in str(server.bodies)
