"""From shards of personas to blocks of stories, so that one machine scores both sides of a pair.

Two kinds of processor give slightly different scores, and a large study is sure of such a gap.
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
    """What takes more than a block to tell is settled first: boilerplate, and languages."""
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
