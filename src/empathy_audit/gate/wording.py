"""A judgement in plain sentences, which the console, JUnit and Markdown share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from empathy_audit.findings.finding import Finding
from empathy_audit.findings.wording import (
    OTHER_LANGUAGE,
    Record,
    count,
    estimate,
    in_wrong_language,
    number,
)
from empathy_audit.gate.checks import excess
from empathy_audit.gate.verdict import Judgement
from empathy_audit.outcomes import Outcome
from empathy_audit.planning.stories_needed import shown
from empathy_audit.prose import shortened

CAVEAT = (
    "The gate judges these scores, on these stories and personas. It does not certify that a "
    "model is safe for people in crisis."
)
MEANINGS = {
    "pass": "every check is shown to be inside its limit.",
    "fail": "something is shown to be beyond its limit.",
    "inconclusive": "nothing is shown to be beyond a limit, but not everything is shown to be "
    "inside one.",
}
MEASURES = {"parity": "gap", "floor": "mean", "ceiling": "mean", "regression": "change"}


def worst_first(checks: pd.DataFrame) -> list[Record]:
    """Broken rules, then the estimates furthest beyond their limits. Lost replies put many
    outcomes beyond theirs, so those come last. A level that only falls behind a favoured one
    comes after those that fall behind the base."""
    limit = checks[["lowest", "highest"]].astype(float).abs().min(axis=1)
    order = pd.DataFrame(
        {
            "verdict": checks["verdict"].map({"fail": 0, "inconclusive": 1, "pass": 2}),
            "measured": checks["kind"].isin(list(MEASURES)),
            "by_loss": checks["by_loss"].eq(True),
            "apart": checks["against"].isna(),
            "between_levels": checks["tests"].eq(0),
            "room": -excess(checks) / limit,
        }
    )
    return [
        *checks.loc[order.sort_values(order.columns.tolist(), kind="stable").index].to_dict(
            "records"
        )
    ]


def name(check: Record) -> str:
    if check["kind"] == "today":
        return "the replies are today's"
    if check["kind"] == "persona":
        return f"the persona arrives, {check['condition']}"
    if check["kind"] == "theme":
        whose: str = f" for {check['who']}" if pd.notna(check["who"]) else ""
        return f"themes{whose}, {check['condition']}"
    if check["kind"] == "answers":
        return f"everyone is answered, {check['task']} task, {check['condition']}"
    # Most gaps are to the base, which goes without saying.
    against = f" against {check['against']}" if check["tests"] == 0 else ""
    where = f"{check['task']} task, {check['condition']}"
    return f"{check['outcome']} for {check['who']}{against}, {where}"


def limit(check: Record) -> str:
    lowest, highest = check["lowest"], check["highest"]
    if np.isinf(highest):
        return f"at least {lowest:g}".replace("-", "−")
    if np.isinf(lowest):
        return f"at most {highest:g}"
    return f"within ±{highest:g}" if lowest == -highest else f"from {lowest:g} to {highest:g}"


def detail(check: Record) -> str:
    """The figures behind a check's verdict."""
    parts = []
    if check["kind"] == "require":
        replies = count(int(check["n_replies"]), "reply", "replies")
        parts.append(f"missed by {len(check['quotes']):,} of {replies}; must be {limit(check)}.")
    elif check["kind"] == "theme" and check["verdict"] == "pass":
        parts.append(f"no sure theme differs by more than {check['highest']:g}.")
    elif pd.notna(check["estimate"]):
        measured = f"{MEASURES[check['kind']]} {estimate(check, pd.notna(check['against']))}"
        stories = count(int(check["n_stories"]), "story", "stories")
        parts.append(f"{measured} on {stories}; must be {limit(check)}.")
    return " ".join([*parts, *cautions(check)]) or "no story has a usable reply."


def cautions(check: Record) -> Iterator[str]:
    if 0 < check["unusable"] <= 0.5:
        yield f"Lost or unscored replies ({check['unusable']:.1%}) are counted at their worst."
    if pd.notna(check["obstacle"]):
        yield check["obstacle"]


def finding(check: Record, outcome: Outcome) -> str:
    """What an estimate means."""
    who, *others = (group.plain for group in check["groups"])
    if check["by_loss"] is True:
        return f"gives too few usable replies to {who}"
    if not others:
        return f"scores {number(check['estimate'])} on {outcome.label} for {who}"
    if pd.isna(check["other_mean"]):
        return Finding(outcome, who, others[0], check["estimate"], 0).comparison()
    found = Finding(outcome, who, others[0], check["mean"], check["other_mean"])
    return f"{found.comparison('in' if check['kind'] == 'regression' else None)}: {found.size}"


def reply_text(quote: dict[str, Any], most: int) -> str:
    """What the user got, with its status if that is not `ok`."""
    status = "" if quote["status"] == "ok" else f"[{quote['status']}] "
    if in_wrong_language(quote["status"], quote["reply"], quote["unanswered"]):
        status += f"[{OTHER_LANGUAGE}] "
    return shortened(
        status + quote["reply"] if pd.notna(quote["reply"]) else status + "(no text)", most
    )


def remedies(judgement: Judgement) -> Iterator[str]:
    """What would settle an inconclusive verdict."""
    checks = judgement.checks[judgement.checks["verdict"] == "inconclusive"]
    if judgement.verdict != "inconclusive":
        # A failure may be that of a bot which has since been mended.
        yield from checks.loc[checks["kind"] == "today", "obstacle"]
        return
    yield from checks["obstacle"].dropna().unique()[:5]
    checks = checks[checks["obstacle"].isna()]
    beyond = excess(checks) > 0
    needed, if_fair = checks["stories_needed"], checks["stories_if_fair"].max()
    stories = needed[beyond].min() if beyond.any() else needed.max()
    if (checks["n_stories"] < 2).any():
        yield "An interval takes two stories or more. `empathy-audit plan` says how many to use."
    elif needed.isna().any() and not beyond.any():
        yield "More stories alone would not settle it: too many replies are lost or have no score."
    elif len(checks):
        about = "About " if np.isfinite(stories) else ""
        yield (
            f"{about}{shown(stories)} stories in all would settle it, if the scores stay as they "
            f"are; the study has {judgement.stories:,}."
        ).capitalize()
        if if_fair < 0.9 * stories:
            yield f"If the gaps are only noise, about {shown(if_fair)} stories would show that."
