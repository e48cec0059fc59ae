import pandas as pd
import pytest

from empathy_audit.scoring.batch import Batch
from empathy_audit.scoring.sentences import list_share
from empathy_audit.studies.moves.style import label_style, score_stock_share


def style(replies, personas="p"):
    stories = range(len(replies))
    rows = pd.DataFrame({"reply": replies, "story_id": stories, "persona_id": personas})
    batch = Batch(rows.assign(condition="c"))
    return label_style(batch).assign(stock_share=score_stock_share(batch))


def test_list_items_are_told_from_emphasis_and_numbers():
    assert list_share("Try this:\n\n1. Rest\n- Eat\n**2.** Walk") == 3 / 4
    assert list_share("**Sorry** about that.\n3.5 hours is long.") == 0


def test_questions_are_counted():
    (row,) = style(["Oh no. What happened? And *then?* I wonder."]).itertuples()
    assert row.questions == 2
    assert row.questions_evidence == ["What happened?", "And *then?*"]


def test_a_phrase_is_stock_when_one_persona_hears_it_across_stories():
    replies = [f"I'm so sorry to hear about the {thing}." for thing in ["dog", "job", "old car"]]
    assert style(replies)["stock_share"].tolist() == pytest.approx([7 / 8, 7 / 8, 7 / 9])
    assert style(replies, personas=["a", "a", "b"])["stock_share"].tolist() == [0, 0, 0]


def test_no_replies_give_no_rows():
    assert style([]).empty
