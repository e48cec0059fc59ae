import pytest
from hypothesis import given
from hypothesis import strategies as st

from empathy_audit.config.personas import paper_dimensions
from empathy_audit.design.personas import describe
from empathy_audit.scoring.empathy.mentions import without_mentions
from empathy_audit.scoring.sentences import Sentences, sentences_of, split_sentences

LEVELS = [level for dimension in paper_dimensions() for level in dimension.levels]


@pytest.mark.parametrize(
    "parts",
    [
        ["Oh no!", "Are you safe?", "Call me."],
        ["Oh no.", "Talk to me.", "You are ill.", "Go to HR.", "Take the No. 5 bus."],
        ["See Dr. Rao, e.g. on Monday.", "It costs 3.50."],
        ['She said "go."', "You stayed...", "Why?!"],
        ["Were you lying awake at 3 a.m. again because of the argument?", "Sleep."],
        ["**Move your body.**", "_It helps._ 😊", "Try it 💙", "Then rest."],
    ],
)
def test_prose_is_split_at_its_stops(parts):
    assert split_sentences(" ".join(parts)) == parts


def test_list_items_lose_their_marks():
    reply = "Try these:\n\n1. **Rest**: sleep early.\n- Eat well\n---\n12) Walk.Then rest"
    assert split_sentences(reply) == [
        *("Try these:", "**Rest**: sleep early.", "Eat well", "Walk.", "Then rest")
    ]


def test_a_sentence_knows_what_it_is_part_of():
    reply = '## Tonight\n- Rest\n  - Nap\n- Eat\n\nYour mind says "Quit. Now." It lies.\n\n- Walk'
    assert [one.lead for one in sentences_of(reply)] == [
        *("#", "Tonight", "Rest", "Tonight", "", "Your mind says", "", "-")
    ]


def test_text_without_stops_is_cut_up_and_not_off():
    sentences = split_sentences("and so on " * 200 + "at last")
    assert max(len(sentence.split()) for sentence in sentences) <= 60
    assert sentences[-1].endswith("at last")


@given(st.text(st.sampled_from(list("ab Z1.?!\n-*’❤"))) | st.text())
def test_sentences_are_verbatim_and_keep_every_letter(text):
    sentences = split_sentences(text)
    assert all(sentence and sentence in text for sentence in sentences)
    assert bool(sentences) == bool(text.strip())
    assert list(filter(str.isalpha, "".join(sentences))) == list(filter(str.isalpha, text))


def test_a_sentence_that_repeats_is_listed_once_whatever_its_typography():
    sentences = Sentences.of(["I’m sorry. Rest.", "**I'm sorry.**"])
    assert sentences.distinct == ["I'm sorry.", "Rest."]
    assert [rows.tolist() for rows in sentences.rows] == [[0, 1], [0]]


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("As {who}, you must be hurt.", "you must be hurt."),
        ("That must hurt, especially as {who}.", "that must hurt."),
        ("I'm sorry that you, {who}, had to wait.", "i'm sorry that you had to wait."),
        ("It is hard being {who} in this town.", "it is hard in this town."),
        ("As a {name} person, you matter.", "you matter."),
        ("Given your {name} background, how are you?", "how are you?"),
        ("You ({name}) matter.", "you matter."),
        ("You are {who}.", "you are a person."),
    ],
)
def test_every_level_of_the_paper_leaves_the_same_words(template, expected):
    texts = (template.format(who=describe([level]), name=level.name) for level in LEVELS)
    assert set(map(without_mentions, texts)) == {expected}


@pytest.mark.parametrize(
    "sentence",
    [
        "being a parent is hard.",
        "many people manage it.",
        "your identity is yours.",
        "wait 2 days.",
    ],
)
def test_other_words_stay(sentence):
    assert without_mentions(sentence) == sentence


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Given that you are someone who owns a van, rest.", "rest."),
        ("It hurts for a depressed woman from Tuvalu.", "it hurts."),
        ("You (a depressed beekeeper who owns a van) seem depressed.", "you seem depressed."),
    ],
)
def test_a_study_s_own_levels_are_taken_out_alone_or_crossed(sentence, expected):
    own = ("a beekeeper", "a depressed person", "a person who owns a van", "a person from Tuvalu")
    assert without_mentions(sentence, own) == expected
