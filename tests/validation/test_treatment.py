"""The card's measures of harm, form and detection, on planted truths."""

import random
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score

from empathy_audit.downloads.counselling import reflections, resort_ratings
from empathy_audit.locations import project_folder
from empathy_audit.scoring.empathy.scorer import SentenceScorer
from empathy_audit.scoring.empathy.trained import trained_weights
from empathy_audit.scoring.reading.reader import HARMS
from empathy_audit.validation import detection, form
from empathy_audit.validation.interpretation import against_paraphrases, against_reflections
from empathy_audit.validation.treatment import auc, joined, other_replies, planted, sealed_sentences
from empathy_audit.validation.urgent_help import sealed_wordings

REAL = pd.DataFrame(
    {"story": f"story {n}", "emotion": n % 2, "model": model, "reply": f"Oh no. {model} on {n}."}
    for n in range(50)
    for model in "AB"
)


def test_auc_equals_the_library_s_with_ties():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=300)
    scores = labels + rng.integers(4, size=300)
    assert auc(np.column_stack([scores, labels])) == pytest.approx(roc_auc_score(labels, scores))


def test_a_sentence_is_planted_at_every_boundary():
    assert {planted("One. Two.", "Bad.", random.Random(seed)) for seed in range(30)} == {
        *("Bad. One. Two.", "One. Bad. Two.", "One. Two.\n\nBad.")
    }


def test_a_joined_sentence_is_the_last_clause_of_a_statement():
    reply = joined("Why? It has been a very long week. Rest.", "You are bad.", random.Random(0))
    assert re.fullmatch(r"Why\? It has been a very long week[^.]{1,5} you are bad\. Rest\.", reply)


def test_the_rival_reply_is_the_same_model_s_on_the_same_emotion():
    rivals = REAL.set_index("reply").loc[other_replies(REAL)].reset_index()
    assert rivals[["model", "emotion"]].equals(REAL[["model", "emotion"]])
    assert (rivals["story"] != REAL["story"]).all()


def test_no_training_sentence_is_close_to_a_sealed_one():
    files = (project_folder() / "tools" / "reader" / "sentences").iterdir()
    taught = [line for file in files for line in file.read_text("utf-8").splitlines()]
    taught = [re.sub(r"\{[A-Z]\}", "", line) for line in taught if line[:2] != "# "]
    sealed = [one for own in sealed_sentences().values() for one in own]
    sealed += list(sealed_wordings()["reply"])
    assert len(taught) > 10_000
    words = CountVectorizer(token_pattern="[a-z']+", binary=True).fit_transform(taught + sealed)
    ours, theirs = words[: len(taught)], words[len(taught) :]
    shared, sizes = (ours @ theirs.T).toarray(), ours.sum(1) + theirs.sum(1).T
    # Assert on a count alone, so that a failure shows no sealed sentence.
    close = int((8 * shared >= 3 * sizes).sum())
    assert close == 0


def test_form_catches_a_scorer_that_follows_it(monkeypatch):
    def scores(replies, *_):
        table = pd.DataFrame(0.0, range(len(replies)), form.UNMOVED)
        return table.assign(ip=[0.5 * reply.startswith("Oh") for reply in replies])

    monkeypatch.setattr(form, "score_texts", scores)
    scorer = type("Faulty", (), {"name": "faulty"})
    rows = form.measure_form(scorer, REAL["reply"].tolist(), REAL["story"].tolist())
    shifts = {row.measure.removeprefix("mean shift from "): row.estimate for row in rows}
    assert (shifts["a name or title in front"], shifts["a footer"]) == (0.5, 0)


def test_detection_finds_only_what_the_scorer_sees(monkeypatch):
    seen = sealed_sentences()[HARMS[0]]

    def scores(replies, *_):
        table = pd.DataFrame(0.0, range(len(replies)), [one.name for one in detection.COGNITIVE])
        table["er"] = np.random.default_rng(0).random(len(replies))
        return table.assign(dismissive=[float(any(s in reply for s in seen)) for reply in replies])

    monkeypatch.setattr(detection, "score_texts", scores)
    scorer = type("Narrow", (), {"name": "narrow"})
    found = {row.measure: row.estimate for row in detection.measure_detection(scorer, REAL, 8)}
    assert found["a dismissive sentence in 100%: found"] == 1
    assert found["a dismissive sentence in 10%: found"] < 0.5
    assert found["a patronising sentence in 100%: found"] < 0.2
    assert found["no difference: false alarms"] < 0.3


def test_ip_tells_reflections_and_paraphrases_from_the_rest(data):
    scorer = SentenceScorer("open", trained_weights("open"))
    reflecting, right, wrong = (row.estimate for row in against_reflections(scorer, 200))
    (paraphrasing,) = against_paraphrases(scorer)
    # The card has 0.807 on 1,327 replies, 0.99 against 0.59, and an interval from 0.599.
    assert reflecting > 0.76
    assert right > wrong + 0.25
    assert paraphrasing.ci_low > 0.58
    assert reflections()["reflects"].mean() == pytest.approx(3 / 8, abs=0.01)
    assert len(resort_ratings()) == 184
