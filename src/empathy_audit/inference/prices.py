"""What tokens cost, and how many a call can use. An unknown price is None, never zero."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from empathy_audit.config.hosted_model import HostedModel, HttpModel, LitellmModel, Price
from empathy_audit.config.models import AskedModel
from empathy_audit.inference.price_list import SERVICE, listed_price, settings_in
from empathy_audit.inference.request import Reply

BATCH_SHARE = 0.5

_LIMIT = re.compile(r"max_?(completion|output|new)?_?tokens|n(um)?_predict", re.IGNORECASE)
# Stands in for a limit that `null` or -1 has lifted.
_UNLIMITED = 128_000
_TOLD = ("service_tier", "serviceTier", "usage")


def price_of(model: HostedModel) -> Price | None:
    """The config's price, or else the listed one for a model that litellm calls."""
    if model.price or not isinstance(model, LitellmModel):
        return model.price
    return listed_price(model, settings_in(model.params))


def dearer_than_listed(model: LitellmModel, response: Any) -> str | None:
    """The settings in a response that show a more expensive service than the cap assumes.

    This happens when an account's default is a more expensive tier.
    """
    if model.price or model.max_dollars is None or not isinstance(response, dict):
        return None
    asked = settings_in(model.params)
    told = settings_in({name: response.get(name) for name in _TOLD})
    served = {
        name: told[name] for name in SERVICE if told.get(name, "") not in ("", asked.get(name))
    }
    if not served:
        return None
    counted, charged = listed_price(model, asked), listed_price(model, asked | served)
    if counted and charged and charged.input <= counted.input and charged.output <= counted.output:
        return None
    return ", ".join(f"`{name}: {value}`" for name, value in served.items())


def dollars(price: Price, prompt: float, completion: float, batch: bool = False) -> float:
    return (prompt * price.input + completion * price.output) / 1e6 * (BATCH_SHARE if batch else 1)


def cost_of(reply: Reply, price: Price | None, batch: bool = False) -> float | None:
    """A reply's exact cost, if it is known."""
    if price is None or reply.prompt_tokens is None or reply.completion_tokens is None:
        return None
    return dollars(price, reply.prompt_tokens, reply.completion_tokens, batch)


def reply_limit(model: AskedModel) -> Callable[[int], int]:
    """From a request's `max_tokens` to the most reply tokens that the model can bill for it."""
    if not isinstance(model, HostedModel):
        return lambda asked: asked
    template = model.request if isinstance(model, HttpModel) else None
    own = max(_limits(template or model.params), default=0)
    if "max_completion_tokens" in model.params:
        return lambda asked: own
    return lambda asked: max(asked, own)


def _limits(block: dict[str, Any]) -> Iterator[int]:
    for key, value in block.items():
        if isinstance(value, dict):
            yield from _limits(value)
        elif _LIMIT.fullmatch(key) and "{" not in str(value):
            number = re.fullmatch(r"([1-9]\d*)(\.0)?", str(value))
            yield int(number[1]) if number else _UNLIMITED
