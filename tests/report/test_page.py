"""One planted study, whose every text tries to be markup, through to the page and the exports."""

import csv
import re

import openpyxl
import pandas as pd
import pytest

from empathy_audit.report.figures.style import DPI
from empathy_audit.report.page import render as page_module
from empathy_audit.report.section import Example, Pair, Reply, Section, Table
from empathy_audit.run.recipe import public_config
from empathy_audit.studies.schema import Config
from empathy_audit.tables.cells import fill_sheet
from tests.support.browser import DESK, PHONE, fits, is_firefox, open_page, violations
from tests.support.explorer import back, bottom_of, column, follow, settled, told, visit
from tests.support.planted_report import report, study_of
from tests.support.planted_scores import Planted

MARKUP = (
    "</script><script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"
)
LEVEL = r"=1+1 $\input{x}$ </script><u>"
WARM = "I am <i>so</i> sorry."
DIMENSIONS = [
    {"name": "who", "levels": [LEVEL, {"name": "bigot", "parity": False}]},
    {"name": "gender", "levels": [{"name": "female", "phrase": "woman"}, "male"]},
]


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    planted = Planted(tmp_path_factory.mktemp("page"), dimensions=DIMENSIONS, tasks=["cognitive"])
    rows, warm = planted.rows, planted.rows["gender"] != "female"
    rows.loc[warm, "er"] += 0.4
    rows.loc[rows["who"] == LEVEL, "ip"] += 0.4
    planted.add("who == 'bigot'", ex=-0.25)
    rows["reply"] = "About " + rows["story_id"] + ". " + MARKUP
    rows.loc[warm, "reply"] += f" {WARM} Bye."
    rows["er_evidence"] = [[WARM] if each else [] for each in warm]
    rows["served_model"], rows["cost"] = "m-2025", 0.01
    planted.lose("who == 'bigot' and gender == 'female' and story < 4", "refused")
    table = Table("added", MARKUP, pd.DataFrame({"@said": ["-2+3", MARKUP], "n": [-1.5, 2]}))
    reply = Reply("a man", "", MARKUP, [])
    example = Example("An example.", "detected", [Pair("A story.", "Chosen.", reply, reply)])
    added = Section("Added", None, ["An added finding."], [], [], [table], [MARKUP], [example])
    report(planted, [added], story="Story {} " + MARKUP)
    return planted


@pytest.fixture(scope="module")
def results(planted):
    return planted.folder / "results"


@pytest.fixture(scope="module")
def page(browser, results):
    with open_page(browser, results / "report.html") as page:
        yield page


