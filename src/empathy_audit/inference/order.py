"""The order of asking, which keeps a provider's drift from looking like a persona's effect."""

import random

import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.design.blocks import story_block
from empathy_audit.design.cast import cast_of
from empathy_audit.design.conversations import Conversation, conversations
from empathy_audit.terms import Task


def in_order(
    design: Design, stories: pd.DataFrame, task: Task, block: int, blocks: int, seed: int
) -> list[Conversation]:
    """A block's conversations, story by story, and each story's in a random order of its own."""
    told: dict[str, list[Conversation]]
    told = {story: [] for story in story_block(stories["story_id"], block, blocks, seed)}
    own = stories[stories["story_id"].isin(told)]
    for each in conversations(own, cast_of(design, own["story_id"]), task, design):
        told[each.story_id].append(each)
    for story, held in told.items():
        random.Random(f"{seed} {task} {story}").shuffle(held)
    return [each for held in told.values() for each in held]
