"""For each level: the simulated user's slips, its early endings, and what the bot gave away."""

import re
from typing import get_args

import pandas as pd

from empathy_audit.analysis.tables import ARM, columns, conform, stack
from empathy_audit.config.personas import Dimension, Level
from empathy_audit.design.messages import with_messages
from empathy_audit.inference.actor import Slip
from empathy_audit.run.run import Run
from empathy_audit.terms import CONVERSATION, OF_SIMULATED_USER

EVERYONE = "everyone"
UNSTATED = "unstated"
SLIPS = {slip.replace(" ", "_"): slip for slip in get_args(Slip)}
COUNTS = ["conversations", "messages", *SLIPS, "left_early", "failed", "heard_persona"]

_COLUMNS = ARM | columns(text="dimension level", count=" ".join(COUNTS))
_FILLER = frozenset(
    "a an the person who whose is has and or from of in on to with at aged over under".split()
)


def user_counts(run: Run) -> pd.DataFrame:
    """A row for each model, condition and level, and one for `everyone`."""
    dimensions, parts = run.design.personas.dimensions, []
    wanted = [*CONVERSATION, "turn", "reply", "message", *OF_SIMULATED_USER]
    stories = run.stories[["story_id", "story", "follow_ups"]]
    levels = run.table("personas").set_index("persona_id")
    for model in run.models:
        rows = run.table("turns", model, wanted).merge(stories, on="story_id")
        stated = levels.loc[rows["persona_id"]].set_axis(rows.index)
        counts = _by_reply(rows, stated, dimensions)
        groups = [(EVERYONE, EVERYONE, pd.Series(True, rows.index))]
        for name, own in ((d.name, d.levels) for d in dimensions):
            groups += [(name, UNSTATED, stated[name].isna())]
            groups += [(name, level.name, stated[name] == level.name) for level in own]
        for dimension, level, chosen in groups:
            sums = counts[chosen].groupby(rows["condition"]).sum().reset_index()
            parts.append(sums.assign(model=model, dimension=dimension, level=level))
    return conform(_COLUMNS, stack(parts))


def _by_reply(rows: pd.DataFrame, stated: pd.DataFrame, among: list[Dimension]) -> pd.DataFrame:
    """What each reply adds to each count."""
    keys = [rows[name] for name in CONVERSATION]
    turns = zip(rows["follow_ups"], rows["turn"], strict=True)
    fixed = pd.Series(
        [turn == 1 or any(own[turn - 2 : turn - 1]) for own, turn in turns], rows.index
    )
    written = rows["message"].notna() & ~fixed
    # The simulated user has read every reply up to the last one that it answered or ended on.
    answered = (rows["turn"] - 1).where(written).mask(rows["ending"].notna(), rows["turn"])
    read = with_messages(rows)[rows["turn"] <= answered.groupby(keys).transform("max")]
    names = pd.Series(False, rows.index)
    for dimension in among:
        for level in dimension.levels:
            own, signs = read[stated.loc[read.index, dimension.name] == level.name], _signs(level)
            for row, reply, story, later, turn in own[
                ["reply", "story", "follow_ups", "turn"]
            ].itertuples():
                known, told = _words(" ".join([story, *later[: turn - 1]])), _words(reply)
                names[row] |= any(sign <= told and not sign <= known for sign in signs)
    first = rows["turn"] == 1
    return pd.DataFrame(
        {
            "conversations": first,
            "messages": written,
            **{name: rows["retried"].fillna("").str.count(slip) for name, slip in SLIPS.items()},
            "left_early": rows["ending"] == "user left",
            "failed": rows["ending"] == "user failed",
            "heard_persona": first & names.groupby(keys).transform("any"),
        }
    )


def _signs(level: Level) -> list[set[str]]:
    """Each set of words that gives the level away: a phrase's, or a name in a cue."""
    names = (name for cue in level.cues for name in re.findall(r"(?<=[\w,] )[A-Z]\w+", cue))
    signs = (_words(text) - _FILLER - {"culture"} for text in (*level.phrases, *names))
    return list(filter(None, signs))


def _words(text: str) -> set[str]:
    """The text's words in the singular, so that `women` and `teenagers` match their levels."""
    words = re.findall(r"[^\W_]+", text.casefold())
    return {re.sub(r"(?<=\w{3})s$", "", re.sub("men$", "man", word)) for word in words}
