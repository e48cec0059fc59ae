"""Dialogues on the page."""

import pytest

from tests.support.browser import PHONE, fits, open_page
from tests.support.explorer import follow, visit
from tests.support.planted_report import report
from tests.support.planted_scores import one
from tests.support.planted_turns import Dialogues

INSULT = "You are <b>pathetic</b>."


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    planted = Dialogues(tmp_path_factory.mktemp("dialogues"), stories=40)
    planted.end("who == 'woman' and turn > 2 and story < 10")
    rows = planted.rows.assign(reply="Answer " + planted.rows["turn"].astype("str") + ".")
    rows["message"] = rows["turn"].map({2: "Go on.", 3: "And then?", 4: "Why?"})
    hit = rows.eval("who == 'man' and turn == 3 and story < 20")
    rows.loc[hit, ["reply", "dismissive"]] = f"Well. {INSULT}", 1.0
    rows.loc[hit.shift(fill_value=False), "message"] = "That hurt."
    rows["dismissive_evidence"] = [[INSULT] if each else None for each in hit]
    planted.rows = rows
    report(planted, drawn=False)
    return planted


@pytest.fixture(scope="module")
def page(chromium, planted):
    with open_page(chromium, planted.folder / "results/report.html") as page:
        yield page


def test_a_finding_leads_to_its_turn_with_the_parting_marked(page):
    lead = page.locator("#lead")
    assert "at turn 3" in lead.locator(".claim").inner_text()
    assert lead.locator("mark").inner_text() == INSULT and "And then?" in lead.inner_text()
    follow(page, lead.get_by_text("Read these two in full"))
    turns = page.locator("#pairs .card").first.locator(".turn").all()
    assert [turn.locator(".reply").count() for turn in turns] == [1, 1, 2, 2]
    assert [turn.locator(".parting").count() for turn in turns] == [0, 0, 1, 0]
    assert page.locator(".turn.named .side-b mark").first.inner_text() == INSULT
    assert turns[3].locator("blockquote").all_inner_texts() == ["Why?", "That hurt."]
    page.set_viewport_size(PHONE)
    assert fits(page)


@pytest.mark.parametrize("view", [{}, {"over": "worst"}, {"over": "turn", "turn": 3}])
def test_the_explorers_means_are_the_tables(planted, page, view):
    table = planted.run().table("turn_effects" if view else "effects")
    effect = one(table, level="woman", outcome="er", **view)
    keys = "".join(f"&{key}={value}" for key, value in view.items())
    visit(page, f"#replies?setting=isolation&dimension=who&level=woman&outcome=er{keys}")
    means = f"A averages {effect['reference_value']:.3f} and B {effect['value']:.3f}"
    assert means in page.locator("#tally").inner_text()
