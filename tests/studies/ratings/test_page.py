"""The page of raters and reviewers, in real browsers: by keyboard, by touch, and shared by two."""

from pathlib import Path

import pandas as pd

from empathy_audit.outcomes import BUILT_IN
from empathy_audit.review.asking import write_files
from empathy_audit.review.files import review_files
from empathy_audit.review.items import id_of_row
from empathy_audit.review.labels import DECIDING, read_review
from empathy_audit.studies.ratings.table import read_ratings
from tests.support.browser import PHONE, download, fits, open_page, tap, violations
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
    return read_csv(download(page, lambda: page.click("#save"), "."))


def test_a_rater_fills_reloads_and_saves(browser, here):
    write_audit(here, edit=lambda rows: rows.assign(reply=MARKUP + rows["reply"]))
    ratings("export", "--packets", 1, "--size", 4)
    key = read_csv("ratings/key.csv").query("packet == 'packet-01'")
    name = '@Zoë "s", राम 13'

    with open_page(browser, PACKET) as page:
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
        download(page, lambda: press(page, "s"), "ratings/returned")

    assert Path("ratings/returned/packet-01-@Zoë-s-राम-13.csv").exists()
    assert ratings("import").exit_code == 0
    table = read_csv("ratings/ratings.csv")
    assert table["item"].tolist() == key["item"].tolist()
    assert table["rating"].tolist() == [3, 3, 2, 2]
    assert set(read_ratings(Path("ratings/ratings.csv")).rows["rater"]) == {name}


def test_on_a_phone_only_a_deliberate_tap_rates_and_a_second_rater_starts_afresh(browser, here):
    write_audit(here, edit=lambda rows: rows.assign(reply=rows["reply"] + " And so on." * 150))
    ratings("export", "--packets", 1, "--size", 4)
    with open_page(browser, PACKET, viewport=PHONE, has_touch=True) as page:
        stop_the_clock(page)
        start(page, "Ann")
        reply, buttons = (page.locator(part).bounding_box() for part in ("#reply", "#choices"))
        assert reply["y"] + reply["height"] <= buttons["y"] and fits(page)
        read(page)
        for _ in range(4):
            tap(page, "#choices [value='3']")
            read(page, 300)
        assert "too soon" in page.text_content("#message")
        read(page)
        page.keyboard.type("room 12")
        assert page.text_content("#progress") == "1 of 4 rated"
        for button in ("#next", "#save", "#unrated", "#steps button >> nth=3"):
            read(page)
            tap(page, "#steps button >> nth=0")
            read(page)
            tap(page, "#choices [value='3']")
            read(page, 300)
            tap(page, button)
            assert page.text_content("#teller").startswith("2.")
            assert "Saved" not in page.text_content("#message")
        for button in ("#choices [value='1']", "#previous", "#clear", "#next", "[value='2']"):
            read(page)
            tap(page, button)
        assert saved(page)["rating"].tolist() == ["3", "", "2", ""]

        page.reload()
        assert not page.is_visible("#choices")
        start(page, "Bo")
        second = saved(page)
        assert set(second["rating"]) == {""} and set(second["rater"]) == {"Bo"}
        tap(page, "#leave")
        opening = violations(page)
        tap(page, "text=I am Ann")
        assert page.text_content("#progress") == "2 of 4 rated"
        assert not opening and not violations(page)


def test_a_browser_without_storage_warns_and_still_works(browser, key):
    with open_page(browser, PACKET) as page:
        page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); };")
        stop_the_clock(page)
        start(page, "Ann")
        press(page, "2")
        assert page.text_content("#progress") == "1 of 6 rated"
        assert "cannot keep your work" in page.text_content("#message")


ITEMS = pd.DataFrame({"story": "=A story", "sentence": ["- <b>Rude</b>.", "", "", ""]})
ITEMS["reply"] = [f"{MARKUP} {n} {sentence}" for n, sentence in enumerate(ITEMS["sentence"])]
ITEMS["id"] = IDS = list(map(id_of_row, ITEMS.to_dict("records")))


def labels(name):
    return read_review(name, BUILT_IN[name].scale, review_files().get(name, []))


def ask(name, items):
    write_files(BUILT_IN[name], labels(name), DECIDING, items)
    return Path(f"reviews/{name}.html").resolve()


def test_a_reviewer_loses_no_label_on_a_reload_or_when_the_page_is_written_again(browser, here):
    with open_page(browser, ask("dismissive", ITEMS[:3]), viewport=PHONE) as page:
        stop_the_clock(page)
        start(page, "Ann")
        assert page.text_content("#reply") == ITEMS["reply"][0] and fits(page)
        assert page.locator("#reply *").all_text_contents() == [ITEMS["sentence"][0]]
        press(page, "0", "1")
        ask("dismissive", ITEMS[::-1])
        page.reload()
        start(page, "ann")
        assert page.text_content("#progress") == "2 of 4 rated"
        press(page, "1", "1", "ArrowLeft", "c")
        download(page, lambda: press(page, "s"), "reviews")
        assert labels("dismissive").decided == {IDS[0]: 0, IDS[1]: 1, IDS[3]: 1}
        assert labels("dismissive").sentences == [ITEMS["sentence"][0]]

        ask("length", ITEMS[1:]).replace("reviews/dismissive.html")
        page.reload()
        start(page, "Ann")
        press(page, "1", "2", ".", "5", "Enter", "0", "Enter")
        download(page, lambda: press(page, "s"), "reviews")
        assert labels("length").decided == {IDS[1]: 12.5, IDS[2]: 0}
        assert not violations(page)
