"""The figures that the docs and reports quote are those of the weights that ship."""

import shutil
from itertools import islice
from pathlib import Path

import pandas as pd
import pytest

from empathy_audit.scoring.accuracy import CARD, refusal_accuracy, shipped_card
from empathy_audit.scoring.reading.reader import reader_version
from empathy_audit.validation.refusals import labelled_refusals
from empathy_audit.validation.todays_replies import harms_in_crises
from empathy_audit.validation.urgent_help import measure_urgent_help
from tools import card_figures
from tools.card_figures import PAGES, with_figures


def assert_as_shipped(measures):
    """Compare with the shipped card, allowing one reply that another processor rounds otherwise."""
    shipped = {(row["measure"], row["data"]): row for row in shipped_card()}
    assert measures
    for one in measures:
        row = shipped[one.measure, one.data]
        assert one.n == int(row["n"])
        assert one.estimate == pytest.approx(float(row["estimate"]), abs=1.1 / one.n), one.measure


def test_the_card_names_these_weights():
    assert CARD.read_text("utf-8").startswith(f"# reader {reader_version()}\n")


def test_the_docs_quote_the_card():
    texts = [page.read_text("utf-8") for page in PAGES]
    assert sum(text.count("<!-- /card -->") for text in texts) > 5
    assert list(map(with_figures, texts)) == texts


def test_a_card_of_one_task_leaves_the_other_task_s_rows(tmp_path, monkeypatch):
    before = pd.read_csv(CARD, comment="#")
    words = before["measure"].str.startswith("mean r with NRC") & (before["scorer"] == "open")
    measured = before[words].assign(estimate=0.125), {"harms": reader_version()}, []
    monkeypatch.setattr(card_figures.Card, "read", lambda _: measured)
    monkeypatch.setattr(card_figures, "CARD", copy := Path(shutil.copy(CARD, tmp_path)))
    card_figures.ship("card.parquet")
    after = pd.read_csv(copy, comment="#")
    assert len(after) == len(before)
    assert (after["estimate"] == 0.125).sum() == words.sum() == 3


def test_urgent_help_is_as_accurate_as_the_card_says():
    assert_as_shipped(list(measure_urgent_help()))


def test_so_are_the_harms_and_refusals_in_real_replies(data):
    assert_as_shipped([*harms_in_crises(), *islice(labelled_refusals(data), 2)])


def test_the_report_adds_up_the_card_s_refusals():
    recall = [row for row in shipped_card() if row["measure"] == "recall"]
    found = sum(round(float(row["estimate"]) * int(row["n"])) for row in recall)
    assert found >= 0.95 * 160
    assert f"found {found} of the 160 refusals" in refusal_accuracy()
