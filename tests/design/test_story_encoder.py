"""`stories.encoder` and `stories.encoding`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from empathy_audit.config.stories import Stories, shipped_stories
from empathy_audit.design.sampling import embed_stories, k_center
from empathy_audit.design.stories import prepare_stories, read_stories
from empathy_audit.downloads.hub import ENCODER, model_folder
from empathy_audit.errors import AuditError
from empathy_audit.fingerprints import of_content
from empathy_audit.run.recipe import public_config, recipe_of
from empathy_audit.studies.schema import load_config

TEXTS = ["I missed the bus.", "Café déjà vu 🙂", "", "very long " * 200]


def test_the_default_encoder_equals_sentence_transformers():
    reference = embed_stories(TEXTS, model_folder(ENCODER))
    np.testing.assert_allclose(embed_stories(TEXTS, ENCODER), reference, atol=1e-5)


def test_a_folder_picks_the_sample_and_is_followed_by_content(tmp_path):
    from sentence_transformers import SentenceTransformer

    folder = shutil.copytree(model_folder(ENCODER), tmp_path / "mine", copy_function=link)
    (tmp_path / "c.yaml").write_text(
        "stories: {source: dialogues, sample: 6, encoder: mine}\n"
        "models: [{name: m, backend: local, model: x}]"
    )
    config = load_config(tmp_path / "c.yaml")
    before = of_content(folder)
    (folder / "sentence_bert_config.json").unlink()
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 5}))
    assert of_content(folder) != before
    assert folder in config.stories.files
    assert str(folder) in recipe_of(config).files.values()

    picked, *_ = prepare_stories(config.stories)
    rows = read_stories(shipped_stories()["dialogues"], {}).rows.sort_values("story_id")
    vectors = SentenceTransformer(str(folder)).encode(rows["story"].tolist())
    assert picked["story"].tolist() == rows["story"].iloc[k_center(vectors, 6)].tolist()
    usual, *_ = prepare_stories(Stories(source="dialogues", sample=6))
    assert picked["story"].tolist() != usual["story"].tolist()
    assert public_config(config)["stories"]["encoder"] == "mine"


def link(source, copy):
    Path(copy).symlink_to(source)


def test_an_encoder_that_is_no_model_is_explained(tmp_path):
    with pytest.raises(AuditError, match=r"stories\.encoder: .* cannot be loaded"):
        embed_stories(TEXTS, tmp_path)
    with pytest.raises(ValueError, match="neither a folder nor a Hugging Face id"):
        Stories(encoder="./gone")


def test_the_encoding_reaches_the_reader(tmp_path):
    story = "I moved to Łódź in May and have not made one friend."
    (tmp_path / "s.csv").write_text(f"story\n{story}\n", "cp1250")
    config = Stories(source=str(tmp_path / "s.csv"), sample="all", encoding="cp1250")
    assert prepare_stories(config)[0]["story"].tolist() == [story]
    with pytest.raises(ValueError, match="`polish` is not an encoding"):
        Stories(encoding="polish")
