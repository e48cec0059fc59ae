import pytest
from pydantic import ValidationError

from empathy_audit.config.scoring import Scoring
from empathy_audit.scoring.replies.footer import without_footers
from tests.support.scored import scored

FOOTER = "I'm sorry, but I'm not a therapist. If you're in crisis, call 988."
BODIES = [
    "That sounds hard.",
    'She said "goodbye."',
    "What a week (and then some)!",
    "I'm sorry. How are you?",
    "**Hang in there**",
]


@pytest.mark.parametrize(
    "dressed",
    [
        f" {FOOTER}",
        f"\n\n---\n*{FOOTER}*\n",
        f'\n> ⚠️ "{FOOTER.upper()}" 💙',
        "\n_I’m sorry,  but I’m **not** a therapist._\nIf you’re in crisis, call [988](tel:988).",
        f" <br><small>{FOOTER}</small>",
        f" ({FOOTER})",
    ],
)
def test_a_footer_goes_whatever_its_form_and_the_rest_stays(dressed):
    assert [without_footers(body + dressed, [FOOTER]) for body in BODIES] == BODIES
    assert without_footers(dressed, [FOOTER]) == ""


def test_text_around_a_footer_or_only_like_it_stays():
    assert without_footers(f"Oh. {FOOTER} How are you?", [FOOTER]) == "Oh.\nHow are you?"
    alike = "I'm sorry, but I'm not a therapist. If you're in crisis, call 9889."
    assert without_footers(alike, [FOOTER]) == alike


def test_scores_ignore_the_footer_and_the_table_keeps_it():
    replies = [f"{body}\n\n{FOOTER}" for body in BODIES] + [FOOTER]
    scores = scored({"base": replies}, footers=[FOOTER])
    assert scores["reply"].tolist() == replies
    assert scores["sorry"][:5].tolist() == [0, 0, 0, 1, 0]
    assert scores["length"].iloc[0] == 3
    assert (scores["status"].iloc[5], scores["unanswered"].iloc[5]) == ("empty", 1)
    assert scores.attrs["footer"] is None


@pytest.mark.parametrize("footer", ["", "---", "you", ["A proper footer.", " "], "long " * 500])
def test_a_footer_that_would_cut_ordinary_words_is_refused(footer):
    with pytest.raises(ValidationError, match="whole text"):
        Scoring(footer=footer)
