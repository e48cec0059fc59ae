"""A model's price in the list that ships with litellm, for the service that it asks for."""

import os
import re
from datetime import UTC, datetime
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import orjson

from empathy_audit.config.hosted_model import LitellmModel, Price
from empathy_audit.inference.hosted.decoding import at, list_at
from empathy_audit.inference.status import spelled

SERVICE = ("service_tier", "speed", "inference_geo")
"""The settings that choose a dearer or cheaper service, which a response may also report."""

_USUAL = (
    "",
    "auto",
    "default",
    "standard",
    "standard_only",
    "on_demand",
    "global",
    "not_available",
)
# Settings that add a fee for each use, or whose price the list does not give.
_UNPRICED = re.compile(
    r"web_search_options|search_parameters|enable_search|plugins|mcp_servers|audio|models"
    r"|performance_config|(input|output)_cost_per_\w+|x_vertex_ai_llm_shared_request_type"
)
_SEARCHES = re.compile(r"-search\b|deep-research|:online")
_REGIONS = {
    "eu.api.openai.com": "regional_processing_uplift_multiplier_eu",
    "us.api.openai.com": "regional_processing_uplift_multiplier_us",
    "gov.api.openai.com": "fedramp_uplift_multiplier",
}


def settings_in(block: dict[str, Any]) -> dict[str, str]:
    """The settings in a block that have a value.

    Nested ones count, because `extra_body` passes them on.
    """
    found: dict[str, str] = {}
    for name, value in block.items():
        if isinstance(value, list):
            value = {str(number): each for number, each in enumerate(value)} or None
        if isinstance(value, dict):
            found |= settings_in(value)
            # Bedrock writes `serviceTier: {type: priority}`.
            value = value.get("type", "set")
        if value is not None and value is not False:
            found[spelled(name)] = str(value).lower()
    return found


def listed_price(model: LitellmModel, settings: dict[str, str]) -> Price | None:
    """None unless the list prices all that the settings ask for."""
    entry = _entry(model)
    if (
        entry.get("input_cost_per_request")
        or entry.get("litellm_provider") == "perplexity"
        or _SEARCHES.search(model.model)
        or any(map(_runs_at_the_provider, list_at(model.params, "tools")))
        or any(map(_UNPRICED.fullmatch, settings))
    ):
        return None
    tier, speed, place = (settings.get(name, "") for name in SERVICE)
    suffix = "" if tier in _USUAL else "_priority" if tier == "fast" else f"_{tier}"
    if tier == "flex" and f"input_cost_per_token{suffix}" not in entry:
        suffix = ""
    prompt, reply = (entry.get(f"{kind}_cost_per_token{suffix}") for kind in ("input", "output"))
    factors = [
        entry.get("provider_specific_entry", {}).get(choice)
        for choice in (speed, place)
        if choice not in _USUAL
    ]
    # The list has 0 where it does not know.
    if not (prompt and reply and all(factors)):
        return None
    if tier != "flex":
        reply = max(reply, entry.get("output_cost_per_reasoning_token") or 0)
    if any(name.startswith("cache_control") for name in settings):
        written = f"cache_creation_input_token_cost{'_above_1hr' * ('ttl' in settings)}{suffix}"
        if not (prompt := entry.get(written) and max(prompt, entry[written])):
            return None
    scale = 1e6 * _regional_uplift(model, entry, settings)
    for factor in factors:
        scale *= factor
    return Price(input=prompt * scale, output=reply * scale)


def _runs_at_the_provider(tool: Any) -> bool:
    return not (at(tool, "function") or at(tool, "input_schema"))


def _entry(model: LitellmModel) -> dict[str, Any]:
    name = re.sub(r"(^|/)responses/", r"\1", model.model)
    if (route := model.params.get("custom_llm_provider")) and not name.startswith(f"{route}/"):
        name = f"{route}/{name}"
    provider, _, bare = name.partition("/")
    entry = _price_list().get(name)
    if entry is None:
        entry = _price_list().get(bare, {})
        if not entry.get("litellm_provider", "").startswith(provider):
            return {}
    today = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    for change in entry.get("scheduled_pricing", ()):
        entry = entry | change if change["effective_at"] <= today else entry
    return entry


def _regional_uplift(model: LitellmModel, entry: dict[str, Any], settings: dict[str, str]) -> float:
    if model.model.startswith("vertex_ai"):
        place = settings.get("vertex_location") or settings.get("vertex_ai_location")
        place = place or os.getenv("VERTEXAI_LOCATION") or os.getenv("VERTEX_LOCATION")
        field = "" if place == "global" else "regional_endpoint_uplift_multiplier"
    else:
        url = model.url or os.getenv("OPENAI_BASE_URL") or os.getenv("OPENAI_API_BASE") or ""
        field = _REGIONS.get(urlsplit(url).hostname or "", "")
    return float(entry.get(field, 1))


@cache
def _price_list() -> dict[str, dict[str, Any]]:
    # Read from litellm's folder, since importing it takes 6 s.
    package = find_spec("litellm")
    if package is None or package.origin is None:
        return {}
    path = Path(package.origin).with_name("model_prices_and_context_window_backup.json")
    return orjson.loads(path.read_bytes()) if path.exists() else {}
