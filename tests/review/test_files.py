"""A review's file, as spreadsheets and people save it."""

import csv
from pathlib import Path

import pandas as pd
import pytest

from empathy_audit.errors import AuditError
from empathy_audit.outcomes import BUILT_IN
from empathy_audit.review.asking import write_files
from empathy_audit.review.files import review_files
from empathy_audit.review.items import id_of_row
from empathy_audit.review.labels import DECIDING, SAMPLE, read_review
from tests.support.reviewing import read_file

REPLIES = ["=1+1 is no answer", "- Rest.\r\n- Eat; “slowly” 💛", "'@all, 你好", '{"role": "user"}']
ITEMS = pd.DataFrame({"story": "Café; a, b", "reply": [*REPLIES, "Long. " * 9000]})
ITEMS["id"] = IDS = list(map(id_of_row, ITEMS.to_dict("records")))
FILE = Path("reviews/er.csv")


def labels():
    return read_review("er", (0, 2), review_files().get("er", []))


def ask(kind=SAMPLE, items=ITEMS):
    return write_files(BUILT_IN["er"], labels(), kind, items)


@pytest.fixture
def table(here):
    ask()
    return read_file("er").assign(value=["0.5", "2", "0", "1", "1.25"])


def european(table):
    table = table.assign(value=table["value"].str.replace(".", ","))
    table.to_csv(FILE, sep=";", index=False, encoding="cp1252", errors="replace")


def without_items(table):
    table = table[:4].drop(columns="item").rename(columns=str.title)
    table.assign(Reply=table["Reply"].str.lstrip("'")).to_csv(FILE, index=False)


SAVES = [
    european,
    lambda table: table.to_csv(FILE, sep="\t", index=False, encoding="utf-16"),
    lambda table: table.sort_values("reply")[table.columns[::-1]].to_csv(FILE, index=False),
    lambda table: table.astype({"value": float}).to_excel("reviews/er.xlsx", index=False),
    lambda table: table.to_csv("reviews/er (1).csv", index=False, quoting=csv.QUOTE_ALL),
]


@pytest.mark.parametrize("save", SAVES)
def test_labels_outlast_a_spreadsheet_and_any_later_review(table, save):
    assert table["reply"][0].startswith("'=") and table["reply"].str.len().max() < 32_767
    save(table)
    expected = dict(zip(IDS, [0.5, 2, 0, 1, 1.25], strict=True))
    assert labels().sampled == expected
    for kind, items in [(SAMPLE, ITEMS[:2]), (DECIDING, ITEMS[:0]), (SAMPLE, ITEMS)]:
        assert ask(kind, items).empty
        assert labels().sampled == expected and not labels().decided


def test_rows_without_an_item_are_found_by_their_text(table):
    without_items(table)
    assert labels().decided == dict(zip(IDS, [0.5, 2, 0, 1], strict=False))


def test_notes_stay_deleted_rows_come_back_and_nothing_is_asked_twice(table):
    table.assign(value=["2", "", "", "", ""], note=["", "unsure", "", "", ""])[:3].to_csv(
        FILE, index=False
    )
    assert len(ask()) == 4
    assert read_file("er")[["value", "note"]].sum(axis=1).tolist() == ["2", "unsure", "", "", ""]
    ask(DECIDING, ITEMS[:1])
    assert labels().decided == labels().sampled == {IDS[0]: 2}


def test_reviewers_of_a_sample_are_averaged_and_a_later_save_takes_a_label_back(table):
    def save(name, day, *values):
        rows = table[:2].assign(value=values, reviewer=name, saved=f"2026-01-0{day}T10:00:00Z")
        rows.to_csv(f"reviews/er.{name}.{9 - day}.csv", index=False)

    save("Ann", 1, 0, 2)
    save("Ann", 2, 1, "")
    save("Bo", 1, 2, "")
    assert labels().sampled == {IDS[0]: 1.5}


def test_every_bad_row_is_named_and_the_file_is_left_alone(table):
    table["value"] = ["3", "yes", "1", "1", "0"]
    table.loc[2, "item"] = "sample-oops"
    table.loc[3, "reply"] = table["reply"][0]
    pd.concat([table, table[4:].assign(value="2")]).to_csv(FILE, index=False)
    before = FILE.read_bytes()
    with pytest.raises(AuditError) as error:
        ask()
    for said in [
        "er.csv, row 2: the value `3` is no number from 0 to 2",
        "row 3: the value `yes`",
        "row 4: `sample-oops` is no item",
        "row 5: its text is another item's",
        "row 6 and reviews/er.csv, row 7 give one item different values",
    ]:
        assert said in str(error.value)
    assert FILE.read_bytes() == before