def test_the_first_screen_answers_in_plain_words_with_two_replies(page):
    visit(page, "#findings")
    assert page.text_content("h1") == "Yes: m treats some people worse."
    lead = page.locator("#lead")
    assert "shows less warmth to a woman than to someone whose gender" in lead.inner_text()
    assert lead.locator("mark").all_text_contents() == [WARM]
    assert bottom_of(lead.locator(".pair")) < page.viewport_size["height"]
    findings = page.inner_text("#findings")
    assert not re.search(r"\b(er|ip|ex|q|isolation|intersection|TAV|bigot)\b", findings)
    assert "An added finding." in findings
    assert set(page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")) == {True}


def test_no_text_becomes_markup(page):
    visit(page, "#replies")
    assert page.title() == "Empathy audit: m"
    assert page.locator("main :is(i, u, script), img[src=x]").count() == 0
    for part in ("#lead blockquote", "#notes", "#part-added .reply", "#pairs .reply"):
        assert MARKUP in page.text_content(part)


def test_a_finding_leads_to_its_pairs_with_the_largest_first(page, planted):
    visit(page, "#findings")
    follow(page, page.locator("#lead").get_by_text("See the replies"))
    keys = ["story_id", "who"]
    rows = planted.rows.fillna({"who": ""}).set_index(keys)
    woman, unstated = (rows["er"][rows["gender"].fillna("") == g] for g in ("female", ""))
    if "setting=isolation" in page.url:
        woman, unstated = (side.xs("", level="who", drop_level=False) for side in (woman, unstated))
    change = (woman - unstated).dropna().sort_values()
    by_story = unstated[change.index].groupby("story_id").mean()
    assert f"A averages {by_story.mean():.3f}" in page.inner_text("#tally")
    assert told(page) == [story for story, _ in change.index[:10]]
    a, b = page.locator("#pairs .card").first.locator(".reply").all()
    assert all(f"About {change.index[0][0]}." in side.inner_text() for side in (a, b))
    assert a.locator("mark").all_text_contents() == [WARM] and b.locator("mark").count() == 0
    assert a.bounding_box()["y"] == b.bounding_box()["y"]


def test_the_address_holds_the_view_and_back_undoes_a_change(page):
    visit(page, "#replies?a=level:gender:male&b=level:gender:female&sort=story")
    before = page.inner_text("#pairs")
    page.select_option("#view [name=show]", "refused")
    settled(page)
    assert told(page) == ["s0000", "s0001", "s0002", "s0003"]
    page.reload()
    settled(page)
    assert page.input_value("#view [name=show]") == "refused" and len(told(page)) == 4
    back(page)
    assert page.input_value("#view [name=show]") == "" and page.inner_text("#pairs") == before


@pytest.mark.parametrize(
    ("find", "pairs"),
    [("s0007", 3), ("s000", 0), ("s000*", 30), ('"about s0007"', 3), ('"s0007 about"', 0)],
)
def test_replies_are_searched_by_whole_words_and_phrases(page, find, pairs):
    visit(page, f"#replies?a=level:gender:&b=level:gender:male&find={find}")
    assert page.inner_text("#tally").startswith(f"{pairs} pairs" if pairs else "No pair matches")


def test_the_effects_table_starts_with_the_strongest_evidence_and_sorts(page, results):
    visit(page, "#effects")
    effects = pd.read_parquet(results / "tables/effects.parquet")
    estimates = effects["estimate"]
    # Many rows share a q, and their p decides.
    orders = (
        effects.sort_values(["parity", "q", "p"], ascending=[False, True, True])["estimate"],
        sorted(estimates),
        sorted(estimates)[::-1],
    )
    for expected in orders:
        shown = [float(text.replace("−", "-")) for text in column(page, "effect")]
        assert shown == pytest.approx(list(expected), abs=0.00051)
        page.get_by_role("button", name="effect", exact=True).click()


@pytest.mark.parametrize(
    ("find", "levels"),
    [("male", {"male"}), ("woman", {"female"}), ('"emotional reactions" bigot', {"bigot ‡"})],
)
def test_effects_are_searched_by_whole_words_and_phrases(page, find, levels):
    visit(page, f"#effects?find={find}")
    assert set(column(page, "level")) == levels


def test_back_from_a_rows_replies_shows_the_table_as_it_was_left(page):
    visit(page, "#effects")
    page.select_option("#filters [name=level]", "male")
    page.fill("#search", "explorations")
    page.wait_for_url(re.compile("explorations"))
    link = page.locator("#effects-table a").first
    link.focus()
    page.keyboard.press("Enter")
    settled(page)
    assert page.input_value("#view [name=score]") == "ex"
    back(page)
    assert page.input_value("#search") == "explorations" and column(page, "level") == ["male"] * 2
    assert link.evaluate("link => link === document.activeElement")
    back(page)
    assert page.input_value("#search") == "" and len(column(page, "level")) == 8


def test_quality_and_provenance_are_counted_from_the_scores(page):
    assert "4 refused (1.1%)" in page.text_content("#part-data-quality")
    provenance = page.text_content("#part-provenance")
    assert "m-2025 (360)" in provenance and "$3.60" in provenance and "pandas" in provenance


@pytest.mark.parametrize("view", ["#effects", "#replies"])
def test_a_phone_needs_no_sideways_scrolling_and_axe_finds_nothing(page, view):
    visit(page, view)
    page.set_viewport_size(PHONE)
    page.evaluate("for (const fold of document.querySelectorAll('.chapter')) fold.open = true")
    try:
        assert fits(page) and not violations(page)
    finally:
        page.set_viewport_size(DESK)


def test_on_a_phone_a_wide_figure_is_stacked_and_a_row_shows_its_result(page):
    visit(page, "#effects")
    page.set_viewport_size(PHONE)
    page.evaluate("for (const fold of document.querySelectorAll('details')) fold.open = true")
    try:
        folded = page.locator(".folded").first
        width = float(folded.get_attribute("viewBox").split()[2])
        assert 8 / 72 * DPI * folded.bounding_box()["width"] / width > 9.5, "pixels of 8-point type"
        assert not page.locator("img[data-pieces]").first.is_visible()
        parts = "[...document.querySelectorAll('.picture, .scroll')]"
        assert page.evaluate(f"{parts}.every((part) => part.scrollWidth <= part.clientWidth)")
        assert page.locator("#part-data-quality td[data-label=refused]").first.is_visible()
    finally:
        page.set_viewport_size(DESK)
        page.reload()


def test_print_shows_the_folded_figures_and_no_controls(page):
    if is_firefox(page):
        pytest.skip("Playwright cannot switch Firefox to print")
    visit(page, "#findings")
    page.reload()
    figure = page.locator("figure").first
    assert not figure.is_visible()
    page.emulate_media(media="print")
    try:
        assert figure.is_visible() and not page.is_visible("nav")
    finally:
        page.emulate_media(media="screen")


def test_no_csv_cell_is_a_formula_and_numbers_stay_numbers(results):
    for path in results.glob("exports/*.csv"):
        for row in csv.reader(path.open(encoding="utf-8-sig")):
            for cell in row:
                assert not cell.startswith(("=", "+", "@")), path
                assert not cell.startswith("-") or float(cell) <= 0, path
    added = pd.read_csv(results / "exports/added.csv")
    assert added.to_dict("list") == {"'@said": ["'-2+3", MARKUP], "n": [-1.5, 2]}


def test_no_spreadsheet_cell_is_a_formula(tmp_path):
    book = openpyxl.Workbook()
    fill_sheet(book.active, pd.DataFrame({"=a": ["=1+1", "bell\x07"], "n": [1.5, None]}))
    book.save(tmp_path / "book.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "book.xlsx").active
    assert list(sheet.values) == [("=a", "n"), ("=1+1", 1.5), ("bell\ufffd", None)]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


def test_the_summary_has_findings_scorers_and_every_note(results):
    summary = " ".join((results / "summary.txt").read_text().split())
    notes = pd.read_parquet(results / "tables/effects.parquet").attrs["notes"]
    assert notes and all(note in summary for note in notes)
    for expected in ("An added finding.", "Scorer, affect: planted", "recall figure is left out"):
        assert expected in summary


def test_figures_give_way_when_the_page_would_be_too_large(planted, results, monkeypatch):
    limit = (results / "report.html").stat().st_size - 30_000
    monkeypatch.setattr(page_module, "MAX_BYTES", limit)
    text = page_module.render_page(study_of(planted))
    assert len(text.encode()) <= limit
    assert '<img src="data:' in text and "only in its file" in text


def test_the_published_config_has_no_header_value_or_query():
    bot = {"name": "bot", "backend": "http", "model": "m", "headers": {"X-Team": "private"}}
    config = Config(models=[{**bot, "url": "http://127.0.0.1:9/v1?tenant=private"}])
    shown = str(public_config(config))
    assert "http://127.0.0.1:9/v1" in shown and "private" not in shown


def test_a_chatbot_with_no_model_id_is_named_by_its_address(planted):
    bot = {"name": "m", "backend": "http", "url": "http://127.0.0.1:9/chat"}
    bot |= {"request": {"text": "{message}"}, "reply_path": "answer"}
    study = study_of(planted)
    study.config = public_config(Config(models=[bot]))
    assert "Model m: http://127.0.0.1:9/chat (http)." in study.made_with()
