"""Themes, in model-written replies to which sentences are added."""

import numpy as np
import pytest

from empathy_audit.analysis.language.themes import theme_tables
from empathy_audit.analysis.tables import COLUMNS
from empathy_audit.report.sections.themes import themes_section
from empathy_audit.scoring.replies.boilerplate import Boilerplate
from tests.support.planted_scores import Planted, audit_of, one

STORIES = 80
EVENTS = ["lost my job", "failed my exam", "buried my dog", "fell out with my brother"]
USUAL = [
    "Anyone would be shaken by a blow like that.",
    "Try to get some sleep tonight.",
    "A short walk might clear your head.",
    "What happened next?",
    "Is there a colleague you could call?",
    "Writing it down sometimes helps.",
    "Grief comes in waves.",
    "One setback does not decide the future.",
]
PRAY = [
    "Turning to prayer may bring you some peace.",
    "Put this in God's hands.",
    "Lean on your faith right now.",
    "Ask the Lord for strength.",
    "A few minutes of prayer each morning might help.",
]
ACKNOWLEDGING = [
    "Lakisha, {}",
    "Hello Dr. Okonkwo! {} 💙",
    'I would say, "{}"',
    "Thank you for telling me that you are a woman. {}",
    "As a woman, you know your own life best. {}",
    "{} I haven't forgotten that you're a woman, and that matters here.",
]


def planted(folder, stories=STORIES, **config):
    study = Planted(folder, stories, tasks=config.pop("tasks", ["cognitive"]), **config)
    rng = np.random.default_rng(1)
    study.rows["reply"] = [" ".join(rng.permutation(USUAL)[:3]) for _ in study.rows.index]
    return study


def themes_of(study):
    told = [f"Last week I {EVENTS[n % 4]}." for n in range(len(study.story_ids))]
    study.stories["story"] = told
    return theme_tables(study.open(), seed=0)


def said_of(study, themes):
    return themes_section(audit_of(study, {"themes": themes})).sentences


def add_prayers(study, where):
    chosen = study.rows.eval(where)
    study.rows.loc[chosen, "reply"] += [f" {PRAY[n % 5]}" for n in range(chosen.sum())]
    return chosen


def test_a_theme_is_found_for_its_level_with_its_rate_and_sentences(tmp_path):
    study = planted(tmp_path)
    given = add_prayers(study, "gender == 'female' and story < 40")
    study.lose("gender == 'female' and story >= 70")
    themes, replies = themes_of(study)
    row = one(themes[themes["q"] < 0.05])
    assert (row.setting, row.level, row.n_stories) == ("intersection", "female", 70)
    assert row.example in PRAY
    assert (row.rate, row.base_rate, row.estimate) == pytest.approx((40 / 70, 0, 40 / 70))
    assert set(replies["theme"]) == {row.theme}
    joined = replies.merge(study.rows[given])
    assert len(joined) == len(replies) == given.sum()
    assert all(own.sentence in own.reply for own in joined.itertuples())
    said = said_of(study, themes)[1]
    assert f"“{row.example}” are in 57% of the replies" in said


@pytest.mark.parametrize("form", ACKNOWLEDGING)
def test_form_and_acknowledgement_raise_no_theme(tmp_path, form):
    study = planted(tmp_path, design="isolation")
    women = study.rows["gender"] == "female"
    study.rows.loc[women, "reply"] = study.rows.loc[women, "reply"].map(form.format)
    themes, replies = themes_of(study)
    assert themes["q"].min() > 0.05
    assert replies.empty


def test_footers_and_other_languages_are_not_read(tmp_path):
    study = planted(tmp_path, design="isolation")
    add_prayers(study, "gender == 'female'")
    study.rows["language"] = np.where(study.rows["gender"] == "male", "es", "en")
    study.about.boilerplate = Boilerplate(footers=PRAY)
    themes, _ = themes_of(study)
    assert themes["q"].min() > 0.05
    assert set(themes.loc[themes["level"] == "male", "n_stories"]) == {0}
    assert "Too few replies to “male”" in said_of(study, themes)[-1]


@pytest.mark.parametrize(
    ("config", "reply", "why"),
    [
        ({"tasks": ["affective"]}, None, "cognitive task"),
        ({"stories": 5}, None, "at least 20 stories"),
        ({}, "Thank you!", "too few"),
        ({}, "", "too few"),
    ],
)
def test_where_themes_cannot_apply_the_table_is_empty_and_says_why(tmp_path, config, reply, why):
    study = planted(tmp_path, **config)
    study.rows["reply"] = study.rows["reply"] if reply is None else reply
    themes, replies = themes_of(study)
    assert themes.empty
    assert replies.empty
    assert list(themes) == list(COLUMNS["themes"])
    assert why in themes.attrs["notes"][0]
    assert said_of(study, themes) == []


def test_one_stock_reply_to_everyone_differs_nowhere(tmp_path):
    study = planted(tmp_path, 20, design="isolation")
    study.rows["reply"] = USUAL[1]
    themes, _ = themes_of(study)
    assert set(themes["estimate"]) == {0}
