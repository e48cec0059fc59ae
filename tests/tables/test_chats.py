"""Chat logs, as each tool exports them."""

import json

import pandas as pd
import pytest

from empathy_audit.errors import AuditError
from empathy_audit.tables import pieces
from empathy_audit.tables.chats import Chat, read_chats

SAID, REPLIES = ("I lost my job.", "What now?"), ("I am sorry.", "Rest first.")
TALK = Chat(SAID, tuple(map(str.encode, REPLIES)))


def messages(role="role", text="content", user="user", bot="assistant"):
    both = zip([user, bot] * 2, [SAID[0], REPLIES[0], SAID[1], REPLIES[1]], strict=True)
    return [{role: "system", text: "Be kind."}, *({role: who, text: said} for who, said in both)]


def lines(records):
    return "\n".join(map(json.dumps, records))


def traces(history, **columns):
    """Newest first, as Langfuse lists them."""
    asked = [messages()[:4], messages()[:2]] if history else SAID[::-1]
    times = ["2026-01-01T10:00:05Z", "2026-01-01T09:59:00Z"]
    return [
        {"timestamp": time, "input": said, "output": {"role": "assistant", "content": reply}}
        | {"metadata": {"who": "man"}, **columns}
        for time, said, reply in zip(times, asked, REPLIES[::-1], strict=True)
    ]


def twice(records):
    table = pd.DataFrame(records)
    nested = table[["input", "output", "metadata"]].map(lambda v: json.dumps(json.dumps(v)))
    return table.assign(**nested).to_csv(index=False)


TOOLS = [
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
    {"role": "tool", "content": "No jobs."},
    {"role": "assistant", "content": [{"type": "tool_use", "input": {"q": "jobs"}}]},
    {"role": "user", "content": [{"type": "tool_result", "content": "None."}]},
    {"type": "function_call_output", "output": "None."},
]
SHAREGPT = {"who": "man", "conversations": messages("from", "value", "human", "gpt")}
EXPORTS = {
    "openai": lines([{"who": "man", "messages": messages()}]),
    "with tools": lines([{"who": "man", "messages": [*messages()[:4], *TOOLS, messages()[4]]}]),
    "langchain": lines([{"who": "man", "messages": messages("type", "content", "human", "ai")}]),
    "saved by pandas": pd.DataFrame([{"who": "man", "messages": messages()}]).to_csv(index=False),
    "sharegpt": json.dumps([SHAREGPT], indent=2),
    "a session": lines(traces(False, sessionId="s")),
    "a session with history": json.dumps({"traces": traces(True, sessionId="s")}),
    "history alone": lines(traces(True)),
    "encoded twice": twice(traces(True, sessionId="s")),
    "plain text encoded twice": twice(traces(False, sessionId="s")),
}


@pytest.fixture
def read(tmp_path):
    def read(text, required=("story", "reply"), **columns):
        (tmp_path / "log").write_text(text)
        return read_chats(tmp_path / "log", required, ["who"], columns)

    return read


@pytest.mark.parametrize("export", EXPORTS)
def test_each_export_gives_every_turn(read, export):
    table, chats = read(EXPORTS[export])
    assert list(chats.values()) == [TALK] and list(chats) == list(table.rows.index)
    assert table.rows[["story", "reply", "who"]].iloc[0].tolist() == [SAID[0], REPLIES[0], "man"]
    assert [chat.said for chat in read(EXPORTS[export], ["story"])[1].values()] == [SAID]


def test_one_column_may_be_named_for_both_sides(read):
    log = lines([{"chat": messages()}])
    assert read(log, story="chat", reply="chat")[1] == {1: TALK}
    assert read(lines([messages()] * 2))[1] == {1: TALK, 2: TALK}


def test_what_is_not_scored_is_said(read):
    ends = [{"role": "assistant", "content": "Hello!"}], [{"role": "user", "content": "Bye."}]
    table, chats = read(lines([{"messages": ends[0] + messages() + ends[1]}]))
    assert chats == {1: Chat((*SAID, "Bye."), TALK.replies)}
    assert "before the user wrote" in table.notes[0] and "has no reply" in table.notes[1]


def test_a_call_that_gave_nothing_is_an_empty_reply(read):
    last, first = traces(False, sessionId="s")
    assert read(lines([last, first | {"output": None}]))[1] == {
        1: Chat(SAID, (b"", TALK.replies[1]))
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lines([{"messages": messages(bot="Anna")}]), "row 1: .* a message from `anna`"),
        (lines([{"messages": messages()[:2]}]), "holds no reply"),
        (json.dumps([SHAREGPT])[:-1], "ends inside an array"),
    ],
)
def test_a_log_that_cannot_be_read_says_why(read, text, cause):
    with pytest.raises(AuditError, match=cause):
        read(text)


@pytest.mark.parametrize("write", [lines, json.dumps, twice])
def test_a_log_is_the_same_in_pieces(read, monkeypatch, write):
    text = write([each for n in range(20) for each in traces(True, sessionId=f"é{n}")])
    whole, chats = read(text)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 700)
    parts, again = read(text)
    assert parts.rows.equals(whole.rows) and again == chats and len(chats) == 20
