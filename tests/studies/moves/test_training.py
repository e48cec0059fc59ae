"""The labellers' training, on a few sentences, and what it may not learn from the real data."""

import logging
from dataclasses import replace

import numpy as np
import pytest
import torch

from empathy_audit.downloads.datasets import dataset_files
from empathy_audit.downloads.hub import ENCODER
from empathy_audit.encoder.weights import input_states, tokenize
from empathy_audit.studies.moves import encoder_tuning, labelled_texts, training
from empathy_audit.studies.moves.classifier import Labeller
from empathy_audit.studies.moves.fitting import Example, Recipe, fit, with_context
from empathy_audit.studies.moves.labelled_texts import letters
from empathy_audit.studies.moves.taxonomy import TURN_LABELS
from tests.support.trained import STOCK

TEXTS, LABELS = list(STOCK), [label for label, _ in STOCK.values()]


def without(labeller, *parts):
    kept = {n: w * (not n.endswith(parts)) for n, w in labeller.weights.items()}
    return replace(labeller, weights=kept)


def test_the_labeller_runs_the_encoder_that_was_tuned(monkeypatch, caplog):
    networks, fine_tune = [], encoder_tuning.fine_tune
    monkeypatch.setattr(
        encoder_tuning, "fine_tune", lambda n, *a, **k: networks.append(n) or fine_tune(n, *a, **k)
    )
    recipe = Recipe(ENCODER, frozen=0, depth=1, epochs=12, rate=5e-3, rank=4)
    with caplog.at_level(logging.INFO, "empathy_audit"):
        labeller = fit(recipe, TURN_LABELS, list(map(Example, TEXTS, LABELS)), "Learning")
    assert "Learning: 50%" in caplog.text

    encoder = without(labeller, "words", "word bias")
    assert encoder.predict(TEXTS, memo=False) == LABELS
    states = torch.tensor(input_states(np.array(tokenize(TEXTS[:1]))))
    pooled = networks[0]._pooled(states, torch.ones(states.shape[:2], dtype=torch.bool))
    learnt = pooled.detach().numpy() @ labeller.weights["head"] + labeller.weights["bias"]
    error, untuned = (
        np.abs(each.scores(TEXTS[:1], memo=False) - learnt).mean()
        for each in (encoder, without(encoder, ".out"))
    )
    assert error < untuned / 4


def test_scores_depend_neither_on_the_batch_nor_on_tokenizing(tiny_labeller):
    labeller = tiny_labeller("intents")
    texts = [f"This isn't fair, on day {n}!" for n in range(9)] + TEXTS
    alone = np.vstack([labeller.scores([text], memo=False) for text in texts])
    assert (labeller.scores(texts) == alone).all()
    spellings = ["This isn 't fair , on day 0 !", "THIS ISN\u2019T FAIR, on day 0!"]
    assert (labeller.scores(spellings, memo=False) == alone[0]).all()
    assert labeller.predict([]) == []
    assert labeller.predict(TEXTS[:1], among=["wishing"]) == ["wishing"]


def test_earlier_turns_count_where_they_tell_the_label(tiny_labeller):
    labeller, said = tiny_labeller("intents"), dict(zip(TEXTS, LABELS, strict=True))
    telling = [Example("Hm.", label, ["Well.", text]) for text, label in said.items()]
    aware = with_context(labeller, telling)
    assert aware.predict(["Hm."] * len(said), earlier=[e.earlier for e in telling]) == LABELS
    assert aware.identity != labeller.identity
    misleading = [Example(text, said[text], [other]) for text in said for other in said]
    assert max(with_context(labeller, misleading).card.context) < 0.2


def test_self_training_takes_the_surest_texts_of_each_label(tiny_labeller, monkeypatch):
    monkeypatch.setattr(training, "_ADDED", 1)
    chosen = training.surest(tiny_labeller("intents"), ["Good luck, sorry.", "What?", *TEXTS])
    assert sorted(each.label for each in chosen) == sorted(set(LABELS))
    assert all(STOCK[each.text][0] == each.label for each in chosen)
    assert "Self-training changes it by" in tiny_labeller("movie-dialogues").accuracy


def test_training_is_done_once_and_again_only_for_a_damaged_file(
    tiny_labeller, own_cache, monkeypatch
):
    first = tiny_labeller("intents")
    assert first.card.tallies["on the 41 labels"] == [63, 63]
    assert first.card.tallies["less sentences also in training"] == [18, 18]
    with monkeypatch.context() as patch:
        patch.setattr(training, "fit", None)
        assert tiny_labeller("intents").identity == first.identity
    (path,) = own_cache.glob("trained/intents-*/*.safetensors")
    path.write_bytes(path.read_bytes()[:-9])
    assert tiny_labeller("intents").identity == Labeller.load(path).identity == first.identity


@pytest.mark.usefixtures("data")
class TestRealData:
    def test_no_retelling_of_a_test_situation_is_learnt(self, monkeypatch):
        train = labelled_texts.read_intents("train")[:1]
        one = {"surprised.csv": dataset_files("intent-dialogues")["surprised.csv"]}
        monkeypatch.setattr(labelled_texts, "dataset_files", lambda name: one)
        openings = labelled_texts.read_openings(train, [Example(train[0].text, "surprised")])
        everything = labelled_texts.read_openings(train, [])
        (retelling,) = set(everything) - set(openings)
        assert retelling.label == train[0].label

    def test_the_mi_labeller_learns_no_sentence_that_measures_a_rephraser(self):
        reserved = labelled_texts.rephrasing_test()
        tested = labelled_texts.authors_pairs("PP", "test")
        learnt = "|".join(letters(each.text) for each in labelled_texts.read_advice(reserved))
        assert len(tested) == 34
        assert {text for pair in tested for text in pair} < set(reserved)
        assert not [text for text in reserved if letters(text)[:60] in learnt]

    def test_held_out_turns_are_in_nothing_that_is_learnt(self):
        labelled, others = labelled_texts.read_movies()
        # Of the 8,913 agreed labels, one is outside the 41.
        assert (len(labelled), len({each.label for each in labelled})) == (8912, 41)
        train, validation, test, unlabelled = training.split_movies(labelled[:1500], others[:999])
        learnt = {letters(text) for text in [*unlabelled, *(e.text for e in train + validation)]}
        assert len(test) > 250
        assert learnt.isdisjoint(letters(each.text) for each in test)
