"""The scores that are withheld because a scorer cannot read the language, and the reasons."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from pydantic import BaseModel

from empathy_audit.design.english import ENGLISH, NAMES
from empathy_audit.outcomes import Outcome
from empathy_audit.prose import listing

# If this share of a level's replies is unread, the rest cannot show that it was treated equally.
_TOO_MANY = 0.2
_REFUSALS_UNSEEN = " A refusal in that language can also go unnoticed in `unanswered`."


class Unread(BaseModel):
    """A block's tallies, by arm and level."""

    replies: dict[str, int] = {}
    lost: dict[str, dict[str, dict[str, int]]] = {}
    """By outcome, the unread replies counted by group (`levels`) and by language (`languages`)."""


def unreadable(rows: pd.DataFrame, outcome: Outcome) -> "pd.Series[bool]":
    if outcome.languages is None:
        return pd.Series(False, rows.index)
    lost = rows["language"].notna() & ~rows["language"].isin(outcome.languages)
    if outcome.with_story:
        lost |= rows["reply"].notna() & ~rows["story_language"].isin(outcome.languages)
    return lost


def count_unread(
    rows: pd.DataFrame, personas: pd.DataFrame, unread: Mapping[str, "pd.Series[bool]"]
) -> Unread:
    levels = personas.set_index("persona_id").drop(columns="text").reindex(rows["persona_id"])
    arms = rows.reindex(columns=["task", "condition"]).astype("str").fillna("")
    arm = arms["task"] + " " + arms["condition"]
    # A group's name is its arm, a line break and its level. An empty level means everyone.
    groups = [arm + "\n"]
    groups += [
        arm + f"\n{name}: " + levels[name].astype("str").fillna("unstated").to_numpy()
        for name in levels
    ]

    def tally(among: "pd.Series[bool]") -> Counter[str]:
        return Counter(group for column in groups for group in column[among])

    # If an English reply is unread, the cause is its story's language.
    blamed = rows["language"].where(rows["language"] != ENGLISH).fillna(rows["story_language"])
    lost: dict[str, dict[str, dict[str, int]]] = {
        name: {"levels": tally(among), "languages": Counter(blamed[among])}
        for name, among in unread.items()
        if among.any()
    }
    return Unread(replies=tally(rows["reply"].notna()), lost=lost)


def explain_unread(model: str, tallies: Iterable[Unread]) -> tuple[dict[str, str], list[str]]:
    """The reason for each outcome that is withheld, and notes on every reply that was not read."""
    replies = Counter[str]()
    lost: dict[str, Any] = defaultdict(lambda: defaultdict(Counter))
    for block in tallies:
        replies.update(block.replies)
        for name, counts in block.lost.items():
            for kind, own in counts.items():
                lost[name][kind].update(own)

    withheld, sharing = {}, defaultdict(list)
    for name, counts in lost.items():
        total = counts["languages"].total()
        main = [NAMES[code] for code, n in counts["languages"].most_common(3) if 5 * n >= total]
        reason = (
            f"{total:,} of {model}'s conversations {'is' if total == 1 else 'are'} in "
            f"{listing(main) if main else 'other languages'}, which the scorer cannot read"
        )
        shares = {group: n / replies[group] for group, n in counts["levels"].items()}
        if many := (worst := max(shares.values())) >= _TOO_MANY:
            # Name only the levels near the worst share. In a crossed design, one level's unread
            # replies also count in every level of the other dimensions.
            levels = [group.partition("\n")[2] for group, s in shares.items() if s >= 0.8 * worst]
            whose = "" if "" in levels else f" for {listing((f'“{v}”' for v in levels), 3)}"
            about = "up to " if len(levels) > 1 and worst < 1 else ""
            reason += f": {about}{worst:.0%} of the replies{whose}"
            withheld[name] = f"{reason}."
        sharing[reason, many].append(f"`{name}`")
    return withheld, [
        f"{reason}. They have no score for {listing(names, 20)}"
        + (", so this run cannot show that they were treated alike there." if many else ".")
        + (_REFUSALS_UNSEEN if "`refusal`" in names else "")
        for (reason, many), names in sharing.items()
    ]
