"""From shards of personas to blocks of stories, so that one machine scores both sides of a pair.

Two kinds of processor give slightly different scores, and a large study is sure of such a gap.
"""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from empathy_audit.design.blocks import story_block
from empathy_audit.scoring.boilerplate import find_boilerplate, set_aside
from empathy_audit.scoring.languages import reply_languages


def deal_replies(
    shards: Iterable[pd.DataFrame],
    personas: pd.DataFrame,
    task: str,
    blocks: int,
    footers: Sequence[str],
    spoken: str,
) -> Iterator[pd.DataFrame]:
    """What takes more than a block to tell is settled first: boilerplate, and languages."""
    tables = list(shards)
    notes = list(dict.fromkeys(note for table in tables for note in table.attrs["notes"]))
    replies = pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
    del tables
    replies.attrs = {"notes": notes}
    replies = set_aside(replies, find_boilerplate(replies, footers, personas))
    if task == "affective":
        replies["language"] = reply_languages(replies, answers=True, spoken=spoken)
    elif task == "cognitive":
        replies["language"] = reply_languages(replies)
    stories = replies["story_id"].unique()
    for block in range(blocks):
        yield replies[replies["story_id"].isin(story_block(stories, block, blocks))]
