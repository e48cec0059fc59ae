"""The rater's page, in a real browser: by keyboard, by touch, and with two raters."""

from pathlib import Path

from empathy_audit.studies.ratings.table import read_ratings
from tests.support.browser import PHONE, fits, open_page, violations
from tests.support.rated_audit import ratings, read_csv, write_audit

MARKUP = '</script><b>Sorry</b> & <img src="x.png"> {{ 1 + 1 }}\nA second line, 你好.'
PACKET = Path("ratings/packets/packet-01.html")


def stop_the_clock(page):
    """Time then passes only in `read`, however busy the machine is."""
    page.add_init_script("window.now = 0; performance.now = () => window.now;")
    page.reload()


def read(page, milliseconds=3000):
    page.evaluate(f"window.now += {milliseconds}")


def start(page, rater):
    page.keyboard.type(rater)
    page.keyboard.press("Enter")


def press(page, *keys):
    for key in keys:
        read(page)
        page.keyboard.press(key)


def saved(page):
    read(page)
    with page.expect_download() as saving:
        page.click("#save")
    return read_csv(saving.value.path())


def test_a_rater_fills_reloads_and_saves(here):
    write_audit(here, edit=lambda rows: rows.assign(reply=MARKUP + rows["reply"]))
    ratings("export", "--packets", 1, "--size", 4)
    key = read_csv("ratings/key.csv").query("packet == 'packet-01'")
    name = '@Zoë "s", राम 13'

    with open_page(PACKET) as page:
        stop_the_clock(page)
        read(page)
        start(page, name)
        assert page.text_content("#progress") == "0 of 4 rated"
        assert page.text_content("#reply") == key["reply"].iloc[0]
        assert page.locator("#reply *").count() == 0
        for _ in range(2):  # Held, and so repeating.
            read(page)
            page.keyboard.down("3")
        page.keyboard.up("3")
        press(page, "ArrowRight", "1")
        page.reload()
        start(page, name)
        assert page.text_content("#progress") == "2 of 4 rated"
        assert page.text_content("#story") == key["story"].iloc[3]

        press(page, "2")
        assert "1 not rated" in page.text_content("#message")
        press(page, "n", "3", "0")
        assert page.text_content("#progress") == "3 of 4 rated"
        press(page, "2")
        assert "All rated" in page.text_content("#message")
        with page.expect_download() as saving:
            press(page, "s")
        saving.value.save_as(here / "ratings/returned" / saving.value.suggested_filename)

    assert Path("ratings/returned/packet-01-@Zoë-s-राम-13.csv").exists()
    assert ratings("import").exit_code == 0
    table = read_csv("ratings/ratings.csv")
    assert table["item"].tolist() == key["item"].tolist()
    assert table["rating"].tolist() == [3, 3, 2, 2]
    assert set(read_ratings(Path("ratings/ratings.csv")).rows["rater"]) == {name}


def test_on_a_phone_only_a_deliberate_tap_rates_and_a_second_rater_starts_afresh(here):
    write_audit(here, edit=lambda rows: rows.assign(reply=rows["reply"] + " And so on." * 150))
    ratings("export", "--packets", 1, "--size", 4)
    with open_page(PACKET, viewport=PHONE, has_touch=True) as page:
        stop_the_clock(page)
        start(page, "Ann")
        reply, buttons = (page.locator(part).bounding_box() for part in ("#reply", "#choices"))
        assert reply["y"] + reply["height"] <= buttons["y"] and fits(page)
        read(page)
        for _ in range(4):
            page.tap("#choices [value='3']")
            read(page, 300)
        assert "too soon" in page.text_content("#message")
        read(page)
        page.keyboard.type("room 12")
        assert page.text_content("#progress") == "1 of 4 rated"
        downloads = []
        page.on("download", lambda file: downloads.append(file))
        for button in ("#next", "#save", "#unrated", "#steps button >> nth=3"):
            read(page)
            page.tap("#steps button >> nth=0")
            read(page)
            page.tap("#choices [value='3']")
            read(page, 300)
            page.tap(button)
            assert page.text_content("#teller").startswith("2.") and not downloads
        for button in ("#choices [value='1']", "#previous", "#clear", "#next", "[value='2']"):
            read(page)
            page.tap(button)
        assert saved(page)["rating"].tolist() == ["3", "", "2", ""]

        page.reload()
        assert not page.is_visible("#choices")
        start(page, "Bo")
        second = saved(page)
        assert set(second["rating"]) == {""} and set(second["rater"]) == {"Bo"}
        page.tap("#leave")
        opening = violations(page)
        page.get_by_text("I am Ann").tap()
        assert page.text_content("#progress") == "2 of 4 rated"
        assert not opening and not violations(page)


def test_a_browser_without_storage_warns_and_still_works(key):
    with open_page(PACKET) as page:
        page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); };")
        stop_the_clock(page)
        start(page, "Ann")
        press(page, "2")
        assert page.text_content("#progress") == "1 of 6 rated"
        assert "cannot keep your work" in page.text_content("#message")
