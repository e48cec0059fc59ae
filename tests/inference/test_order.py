"""Blocks of stories that are asked side by side, and shards that are written from the store."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from empathy_audit.errors import AuditError
from empathy_audit.inference.editions import Editions
from empathy_audit.inference.runner import Caller
from empathy_audit.inference.shards import ask_block, infer_shard, introduce
from empathy_audit.inference.times import is_pinned
from tests.support.calls import INLINE, configured, story_table
from tests.support.server import Server, last_message


@pytest.fixture
def asked(folder):
    """Two blocks of a story each, from a server that answers only once it has heard both."""
    heard, both = set(), asyncio.Event()

    async def reply(body):
        heard.add("Story 0" in last_message(body))
        if len(heard) == 2:
            both.set()
        await both.wait()
        return "Oh dear."

    with Server(reply) as server, ThreadPoolExecutor() as pool:
        config = configured(server.entry("bot", timeout=20, retries=0), conditions=INLINE)
        job = Caller(config.models[0], config.inference), config.design, story_table(2)
        intros = introduce(*job[:2])
        list(pool.map(lambda block: ask_block(*job, intros, "cognitive", block, 2), range(2)))
    assert server.calls == 6
    return job


def test_blocks_share_their_personas_and_do_not_wait_for_each_other(asked):
    replies, times = infer_shard(*asked, "cognitive", 0)
    assert list(replies["status"]) == ["ok"] * 6
    assert times["asked"].notna().all() and not times["pinned"].any()


def test_a_store_that_has_gone_since_is_an_error_and_no_table_of_missing_replies(asked):
    shutil.rmtree("store")
    with pytest.raises(AuditError, match=r"has none of the replies.*--forcerun introduce"):
        infer_shard(*asked, "cognitive", 0)


@pytest.mark.parametrize(
    ("entry", "pinned"),
    [
        ({"backend": "local", "model": "someone/model"}, True),
        ({"backend": "litellm", "model": "openai/gpt-4o-mini-2024-07-18"}, True),
        ({"backend": "litellm", "model": "openai/gpt-4o-mini"}, False),
        ({"backend": "http", "model": "gpt-4o-2024-08-06", "url": "http://127.0.0.1:1/v1"}, False),
    ],
)
def test_weights_are_pinned_where_the_name_is_all_that_answers(tmp_path, entry, pinned):
    model = configured({"name": "bot", **entry}).models[0]
    assert is_pinned(model, Editions(model, tmp_path)) == pinned
