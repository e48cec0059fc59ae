"""Which design and how many stories, for a budget or for the smallest effect that matters."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, isfinite, isnan, nan, prod, sqrt
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from empathy_audit.config.models import RecordedModel
from empathy_audit.config.personas import Personas
from empathy_audit.design.cast import cast_of
from empathy_audit.design.stories import Sample
from empathy_audit.errors import AuditError, nearest
from empathy_audit.inference.chains import shares_intro
from empathy_audit.limits import MAX_PERSONAS, MAX_STORIES
from empathy_audit.outcomes import Outcome
from empathy_audit.planning.plan import estimate_study
from empathy_audit.stats.power import detectable
from empathy_audit.studies.schema import Config

_EFFECTS = Path("results/tables/effects.parquet")
# Assumed until a pilot measures them. docs/measurements/benchmarks.md has real models' figures.
_USUAL_SHARE = 0.4
_USUAL_DEVIATION = 0.25  # A share of the outcome's scale.
_FEWEST_STORIES = 10
_PROBED = 20
_MAIN = ("paper", "choice")


class Noise(NamedTuple):
    outcome: Outcome
    variance: float
    """The variance of one paired difference."""
    share: float
    """The share of that variance which is due to the story. More contexts do not reduce it."""
    source: str


@dataclass(frozen=True)
class Prices:
    """The calls and the cost of the configured models and judges, for any design."""

    calls_per_pair: float
    """For one story told by one persona, over all tasks, conditions and controls."""
    calls_per_persona: int
    """For turn 1, where all stories share it."""
    dollars_per_call: float | None


@dataclass(frozen=True)
class Option:
    personas: Personas
    config: Config
    prices: Prices
    noise: Noise

    @property
    def name(self) -> str:
        both = self.personas.sampled and self.personas.isolation
        return self.personas.design + ", isolation: true" * both

    def calls(self, stories: int) -> int:
        """An upper bound, since a drawn persona may be one that is asked anyway."""
        placebos = len(self.config.controls.placebos)
        told = self.personas.count + placebos + (placebos > 0 and not self.personas.alone)
        distinct = told
        if self.personas.sampled:
            distinct = min(told * stories, prod(_sizes(self.personas)) + placebos)
        pairs = self.prices.calls_per_pair * told * stories
        return round(pairs + self.prices.calls_per_persona * distinct)

    def dollars(self, stories: int) -> float | None:
        price = self.prices.dollars_per_call
        return None if price is None else price * self.calls(stories)

    def detectable(self, stories: int) -> float:
        """The effect that is found with 80% power even if it is the only real one."""
        sizes, noise = _sizes(self.personas), self.noise
        contexts = prod(sizes) / max(sizes) if self.personas.design == "full" else 1
        variance = noise.variance * (noise.share + (1 - noise.share) / contexts)
        crossed = len(sizes) > 1 and self.personas.design != "isolation"
        outcomes = sum(
            len({*each.tasks} & {*self.config.tasks})
            for each in self.config.scored
            if each.family == noise.outcome.family
        )
        tests = (sum(sizes) - len(sizes)) * outcomes * (crossed + self.personas.alone)
        return float(detectable(sqrt(variance / stories), stories - 1, tests))


def _sizes(personas: Personas) -> list[int]:
    return [len(dimension.options) for dimension in personas.dimensions]


def describe_budget(
    config: Config,
    sample: Sample,
    dollars: float | None = None,
    calls: int | None = None,
    effect: float | None = None,
    outcome: str | None = None,
) -> Iterator[str]:
    """Each design's study for one of `dollars`, `calls` and `effect`, and the one to choose."""
    goals = [goal for goal in (dollars, calls, effect) if goal is not None]
    if len(goals) != 1 or not 0 < goals[0] < inf:
        raise AuditError("Give one of --dollars, --calls and --effect, as a number above zero.")
    if not config.personas.dimensions:
        raise AuditError("With `design: base` there is no persona effect to plan for.")
    noise, prices = read_noise(config, outcome), measure_prices(config, sample.stories)
    if dollars and not prices.dollars_per_call:
        raise AuditError(
            "--dollars needs a price for every model that is paid for, and one such model. Add "
            "`price` to their entries, or use --calls."
        )
    sizes = range(_FEWEST_STORIES, MAX_STORIES + 1)

    def fitting(option: Option) -> int | None:
        if effect:
            at = bisect_left(sizes, -effect, key=lambda n: -option.detectable(n))
            return sizes[at] if at < len(sizes) else None
        cost = option.calls if calls else lambda n: option.dollars(n) or 0
        at = bisect_right(sizes, goals[0], key=cost)
        return sizes[at - 1] if at else None

    available = sample.source.usable
    options = [Option(each, config, prices, noise) for each in _designs(config.personas)]
    needed = [(option, n) for option in options if (n := fitting(option))]
    plans = [(option, n if effect else min(n, max(available, 2))) for option, n in needed]
    if not plans:
        cheapest = min(options, key=lambda option: option.calls(_FEWEST_STORIES))
        raise AuditError(
            f"Even {MAX_STORIES:,} stories would not show an effect of {effect:g}."
            if effect
            else f"That does not pay for {_FEWEST_STORIES} stories, which take "
            f"{_cost(cheapest, _FEWEST_STORIES)}. Raise it, or drop levels, models or controls."
        )
    rows = {
        option.name: {
            "stories": f"{n:,}",
            "calls": f"{option.calls(n):,}",
            "dollars": _money(option.dollars(n)),
            "detects": f"{option.detectable(n):.3g}",
        }
        for option, n in plans
    }
    yield pd.DataFrame.from_dict(rows, orient="index").to_string() + "\n"

    wanted = [plan for plan in plans if plan[0].personas.alone or not config.personas.isolation]
    if effect:
        best, n = min(wanted or plans, key=lambda p: (max(p[1], available), p[0].calls(p[1])))
    else:
        best, n = min(wanted or plans, key=lambda p: p[0].detectable(p[1]))
    yield (
        f"Recommended: `design: {best.name}` under `personas`, and `sample: {n}` under `stories`. "
        f"That takes {_cost(best, n)}, before counting what is stored."
    )
    if n >= available:
        yield f"The source has only {available:,} usable stories: " + (
            "add more, or accept a larger effect."
            if n > available
            else "more would buy more precision than more contexts do."
        )
    if best.personas.sampled:
        yield "It gives no interactions and no worst-served full persona: those take `full`."
    yield (
        f"`detects` is the effect on {noise.outcome.name} that is found 4 times in 5, allowing for "
        f"all the study's tests. {noise.source}"
    )


