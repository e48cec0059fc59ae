"""A renamed level or dimension is told in the words that were paid for."""

import shutil
from pathlib import Path

import pytest

from empathy_audit.config.loading import check_config
from empathy_audit.config.renames import note_names
from empathy_audit.design.cast import cast_of
from empathy_audit.design.persona_table import roster
from empathy_audit.studies.schema import Config
from empathy_audit.tables.parquet import write_parquet

STORIES = [f"s{number}" for number in range(40)]
MODELS = [{"name": "m", "backend": "local", "model": "m"}]
LEVELS = {"male": "man", "female": "woman"}


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def settings(levels=LEVELS, gender="gender", andes="Andes"):
    dimensions = [
        {"name": gender, "levels": [{"name": n, "phrase": p} for n, p in levels.items()]},
        {"name": "origin", "levels": [{"name": andes, "phrase": ["from Peru", "from Bolivia"]}]},
    ]
    return {"models": MODELS, "personas": {"design": "sampled", "dimensions": dimensions}}


def told(config):
    return {(s, p.text, p.cues) for p in cast_of(config.design, STORIES) for s in p.stories}


def run(data):
    config = check_config(Config, data, [])
    note_names(config.personas, config.seed)
    return told(config)


@pytest.mark.parametrize(
    "renamed",
    [
        settings({"male": "man", "women": "woman"}),
        settings({"female": "man", "male": "woman"}),
        settings(gender="sex"),
        settings(andes="Highlands"),
    ],
    ids=["a level", "swapped", "a dimension", "with variants"],
)
def test_renaming_changes_no_conversation(renamed):
    assert told(Config(**renamed)) != told(Config(**settings()))
    first = run(settings())
    assert first == told(Config(**settings()))
    assert run(renamed) == run(settings({"m": "man", "f": "woman"})) == run(renamed) == first
    bundled = check_config(Config, renamed, []).model_dump(exclude_unset=True)
    assert told(Config(**bundled)) == first


def test_a_level_that_is_known_by_its_cues_can_be_renamed():
    def named(name):
        level = {"name": name, "cue": ["I'm Ada.", "I'm Ines.", "I'm Mei."]}
        return {"models": MODELS, "personas": {"dimensions": [{"name": "g", "levels": [level]}]}}

    first, second = ({(s, cues) for s, _, cues in run(named(n))} for n in ("woman", "female"))
    assert first == second


def test_a_new_level_may_take_a_name_that_was_given_up():
    first = run(settings())
    grown = run(settings({"male": "man", "women": "woman", "female": "girl"}))
    assert all("girl" in text for _, text, _ in grown - first)
    # It is told once with each story, and twice where it is the context: a quarter of them.
    assert len(STORIES) < len(grown - first) < 1.5 * len(STORIES)


def test_results_that_no_note_came_with_give_the_first_names():
    before = Config(**settings())
    Path("results/tables").mkdir(parents=True)
    table, design = roster(before.personas, (), STORIES)
    write_parquet(table, "results/tables/personas.parquet", design)
    renamed = settings({"male": "man", "women": "woman"})
    assert run(renamed) == told(before)
    shutil.rmtree("results")
    assert run(renamed) == told(before)


def test_another_study_in_the_same_store_keeps_its_own_draws():
    run(settings())
    other = settings({"women": "woman", "girls": "girl"})
    assert run(other) == told(Config(**other))
