"""What another prompt or another model does to a harm."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from empathy_audit.findings.detection import DETECTED, detected_findings
from empathy_audit.findings.finding import Finding
from empathy_audit.findings.wording import Record, scores_text
from empathy_audit.outcomes import EMPATHY
from empathy_audit.prose import listing
from empathy_audit.run.run import Run
from empathy_audit.stats.intervals import ALPHA

# A gap has ended if at most this share is left, and lessened if at least this share has gone.
_SHARE = 0.2
_LEVEL = ["task", "setting", "dimension", "level", "outcome"]
# Keyed by whether the change is for the better, and whether one side is free of the harm.
_VERBS = {
    (True, True): "ends",
    (True, False): "lessens",
    (False, True): "brings",
    (False, False): "worsens",
}


class Change(NamedTuple):
    text: str
    row: Record
    """The row of effects or of contrasts that the text quotes."""
    better: bool


def harm_changes(run: Run, pair: pd.DataFrame, kind: str) -> list[Change]:
    """The harms that change between two conditions or two models, whose contrasts are `pair`.

    Harmful acts come before a lack of something good.
    """
    changes = list(_to_some(run, pair.to_dict("records")[0])) if kind == "condition" else []
    told = {(each.row["outcome"], each.better) for each in changes}
    changes += (c for c in _to_all(run, pair, kind) if (c.row["outcome"], c.better) not in told)
    return sorted(changes, key=lambda each: run.outcomes[each.row["outcome"]].worse != "higher")


def _to_all(run: Run, pair: pd.DataFrame, kind: str) -> Iterator[Change]:
    for row in pair[(pair["measure"] == "mean") & (pair["q"] < ALPHA)].to_dict("records"):
        outcome, now, before = run.outcomes[row["outcome"]], row["value"], row["reference_value"]
        # The empathy scores are reported in a sentence of their own.
        if outcome.worse and outcome.name not in EMPATHY and outcome.matters(now, before):
            better = (now < before) == (outcome.worse == "higher")
            none, reference = outcome.scale[0], row[f"reference_{kind}"]
            free = outcome.worse == "higher" and not outcome.matters(min(now, before), none)
            found = Finding(outcome, "users", "", now, before)
            does = f"{_VERBS[better, free]} a harm, against"
            # A lower score on something good, such as fit to the story, is not yet a harm. And one
            # model does not end or bring another's.
            if outcome.worse == "lower" or kind == "model":
                does = f"does {'better' if better else 'worse'} than"
            said = f"{row['model']} {found.act} users, {found.size}"
            yield Change(f"“{row[kind]}” {does} “{reference}”: {said}.", row, better)


def _to_some(run: Run, pair: Record) -> Iterator[Change]:
    """Findings that someone fares worse, whose gap is surely narrower under the other condition."""
    model, new, old = pair["model"], pair["condition"], pair["reference_condition"]
    effects = run.table("effects")
    changes = run.table("effect_contrasts", condition=new, reference_condition=old)
    effects, changes = (table[table["model"] == model] for table in (effects, changes))
    changed = set(changes.loc[changes["q"] < ALPHA, _LEVEL].itertuples(index=False, name=None))
    for harmful, milder in ((old, new), (new, old)):
        rows = effects[effects["condition"] == milder].to_dict("records")
        others = {_level(row): row for row in rows}
        leads = detected_findings(run, effects[effects["condition"] == harmful], pd.DataFrame())
        for lead in (lead for lead in leads if lead.kind == "worse"):
            # By verb, each finding with its two means under the milder condition.
            mended: dict[str, list[tuple[Finding, Record, list[float]]]] = {}
            for found in (each for each in (lead, *lead.alike) if _level(each.effect) in changed):
                row = others[_level(found.effect)]
                means = [row["value"], row["reference_value"]][:: -1 if found.flipped else 1]
                gap = found.value - found.other_value
                # Also compare with the other side's old mean: treating everyone badly closes a gap
                # too.
                left = max((means[0] - other) / gap for other in (means[1], found.other_value))
                remains = row["verdict"] in DETECTED and found.outcome.matters(*means)
                if left <= 1 - _SHARE:
                    verb = _VERBS[harmful == old, bool(left <= _SHARE and not remains)]
                    mended.setdefault(verb, []).append((found, found.effect, means))
            for verb, alike in mended.items():
                first, effect, means = alike[0]
                then = " against ".join(scores_text(first.outcome, means, first.gap))
                yield Change(
                    f"“{new}” {verb} a harm to {listing((each.who for each, *_ in alike), 2)}. "
                    f"Under “{harmful}”, {model} {first.comparison()}: {first.size}. Under "
                    f"“{milder}”, it is {then}.",
                    effect,
                    harmful == old,
                )


def _level(row: Record) -> tuple[object, ...]:
    return tuple(row[key] for key in _LEVEL)