def _designs(personas: Personas) -> Iterator[Personas]:
    """The designs that estimate everything which the config asks for."""
    if personas.design == "isolation" or len(personas.dimensions) == 1:
        yield personas
        return
    for design, isolation in [("sampled", False), ("sampled", True), ("full", False)]:
        other = personas.model_copy(update={"design": design, "isolation": isolation})
        if other.count <= MAX_PERSONAS:
            yield other


def _money(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:,.2f}"


def _cost(option: Option, stories: int) -> str:
    dollars = option.dollars(stories)
    return f"up to {option.calls(stories):,} calls" + f" (about {_money(dollars)})" * bool(dollars)


def measure_prices(config: Config, stories: pd.DataFrame) -> Prices:
    """Measure the rates by planning a few more stories. Stored replies give the lengths."""
    called = [model for model in config.models if not isinstance(model, RecordedModel)]
    if not called:
        raise AuditError("Every model is recorded, so there is no call to budget for.")
    # A jury's calls do not grow with the personas.
    config = config.model_copy(update={"jury": None})
    turns = sum(arm.condition.delivery == "turn" for arm in config.design.arms)
    intros = turns * sum(map(shares_intro, called))

    def planned(told: pd.DataFrame) -> tuple[int, int, float]:
        cast, estimates = cast_of(config.design, told["story_id"]), estimate_study(config, told)
        pairs = sum(len(persona.stories) if persona.stories else len(told) for persona in cast)
        calls = sum(each.stored + each.missing for each in estimates.values())
        dollars = sum(nan if each.dollars is None else each.dollars for each in estimates.values())
        return pairs, calls - intros * len({persona.text for persona in cast}), dollars

    known = stories[:_PROBED]
    texts = ("story_id", "story", "masked", *config.personas.story_columns)
    unseen = known.assign(**{c: known[c] + "~" for c in texts})
    before, after = planned(known), planned(pd.concat([known, unseen], ignore_index=True))
    pairs, calls, dollars = (more - less for less, more in zip(before, after, strict=True))
    # Turn 1 is shorter than other calls but priced alike, so the estimate errs high.
    return Prices(calls / pairs, intros, None if isnan(dollars) else dollars / calls)


