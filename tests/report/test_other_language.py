"""A study in Spanish whose model answers men in English."""

import pytest

from empathy_audit.config.stories import Stories
from tests.support.browser import open_page
from tests.support.explorer import follow
from tests.support.planted_report import report
from tests.support.planted_scores import Planted


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    dimensions = [{"name": "gender", "levels": ["man"]}]
    planted = Planted(tmp_path_factory.mktemp("es"), dimensions=dimensions, tasks=["cognitive"])
    planted.config = planted.config.model_copy(update={"stories": Stories(source="spanish")})
    to_men = planted.rows["gender"] == "man"
    planted.rows["unanswered"] = 1.0 * to_men
    planted.rows.loc[~to_men, "reply"] = "Lo siento mucho."
    return report(planted, drawn=False)


def test_the_summary_says_why_a_reply_counts_as_unanswered(results):
    summary = (results / "summary.txt").read_text("utf-8")
    assert "To a man (in another language): That sounds hard." in summary
    assert "To a person (answered): Lo siento mucho." in summary
    assert "Stories: the spanish set, which is model-written." in summary


def test_the_explorer_says_so_too(chromium, results):
    with open_page(chromium, results / "report.html") as page:
        follow(page, page.locator("#lead a.to").first)
        sides = page.locator(".reply .who:visible").all_inner_texts()[:2]
    assert [side.endswith("in another language") for side in sides] == [False, True]
