import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from aiohttp import web

from empathy_audit.errors import AuditError
from empathy_audit.inference import price_list
from empathy_audit.inference.prices import price_of
from tests.support.calls import INLINE, configured, hold, in_turn, refusal, stored_records
from tests.support.server import Answer, openai_response

# A dollar for each call.
PRICE = {"input": 2_000, "output": 8_000}
DOLLAR = Answer("Hi", prompt_tokens=100, completion_tokens=100)


class Crowd:
    """A slow server function that notes how many calls it has at once."""

    def __init__(self, capacity=float("inf")):
        self.capacity, self.now, self.most, self.refused, self.times = capacity, 0, 0, 0, []

    async def __call__(self, body):
        self.times.append(time.monotonic())
        if self.now >= self.capacity:
            self.refused += 1
            return refusal(429)
        self.now += 1
        self.most = max(self.most, self.now)
        await asyncio.sleep(0.02)
        self.now -= 1
        return DOLLAR


def in_parallel(entry, stories):
    """One job for each task, at once. Returns what each raised."""
    with ThreadPoolExecutor() as pool:
        jobs = [
            pool.submit(hold, entry, stories, conditions=INLINE, tasks=[task])
            for task in ("affective", "cognitive")
        ]
    return [job.exception() for job in jobs]


def test_a_cap_on_calls_holds_across_restarts_and_loses_nothing(server):
    server.reply = Crowd()
    for cap, calls in [(7, 7), (7, 7), (20, 20)]:
        with pytest.raises(AuditError, match=f"`max_calls` of {cap}"):
            hold(server.entry(max_calls=cap), 10)
        assert server.calls == len(stored_records()) == calls
    assert set(hold(server.entry(max_calls=33), 10)["status"]) == {"ok"}
    assert server.calls == 33


@pytest.mark.parametrize("cap", ["max_calls", "max_dollars"])
def test_a_cap_holds_across_parallel_jobs(server, cap):
    server.reply = Crowd()
    errors = in_parallel(server.entry(price=PRICE, concurrency=4, jobs=2, **{cap: 20}), 20)
    assert all(cap in str(error) for error in errors)
    assert 20 <= server.calls == len(stored_records()) <= 20 + 4


def test_refused_calls_do_not_use_up_a_cap_but_failed_ones_do(server):
    server.reply = in_turn(lambda body: refusal(429), lambda body: refusal(500), "Hi")
    with pytest.raises(AuditError, match="max_calls"):
        hold(server.entry(max_calls=3, concurrency=1), conditions=INLINE)
    assert (server.calls, len(stored_records())) == (4, 2)


def test_a_dollar_cap_needs_a_price_and_then_counts_earlier_calls(server):
    server.reply = lambda body: DOLLAR
    hold(server.entry(), 2)
    with pytest.raises(AuditError, match=r"price is unknown.*price:"):
        hold(server.entry(max_dollars=8.5), 3)
    with pytest.raises(AuditError, match=r"9 calls and \$9\.0000"):
        hold(server.entry(max_dollars=8.5, price=PRICE), 3)
    assert server.calls == 9


def test_listed_prices_are_found_and_others_are_unknown():
    def price(model):
        return price_of(configured({"name": "a", "backend": "litellm", "model": model}).models[0])

    assert price("openai/gpt-4o-mini") == price("gpt-4o-mini")
    assert (price("gpt-4o-mini").input, price("gpt-4o-mini").output) == pytest.approx((0.15, 0.6))
    assert price("openai/unlisted") is None
    assert price("groq/gpt-4o-mini") is None


def test_concurrency_is_shared_among_jobs(server):
    server.reply = crowd = Crowd()
    assert in_parallel(server.entry(concurrency=6, jobs=2), 10) == [None, None]
    assert 2 <= crowd.most <= 6


def test_concurrency_backs_off_under_429s(server):
    server.reply = crowd = Crowd(capacity=4)
    assert set(hold(server.entry(concurrency=16), 100, conditions=INLINE)["status"]) == {"ok"}
    # A window that stayed at 16 would have three calls refused for each one answered.
    assert crowd.refused < 300 / 3


@pytest.mark.parametrize("limit", [{"requests_per_minute": 3000}, {"tokens_per_minute": 600_000}])
def test_a_rate_is_shared_among_jobs(server, limit):
    server.reply = crowd = Crowd()
    began = time.monotonic()
    assert in_parallel(server.entry(jobs=2, max_tokens=200, **limit), 10) == [None, None]
    # Either limit allows 50 calls a second, and each job's first call goes at once.
    assert crowd.times[-1] - began >= (60 - 2) / 50


