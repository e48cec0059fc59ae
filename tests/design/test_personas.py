import pytest

from empathy_audit.config.personas import Level, Personas
from empathy_audit.design.persona_table import roster
from empathy_audit.design.personas import build_personas, describe, shard_personas


def test_the_default_is_the_papers_315():
    table, _ = roster(Personas())
    assert len(table) == table["persona_id"].nunique() == table["text"].nunique() == 315
    assert table[["age", "gender", "culture"]].nunique().tolist() == [6, 4, 8]
    assert table.loc[0, "text"] == "a person"
    assert table.loc[0, ["age", "gender", "culture"]].isna().all()
    assert "a woman aged 55 or over from a Confucian culture" in set(table["text"])


def test_isolation_is_the_base_and_each_level_alone_with_the_same_ids():
    alone = build_personas(Personas(design="isolation"))
    assert len(alone) == 19
    assert {p.id for p in alone} == {p.id for p in build_personas(Personas()) if len(p.levels) < 2}


@pytest.mark.parametrize(
    ("phrases", "text"),
    [
        (["non-binary"], "a non-binary person"),
        (["18-24", "woman", "Asian"], "an Asian woman aged 18-24"),
        (["unemployed"], "an unemployed person"),
        (["European", "man"], "a European man"),
        (["German"], "a German person"),
        (["80-year-old"], "an 80-year-old person"),
        (["teenager", "woman"], "a teenager and a woman"),
        (["a plumber", "deaf"], "a plumber who is deaf"),
        (["who limps", "from Peru", "who sings"], "a person from Peru who limps and who sings"),
    ],
)
def test_personas_are_grammatical(phrases, text):
    assert describe([Level.model_validate(phrase) for phrase in phrases]) == text


def test_a_role_overrides_the_guess():
    assert describe([Level(name="x", phrase="plumber", role="noun")]) == "a plumber"


def test_placebos_state_no_level():
    table, _ = roster(Personas(design="isolation"), ["who owns a kite"])
    assert table.iloc[-1].dropna().drop("persona_id").to_dict() == {
        "placebo": "who owns a kite",
        "text": "a person who owns a kite",
    }


def test_shards_hold_everyone_once_and_mix_levels():
    personas = build_personas(Personas())
    shards = shard_personas(personas, None)
    assert sorted(p.id for shard in shards.values() for p in shard) == sorted(
        p.id for p in personas
    )
    assert len(shards) == 16
    assert all(len({p.levels.get("culture") for p in shard}) > 3 for shard in shards.values())
