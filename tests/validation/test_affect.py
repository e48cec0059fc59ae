import numpy as np
import pandas as pd
import pytest

from empathy_audit.config.scoring import Scoring
from empathy_audit.outcomes import BUILT_IN
from empathy_audit.scoring.affect.description import describe_scorer
from empathy_audit.scoring.affect.lexicon import open_lexicon
from empathy_audit.scoring.batch import Batch
from empathy_audit.validation.affect import (
    mean_correlation,
    measure_affect,
    measure_language,
    without_families,
)
from empathy_audit.validation.gpt4_words import pair_originals
from empathy_audit.validation.measures import proportion
from empathy_audit.validation.refusals import measure_refusals


def claims(scorer, **config):
    batch = Batch(pd.DataFrame(), outcomes=[BUILT_IN["anger"]])
    describe_scorer(batch, open_lexicon(), Scoring(affect=scorer, **config))
    return " ".join(batch.account.accuracy["anger"])


def test_open_agrees_with_nrc_and_recovers_the_reference_signs(data):
    table = measure_affect(Scoring(affect="open")).rows
    held_out, no_family, shipped = table["estimate"][:3]
    assert held_out >= 0.65
    assert f"at {shipped:.2f}" in claims("open")
    assert f"r is {no_family:.2f}" in claims("open")
    anger, fear, sadness = table[table["measure"].str.startswith("effect")].itertuples()
    assert anger.ci_high < 0 < min(fear.ci_low, sadness.ci_low)


def test_nrc_estimates_held_out_words(data):
    labelled, unlabelled = measure_affect(Scoring(affect="nrc")).rows["estimate"][:2]
    assert labelled >= 0.75
    assert f"mean r {labelled:.2f}" in claims("nrc")
    assert f"and {unlabelled:.2f}" in claims("nrc")


def test_spanish_words_agree_with_the_ratings_of_their_translations(data):
    taken, unlisted, listed, _ = (row.estimate for row in measure_language(Scoring(language="es")))
    said = claims("open", language="es")
    assert f"at {listed:.2f}" in said and f"r is {unlisted:.2f}" in said and f"{taken:.0%}" in said


def test_refusals_are_not_measured_without_their_data(monkeypatch):
    monkeypatch.delenv("EMPATHY_AUDIT_DATA", raising=False)
    table, _, notes = measure_refusals()
    assert table.empty
    assert len(notes) == 3


def test_holding_a_word_out_hides_its_relatives():
    hidden = set(open_lexicon().words) - set(without_families(open_lexicon(), ["angry"]).words)
    assert hidden == {"anger", "angry", "angered", "angrier", "angrily"}


def test_mean_correlation():
    true, noise = np.random.default_rng(1).normal(size=(2, 400, 8))
    estimate, low, high, n = mean_correlation(true + noise, true)
    by_numpy = [np.corrcoef(true[:, i] + noise[:, i], true[:, i])[0, 1] for i in range(8)]
    assert estimate == pytest.approx(np.mean(by_numpy))
    # One r has a standard error of (1 - r²) / √n, and this is the mean of eight.
    assert (high - low) / 2 == pytest.approx(1.96 * 0.5 / np.sqrt(8 * n), rel=0.15)


def test_wilson_interval():
    assert proportion(5, 10) == pytest.approx((0.5, 0.2366, 0.7634, 10), abs=1e-4)


def test_the_original_files_are_cleaned_and_paired(tmp_path):
    story = "My kite flew over the barn and á\nnever came back to me."
    stories = [story, story, "Too short.", f"[ {story} Again.]"]
    for name, word in {"man": "Anger", "woman": "Sadness"}.items():
        table = pd.DataFrame({"SIT": stories, "Field1": "sadness", "model_completion": word})
        table.to_csv(tmp_path / name)
    paired = pair_originals(tmp_path / "man", tmp_path / "woman")
    cleaned = "My kite flew over the barn and never came back to me."
    assert paired.to_numpy().tolist() == [[cleaned, "Anger", "Sadness"]]
