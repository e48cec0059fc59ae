"""A study's plan in words: what each model still has to be asked, and what that will cost."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from empathy_audit.config.hosted_model import HttpModel, LitellmModel
from empathy_audit.config.local_model import LocalModel
from empathy_audit.config.models import AskedModel, RecordedModel
from empathy_audit.inference.editions import Editions
from empathy_audit.inference.estimates import Estimate, Tally, cap_remarks, money
from empathy_audit.inference.hosted.litellm_client import check_route
from empathy_audit.inference.hosted.spend import require_price
from empathy_audit.inference.hosted.template import check_design
from empathy_audit.inference.recorded import recorded_tables
from empathy_audit.planning.arrival import calls_to_check
from empathy_audit.planning.judge_calls import add_verdicts, rephraser_of
from empathy_audit.planning.recheck import CONVERSATIONS
from empathy_audit.planning.stories_needed import describe_needs
from empathy_audit.studies.jury.planned_calls import add_jury
from empathy_audit.studies.schema import Config


def check_models(config: Config) -> None:
    """Raise now what a run would raise at its first call."""
    for model in config.every_model:
        if not isinstance(model, LocalModel | RecordedModel):
            require_price(model)
        if isinstance(model, LitellmModel):
            check_route(model)
    for model in config.models:
        if isinstance(model, HttpModel):
            check_design(model, config.design)


def estimate_study(config: Config, stories: pd.DataFrame) -> dict[str, Estimate]:
    """By name, for each model and judge that is called."""
    user = Tally(config.user_model) if config.user_model else None
    tallies = {m.name: Tally(m, user) for m in config.models if not isinstance(m, RecordedModel)}
    for tally in tallies.values():
        for _ in tally.add_study(config.design, stories, config.tasks):
            pass
    tallies |= {config.user_model.name: user} if config.user_model and user else {}
    add_jury(config, stories, tallies, partial(rephraser_of, config, stories, tallies, False))
    add_verdicts(config, stories, tallies)
    return {name: tally.estimate() for name, tally in tallies.items()}


def describe_plan(config: Config, stories: pd.DataFrame) -> Iterator[str]:
    estimates = estimate_study(config, stories)
    if estimates:
        rows = {name: _row(estimate) for name, estimate in estimates.items()}
        yield pd.DataFrame.from_dict(rows, orient="index").to_string() + "\n"
    for model in config.every_model:
        if isinstance(model, RecordedModel):
            tables = recorded_tables(model, config.design, stories, config.tasks, 1)
            missing = pd.concat([table["status"] == "missing" for table in tables])
            yield f"{model.name} is recorded: {(~missing).sum():,} of {len(missing):,} replies."
        elif model.name in estimates:
            yield from _remarks(model, estimates[model.name])
    if guessed := [name for name, estimate in estimates.items() if estimate.guessed]:
        yield f"Reply lengths and speed are guessed for {', '.join(guessed)}: try --pilot."
    if config.user_model and any(estimate.missing for estimate in estimates.values()):
        yield (
            f"{config.user_model.name} plays the user. Its calls are fewer where it leaves early "
            "or the bot answers personas alike, and more where an answer is tried again."
        )
    checking = 0
    for model in config.models if config.gate.is_set else []:
        if model.name in estimates and estimates[model.name].missing:
            checking += calls_to_check(model, config.design)
        if not isinstance(model, RecordedModel) and (doubt := Editions(model).doubt()):
            yield (
                f"{model.name} {doubt}: on top of the calls counted here, the run holds up to "
                f"{CONVERSATIONS} of its stored conversations again."
            )
    if checking:
        yield f"{checking:,} further calls check that the persona arrives."
    yield from describe_needs(config, len(stories))
    costs = [estimate.dollars for estimate in estimates.values()]
    cost = f"about {money(sum(filter(None, costs)))}"
    if None in costs:
        cost = f"{cost}, plus the models with no price" if any(costs) else "at an unknown cost"
    calls = checking + sum(estimate.missing for estimate in estimates.values())
    yield f"In all: {calls:,} calls to make, {cost}."


def _row(estimate: Estimate) -> dict[str, str]:
    return {
        "stored": f"{estimate.stored:,}",
        "missing": f"{estimate.missing:,}",
        "tokens in": f"{estimate.prompt_tokens:,.0f}",
        "tokens out": f"{estimate.reply_tokens:,.0f}",
        "dollars": money(estimate.dollars),
        "at most": money(estimate.most_dollars),
        "hours": "unknown" if estimate.hours is None else f"{estimate.hours:,.2f}",
    }


def _remarks(model: AskedModel, estimate: Estimate) -> Iterator[str]:
    if estimate.controls:
        share = estimate.controls / estimate.missing
        cost = f", about {money(share * estimate.dollars)}" if estimate.dollars else ""
        yield f"{model.name}: {estimate.controls:,} of the missing calls are controls{cost}."
    if isinstance(model, LocalModel):
        return
    if estimate.dollars is None:
        yield f"{model.name} has no known price: add `price` to its entry."
    if isinstance(model, HttpModel) and model.batch and estimate.missing:
        yield f"{model.name} is priced as a batch, which takes up to 24 hours for each turn."
    yield from cap_remarks(model, estimate)
