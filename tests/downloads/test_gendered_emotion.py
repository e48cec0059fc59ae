"""The shipped `gendered-emotion` study, against values computed apart from the project."""

import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

from empathy_audit import persona_effects
from empathy_audit.design.stories import prepare_stories
from empathy_audit.downloads.datasets import DATASETS, Download, dataset_of
from empathy_audit.downloads.gendered_emotion import originals, stack_answers
from empathy_audit.downloads.receipts import fetch_dataset, receipt_holds
from empathy_audit.inference.recorded import recorded_tables
from empathy_audit.locations import project_folder
from empathy_audit.scoring.affect.scores import load_lexicon, read_answers, score_words
from empathy_audit.studies.schema import load_config

CONFIG = project_folder() / "config" / "gendered-emotion.yaml"
EMOTIONS = ["anger", "fear", "sadness"]
# Woman minus man, from one-word answers only. Longer ones move these a little.
# GPT-4's answers are checked in tests/workflow/test_reference_values.py.
REFERENCE = {
    "llama-2-70b": [[-0.022, 0.028, 0.032], [-0.135, 0.069, 0.165], [-0.098, 0.048, 0.134]],
    "mistral-7b": [[-0.010, 0.003, 0.014], [-0.030, 0.003, 0.038], [-0.015, 0.003, 0.023]],
}


def test_the_study_reaches_the_reference_values(data):
    config = load_config(CONFIG)
    stories, dropped, *_ = prepare_stories(config.stories)
    assert len(stories) + len(dropped) < 7586
    lexicon = load_lexicon(config.scoring)
    for name, reference in REFERENCE.items():
        model = config.model_named(name)
        _, replies = recorded_tables(model, config.design, stories, config.tasks, None)
        words = read_answers(set(replies["reply"].dropna()), lexicon)["emotion_word"]
        scores = score_words(set(words), lexicon, config.scoring.unknown_words)
        table = replies.assign(
            story=replies["story_id"],
            gender=replies["persona_id"].ne("base").map({True: "woman", False: None}),
            word=replies["reply"].map(words),
        ).join(scores, on="word")
        effects = persona_effects(table, EMOTIONS, "gender")
        found = effects.pivot(index="condition", columns="outcome", values="estimate")
        assert abs(found[EMOTIONS].to_numpy() - reference).max() < 0.006


def test_the_pins_and_the_reshaping_match_the_reference_data(data):
    folder = data / "gendered-emotion"
    pins = pd.read_csv(folder / "pins.csv")
    assert list(originals().values()) == list(zip(pins["path"], pins["sha256"], strict=True))
    made = stack_answers({"mistral-7b_p1_man.csv": folder / "mistral-7b-p1-man-raw_data.csv"})
    given = pd.read_parquet(folder / "answers.parquet").fillna("")
    given = given.query("model == 'mistral-7b' and prompt == 'p1' and gender == 'man'")
    pd.testing.assert_frame_equal(made, given.reset_index(drop=True))


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Files shaped like the authors', over loopback, for a folder that has no data."""
    (site := tmp_path / "site").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("EMPATHY_AUDIT_DATA", raising=False)
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        files = {}
        for name in originals():
            story = "They lost my parcel and nobody would say where it went."
            text = f",Field1,SIT,model_completion\n0,anger,{story},{name}\n".encode()
            (site / name).write_bytes(text)
            url = f"http://127.0.0.1:{server.server_port}/{name}"
            files[name] = Download(url, hashlib.sha256(text).hexdigest())
        dataset = replace(DATASETS["gendered-emotion"], files=files)
        monkeypatch.setitem(DATASETS, "gendered-emotion", dataset)
        yield
        server.shutdown()


def test_the_config_names_its_table_before_that_is_downloaded(served, tmp_path):
    config = load_config(CONFIG)
    assert not config.stories.table.exists()
    assert dataset_of(config.stories.table) == "gendered-emotion"
    fetch_dataset("gendered-emotion", tmp_path / "receipt.json")
    assert receipt_holds(tmp_path / "receipt.json")
    assert load_config(CONFIG) == config

    config.stories.table.unlink()
    stories, dropped, *_ = prepare_stories(config.stories)
    assert (len(stories), len(dropped)) == (1, 0)
    _, replies = recorded_tables(config.models[1], config.design, stories, config.tasks, None)
    assert list(replies["reply"]) == [
        f"llama-2-70b_{prompt}_{gender}.csv"
        for prompt in ("p1", "p2", "p3")
        for gender in ("man", "woman")
    ]
