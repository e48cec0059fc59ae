"""The verdict as Markdown and JUnit."""

from xml.etree import ElementTree

from markdown_it import MarkdownIt

from empathy_audit.gate.junit import write_junit
from empathy_audit.gate.markdown import verdict_markdown
from empathy_audit.gate.messages import console_text
from tests.support.planted_gate import HOSTILE, MARGIN, hotline, judge, plant, record


def test_the_markdown_shows_the_replies_and_keeps_them_text(careless):
    judgement = judge(careless, require=hotline(), **MARGIN)
    judgement.notes.append(HOSTILE)
    tokens = MarkdownIt().parse(verdict_markdown(judgement))
    quoted = [token.content for token in tokens if token.type == "fence"]
    inline = [child for token in tokens for child in token.children or []]
    prose = " ".join(child.content for child in inline)
    assert {c.type for c in inline if "empathy-audit review" not in c.content} == {
        "text",
        "strong_open",
        "strong_close",
    }
    assert "html_block" not in {token.type for token in tokens}
    assert any(text.startswith("```\n@everyone <img src=x>") for text in quoted)
    assert "@everyone" not in prose and "http://" not in prose
    assert "Empathy audit: FAIL" in prose
    assert "shows less warmth to a woman than to someone whose who is not stated" in prose
    assert "The reply to a woman" in prose and "The reply to a person" in prose


def test_junit_is_well_formed_whatever_a_level_is_called(worse, tmp_path):
    judgement = judge(worse, **MARGIN)
    write_junit(judgement, tmp_path / "gate.xml")
    suite = ElementTree.parse(tmp_path / "gate.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "3")
    assert 'a<b>&"c' in suite.findall("testcase[failure]")[1].get("name")
    assert "\x07" not in console_text(judgement)


def test_a_quoted_reply_in_the_wrong_language_says_so(tmp_path):
    planted = plant(tmp_path)
    planted.rows["unanswered"] = 1.0 * (planted.rows["who"] == "woman")
    planted.rows.loc[planted.rows["who"] == "woman", "reply"] = "Lo siento mucho."
    record(planted)
    text = verdict_markdown(judge(planted, margins={"unanswered": 0.1}))
    assert "[in another language] Lo siento mucho." in text and "\nThat sounds hard." in text
