"""A bot is often mended after its pilot, so `check` takes none of the pilot's replies."""

from pathlib import Path

import pytest

from empathy_audit.gate.stages import judge_in_stages
from empathy_audit.inference.editions import Editions
from empathy_audit.planning.pilot import run_pilot
from tests.support.calls import INLINE, configured, hold, story_table
from tests.support.server import Server


class Began(Exception):
    pass


@pytest.mark.parametrize(
    ("before", "after", "replies"),
    [(False, False, "Mended."), (False, True, "Rude."), (True, False, "Rude.")],
)
def test_only_a_run_keeps_its_replies(tmp_path, monkeypatch, before, after, replies):
    """`before` and `after` say whether a run was broken off before the pilot, or after it."""

    def work(request, targets):
        raise Began

    monkeypatch.chdir(tmp_path)
    with Server(lambda body: "Rude.") as server:
        config = configured(server.entry(), conditions=INLINE, gate={"margins": {"er": 1}})
        if before:
            hold(server.entry(), 1, conditions=INLINE)
        run_pilot(config.models[0], config, story_table(), 1)
        if after:
            Editions(config.models[0]).begin_run()
        server.reply = lambda body: "Mended."
        with pytest.raises(Began):
            judge_in_stages(config, Path("results"), (), work, fresh=False)
        assert set(hold(server.entry(), conditions=INLINE)["reply"]) == {replies}
