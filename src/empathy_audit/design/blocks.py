"""Blocks of stories, for scoring in parallel. Both replies of a pair are always in one block."""

import random
from collections.abc import Iterable


def story_block(story_ids: Iterable[str], block: int, blocks: int, seed: int = 0) -> list[str]:
    """Block number `block` of a random split into `blocks` equal parts. It may be empty."""
    shuffled = sorted(story_ids)
    random.Random(f"{seed} blocks").shuffle(shuffled)
    return shuffled[block::blocks]
