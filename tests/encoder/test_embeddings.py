"""Our way of running the encoder, against the reference implementation."""

import numpy as np
import pytest

from empathy_audit.downloads.hub import ENCODER, model_folder
from empathy_audit.encoder.embeddings import embed
from empathy_audit.encoder.onnx_layers import onnx_graph, onnx_layers
from empathy_audit.encoder.running import mean_pool
from empathy_audit.encoder.torch_layers import torch_layers
from empathy_audit.encoder.weights import input_states, pretrained_layers, tokenize

TEXTS = ["I missed the bus.", "She sold the car.", "", "Café déjà vu 🙂", "very long " * 200]


@pytest.fixture(autouse=True)
def fresh_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EMPATHY_AUDIT_CACHE", str(tmp_path))


@pytest.fixture(scope="module")
def reference():
    from transformers import AutoModel, AutoTokenizer

    folder = model_folder(ENCODER)
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    rows = []
    for text in TEXTS:
        tokens = tokenizer(text, truncation=True, max_length=256, return_tensors="pt")
        rows.append(model(**tokens).last_hidden_state[0].mean(0).detach().numpy())
    return np.array(rows) / np.linalg.norm(rows, axis=1, keepdims=True)


def test_full_precision_equals_transformers(reference):
    np.testing.assert_allclose(embed(TEXTS), reference, atol=1e-5)


def test_the_layers_that_a_gpu_runs_equal_transformers(reference):
    states = input_states(np.array(tokenize(TEXTS[:2])))
    vectors = mean_pool(torch_layers(pretrained_layers(), "cpu")(states))
    np.testing.assert_allclose(vectors, reference[:2], atol=1e-5)


def test_eight_bits_are_close_and_never_stand_in_for_full_precision(reference):
    assert ((embed(TEXTS, fast=True) * reference).sum(axis=1) > 0.975).all()
    np.testing.assert_allclose(embed(TEXTS[:1]), reference[:1], atol=1e-5)


def test_eight_bits_do_not_depend_on_the_batch():
    layers = onnx_layers(onnx_graph(pretrained_layers(), int8=True))
    states = input_states(np.random.default_rng(0).integers(1000, 9000, (7, 13)))
    singly = np.concatenate([layers(states[[row]]) for row in range(7)])
    np.testing.assert_allclose(layers(states), singly, atol=1e-5)


def test_no_texts_and_broken_unicode():
    assert embed([]).shape == (0, 384)
    assert np.isfinite(embed(["half an emoji \ud83d"])).all()
