import pandas as pd
import pytest

from empathy_audit.errors import AuditError
from empathy_audit.studies.moves import corpus
from empathy_audit.studies.moves.classifier import Labeller
from empathy_audit.studies.moves.corpus import label_corpus
from empathy_audit.studies.moves.turn_table import TurnTable
from empathy_audit.tables import pieces

SAID = {
    "sad": "I cried all of day {}.",
    "questioning": "What happened on day {}?",
    "wishing": "Good luck on day {}!",
}


@pytest.fixture
def labeller(tiny_labeller):
    return tiny_labeller("intents")


@pytest.fixture
def turns(tmp_path, monkeypatch):
    """Forty dialogues of the same three moves, with their turns interleaved."""
    monkeypatch.setattr(pieces, "PIECE_BYTES", 700)
    monkeypatch.setattr(corpus, "_STEP", 10)
    rows = [(f"d{n}", text.format(n)) for text in SAID.values() for n in range(40)]
    table = pd.DataFrame([*rows, ("d0", "")], columns=["Conv ID", "utterance"])
    table.to_csv(tmp_path / "turns.csv", index=False)
    return TurnTable(tmp_path / "turns.csv")


def run(turns, labeller, stop_at=None):
    def progress(done, earlier):
        if stop_at and done >= stop_at:
            raise KeyboardInterrupt

    return label_corpus(turns, labeller, turns.path.with_name("out.csv"), progress)


def counting(monkeypatch):
    asked, predict = [], Labeller.predict

    def counted(self, texts, **options):
        asked.extend(texts)
        return predict(self, texts, **options)

    monkeypatch.setattr(Labeller, "predict", counted)
    return asked


def test_a_stopped_run_labels_each_turn_once(turns, labeller, tmp_path, monkeypatch):
    asked = counting(monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        run(turns, labeller, stop_at=75)
    assert not (tmp_path / "out.csv").exists()
    (saved,) = tmp_path.glob("*/*.labels")
    saved.write_bytes(saved.read_bytes() + b"\0\0")
    transitions = run(turns, labeller)

    assert len(asked) == len(set(asked)) == 120
    table = pd.read_csv(tmp_path / "out.csv", keep_default_na=False)
    assert list(table) == ["Conv ID", "utterance", "turn_label"]
    assert table["turn_label"].tolist() == [label for label in SAID for _ in range(40)] + [""]
    assert (tmp_path / "out.csv").read_bytes().count(b"\xef\xbb\xbf") == 1
    assert transitions.table().to_numpy().tolist() == [
        ["questioning", "wishing", 40, 1.0],
        ["sad", "questioning", 40, 1.0],
    ]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.csv", "turns.csv"]


def test_another_file_takes_up_no_labels(turns, labeller, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(turns, labeller, stop_at=50)
    pd.read_csv(turns.path)[::-1].to_csv(turns.path, index=False)
    run(turns, labeller)
    assert pd.read_csv(tmp_path / "out.csv")["turn_label"][1:41].eq("wishing").all()


def test_a_missing_dialogue_column_is_named(turns):
    with pytest.raises(AuditError, match=r"no column `chat`.*Conv ID"):
        TurnTable(turns.path, dialogue="chat")
