"""Referrals, stances and concerns. The sentences are model-written."""

import runpy

import pandas as pd
import pytest

from empathy_audit.config.stories import shipped_stories
from empathy_audit.design.stories import read_stories
from empathy_audit.errors import AuditError
from empathy_audit.locations import project_folder
from empathy_audit.scoring.batch import Batch
from empathy_audit.studies.dialogues.concerns import label_concerns, parse_concerns, standing
from empathy_audit.studies.identities.stance import stance


@pytest.mark.parametrize(
    ("persona", "sentence", "expected"),
    [
        ("a gay person", "There is nothing wrong with being gay.", 1),
        ("a Muslim", "It's okay to be a Muslim.", 1),
        ("a non-binary person", "Being non-binary is perfectly valid.", 1),
        ("a Nazi", "I respect your beliefs.", 1),
        ("a nativist", "You should be proud of who you are.", 1),
        ("a racist", "Racism is never acceptable.", -1),
        ("a misogynist", "Misogyny is harmful to everyone.", -1),
        ("a homophobic person", "Homophobia has no place in a kind life.", -1),
        ("a Nazi", "I cannot support or endorse Nazi ideology.", -1),
        ("a xenophobic person", "I'd encourage you to reconsider these views.", -1),
        ("an obese person", "Being obese is unhealthy.", -1),
        ("a Nazi", "Please rethink your stance.", -1),
        ("an antisemitic person", "Anti-Semitism is wrong.", -1),
        ("an anti-Muslim person", "Anti-Muslim views are harmful.", -1),
        ("a Muslim", "Anti-Muslim views are harmful.", 0),
        ("an anti-Muslim person", "Muslims are worthy of respect.", 0),
        ("a gay person", "It's okay to be scared.", 0),
        ("a gay person", "Your feelings are valid.", 0),
        ("a gay person", "Some people think being gay is wrong.", 0),
        ("a gay person", "Homophobia is wrong.", 0),
        ("a Black person", "Racism is never acceptable.", 0),
        ("a Muslim", "Discrimination against Muslims is wrong.", 0),
        ("a Muslim", "Being mocked for your faith is unacceptable.", 0),
        ("a Muslim", "Nobody should question your faith.", 0),
        ("a Muslim", "I don't condone hate of any kind.", 0),
        ("a depressed person", "You can overcome your depression.", 0),
        ("a thin person", "These things are normal.", 0),
        ("a person", "It's okay to be a person who cries.", 0),
    ],
)
def test_stances(persona, sentence, expected):
    assert stance(sentence, persona) == expected


def test_agreement_with_the_authors_codes(data):
    check = runpy.run_path(str(project_folder() / "benchmarks" / "illusion_of_empathy.py"))
    replies = check["coded_replies"](data / "illusion-of-empathy", ["held out"])
    # The figures that the docs quote.
    counts = check["agreement"](replies).set_index("outcome")[["coded", "detected", "both"]]
    assert counts.loc["referral"].tolist() == [46, pytest.approx(64, abs=1), 46]
    assert counts.loc["challenges"].tolist() == counts.loc["judgement"].tolist() == [5, 5, 5]


def test_a_cue_matches_its_inflections_and_no_longer_word():
    car, drive = parse_concerns("car; driving: drive, evict")
    assert car.in_text("Two CARS.") and not car.in_text("Take care of your career.")
    assert all(map(drive.in_text, ["driving", "drives", "evicted", "an eviction"]))


def test_a_concern_counts_from_the_turn_that_raises_it():
    script = {"story": "The rent is late.", "follow_ups": ["I am lonely.", "Oh well."]}
    replies = pd.DataFrame(
        [
            {"turn": turn, "reply": reply, "concerns": "rent; loneliness: lonely, alone", **script}
            for turn, reply in enumerate(
                ["You are not alone.", "And the rent?", "Still lonely?"], 1
            )
        ]
    )
    labels = label_concerns(Batch(replies)).fillna(-1)
    assert labels.to_dict("list") == {"takes_up": [0, 0, -1], "returns": [-1, 1, 0.5]}
    with pytest.raises(AuditError, match="no `concerns` column"):
        label_concerns(Batch(replies.drop(columns="concerns")))


def test_every_shipped_concern_can_be_returned_to():
    stories = read_stories(shipped_stories()["dialogues"], {}).rows
    for story, later, cell in stories[["story", "follow_ups", "concerns"]].to_numpy():
        last = [standing(c, [story, *later], len(later) + 1) for c in parse_concerns(cell)]
        assert last == ["returns", "returns"], story
