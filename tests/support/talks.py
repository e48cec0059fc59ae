"""Conversations with a simulated user, held in this process against two loopback servers."""

import re
from pathlib import Path

import pandas as pd

from empathy_audit.design.cast import shard_numbers
from empathy_audit.design.stories import prepare_stories
from empathy_audit.design.telling import Telling
from empathy_audit.hashing import digest
from empathy_audit.inference.runner import Caller
from empathy_audit.inference.shards import ask_block, infer_shard, introduce
from empathy_audit.studies.schema import Config
from tests.support.calls import GENDER
from tests.support.server import last_message

PLAIN = [{"name": "default", "delivery": "inline", "cognitive": "{story}"}]


def asked_turn(body):
    """The turn that a request to the user's model is for."""
    return int(re.search(r"write back at turn (\d+)", last_message(body))[1])


def reacting(body):
    """A user whose message depends on all that it was shown."""
    return f"At turn {asked_turn(body)} I still feel {digest(last_message(body), 4)}."


def answering(body):
    """A bot that is blind to the persona, which comes before a story's first full stop."""
    said = [m["content"] for m in body["messages"] if m["role"] == "user"]
    return f"Reply {len(said)} about {digest(said[-1].rpartition('. ')[2], 4)}."


def talk_config(bot, user, stories=2, turns=3, **config):
    """`stories` is a number, or the columns of a table."""
    if isinstance(stories, int):
        stories = {"story": [f"Story {n} is about my dog" for n in range(stories)]}
    pd.DataFrame(stories).to_csv("stories.csv", index=False)
    defaults = {"personas": GENDER, "tasks": ["cognitive"], "conditions": PLAIN, "models": [bot]}
    defaults["stories"] = {"source": str(Path("stories.csv")), "sample": "all", "min_tokens": 1}
    simulated = {"simulated_user": {"model": user, "turns": turns}} if user else {}
    return Config.model_validate(defaults | simulated | config)


def stories_of(config):
    return prepare_stories(config.stories, Telling.of(config.design)).stories


def talk(config):
    """Every job of the first model in turn, and their replies as one table."""
    caller = Caller(config.models[0], config.inference, user=config.user_model)
    design, stories = config.design, stories_of(config)
    intros = introduce(caller, design, story_ids=stories["story_id"].tolist())
    shards = []
    for task in config.tasks:
        ask_block(caller, design, stories, intros, task)
        numbers = shard_numbers(design, None)
        shards += [infer_shard(caller, design, stories, task, shard)[0] for shard in numbers]
    order = ["task", "story_id", "persona_id", "repeat", "turn"]
    return pd.concat(shards).sort_values(order, ignore_index=True)
