"""The stages of `empathy-audit check`: ever larger random draws of the study's stories."""

import random
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from pandas.api.types import is_string_dtype
from pydantic import BaseModel

from empathy_audit.design.labels import Where, selected_stories
from empathy_audit.design.stories import Sample, Source
from empathy_audit.tables.parquet import read_header

FIRST = 20
"""Stories in the first stage."""
NOT_ASKED = "not asked"
"""The reason, in `dropped_stories`, for a story that a stage leaves to the later ones."""
_MOST_STRATA = 4


class Stage(BaseModel):
    """A stage short of the whole study."""

    before: int
    drawn: int
    of: int
    """Stories in the draw before this one, in this one, and in the study."""
    extra: list[str] = []
    """Stories asked in addition to the draw.

    Rules check them, but the gate's estimates leave them out.
    """

    @property
    def asked(self) -> int:
        return self.drawn + len(self.extra)

    @property
    def note(self) -> str:
        return (
            f"`empathy-audit check` stopped early, so this rests on {self.asked:,} of the study's "
            f"{self.of:,} stories. `empathy-audit run` asks the rest."
        )


class _Header(Source):
    stage: Stage | None = None


def stage_of(stories: Path) -> Stage | None:
    try:
        return read_header(stories, _Header).stage
    except KeyError:  # An earlier release wrote no header.
        return None


def sizes(stories: int) -> list[int]:
    """The sizes of the stages before the whole study. Each is at least twice the one before."""
    halves = [stories >> times for times in range(stories.bit_length(), 0, -1)]
    return [FIRST, *(size for size in halves if size >= 2 * FIRST)] * (stories >= 2 * FIRST)


def draw_stage(
    sample: Sample, number: int, rules: Sequence[Where], seed: int, whole_rules: bool = False
) -> Sample:
    """Stage `number`, from 0. With `whole_rules` it also has every story under a rule."""
    stories, steps = sample.stories, [0, *sizes(len(sample.stories))]
    if number + 1 >= len(steps):
        return sample
    by_id = stories.sort_values("story_id")
    order = by_id.loc[_spread(by_id, _strata(by_id, rules), random.Random(f"{seed} stages"))]
    asked = set(order.index[: steps[number + 1]])
    extra: set[int] = set()
    for where in rules:
        extra.update(order.index[selected_stories(where, order)][: None if whole_rules else 1])
    # Add a story of each kind, since the draw may miss a rare one. Skip this if `kind` has too many
    # values to be a category.
    if "kind" in order and order["kind"].nunique() <= FIRST:
        extra.update(order.drop_duplicates("kind").index)
    if (kept := stories.index.isin(list(asked | extra))).all():
        return sample
    extras = stories["story_id"].loc[sorted(extra - asked)].tolist()
    stage = Stage(before=steps[number], drawn=len(asked), of=len(stories), extra=extras)
    left = stories[~kept]
    rows = left.add_prefix("story.").filter(sample.dropped.columns.tolist())
    rows = rows.assign(story=left["story"], reason=NOT_ASKED)
    dropped = pd.concat([sample.dropped.astype({"row": "Int64"}), rows], ignore_index=True)
    return sample._replace(
        stories=stories[kept].reset_index(drop=True),
        dropped=dropped,
        source=_Header(**dict(sample.source), stage=stage),
        notes=[stage.note, *sample.notes],
    )


def _strata(stories: pd.DataFrame, rules: Sequence[Where]) -> list["pd.Series[str]"]:
    """Kinds first, then what the rules select, then any other label that many stories share."""
    labels = {
        name: cells
        for name, cells in stories.items()
        if is_string_dtype(cells.dropna()) and 1 < cells.nunique(dropna=False) <= len(cells) / 4
    }
    kinds = [labels.pop("kind")] if "kind" in labels else []
    selections = [selected_stories(where, stories).astype("str") for where in rules]
    return [*kinds, *selections, *list(labels.values())[:_MOST_STRATA]]


def _spread(
    stories: pd.DataFrame, strata: Sequence["pd.Series[str]"], rng: random.Random
) -> list[int]:
    """A random order in which every prefix holds each stratum in its proportion."""
    if not strata or len(stories) < 2:
        return rng.sample(list(stories.index), len(stories))
    places = []
    for _, group in stories.groupby(strata[0], dropna=False):
        start, inner = rng.random(), _spread(group, strata[1:], rng)
        places += [((rank + start) / len(inner), row) for rank, row in enumerate(inner)]
    return [row for _, row in sorted(places)]
