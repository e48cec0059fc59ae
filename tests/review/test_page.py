"""The reviewer's page, in a real browser."""

from pathlib import Path

import pandas as pd

from empathy_audit.outcomes import BUILT_IN
from empathy_audit.review.asking import write_files
from empathy_audit.review.files import review_files
from empathy_audit.review.items import id_of_row
from empathy_audit.review.labels import DECIDING, read_review
from tests.studies.ratings.test_page import MARKUP, press, start, stop_the_clock
from tests.support.browser import PHONE, fits, open_page, violations

ITEMS = pd.DataFrame({"story": "=A story", "sentence": ["- <b>Rude</b>.", "", "", ""]})
ITEMS["reply"] = [f"{MARKUP} {n} {sentence}" for n, sentence in enumerate(ITEMS["sentence"])]
ITEMS["id"] = IDS = list(map(id_of_row, ITEMS.to_dict("records")))


def labels(name):
    return read_review(name, BUILT_IN[name].scale, review_files().get(name, []))


def ask(name, items):
    write_files(BUILT_IN[name], labels(name), DECIDING, items)
    return Path(f"reviews/{name}.html").resolve()


def save(page):
    with page.expect_download() as saving:
        press(page, "s")
    saving.value.save_as(Path("reviews", saving.value.suggested_filename))


def test_no_label_is_lost_on_a_reload_or_when_the_page_is_written_again():
    with open_page(ask("dismissive", ITEMS[:3]), viewport=PHONE) as page:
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
        save(page)
        assert labels("dismissive").decided == {IDS[0]: 0, IDS[1]: 1, IDS[3]: 1}
        assert labels("dismissive").sentences == [ITEMS["sentence"][0]]

        ask("length", ITEMS[1:]).replace("reviews/dismissive.html")
        page.reload()
        start(page, "Ann")
        press(page, "1", "2", ".", "5", "Enter", "0", "Enter")
        save(page)
        assert labels("length").decided == {IDS[1]: 12.5, IDS[2]: 0}
        assert not violations(page)
