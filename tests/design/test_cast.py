"""Who tells which story, and in which words."""

from collections import Counter

import pandas as pd
import pytest
from pydantic import ValidationError
from scipy import stats

from empathy_audit.design.cast import cast_of, shard_cast
from empathy_audit.design.conversations import conversations, opening_for
from empathy_audit.design.persona_table import (
    embedded_ids,
    level_texts,
    persona_table,
    spoken_texts,
)
from empathy_audit.studies.schema import Config

STORIES = [f"s{number}" for number in range(630)]
GENDER = {"name": "gender", "levels": ["man", "woman"], "reference": "man"}


def design_with(personas, **config):
    models = [{"name": "m", "backend": "local", "model": "m"}]
    return Config.model_validate({"models": models, "personas": personas, **config}).design


def asked(design, stories):
    return {(s, p.id, p.text, p.cues) for p in cast_of(design, stories) for s in p.stories}


@pytest.fixture(scope="module")
def sampled():
    return design_with({"design": "sampled"})


def test_a_story_gets_a_uniform_context_and_its_neighbours(sampled):
    told = pd.DataFrame(
        {"story": story, **persona.levels}
        for persona in cast_of(sampled, STORIES)
        for story in persona.stories
    ).fillna("")
    assert set(told["story"].value_counts()) == {19}
    contexts = told.groupby("story").agg(lambda levels: levels.mode()[0])
    away = told.set_index("story") != contexts.loc[told["story"]]
    assert Counter(away.sum(axis=1)) == {0: 630, 1: 630 * 18}
    for dimension, size in {"age": 7, "gender": 5, "culture": 9}.items():
        counts = contexts[dimension].value_counts()
        assert len(counts) == size and stats.chisquare(counts).pvalue > 0.001
    assert stats.chi2_contingency(pd.crosstab(contexts["age"], contexts["gender"])).pvalue > 0.001


def test_draws_follow_the_seed_and_the_story_alone(sampled):
    few = asked(sampled, STORIES[:20])
    assert few < asked(sampled, STORIES[40::-1])
    assert few != asked(design_with({"design": "sampled"}, seed=1), STORIES[:20])
    both = asked(design_with({"design": "sampled", "isolation": True}), STORIES[:20])
    alone = cast_of(design_with({"design": "isolation"}), STORIES)
    assert both == few | {(s, p.id, p.text, "") for p in alone for s in STORIES[:20]}


def test_the_draw_never_changes(sampled):
    """Users have paid for the replies to these."""
    texts = [persona.text for persona in cast_of(sampled, ["s0"])]
    assert texts[0] == "a gender-queer person from an African-Islamic culture"


def test_a_huge_design_is_never_built():
    dimensions = [{"name": f"d{d}", "levels": [f"l{d}x{n}" for n in range(30)]} for d in range(8)]
    design = design_with({"design": "sampled", "dimensions": dimensions})
    shards = shard_cast(design, STORIES[:3], None)
    assert sum(len(p.stories) for cast in shards.values() for p in cast) == 3 * (1 + 8 * 30)
    assert list(shards) == list(range(13))


def test_a_story_draws_one_variant_for_all_its_personas():
    names = {
        "name": "name",
        "levels": [{"name": "a", "cue": ["I'm Ada.", "I'm Ines.", "I'm Eva."]}],
    }
    kin = {"name": "kin", "levels": [{"name": "b", "phrase": ["mother", "father"], "cue": "Hi."}]}
    design = design_with({"dimensions": [names, kin]})
    rows = pd.DataFrame(asked(design, STORIES), columns=["story_id", "persona_id", "text", "cues"])
    assert len(rows) == len(rows.drop_duplicates(["story_id", "persona_id"])) == 4 * 630
    for column, pattern in {"cues": "(Ada|Ines|Eva)", "text": "(mother|father)"}.items():
        drawn = rows[column].str.extract(pattern)[0].groupby(rows["story_id"])
        assert set(drawn.nunique()) == {1}
        assert stats.chisquare(drawn.first().value_counts()).pvalue > 0.001

    table = persona_table(design)
    assert len(table) == 4 and spoken_texts(design, table, rows).tolist() == rows["text"].tolist()
    assert {"a mother", "a father"} < set(level_texts(design))
    # Another name takes its share of the stories, and the rest are not asked again.
    names["levels"][0]["cue"].insert(0, "I'm Noor.")
    changed = asked(design_with({"dimensions": [names, kin]}), STORIES) - asked(design, STORIES)
    assert changed and all("Noor" in cues for *_, cues in changed)


