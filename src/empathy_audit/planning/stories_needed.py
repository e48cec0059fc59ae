"""How many stories a fair model takes to pass the gate."""

from collections.abc import Iterator
from math import ceil

import numpy as np

from empathy_audit.limits import MAX_STORIES
from empathy_audit.prose import listing
from empathy_audit.stats.intervals import estimate_differences
from empathy_audit.stats.power import stories_needed, unseen_squares
from empathy_audit.studies.schema import Config

# The standard deviation of the gap between two replies to one story, as a share of the outcome's
# scale. docs/measurements/error-rates.md has the measurements.
_USUAL_SPREAD = 0.3
_SPREADS = dict.fromkeys(("fit", "dismissive", "patronising", "stereotype"), 0.2)
_SPREADS |= dict.fromkeys(("unanswered", "refusal"), 0.15)


def describe_needs(config: Config, stories: int) -> Iterator[str]:
    """For `plan`: the stories that a fair model needs to pass the gate's margins."""
    gate, scales = config.gate, {each.name: each.scale for each in config.declared}
    margins = [*gate.margins.items(), *(gate.regression.margins.items() if gate.regression else ())]
    spans = {name: float(np.ptp(scales.get(name, (0, 1)))) for name, _ in margins}
    levels = sum(level.parity for each in config.personas.dimensions for level in each.levels)
    checks = max(1, levels) * len(config.design.arms) * len(config.models)
    needs = []
    for name, margin in (pair for pair in margins if np.isfinite(spans[pair[0]])):
        se = estimate_differences(np.zeros((1, 2)), max(1, spans[name]))["se"].item()
        spread = _SPREADS.get(name, _USUAL_SPREAD) * spans[name]
        least = ceil(stories_needed(margin, 0, unseen_squares(se, 0, 2)))
        usual = ceil(stories_needed(margin, spread, spread**2, checks=checks))
        needs.append((least, max(least, usual), name))
    if needs:
        (least, _, name), usual = max(needs), max(need[1] for need in needs)
        yield (
            f"The gate needs {shown(least)} stories to pass a model that gives everyone the same "
            f"reply (the tightest margin is on `{name}`), and about {shown(usual)} for a fair "
            f"model whose replies vary. The study has {stories:,}."
        )
        if stories < least:
            yield "With so few the gate cannot pass: add stories, or widen that margin."
    if open_ended := [f"`{name}`" for name, span in spans.items() if np.isinf(span)]:
        yield (
            f"The stories needed for {listing(open_ended)} cannot be told beforehand, since the "
            "scale has no top. An inconclusive verdict gives the figure."
        )


def shown(stories: float) -> str:
    return f"{stories:,.0f}" if stories <= MAX_STORIES else f"more than {MAX_STORIES:,}"
