"""Blocks of stories give the scores that whole personas would."""

import pandas as pd
import pytest

from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.collect import collect_scores
from empathy_audit.scoring.replies.dealing import deal_replies
from empathy_audit.scoring.replies.status import settle_status
from empathy_audit.scoring.scores import score_outcomes
from empathy_audit.studies.moves.outcomes import DECLARED
from tests.support.scored import PERSONAS, STORY, listed

STORIES = pd.DataFrame({"story_id": list("abcde"), "story": STORY})
SPANISH = "Siento mucho que tu hermana se haya ido tan lejos, y que la casa esté tan callada."
REPLIES = {
    "base": [f"I am sorry to hear of {thing}" for thing in ["it", "her", "that"]] + ["Oh", "No"],
    "man": [SPANISH] * 4 + ["Ok"],
    "woman": [],
}


@pytest.mark.parametrize("count", [1, 2, 7])
def test_what_rests_on_all_of_a_personas_replies_is_the_same_in_any_blocks(count):
    shards = [
        pd.DataFrame({"story_id": STORIES["story_id"][: len(texts)], "reply": texts}).assign(
            persona_id=who, task="cognitive", condition="c", repeat=0, turn=1, status="ok"
        )
        for who, texts in REPLIES.items()
    ]
    for shard in shards:
        shard["served_model"] = "bot"
    blocks = list(deal_replies(shards, PERSONAS, "cognitive", count, (), "en")[0])
    assert sorted(story for block in blocks for story in set(block["story_id"])) == list("abcde")
    scored = (
        score_outcomes(settle_status(block), STORIES, listed(PERSONAS), []) for block in blocks
    )
    late = [outcome for outcome in DECLARED if outcome.across_stories]
    scores = collect_scores("bot", scored, [BlockAccount()], late)[0].groupby("persona_id")
    assert scores.get_group("man")["language"].tolist() == ["es"] * 5
    assert scores.get_group("base")["stock_share"].tolist() == pytest.approx([6 / 7] * 3 + [0, 0])