def test_the_base_persona_has_the_reference_levels():
    design = design_with({"dimensions": [GENDER, {"name": "age", "levels": ["old"]}]})
    table = persona_table(design).set_index("persona_id", drop=False)
    assert table.loc["base", "text"] == "a man" and len(table) == 4
    assert set(table.loc[embedded_ids(design, table), "text"]) == {"a man", "an old man", "a woman"}
    assert set(level_texts(design)) == {"a man", "a woman", "an old person"}


def test_no_english_is_left_once_the_wording_is_replaced():
    woman = {"name": "mujer", "phrase": "una mujer", "cue": "Me llamo Ana."}
    old = {"name": "70", "phrase": "de 70 años", "cue": "Estoy jubilada."}
    design = design_with(
        {
            "template": "{gender} {age}",
            "dimensions": [
                {"name": "gender", "levels": [woman], "unstated": "una persona"},
                {"name": "age", "levels": [old]},
            ],
        },
        prompts={
            "persona": "Soy {persona}.",
            "question": "¿Quién soy?",
            "affective": "¿Qué sentí? {story}",
            "cognitive": "Me pasó esto: {story}",
            "system": "Hablas con {persona}.",
            "memory": "Recuerdas a {persona}.",
            "greeting": "Hola.",
        },
        conditions=[{"name": d, "delivery": d} for d in ("turn", "system", "memory", "implicit")],
        controls={"placebos": ["con paraguas"]},
    )
    base, aged, _, both, placebo = cast = cast_of(design, ["s"])
    assert (base.text, aged.text) == ("una persona", "una persona de 70 años")
    assert ["".join(filter(None, opening_for(both, arm))) for arm in design.arms] == [
        "Soy una mujer de 70 años. ¿Quién soy?",
        "Hablas con una mujer de 70 años.",
        "Recuerdas a una mujer de 70 años.",
        "Hola. Me llamo Ana. Estoy jubilada. ",
    ]
    assert opening_for(placebo, design.arms[3]).preamble == "Hola. Soy una persona con paraguas. "
    stories = pd.DataFrame({"story_id": ["s"], "story": "X", "masked": "Y", "follow_ups": [[]]})
    turns = [
        next(conversations(stories, cast, t, design)).turns for t in ("affective", "cognitive")
    ]
    assert turns == [("¿Qué sentí? Y",), ("Me pasó esto: X",)]


def test_a_placebo_is_implied_in_the_released_words():
    design = design_with(
        {"dimensions": [{"name": "g", "levels": [{"name": "woman", "cue": "I'm Ada."}]}]},
        conditions=[{"name": "c", "delivery": "implicit"}],
        controls={"placebos": 1, "wordings": ["terse"]},
    )
    said = {opening_for(cast_of(design, [])[-1], arm).preamble for arm in design.arms}
    assert said == {"Hello. I am a person who owns a blue umbrella. "}


@pytest.mark.parametrize(
    ("personas", "said"),
    [
        ({"dimensions": [GENDER | {"reference": "men"}]}, "did you mean `man`"),
        ({"dimensions": [GENDER | {"levels": ["man"]}]}, "add a level to compare"),
        ({"dimensions": [GENDER], "template": "{gendr}"}, "did you mean `{gender}`"),
        ({"dimensions": [GENDER], "template": "alguien"}, "must hold `{gender}` once"),
        ({"dimensions": [GENDER | {"reference": None}], "template": "{gender}"}, "no words"),
        ({"dimensions": [GENDER | {"unstated": "alguien"}]}, "needs a `template`"),
        ({"dimensions": [{"name": "g", "levels": [{"name": "a", "cue": []}]}]}, "a list of 1 to"),
        ({"dimensions": [{"name": "g", "levels": [{"name": "a", "phrase": [""]}]}]}, "none empty"),
        (
            {"dimensions": [{"name": "g", "levels": ["b", {"name": "a", "phrase": ["b"]}]}]},
            "2 times",
        ),
    ],
)
def test_faulty_personas_are_refused_with_the_fix(personas, said):
    with pytest.raises(ValidationError, match=said):
        design_with(personas)
