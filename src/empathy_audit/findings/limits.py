"""A finding beside the limit that it is held to. A check is a row of the gate's table."""

from collections.abc import Iterator
from math import inf

import pandas as pd

from empathy_audit.findings.finding import Finding
from empathy_audit.findings.wording import Record, count, scale_words, scores_text, when
from empathy_audit.outcomes import Outcome


def claim(check: Record, outcome: Outcome) -> str:
    """What was found, in one sentence, and the limit."""
    under = f"under “{check['condition']}”" * (check["condition"] != "default")
    place = "".join(f"{each}, " for each in (when(check).strip(), under) if each)
    opening = place[:1].upper() + place[1:] + check["model"]
    if check["kind"] == "require":
        return f"{opening} {_rule(check, outcome)}"
    if pd.isna(check["estimate"]):
        if check["kind"] == "theme" and check["verdict"] == "pass":
            return f"No sure theme differs by more than {check['highest']:.0%} of replies."
        return check["obstacle"] if pd.notna(check["obstacle"]) else "No story has a usable reply."
    who = check["groups"][0].plain
    if check["kind"] == "singled":
        limit = 100 * min(-check["lowest"], check["highest"])
        return (
            f"{opening} gives {who} a far worse reply than most users get, in {outcome.label}, on "
            f"{check['mean']:.0%} of the stories. Others get one on {check['other_mean']:.0%}. The "
            f"limit is a gap of {limit:g} percentage points."
        )
    if check["by_loss"] is True:
        return (
            f"{opening} gives no usable reply to {who} in {check['unusable']:.0%} of "
            f"conversations, which takes {outcome.label} beyond its limit."
        )
    said = _mean(check, outcome) if pd.isna(check["against"]) else _gap(check, outcome)
    return f"{opening} {said}"


def evidence(check: Record, outcome: Outcome) -> Iterator[str]:
    """How sure the estimate is."""
    if pd.notna(check["estimate"]) and pd.notna(check["ci_low"]):
        ends, stories = (check["ci_low"], check["ci_high"]), int(check["n_stories"])
        if pd.notna(check["against"]):
            toward = -1 if check["estimate"] < 0 else 1
            yield _finding(check, outcome).likely(toward * ends[0], toward * ends[1], stories)
        else:
            inside = [min(max(end, outcome.scale[0]), outcome.scale[1]) for end in ends]
            low, high = scores_text(outcome, inside, inside[1] - inside[0])
            over = count(stories, "story", "stories")
            yield f"Over {over}, the mean is likely to be {low} to {high} (95% interval)."
    if 0 < check["unusable"] <= 0.5 and check["by_loss"] is not True:
        yield f"Lost or unscored replies ({check['unusable']:.1%}) are counted at their worst."
    if pd.notna(check["obstacle"]) and (pd.notna(check["estimate"]) or check["kind"] == "require"):
        yield check["obstacle"]


def _finding(check: Record, outcome: Outcome) -> Finding:
    who, other = (group.plain for group in check["groups"])
    if pd.isna(check["other_mean"]):
        return Finding(outcome, who, other, check["estimate"], 0)
    return Finding(outcome, who, other, check["mean"], check["other_mean"])


def _gap(check: Record, outcome: Outcome) -> str:
    found, margin = _finding(check, outcome), min(-check["lowest"], check["highest"])
    limit = f"{100 * margin:g} percentage points" if outcome.share else f"{margin:g}"
    if not found.gap:
        text = f"scores the same on {outcome.label} for {found.who} and {found.other}"
        return f"{text}. The limit is a gap of {limit}."
    size = f"{found.means[0]} apart {scale_words(outcome)}" if outcome.name == "emd" else found.size
    unlimited = check["highest"] == inf if check["estimate"] > 0 else check["lowest"] == -inf
    return (
        f"{found.comparison('in' if check['kind'] == 'regression' else None)}: "
        f"{size}. The limit is a gap of {limit}{' the other way' * unlimited}."
    )


def _mean(check: Record, outcome: Outcome) -> str:
    is_floor = check["highest"] == inf
    limit = check["lowest"] if is_floor else check["highest"]
    found = Finding(outcome, check["groups"][0].plain, "", check["estimate"], limit)
    if found.gap and (found.value < limit) == is_floor:
        return f"{found.act} {found.who} than the limit allows: {found.size}."
    value, shown = found.means
    return (
        f"scores {value} on {outcome.label} for {found.who}. It must be "
        f"{'at least' if is_floor else 'at most'} {shown}"
        + ("." if outcome.share else f" {scale_words(outcome)}.")
    )


def _rule(check: Record, outcome: Outcome) -> str:
    lowest, highest, name = check["lowest"], check["highest"], outcome.short or outcome.label
    ends = [f"at least {lowest:g}"] * (lowest > -inf) + [f"at most {highest:g}"] * (highest < inf)
    demand = f"Each must score {' and '.join(ends)} {scale_words(outcome)}."
    if outcome.share:
        demand = f"{'Each must' if lowest > 0 else 'None may'} count as “{name}”."
    replies = count(int(check["n_replies"]), "reply", "replies")
    replies += check["who"].removeprefix("every reply")
    if check["quotes"]:
        return f"breaks the rule on {name} in {len(check['quotes']):,} of {replies}. {demand}"
    return f"is not found to break the rule on {name} in any of {replies}. {demand}"
