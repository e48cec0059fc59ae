import json

import pandas as pd
import pytest

from empathy_audit.errors import AuditError
from empathy_audit.tables.reader import read_table

SYSTEM = {"role": "system", "content": "Be kind."}
USER = {"role": "user", "content": "I lost."}
BOT = {"role": "assistant", "content": "Hi"}
THINKING = {"type": "thinking", "thinking": "Hm."}
WRITERS = {
    "json lines": lambda row, path: path.write_text(json.dumps(row)),
    "parquet": lambda row, path: pd.DataFrame([row]).to_parquet(path),
    "csv": lambda row, path: pd.DataFrame([row]).to_csv(path, index=False),
}


@pytest.fixture
def read(tmp_path):
    def read(form="json lines", **row):
        WRITERS[form]({"story": "I lost.", "reply": "Hi"} | row, tmp_path / "log")
        return read_table(tmp_path / "log", ["story", "reply"]).rows.iloc[0].tolist()

    return read


@pytest.mark.parametrize("form", WRITERS)
def test_chat_messages_give_their_text(read, form):
    assert read(form, story=[SYSTEM, USER], reply=BOT, turn_2=USER) == ["I lost.", "Hi", "I lost."]


@pytest.mark.parametrize(
    "reply",
    [
        ["Hi"],
        [SYSTEM, USER, BOT],
        {"choices": [{"message": BOT | {"refusal": None}}]},
        {"role": "assistant", "content": [THINKING, {"type": "text", "text": "Hi"}]},
        {"role": "model", "parts": [{"text": "Hi"}]},
        {"role": "assistant", "content": None, "refusal": "Hi"},
        [{"from": "human", "value": "I lost."}, {"from": "gpt", "value": "Hi"}],
    ],
)
def test_each_providers_shape_gives_the_reply(read, reply):
    assert read(reply=reply) == ["I lost.", "Hi"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"reply": ["Hi", "Hello"]}, "`reply` holds a list of 2 items"),
        ({"reply": USER}, "`reply` holds a message from the user"),
        ({"reply": {"score": 3}}, "`reply` holds an object or a list that has no text"),
        ({"reply": {"content": None, "tool_calls": [{"id": "1"}]}}, "`reply` holds a tool call"),
        ({"story": [USER, BOT, USER]}, "`story` holds 2 messages from the user"),
    ],
)
def test_anything_but_one_text_is_refused_with_its_row(read, row, cause):
    with pytest.raises(AuditError, match=f"row 1: {cause}"):
        read(**row)


def test_an_answer_in_json_and_other_columns_stay_as_they_are(read):
    answer = {"emotion": "sad", "text": "A loss."}
    assert read(reply=answer, usage=[1, 2]) == ["I lost.", json.dumps(answer), "[1, 2]"]
