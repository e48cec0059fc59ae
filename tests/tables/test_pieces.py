import json

import pandas as pd
import pytest

from empathy_audit.errors import AuditError
from empathy_audit.tables import pieces
from empathy_audit.tables.headers import Wanted
from empathy_audit.tables.reader import read_table

TEXTS = ["Plain words {}", 'She said "no", twice {}', "Two\nlines; {}", "", "=1+{}"]
TURNS = pd.DataFrame(
    {
        "id": [str(n // 4) for n in range(400)],
        "utterance": [TEXTS[n % 5].format(n) for n in range(399)] + ["At the café, so naïve"],
    }
)
SAVES = {
    "csv": lambda: TURNS.to_csv(index=False).encode(),
    "excel": lambda: TURNS.to_csv(index=False, sep=";", lineterminator="\r\n").encode("cp1252"),
    "utf-16": lambda: TURNS.to_csv(index=False, sep="\t").encode("utf-16"),
    "title": lambda: ("sep=;\nMy corpus\n\n" + TURNS.to_csv(index=False, sep=";")).encode(),
    "lines": lambda: TURNS.to_json(orient="records", lines=True).encode(),
    "objects": lambda: "\n".join(
        json.dumps(r, indent=1) for r in TURNS.to_dict("records")
    ).encode(),
    "parquet": lambda: TURNS.to_parquet(),
}


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 1500)
    monkeypatch.setattr(pieces, "_PARQUET_ROWS", 70)


def read(path):
    return [piece.rows for piece in pieces.read_pieces(path, Wanted(["text"], [], {}), None)]


@pytest.mark.parametrize("save", SAVES)
def test_pieces_hold_what_the_whole_table_does(tmp_path, save):
    path = tmp_path / "turns"
    path.write_bytes(SAVES[save]())
    parts = read(path)
    assert len(parts) > 3
    joined = pd.concat(parts)
    assert joined["text"].tolist() == TURNS["utterance"].tolist()
    pd.testing.assert_frame_equal(joined, read_table(path, ["text"]).rows)


@pytest.mark.parametrize(
    ("header", "good", "bad", "message"),
    [
        (b"id,text\n", b"1,So it goes\n", b'1,"Half" quoted\n', "row 502: a quote"),
        (b"", b'{"text": "So it goes"}\n', b'{"text": oops}\n', "line 501: not valid JSON"),
        (b"id,text\n", "1,Un café\n".encode(), b"1,caf\xe9\n", "not valid utf-8"),
    ],
)
def test_a_late_fault_is_named(tmp_path, header, good, bad, message):
    path = tmp_path / "turns"
    path.write_bytes(header + good * 500 + bad + good * 10)
    with pytest.raises(AuditError, match=message):
        read(path)
