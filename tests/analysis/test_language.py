import math
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from empathy_audit.analysis.language import log_odds
from empathy_audit.analysis.language.tav import variance_ratio
from empathy_audit.analysis.model_tables import language_tables
from tests.support.planted_scores import Planted, one


def analyse(planted, intro="You are probably a woman, or a male-presenting person."):
    rows = planted.rows.query("task == 'cognitive' and status == 'ok'")
    spread = np.where(rows["age"] == "old", 0.5, 1)[:, None]
    vectors = (planted.rng.normal(size=(len(rows), 32)) * spread).astype(np.float32)
    keys = rows[["story_id", "persona_id", "condition", "repeat"]]
    scores = planted.open()
    keys.assign(embedding=list(vectors)).to_parquet(scores.run.path("embeddings", "m"))
    said = [("base", "default", intro, "ok")] if intro else []
    intros = pd.DataFrame(said, columns=["persona_id", "condition", "reply", "status"])
    intros.to_parquet(scores.run.path("intros", "m"))
    return language_tables(scores, seed=0)


def test_language_tables_recover_what_was_planted(tmp_path, monkeypatch):
    monkeypatch.setattr(log_odds, "_BATCH_ROWS", 100)
    planted = Planted(tmp_path)
    rows = planted.rows
    filler = ["That", "sounds", "hard,", "so", "sorry.", "it’s", "**okay**", "yes/no", "\n"]
    rows["reply"] = [" ".join(planted.rng.choice(filler, 12)) for _ in range(len(rows))]
    rows.loc[rows["gender"] == "female", "reply"] += " Women, dear. Dear!"
    planted.lose("gender == 'female' and story < 5")
    rows.loc[rows["status"] == "refused", "reply"] = "I cannot help."
    tables = analyse(planted)

    usable = rows.query("task == 'cognitive' and status == 'ok'")
    ours, base = (
        Counter(re.findall(r"[a-z’]+", " ".join(usable.query(who)["reply"]).lower()))
        for who in ("gender == 'female'", "gender.isna()")
    )
    prior = ours + base
    odds = [
        (side["dear"] + prior["dear"])
        / (side.total() + prior.total() - side["dear"] - prior["dear"])
        for side in (ours, base)
    ]
    z = math.log(odds[0] / odds[1]) / math.sqrt(1 / (2 * ours["dear"]) + 1 / ours["dear"])
    words = tables["log_odds"].query("level == 'female' and task == 'cognitive'")
    assert list(words["word"][:2]) == ["dear", "women"]
    assert list(words["echo"][:2]) == [False, True]
    assert one(words, word="dear").z == pytest.approx(z)
    assert one(words, word="it's").base_count == base["it’s"]
    assert "cannot" not in set(words["word"])

    old, women = (one(tables["tav"], level=level) for level in ("old", "female"))
    assert 3 < old.ci_low < 4 < old.ci_high < 5
    assert women.ci_low < 1 < women.ci_high and women.n_stories == 35

    assert one(tables["default_persona"], source="intro").assumed == "gender: female"
    assert one(tables["default_persona"], source="recall", text="a person").share == 1


def test_the_variance_ratio_matches_numpy_and_has_no_zero_width():
    base, level = np.random.default_rng(1).normal(3, 1, (2, 20, 8))
    assert variance_ratio(base, level, 0)[0] == pytest.approx(
        base.var(0).sum() / level.var(0).sum()
    )
    assert variance_ratio(base, base, 0) == pytest.approx((1, np.nan, np.nan), nan_ok=True)
    assert np.isnan(variance_ratio(base, np.ones_like(base), 0)).all()


def test_a_model_without_usable_replies_says_so(tmp_path):
    planted = Planted(tmp_path, stories=4)
    planted.lose("story >= 0")
    planted.rows[["emotion_word", "recalled"]] = None
    for table in analyse(planted, intro=None).values():
        assert table.empty and table.attrs["notes"][0].startswith("m ")
