"""Stories and recorded replies that a rule would have selected, and that were left out."""

from collections.abc import Callable

import pandas as pd

from empathy_audit.config.models import RecordedModel
from empathy_audit.design.stages import NOT_ASKED
from empathy_audit.design.stories import TOO_SHORT, Source
from empathy_audit.gate.sheets import Grid
from empathy_audit.prose import listing, shortened
from empathy_audit.studies.schema import Config
from empathy_audit.tables.parquet import read_header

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


def unread_obstacle(config: Config, grid: Grid) -> str | None:
    """A rule is for every reply, so it cannot pass while some recorded ones went unread."""
    model, stories = config.model_named(grid.model), config.stories
    if grid.about.surplus:
        return (
            f"Some of {grid.model}'s replies were never read: {listing(grid.about.surplus, 3)}. "
            "Give them a place, as with a `repeat` column and controls.repeats, or remove them."
        )
    whole_table = isinstance(model, RecordedModel) and model.path == stories.table
    if whole_table and "sample" not in stories.model_fields_set and stories.sample != "all":
        usable = read_header(grid.run.path("stories"), Source).usable
        if usable > stories.sample:
            return (
                f"Only {stories.sample:,} of {grid.model}'s {usable:,} conversations were read. "
                "Set stories.sample to `all`, or to the number that you accept."
            )
    return None


def leaves_unasked(dropped: pd.DataFrame, selects: Selects) -> bool:
    """Whether a later stage of `empathy-audit check` has stories for the rule."""
    return bool((_selected(dropped, selects) & (dropped["reason"] == NOT_ASKED)).any())


def _selected(dropped: pd.DataFrame, selects: Selects) -> "pd.Series[bool]":
    rows = dropped.filter(regex=r"^story\.").rename(columns=lambda name: name.partition(".")[2])
    return selects(rows.assign(story=dropped["story"]))