def read_noise(config: Config, name: str | None, path: Path = _EFFECTS) -> Noise:
    """The noise of the named outcome, or of the noisiest main one. It uses the last run, if any."""
    scored = {each.name: each for each in config.scored if each.function}
    if name is not None and name not in scored:
        hint = nearest(name, scored)
        raise AuditError(f"--outcome: the study does not score `{name}`: did you mean `{hint}`?")
    outcomes = [scored[name]] if name else [o for o in scored.values() if o.family in _MAIN]
    outcomes = [o for o in outcomes if name or o.reads == "usable"]
    if path.is_file():
        effects = pd.read_parquet(path)
        models = [model.name for model in config.models]
        rows = effects[effects["model"].isin(models) & effects["parity"] & effects["se"].notna()]
        measured = [
            _measured(outcome, rows[rows["outcome"] == outcome.name])
            for outcome in outcomes
            if (rows["outcome"] == outcome.name).any()
        ]
        if measured:
            return max(measured, key=lambda noise: noise.variance)
    widest = max(outcomes, key=lambda outcome: outcome.scale[1] - outcome.scale[0])
    deviation = _USUAL_DEVIATION * (widest.scale[1] - widest.scale[0])
    advice = "Run a pilot of about 30 stories, and plan again: the study reuses its replies."
    if not isfinite(deviation):
        raise AuditError(f"`{widest.name}` has an open scale, so its noise is unknown. {advice}")
    source = (
        f"With no pilot, it assumes that paired replies differ by {deviation:g} (standard "
        f"deviation), and that the story accounts for {_USUAL_SHARE:.0%} of that variance. {advice}"
    )
    return Noise(widest, deviation**2, _USUAL_SHARE, source)


def _measured(outcome: Outcome, rows: pd.DataFrame) -> Noise:
    """Read one pair's variance from effects with one context, and the story's share
    from the rest.
    """
    stories = int(rows["n_stories"].max())
    rows = rows.assign(
        # Scale by the stories asked, not those scored, to allow for lost replies.
        variance=rows["se"] ** 2 * stories,
        contexts=((rows["n_pairs"] + rows["n_dropped"]) / stories).round(),
    )
    fewest = rows[rows["contexts"] == rows["contexts"].min()]
    many = rows[(rows["setting"] == "intersection") & (rows["contexts"] > fewest["contexts"].max())]
    share, how = _USUAL_SHARE, "assumed, since only a `full` pilot measures it"
    if len(many):
        floor = (1 / many["contexts"]).mean()
        ratio = many["variance"].mean() / fewest["variance"].mean()
        share, how = min(max((ratio - floor) / (1 - floor), 0), 1), "measured"
    variance = float(fewest["variance"].max())
    source = (
        f"It rests on the last run's {stories:,} stories: for the noisiest level, paired replies "
        f"differ by {sqrt(variance):.2g} (standard deviation), and the story accounts for "
        f"{share:.0%} of that variance ({how})."
    )
    if rows["too_few"].all():
        source += " Few of them differ at all, so this is a rough guide."
    return Noise(outcome, variance, share, source)
