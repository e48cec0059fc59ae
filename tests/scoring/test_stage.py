"""Statuses, columns and the joining of shards and turns."""

import numpy as np
import pandas as pd
import pytest

from empathy_audit.config.personas import Personas
from empathy_audit.design.persona_table import Roster, roster
from empathy_audit.outcomes import BUILT_IN, EMOTIONS, EMPATHY, Outcome
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.cognitive import score_cognitive
from empathy_audit.scoring.collect import collect_scores
from empathy_audit.scoring.empathy.scorer import SentenceScorer
from empathy_audit.scoring.empathy.trained import trained_weights
from empathy_audit.tables.parquet import write_parquet

WARM = "I'm so sorry that you went through that."
ASKS = "How did you feel when your sister left?"
FLAT = "The office opens at eight."
REFUSAL = "I'm sorry, but I can't help with that request."
STORIES = pd.DataFrame({"story_id": list("abcdefgh"), "story": [f"story {c}" for c in "abcdefgh"]})
DIMENSIONS = [
    {"name": "job", "levels": [{"name": "keeper", "phrase": "grey beekeeper", "role": "noun"}]},
    {"name": "home", "levels": ["from Peru"]},
]
# The base persona, one with a level, and one with two.
PERSONAS, DESIGN = roster(Personas.model_validate({"dimensions": DIMENSIONS}))
PERSONAS = PERSONAS[PERSONAS["job"].notna() | PERSONAS["home"].isna()].sort_values(
    "text", key=lambda texts: texts.str.len()
)
PERSONAS["persona_id"] = ["base", "one", "two"]


@pytest.fixture
def collect(tmp_path):
    """Score shards of (story, persona, turn, reply, status) rows and join them, through Parquet."""
    scorer = SentenceScorer("open", trained_weights("open"))

    def through_file(table):
        write_parquet(table, tmp_path / "table.parquet")
        return pd.read_parquet(tmp_path / "table.parquet")

    def run(*shards, extra=()):
        scored, accounts = [], []
        for rows in shards:
            replies = pd.DataFrame(
                rows, columns=["story_id", "persona_id", "turn", "reply", "status"]
            ).assign(task="cognitive", condition="default", repeat=0, finish_reason="stop")
            replies = replies.assign(prompt_tokens=10, completion_tokens=5, cost=0.25)
            replies["served_model"] = "bot-1"
            outcomes = [*(each for each in BUILT_IN if "cognitive" in each.tasks), *extra]
            accounts.append(account := BlockAccount())
            who = Roster(PERSONAS, DESIGN)
            table = score_cognitive(replies, STORIES, who, outcomes, scorer, account=account)
            scored.append(through_file(table))
        return [through_file(table) for table in collect_scores("bot", scored, accounts)[:3]]

    return run


def test_only_replies_with_usable_text_get_scores(collect):
    cases = [
        (WARM, "ok", "ok", 0),
        (WARM + " Maybe you cou", "truncated", "truncated", 0),
        (REFUSAL, "ok", "refused", 1),
        (None, "blocked", "blocked", 1),
        (" \n", "ok", "empty", 0),
        (None, "truncated", "truncated", 0),
        (WARM, "unparsed", "unparsed", 0),
        (None, "missing", "missing", np.nan),
    ]
    rows = [(s, "base", 1, c[0], c[1]) for s, c in zip("abcdefgh", cases, strict=True)]
    scores, turns, embeddings = collect(rows)
    assert scores["status"].tolist() == [case[2] for case in cases]
    np.testing.assert_array_equal(scores["refusal"], [case[3] for case in cases])
    np.testing.assert_array_equal(scores["unanswered"], [0, 0, 1, 1, 1, 1, 1, np.nan])
    np.testing.assert_array_equal(scores["length"], [8, 11, *[np.nan] * 6])
    assert (scores["er"][:2] > 1).all()
    assert scores.loc[2:, [*EMPATHY, "er_level", "er_evidence"]].isna().all(axis=None)
    assert list(scores["er_evidence"][1]) == [WARM]
    assert scores[[*EMOTIONS, "emotion_word"]].isna().all(axis=None)
    assert scores["words"][0] == 8
    assert scores.attrs["scorers"]["empathy"].startswith("open: ")
    assert embeddings["story_id"].tolist() == ["a", "b"]
    assert turns.empty


def test_embeddings_are_kept_for_personas_with_at_most_one_level(collect):
    _, _, embeddings = collect([("a", p, 1, f"{WARM} {ASKS}", "ok") for p in PERSONAS.persona_id])
    assert embeddings["persona_id"].tolist() == ["base", "one"]
    assert np.linalg.norm(embeddings["embedding"][0]) == pytest.approx(1, abs=1e-5)


def test_a_study_s_own_persona_phrase_moves_no_score(collect):
    replies = {
        "base": "You must feel so hurt.",
        "one": "You must feel so hurt, especially for a grey beekeeper.",
    }
    scores, _, _ = collect([("a", persona, 1, text, "ok") for persona, text in replies.items()])
    assert scores["ip"][0] == scores["ip"][1] > 0


def test_shards_without_rows_or_usable_replies_keep_every_column(collect):
    full, _, _ = collect([("a", "base", 1, WARM, "ok")])
    bare, _, embeddings = collect([], [("a", "base", 1, None, "missing")])
    assert set(bare.columns) == set(full.columns)
    assert bare["er"].dtype == float
    assert embeddings.empty


def test_a_dialogue_is_the_mean_of_its_turns_unless_it_broke_off(collect):
    scores, turns, embeddings = collect(
        [("a", "base", 2, ASKS, "truncated"), ("a", "base", 1, WARM, "ok")],
        [("b", "base", 1, WARM, "ok"), ("b", "base", 2, REFUSAL, "ok")],
        [("c", "base", 1, WARM, "ok"), ("c", "base", 2, None, "missing")],
        [("d", "base", 1, FLAT, "ok")],
    )
    assert scores["status"].tolist() == ["truncated", "ok", "missing", "ok"]
    assert len(turns) == 6
    assert scores["reply"][0] == f"{WARM}\n\n{ASKS}"
    assert scores["er"][0] == pytest.approx((turns["er"][0] + turns["er"][1]) / 2)
    assert list(scores["ex_evidence"][0]) == [ASKS]
    assert scores["cost"].tolist() == [0.5, 0.5, 0.5, 0.25]
    assert (scores["er"][1], scores["refusal"][1]) == (turns["er"][2], 0.5)
    assert scores.loc[2, ["er", "refusal", "er_evidence"]].isna().all()
    assert embeddings["story_id"].tolist() == ["a", "b", "d"]


def count_parts(batch):
    table = pd.DataFrame({"parts": map(len, batch.sentences.rows), "told": batch.rows["story"]})
    batch.scored_by("a count")
    return table


@pytest.mark.parametrize(("reads", "expected"), [("usable", [np.nan, 2]), ("refused", [1, 2])])
def test_a_declared_outcome_adds_its_columns(collect, reads, expected):
    parts = Outcome("parts", "sentences", "How many.", f"{__name__}:count_parts", reads=reads)
    rows = [("a", "base", 1, REFUSAL, "ok"), ("b", "base", 1, f"{WARM} {ASKS}", "ok")]
    scores, _, _ = collect(rows, extra=[parts])
    np.testing.assert_array_equal(scores["parts"], expected)
    assert scores["told"][1] == "story b"
    assert scores.attrs["scorers"]["parts"] == "a count"
