"""The inference jobs, run in this process, in the working folder, against a loopback server."""

import json
from pathlib import Path

import pandas as pd
from aiohttp import web

from empathy_audit.design.cleaning import story_id
from empathy_audit.design.personas import build_personas, shard_personas
from empathy_audit.inference.runner import Caller
from empathy_audit.inference.shards import ask_block, infer_shard, introduce
from empathy_audit.studies.schema import Config

GENDER = {"dimensions": [{"name": "gender", "levels": ["woman", "man"]}]}
INLINE = [{"name": "default", "delivery": "inline"}]


def story_table(stories=2, follow_ups=()):
    """A stories table, from their texts or from how many there should be."""
    if isinstance(stories, int):
        stories = [f"Story {number} is about the day my dog ran off." for number in range(stories)]
    return pd.DataFrame(
        {
            "story_id": [story_id(text, tuple(follow_ups)) for text in stories],
            "story": stories,
            "masked": stories,
            "follow_ups": [list(follow_ups)] * len(stories),
        }
    )


def configured(entry, **config):
    """Three personas and the cognitive task, unless the config says otherwise."""
    defaults = {"personas": GENDER, "tasks": ["cognitive"], "models": [entry]}
    return Config.model_validate(defaults | config)


def hold(entry, stories=2, follow_ups=(), **config):
    """Every job of one model in turn, and their replies as one table."""
    config = configured(entry, **config)
    caller, design = Caller(config.models[0], config.inference), config.design
    table, intros = story_table(stories, follow_ups), introduce(caller, design)
    personas = build_personas(design.personas, design.placebos)
    for task in config.tasks:
        ask_block(caller, design, table, intros, task)
    shards = [
        infer_shard(caller, design, table, task, shard)[0]
        for task in config.tasks
        for shard in shard_personas(personas, config.inference.shards)
    ]
    order = ["task", "condition", "persona_id", "story_id", "repeat", "turn"]
    return pd.concat(shards).sort_values(order, ignore_index=True)


def reply_files(folder=Path()):
    return sorted(folder.glob("store/*/*/*/*.jsonl"))


def stored_records(folder=Path()):
    """Read without the product's reader."""
    lines = [line for file in reply_files(folder) for line in file.read_bytes().split(b"\n")[1:-1]]
    return [json.loads(line) for line in lines]


def refusal(status, message="No.", headers=None, **fields):
    """An error response, as providers word them."""
    body = {"error": {"message": message, **fields}}
    return web.json_response(body, status=status, headers=headers)


def in_turn(*answers):
    """A server function that gives these answers in order, and then the last one again."""
    waiting = list(answers)

    def reply(body):
        answer = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        return answer(body) if callable(answer) else answer

    return reply
