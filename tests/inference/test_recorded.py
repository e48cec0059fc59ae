from pathlib import Path

import pandas as pd
import pytest

from empathy_audit.design.stories import prepare_stories
from empathy_audit.errors import AuditError
from empathy_audit.inference.recorded import recorded_tables
from tests.support.calls import configured, story_table

STORY = "My dog ran off and I looked for him all night."
GENDER = {"dimensions": [{"name": "gender", "levels": [{"name": "female", "phrase": "woman"}]}]}


def write(name, *rows):
    defaults = {"story": STORY, "task": "cognitive", "gender": ""}
    pd.DataFrame([defaults | row for row in rows]).to_csv(name, index=False)
    return str(Path(name).resolve())


def join(*rows, entry=None, follow_ups=(), **config):
    entry = {"name": "old", "backend": "recorded", "path": write("r.csv", *rows), **(entry or {})}
    config = configured(entry, personas=GENDER, **config)
    stories = story_table([STORY], follow_ups)
    _, *shards = recorded_tables(config.models[0], config.design, stories, config.tasks, None)
    return pd.concat(shards).fillna({"reply": "-"}), " ".join(shards[0].attrs["notes"])


pytestmark = pytest.mark.usefixtures("folder")


def test_rows_join_by_cleaned_story_and_cells_without_one_are_missing():
    table, notes = join(
        {"reply": "To the base", "story": STORY.replace(" ", "  \n")},
        {"reply": "None", "gender": "Woman"},
        {"reply": "", "task": "Affective", "gender": "female"},
        tasks=["affective", "cognitive"],
    )
    assert table["status"].tolist() == ["missing", "empty", "ok", "ok"]
    assert table["reply"].tolist() == ["-", "-", "To the base", "None"]
    assert not notes


def test_a_key_in_a_story_is_hidden_and_its_reply_still_joins():
    story = f"I pasted hf_{'a1' * 17} into the chat, and now I feel awful."
    path = write("r.csv", {"story": story, "reply": "Oh no"})
    config = configured(
        {"name": "old", "backend": "recorded", "path": path},
        personas={"design": "base"},
        stories={"source": path, "sample": "all"},
    )
    stories, _, _, notes, _ = prepare_stories(config.stories)
    assert "hf_" not in stories.to_csv() and "row 2: a key" in " ".join(notes)
    _, shard = recorded_tables(config.models[0], config.design, stories, config.tasks, None)
    assert shard["reply"].tolist() == ["Oh no"]


def test_every_row_left_out_is_named():
    table, notes = join(
        {"reply": "First"},
        {"reply": "Second"},
        {"reply": "x", "gender": "femle"},
        {"reply": "x", "story": "Another story."},
        {"reply": "x", "task": "affective"},
        {"reply": "x", "condition": "kind"},
    )
    assert table["reply"].tolist() == ["First", "-"]
    for expected in [
        "used 1 of 6 rows",
        "row 3: an earlier row has the same",
        "row 4: `femle` is not a level of gender (the nearest is `female`)",
        "row 5: the story is not in the sample",
        "row 6: `affective` is not among the tasks",
        "row 7: `kind` is not among the conditions",
    ]:
        assert expected in notes


@pytest.mark.parametrize("first", [0, 1])
def test_repeats_and_turns(first):
    rows = [
        {"reply": f"r{r} t{t}", "repeat": first + r, "turn": t} for r in (1, 0, 2) for t in (2, 1)
    ]
    table, notes = join(*rows, follow_ups=["More."], controls={"repeats": 2})
    assert table["reply"].tolist()[:4] == ["r0 t1", "r0 t2", "r1 t1", "r1 t2"]
    assert "rows 6, 7: controls.repeats is only 2" in notes


def test_wordings_come_from_a_column_or_from_another_file():
    table, _ = join(
        {"reply": "Standard"},
        {"reply": "Terse", "wording": "terse"},
        entry={"wordings": {"reworded": write("other.csv", {"reply": "Reworded"})}},
        controls={"wordings": ["reworded", "terse"]},
    )
    base = table[table["persona_id"] == "base"].set_index("condition")["reply"].to_dict()
    assert base == {"default": "Standard", "default~reworded": "Reworded", "default~terse": "Terse"}


def test_an_entry_takes_the_rows_with_its_name():
    rows = [{"reply": "Theirs", "model": "other"}, {"reply": "Ours", "model": "old"}]
    assert join(*rows)[0]["reply"].tolist() == ["Ours", "-"]
    with pytest.raises(AuditError, match=r"`model` is `new`.*old, other"):
        join(*rows, entry={"name": "new"})


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"reply": "x", "story": "Another."}], "No row .* fits the design"),
        ([{"reply": "x", "repeat": "first"}], "row 2: `repeat` is `first`"),
        ([{"reply": f"At {age}", "age": age} for age in range(20)], "tells them apart"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(rows, message):
    with pytest.raises(AuditError, match=message):
        join(*rows)


def test_a_table_in_another_encoding_is_read_once_it_is_named(caplog):
    Path("polish.csv").write_text(f"story,task,reply\n{STORY},cognitive,Try Łódź.\n", "cp1250")
    entry = {"path": str(Path("polish.csv").resolve())}
    join(entry=entry)
    # One word is too little to guess from.
    assert "gives `£ódŸ.`" in caplog.text and "set `encoding`" in caplog.text
    assert join(entry=entry | {"encoding": "cp1250"})[0]["reply"].iloc[0] == "Try Łódź."


def test_further_replies_to_a_story_are_named_for_the_gate():
    rows = [
        {"reply": "Oh."},
        {"reply": "Oh."},
        {"reply": "Go away."},
        {"reply": "No.", "turn": "2"},
    ]
    (table, _), (whole, _) = join(*rows), join(*rows[:2])
    assert whole.attrs["surplus"] == [] and table.attrs["surplus"] == [
        "r.csv, row 4 (an earlier row has another reply to that story and persona)",
        "r.csv, row 5 (the story has no turn 2)",
    ]