def test_a_placeholder_price_of_zero_is_unknown(server, monkeypatch):
    listed = {"openai/new": {"input_cost_per_token": 0, "output_cost_per_token": 0.0}}
    monkeypatch.setattr(price_list, "_price_list", lambda: listed)
    with pytest.raises(AuditError, match="price is unknown"):
        hold(server.entry(backend="litellm", model="openai/new", max_dollars=1))
    assert server.calls == 0


LISTED = {
    "input_cost_per_token": 1e-6,
    "output_cost_per_token": 4e-6,
    "litellm_provider": "openai",
    "cache_creation_input_token_cost": 1.25e-6,
    "provider_specific_entry": {"fast": 3, "us": 1.5},
    "regional_processing_uplift_multiplier_eu": 1.1,
    "regional_endpoint_uplift_multiplier": 1.2,
    **{
        f"{kind}_cost_per_token_{tier}": usual * times
        for kind, usual in [("input", 1e-6), ("output", 4e-6)]
        for tier, times in [("priority", 2), ("ultrafast", 6), ("flex", 0.5)]
    },
}


@pytest.fixture
def listed(monkeypatch):
    plain = {name: LISTED[name] for name in list(LISTED)[:3]}
    dearer = {"input_cost_per_token": 2e-6, "output_cost_per_token": 8e-6}
    raised = plain | {"scheduled_pricing": [dearer | {"effective_at": "2020-01-01T00:00:00Z"}]}
    entries = {"bot": LISTED, "vertex_ai/bot": LISTED, "plain": plain, "raised": raised}
    monkeypatch.setattr(price_list, "_price_list", lambda: entries | {"bot-search-api": plain})
    for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE", "VERTEXAI_LOCATION", "VERTEX_LOCATION"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("model", "params", "times"),
    [
        ("bot", {"service_tier": "auto", "top_p": 0.5}, 1),
        ("bot", {"service_tier": "fast"}, 2),
        ("bot", {"service_tier": "ultrafast"}, 6),
        ("bot", {"service_tier": "flex"}, 0.5),
        ("bot", {"extra_body": {"service_tier": "Priority"}}, 2),
        ("bot", {"serviceTier": {"type": "priority"}}, 2),
        ("bot", {"speed": "fast", "inference_geo": "us"}, 4.5),
        ("openai/responses/bot", {"tools": [{"function": {"name": "a"}}]}, 1),
        ("vertex_ai/bot", {}, 1.2),
        ("vertex_ai/bot", {"vertex_location": "global"}, 1),
        ("raised", {}, 2),
        ("plain", {"service_tier": "fast"}, None),
        ("plain", {"speed": "fast"}, None),
        ("bot", {"service_tier": "brand-new"}, None),
        ("bot", {"tools": [{"type": "web_search"}]}, None),
        ("bot", {"web_search_options": {}}, None),
        ("bot", {"custom_llm_provider": "groq"}, None),
        ("bot-search-api", {}, None),
    ],
)
def test_a_dearer_service_has_its_own_price_or_none(listed, model, params, times):
    entry = {"name": "a", "backend": "litellm", "model": model, "params": params}
    price = price_of(configured(entry).models[0])
    assert (price and (price.input, price.output)) == (times and pytest.approx((times, 4 * times)))


def test_a_region_and_a_cache_add_to_the_price(listed):
    entry = {"name": "a", "backend": "litellm", "model": "bot", "url": "https://eu.api.openai.com"}
    entry["params"] = {"cache_control_injection_points": [{"role": "system"}]}
    price = price_of(configured(entry).models[0])
    assert (price.input, price.output) == pytest.approx((1.25 * 1.1, 4 * 1.1))


def test_a_capped_run_stops_if_the_account_is_served_at_a_dearer_tier(server, listed):
    content = openai_response(Answer("Hi", "stop", "bot", 3, 1)) | {"service_tier": "priority"}
    server.reply = lambda body: web.json_response(content)
    entry = server.entry(backend="litellm", model="openai/bot", max_dollars=100, concurrency=1)
    with pytest.raises(AuditError, match=r"`service_tier: priority`.*\n.*`price`"):
        hold(entry, 1, conditions=INLINE)
    assert set(hold(entry | {"price": PRICE}, 1, conditions=INLINE)["reply"]) == {"Hi"}
    assert server.calls == 3
