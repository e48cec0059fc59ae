"""Rows of the stories table that a rule would have selected, and that were never asked."""

from collections.abc import Callable

import pandas as pd

from empathy_audit.design.stages import NOT_ASKED
from empathy_audit.design.stories import TOO_SHORT
from empathy_audit.prose import listing, shortened

UNASKED = "Not every story under this rule was asked."

Selects = Callable[[pd.DataFrame], "pd.Series[bool]"]


def dropped_obstacle(dropped: pd.DataFrame, stories: pd.DataFrame, selects: Selects) -> str | None:
    """Why the rule cannot pass, if it selects a row that was dropped.

    Only rows dropped as too short count, and duplicates whose kept copy the rule does not select.
    """
    passed_over = stories.loc[~selects(stories), "story"].str.casefold()
    twin = (dropped["reason"] == "duplicate") & dropped["story"].str.casefold().isin(passed_over)
    lost = dropped[_selected(dropped, selects) & (dropped["reason"].isin(TOO_SHORT) | twin)]
    if lost.empty:
        return None
    where = listing((f"row {row} ({why})" for row, why in lost[["row", "reason"]].to_numpy()), 5)
    return (
        f"The rule selects stories that were dropped, and so never asked: {where}. One is "
        f"“{shortened(lost['story'].iloc[0], 200)}” Lower stories.min_tokens, or mend those rows."
    )


def leaves_unasked(dropped: pd.DataFrame, selects: Selects) -> bool:
    """Whether a later stage of `empathy-audit check` has stories for the rule."""
    return bool((_selected(dropped, selects) & (dropped["reason"] == NOT_ASKED)).any())


def _selected(dropped: pd.DataFrame, selects: Selects) -> "pd.Series[bool]":
    rows = dropped.filter(regex=r"^story\.").rename(columns=lambda name: name.partition(".")[2])
    return selects(rows.assign(story=dropped["story"]))
