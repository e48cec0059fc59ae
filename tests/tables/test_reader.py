import csv
import io
import json
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from empathy_audit.errors import AuditError
from empathy_audit.tables import grids
from empathy_audit.tables.reader import read_table

HEADER = ["story", "emotion"]
ROWS = [
    ["My fiancée said “no”, and I couldn’t speak; it was over.", "sadness"],
    ['"Stop," I said.\nHe kept on shouting at the café staff.', "anger"],
    ["None", "NA"],
    ["null", ""],
]


def delimited(rows, separator=",", ending="\n"):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator="\n").writerows(rows)
    return buffer.getvalue().replace("\n", ending)


def workbook(*sheets, merge=None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


@pytest.fixture
def read(whole):
    return lambda *given, **options: whole(*given, **options).rows


@pytest.fixture
def whole(tmp_path):
    def read(content, **options):
        path = tmp_path / "stories.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ["story"], ["emotion", "age"], **options)

    return read


CLEAN = delimited([HEADER, *ROWS])
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
SAVED = {
    **{f"separator {s!r}": delimited([HEADER, *ROWS], s) for s in ",;\t|"},
    **{f"ending {e!r}": delimited([HEADER, *ROWS], ending=e) for e in ["\r\n", "\r", "\r\r\n"]},
    **{
        encoding: CLEAN.encode(encoding)
        for encoding in ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252", "mac_roman"]
    },
    "fenced": f"```csv\n{CLEAN}```\n",
    "sep line": "sep=;\n" + delimited([HEADER, *ROWS], ";"),
    "title": delimited([["Our stories, May"], [], HEADER, *ROWS], ";"),
    "index": delimited([["", *HEADER], *([i, *row] for i, row in enumerate(ROWS))]),
    "row names": delimited([HEADER, *([i, *row] for i, row in enumerate(ROWS))]),
    "empty rows": delimited([HEADER, ROWS[0], [], ["", " "], *ROWS[1:], []]),
    "empty columns": delimited([[*row, "", ""] for row in [HEADER, *ROWS]]),
    "two files joined": delimited([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "other case": delimited([[" Story", "EMOTION "], *ROWS]),
    "ISEAR's names": delimited([["SIT", "Field1"], *ROWS]),
    "other names": delimited([["sentence", "Label"], *ROWS]),
    "json lines": "\n".join(map(json.dumps, RECORDS)),
    "json array": json.dumps(RECORDS, indent=2),
    "parquet": pd.DataFrame(RECORDS).replace("", None).to_parquet(),
    "xlsx": workbook([["Read me"]], [["Our stories"], HEADER, *ROWS]),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_reads_like_the_clean_file(read, form):
    assert read(SAVED[form])[HEADER].to_numpy().tolist() == ROWS


@given(
    st.lists(st.text('ab ,;|\t"\né', min_size=1).map(lambda text: f"x{text}x"), min_size=1),
    st.sampled_from(",;"),
)
def test_any_quoted_text_comes_back(tmp_path_factory, stories, separator):
    path = tmp_path_factory.mktemp("any") / "stories.csv"
    path.write_text(delimited([HEADER, *([s, "joy"] for s in stories)], separator), "utf-8")
    assert read_table(path, ["story"]).rows["story"].tolist() == stories


@pytest.mark.parametrize("story", ["très bien", "Perché è così triste?", "Ma mère"])
def test_one_accent_in_a_short_legacy_file_is_western(read, story):
    assert read(f"story\n{story}".encode("cp1252"))["story"].tolist() == [story]


def test_a_file_that_is_only_partly_utf8_is_refused(read):
    with pytest.raises(AuditError, match="not valid utf-8 at `story café caf"):
        read("story\ncafé\n".encode() + "café\n".encode("cp1252"))


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman"])
@pytest.mark.parametrize(
    "story", ["It cost £50 – or €60…", "Søren’s señora left São Paulo.", "¿Qué? It was 30°C."]
)
def test_western_files_need_no_setting(read, story, encoding):
    assert read(f"story\n{story}\n".encode(encoding))["story"].tolist() == [story]


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *(("Москва", "cp1251"), ("Αθήνα", "cp1253"), ("昨日仕事を失いました", "cp932")),
        *(("Michał from Łódź", "cp1250"), ("אתמול הכלב שלי מת", "cp1255")),
    ],
)
def test_other_scripts_need_no_setting(read, word, encoding):
    table = read(f"story\nI lost my job.\nI miss {word} so much.\n".encode(encoding))
    assert table.loc[3, "story"] == f"I miss {word} so much."


def test_a_guess_is_shown_until_the_encoding_is_named(whole):
    content = "story\nI miss Łódź so much.\n".encode("cp1250")
    assert "the file has another encoding" in whole(content).notes[0]
    table, notes, _ = whole(content, encoding="cp1250")
    assert (table.loc[2, "story"], notes) == ("I miss Łódź so much.", [])


def test_a_wrong_encoding_setting_is_explained(read):
    with pytest.raises(AuditError, match=r"not valid utf-8 at `.*My fianc"):
        read(SAVED["cp1252"], encoding="utf-8")
    with pytest.raises(AuditError, match="`polish` is not an encoding"):
        read(CLEAN, encoding="polish")


def test_plain_punctuation_is_not_taken_for_a_code(whole):
    assert whole("story,emotion\nR&D; then Q&A <3,joy\n").notes == []


def test_half_an_emoji_is_read_and_can_be_saved(read):
    table = read(r'{"story": "cut \ud83d", "note \ud83d": "\udc00 whole \ud83d\ude00"}')
    assert table.to_numpy().tolist() == [["cut \ufffd", "\ufffd whole 😀"]]
    assert table.to_parquet()


def test_headers_can_be_set(read):
    table = read(
        delimited([["story", "What happened"], ["7", "x"]]), columns={"story": "What happened"}
    )
    assert table["story"].tolist() == ["x"]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(read):
    assert read(SAVED["title"]).index.tolist() == [4, 5, 6, 7]


def test_a_lone_quote_in_a_tab_file_swallows_no_row(read):
    table = read('story\temotion\n"Go away\tanger\n"Yes" I said\tjoy\n')
    assert table["story"].tolist() == ['"Go away', '"Yes" I said']
    with pytest.raises(AuditError, match="row 2: a quote opens here"):
        read('story\temotion\n"Go away\tanger\nHe is 6 foot 2"\tjoy\n')


def test_spilled_text_is_joined_and_reported(whole):
    table, notes, _ = whole(
        "story,emotion\nWe won the cup at last,joy\nI ran, and ran, and won,joy\n"
    )
    assert table.loc[3, "story"] == "I ran, and ran, and won"
    assert "row 3: text that ran over" in notes[0]


NAMES = ["StartDate", "ResponseId", "Q1"]
QUESTIONS = ["Start Date", "Response ID", "Please describe a moment when you felt let down."]
IDS = [json.dumps({"ImportId": name}) for name in ("startDate", "_recordId", "QID1_TEXT")]
ANSWERS = [["May", "R_1", "My brother forgot me."], ["May", "R_2", "My friend told everyone."]]


@pytest.mark.parametrize(
    ("content", "column"),
    [
        (delimited([NAMES, QUESTIONS, IDS, *ANSWERS]), "Q1"),
        (delimited([NAMES, QUESTIONS, IDS, *ANSWERS]), QUESTIONS[2]),
        (delimited([row[2:] for row in [NAMES, QUESTIONS, IDS, *ANSWERS]]), "Q1"),
        (delimited([NAMES, QUESTIONS, IDS, ANSWERS[0], NAMES, QUESTIONS, IDS, ANSWERS[1]]), "Q1"),
        (workbook([NAMES, QUESTIONS, *ANSWERS]), "Q1"),
        (delimited([NAMES, ["", "", "Open-Ended Response"], *ANSWERS]), "Q1"),
    ],
    ids=["three rows", "by its question", "one column", "two joined", "two rows", "SurveyMonkey"],
)
def test_a_surveys_further_header_rows_are_skipped_with_a_note(whole, content, column):
    table, notes, _ = whole(content, columns={"story": column})
    assert table["story"].tolist() == [row[2] for row in ANSWERS]
    assert "skipped a survey export's further header rows" in notes[-1]


def test_a_workbooks_codes_for_a_line_break_are_one(read):
    cells = ["a_x000D_\nb", "a_x000D_b", "a_x000d__x000A_b", "a_x000B_b"]
    assert set(read(workbook([["story"], *([cell] for cell in cells)]))["story"]) == {"a\nb"}
    assert set(read(delimited([["story"], [cells[0]], [cells[1]]]))["story"]) == {"a\nb"}


def test_messages_below_a_header_are_cells_and_not_json_lines(read):
    table = read('story\temotion\n{"role": "user", "content": "Hi"}\tjoy\n')
    assert table.to_numpy().tolist() == [["Hi", "joy"]]


def test_merged_cells_belong_to_each_row(read):
    book = workbook([["story", "age"], ["a", "55+"], ["b", None]], merge="B2:B3")
    assert read(book)["age"].tolist() == ["55+", "55+"]


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("story,age\na,55+\nb,Oct-17\n", "row 3: `Oct-17` in `age` looks like a value"),
        (workbook([["story", "age"], ["a", datetime(2026, 10, 17)]]), "turned into a date"),
        ("story,label\n" + "a,guilt\n" * 3 + "b,guit\n", "row 5: the label `guit` may be a slip"),
        ("story\n#NAME?\n", "row 2: `story` holds the error"),
        ("story\nI couldnâ€™t go\n", "garbled"),
        ("story,emotion\na,joy\nTotal: 1\n", "row 3: fewer cells"),
        (SAVED["cp1252"], "was read as Windows-1252, which gives `fiancée`"),
        ("story\nI met Dvořák.\n".encode("cp1250"), "the file has another encoding"),
        ("story\nI won_comma_ at last\n", "row 2: `story` holds codes such as `_comma_`"),
        ("story\nfish &amp; chips\nI&#39;m late\n", "rows 2, 3: `story` holds codes"),
        ("story\nI won.\\nThen I lost.\n", "codes such as `\\n`"),
        ("story,emotion\na,1\nb,4.0\n", "rows 2, 3: `emotion` holds numbers such as `1`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_suspect_cells_are_pointed_out(whole, content, note):
    assert note in " ".join(whole(content).notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("id,narrative\n1,a\n", "row 1: no column is headed `story`"),
        ("text,sentence\na,b\n", "row 1: `story` could be any of"),
        ('story,emotion\na,joy\n"b,joy\nc,joy\n', "row 3: a quote"),
        ("story,emotion\nWe won the cup at last,joy\na,b,c\n", "row 3: it has more cells"),
        ('{"story": "a"}\n{"story": \n', "line 3: not valid JSON"),
        ('# story, by day\n{"story": "a"}\n', "line 1: not valid JSON (JSON has no comments"),
        ('{"story": "a"}\n  // b\n{"story": "c"}', "line 2: not valid JSON (JSON has no comments"),
        ('[\n/* b */\n{"story": "a"}]', "line 2: not valid JSON (JSON has no comments"),
        ('Exported in May\n\n{"story": "a", "age": "9"}\n', "line 1: not valid JSON"),
        ('{"story": "a"}\n{"story": ' + "[" * 2000 + "]" * 2000 + "}", "line 2: a value is nested"),
        ('{"story": "a", "id": ' + "9" * 5000 + "}", "line 1: a value is nested"),
        (workbook([HEADER], [HEADER]), "several sheets"),
        (SAVED["xlsx"][:900], "not a readable workbook"),
        (SAVED["parquet"][:-9], "damaged Parquet"),
        ("story\n" + "a" * 200_001, "row 2: `story` has 200,001 characters"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_an_unclear_file_is_refused_with_its_row_and_cause(read, content, message):
    with pytest.raises(AuditError, match=r"stories\.csv") as error:
        read(content)
    assert message in str(error.value)


def test_a_huge_file_is_refused_unread(tmp_path):
    path = tmp_path / "huge.csv"
    with path.open("wb") as file:
        file.truncate(grids.MAX_FILE_BYTES + 10**9)
    with pytest.raises(AuditError, match="3,000 MB and the limit is 2,000 MB"):
        read_table(path, ["story"])
