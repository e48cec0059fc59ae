from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from empathy_audit.encoder.memo import memoised


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("EMPATHY_AUDIT_CACHE", str(tmp_path))
    return tmp_path / "memo" / "numbers"


def numbers(texts, name="numbers"):
    """The texts as numbers, and those that had to be worked out."""
    computed = []

    def compute(new):
        computed.extend(new)
        return np.array(new, np.float32)[:, None]

    return memoised(name, texts, compute, 1)[:, 0].tolist(), sorted(computed)


def test_a_text_is_worked_out_once_per_name():
    assert numbers(["2", "1", "2"]) == ([2, 1, 2], ["1", "2"])
    assert numbers(["3", "2", "1"]) == ([3, 2, 1], ["3"])
    assert numbers(["1"], "others") == ([1], ["1"])


@pytest.mark.parametrize("ending", [b"", bytes(3)], ids=["cut short", "zeroed"])
def test_a_damaged_file_is_worked_out_again(folder, ending):
    numbers(["1", "2"])
    (path,) = folder.iterdir()
    path.write_bytes(path.read_bytes()[:-3] + ending)
    assert numbers(["1", "2"]) == ([1, 2], ["1", "2"])


def test_a_cache_that_cannot_be_written_only_warns(folder, caplog):
    folder.parent.write_text("a file in the way")
    assert numbers(["1"]) == ([1], ["1"])
    assert "EMPATHY_AUDIT_CACHE" in caplog.text


def test_writers_at_once_lose_nothing_while_small_files_are_merged(folder):
    texts = [str(number) for number in range(150)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda text: numbers([text])[0][0], texts))
    assert results == list(range(150))
    assert numbers([*texts, "150"]) == (list(range(151)), ["150"])
    assert len(list(folder.iterdir())) <= 66
