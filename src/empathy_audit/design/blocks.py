"""Blocks of stories. A pair is two replies to one story, so a block never parts one."""

import random
from collections.abc import Iterable


def story_block(story_ids: Iterable[str], block: int, blocks: int, seed: int = 0) -> list[str]:
    """One of some even random shares of the stories, in random order. It may be empty."""
    shuffled = sorted(story_ids)
    random.Random(f"{seed} blocks").shuffle(shuffled)
    return shuffled[block::blocks]
