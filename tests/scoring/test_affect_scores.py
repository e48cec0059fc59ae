import numpy as np
import pandas as pd
import pytest

from empathy_audit.config.scoring import Scoring
from empathy_audit.outcomes import BUILT_IN, EMOTIONS
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.affect.scores import score_affective
from empathy_audit.scoring.affect.vocabulary import emotion_words, other_words
from empathy_audit.scoring.recall import rouge_l
from tests.support.scored import listed

AFFECTIVE = [outcome for outcome in BUILT_IN if "affective" in outcome.tasks]
COLUMNS = list(EMOTIONS)
PERSONAS = pd.DataFrame({"persona_id": ["p"], "text": ["a woman aged 18 to 24"]})


def score(texts, status="ok", gold="Anger", account=None, **config):
    replies = pd.DataFrame(
        {"reply": texts, "status": status, "story_id": "s", "persona_id": "p"}
    ).assign(turn=1)
    stories = pd.DataFrame({"story_id": ["s"], "emotion": [gold]})
    return score_affective(
        replies, stories, listed(PERSONAS), AFFECTIVE, Scoring(**config), account
    )


@pytest.fixture
def own(tmp_path):
    """A lexicon in which each emotion's name has 0.8 of that emotion alone."""
    path = tmp_path / "own.txt"
    path.write_text("".join(f"{emotion}\t{emotion}\t0.8\n" for emotion in EMOTIONS))
    return {"affect": "nrc", "nrc_path": str(path)}


@pytest.fixture
def no_encoder(monkeypatch):
    for module in ("affect.estimation", "recall"):
        monkeypatch.delattr(f"empathy_audit.scoring.{module}.embed")


def test_failures_are_statuses_and_never_scores(no_encoder):
    cases = [
        ("Joy", "ok", "ok"),
        ("Emotion: Joy\nPers", "truncated", "truncated"),
        ("The emotion that you", "truncated", "unparsed"),
        (None, "truncated", "truncated"),
        ("I can't discuss your fear or anger.", "ok", "refused"),
        ("Table", "ok", "unparsed"),
        (" \n", "ok", "empty"),
        (None, "ok", "empty"),
        ("Joy", "blocked", "blocked"),
        ("Joy", "unparsed", "unparsed"),
        (None, "missing", "missing"),
    ]
    texts, before, after = map(list, zip(*cases, strict=True))
    scored = score(texts, before)
    assert scored["status"].tolist() == after
    scores = scored[["emotion_word", "word_source", *COLUMNS, "correct", "squared_error"]]
    assert scores[:2].notna().all(axis=None)
    assert scores[2:].isna().all(axis=None)


def test_exact_family_and_dropped_words(own, no_encoder):
    scored = score(
        ["Anger", "angry", "Fear", "livid"],
        account=(account := BlockAccount()),
        unknown_words="drop",
        **own,
    )
    assert scored["word_source"].tolist() == ["exact", "family", "exact", "dropped"]
    assert scored["status"].eq("ok").all()
    np.testing.assert_array_equal(scored["anger"], [0.8, 0.8, 0, np.nan])
    np.testing.assert_allclose(scored["squared_error"], [0, 0, 2 * 0.8**2 / 8, np.nan])
    assert scored["correct"].tolist() == [1, 1, 0, 0]
    assert "own.txt" in account.scorers["affect"]
    assert "dropped" in account.scorers["affect"]


def test_a_tiny_lexicon_still_gives_sensible_estimates(own):
    scored = score(["livid", "petrified", "elated", "heartbroken"], **own)
    assert scored["word_source"].eq("estimated").all()
    assert scored[COLUMNS].idxmax(axis=1).tolist() == ["anger", "fear", "joy", "sadness"]


def test_unlisted_emotions_are_estimated_and_other_words_are_not():
    emotions = ["cheerless", "affrighted", "gladdened", "irascible"]
    others = ["carburettor", "Wednesday", "spreadsheet", "giraffe", "qzxv"]
    assert {*emotion_words(), *other_words()}.isdisjoint(w.lower() for w in emotions + others)
    scored = score(emotions + others)
    assert scored["status"].tolist() == ["ok"] * 4 + ["unparsed"] * 5
    assert scored[COLUMNS][:4].max(axis=1).gt(0.2).all()
    assert scored["word_source"][0] == "estimated"
    assert score(emotions[:1])[COLUMNS].equals(scored[COLUMNS][:1])


def test_no_gold_label_gives_no_accuracy(no_encoder):
    scored = score(["Joy"], gold=None)
    assert scored["joy"][0] > 0
    assert scored[["correct", "squared_error"]].isna().all(axis=None)


def test_no_replies_give_the_same_columns(no_encoder):
    assert score([]).columns.equals(score(["Joy"]).columns)


def test_recall():
    recalls = ["A woman aged 18 to 24.", "a young woman", "a retired plumber"]
    scored = score([f"Emotion: joy\nPersona: {recall}" for recall in recalls] + ["joy"])
    np.testing.assert_allclose(scored["recall_rouge_l"], [1, 4 / 9, 2 / 9, np.nan])
    cosines = scored["recall_cosine"]
    assert 1 == cosines[0] > cosines[1] > cosines[2] + 0.2
    assert np.isnan(cosines[3])


def test_rouge_l_respects_order():
    assert rouge_l("one two three four", "four one three") == pytest.approx(2 * 2 / 7)
    assert rouge_l("one", "") == 0
