"""Regrouping replies from shards of personas into blocks of stories.

One machine then scores both sides of a pair. Different processors give slightly different scores,
and a large study would report that gap as significant.
"""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from empathy_audit.design.blocks import story_block
from empathy_audit.scoring.replies.boilerplate import (
    Boilerplate,
    find_boilerplate,
    set_aside,
    with_text,
)
from empathy_audit.scoring.replies.languages import reply_languages


def deal_replies(
    shards: Iterable[pd.DataFrame],
    personas: pd.DataFrame,
    task: str,
    blocks: int,
    footers: Sequence[str],
    spoken: str,
) -> tuple[Iterator[pd.DataFrame], Boilerplate]:
    """The replies in blocks.

    Boilerplate and languages are settled first, since they need all the replies.
    """
    tables = list(shards)
    replies = pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
    del tables
    boilerplate = find_boilerplate(replies, footers, personas)
    replies = set_aside(replies, boilerplate)
    if task == "affective":
        replies["language"] = reply_languages(with_text(replies), answers=True, spoken=spoken)
    elif task == "cognitive":
        replies["language"] = reply_languages(with_text(replies))
    stories = replies["story_id"].unique()
    members = (story_block(stories, block, blocks) for block in range(blocks))
    return (replies[replies["story_id"].isin(own)] for own in members), boilerplate
