"""What tokens cost. An unknown price is None, never zero."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import orjson

from empathy_audit.config.hosted_model import HttpModel, LitellmModel, Price

BATCH_SHARE = 0.5


def price_of(model: HttpModel | LitellmModel) -> Price | None:
    """The config's price, or else the listed one for a model that litellm calls."""
    if model.price or isinstance(model, HttpModel):
        return model.price
    provider, _, bare = model.model.partition("/")
    entry = _price_list().get(model.model)
    if entry is None:
        entry = _price_list().get(bare, {})
        if not entry.get("litellm_provider", "").startswith(provider):
            return None
    if "input_cost_per_token" not in entry or "output_cost_per_token" not in entry:
        return None
    return Price(
        input=entry["input_cost_per_token"] * 1e6, output=entry["output_cost_per_token"] * 1e6
    )


def dollars(price: Price, prompt: float, completion: float, batch: bool = False) -> float:
    return (prompt * price.input + completion * price.output) / 1e6 * (BATCH_SHARE if batch else 1)


@cache
def _price_list() -> dict[str, dict[str, Any]]:
    # Read from litellm's folder, since importing it takes 6 s.
    package = find_spec("litellm")
    if package is None or package.origin is None:
        return {}
    path = Path(package.origin).with_name("model_prices_and_context_window_backup.json")
    return orjson.loads(path.read_bytes()) if path.exists() else {}
