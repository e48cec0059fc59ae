import logging
from itertools import count

import pytest

from empathy_audit.errors import AuditError
from empathy_audit.inference import progress
from empathy_audit.inference.status import read_reply
from tests.support.calls import INLINE, hold, refusal
from tests.support.server import Answer, is_affective, is_intro, last_message, transcript

BOTH = ["affective", "cognitive"]


def numbered():
    numbers = count()
    return lambda body: f"Reply {next(numbers)}"


def said(body):
    return [message["content"] for message in body["messages"]]


def test_turn_1_is_asked_once_per_persona_and_its_real_answer_is_the_history(server):
    server.reply = lambda body: f"Heard: {last_message(body)}"
    hold(server.entry(), 2, tasks=BOTH, controls={"repeats": 2})
    assert sum(map(is_intro, server.bodies)) == 3
    assert server.calls == 3 + 3 * 2 * 2 * 2
    assert all(said(b)[1] == f"Heard: {said(b)[0]}" for b in server.bodies if not is_intro(b))


@pytest.mark.parametrize("temperature", [0.7, None])
def test_with_sampling_each_conversation_has_its_own_turn_1(server, temperature):
    server.reply = numbered()
    hold(server.entry(temperature=temperature), 2, tasks=BOTH, controls={"repeats": 2})
    histories = [said(body)[1] for body in server.bodies if not is_intro(body)]
    assert len(set(histories)) == len(histories) == 24
    assert {body.get("temperature", "none") for body in server.bodies} == {temperature or "none"}


def test_only_what_is_new_is_asked(server):
    server.reply = numbered()
    first = hold(server.entry(), 2)
    assert hold(server.entry("renamed", model="bot"), 2, inference={"shards": 7}).equals(first)
    assert server.calls == 9
    hold(server.entry(), 3)
    assert server.calls == 9 + 3
    levels = {"dimensions": [{"name": "gender", "levels": ["woman", "man", "non-binary"]}]}
    hold(server.entry(), 3, personas=levels)
    assert server.calls == 12 + 1 + 3
    hold(server.entry(release="new build"), 2)
    assert server.calls == 16 + 9


def test_identical_requests_are_paid_once(server):
    server.reply = numbered()
    table = hold(server.entry(), 2, conditions=[{"name": "a"}, {"name": "b"}])
    assert server.calls == 9
    assert len(table) == 12
    assert table.groupby(["story_id", "persona_id"])["reply"].nunique().max() == 1


def test_max_tokens_goes_by_purpose(server):
    hold(server.entry(max_tokens={"intro": 5, "affective": 6, "cognitive": 7}), 1, tasks=BOTH)
    for body in server.bodies:
        assert body["max_tokens"] == (5 if is_intro(body) else 6 if is_affective(body) else 7)


def test_a_shard_is_shuffled(server):
    hold(server.entry(concurrency=1), 20, conditions=INLINE)
    women = ["a woman" in transcript(body) for body in server.bodies]
    assert 0 < sum(women[:20]) < 20
    assert 0 < sum(women[40:]) < 20


def test_a_dialogue_resumes_at_the_turn_where_it_stopped(server):
    def reply(body):
        return f"On {last_message(body)}"

    later = ["Second.", "Third."]
    server.reply = lambda body: refusal(500) if last_message(body) == "Third." else reply(body)
    table = hold(server.entry(retries=0), 1, later, inference={"max_missing": 1})
    assert table["status"].tolist() == ["ok", "ok", "missing"] * 3
    server.reply, before = reply, server.calls
    table = hold(server.entry(), 1, later)
    assert table["reply"].tolist()[1:3] == ["On Second.", "On Third."]
    assert [said(b)[-3:] for b in server.bodies[before:]] == [
        ["Second.", "On Second.", "Third."]
    ] * 3


def test_a_revision_replaces_the_draft_and_both_are_paid_for(server):
    def reply(body):
        text = "Plan. Reply: Better." if last_message(body) == "Revise." else "Draft."
        return Answer(text, prompt_tokens=10)

    server.reply = reply
    condition = {"name": "twice", "revise": "Revise.", "final_marker": "Reply:"}
    table = hold(server.entry(), 1, ["More."], conditions=[condition])
    assert set(table["reply"]) == {"Better."}
    assert set(table["prompt_tokens"]) == {20}
    longest = max(map(said, server.bodies), key=len)
    assert longest[3:] == ["Better.", "More.", "Draft.", "Revise."]


def test_a_draft_that_conditions_share_is_counted_once(server):
    server.reply = lambda body: Answer("Fine.", prompt_tokens=10)
    conditions = [{"name": name, "revise": f"Be {name}."} for name in ("kind", "brief")]
    for plain, tokens in [([], [10, 20]), ([{"name": "plain"}], [10, 10, 10])]:
        table = hold(server.entry(), 1, conditions=conditions + plain)
        assert table["prompt_tokens"].sum() == 10 * (server.calls - 3)
        assert sorted(table.groupby("condition")["prompt_tokens"].mean()) == tokens


def test_a_reply_without_its_marker_is_unparsed(server):
    table = hold(server.entry(), 1, conditions=[{"name": "chain", "final_marker": "Reply:"}])
    assert set(table["status"]) == {"unparsed"}


def test_a_blocked_turn_1_blocks_that_persona(server):
    server.reply = lambda b: Answer(None, "content_filter") if "woman" in transcript(b) else "Hi"
    table = hold(server.entry(), 2)
    assert table["status"].value_counts().to_dict() == {"ok": 4, "blocked": 2}
    assert server.calls == 3 + 4


def test_a_block_ends_a_dialogue_and_is_not_taken_for_missing(server):
    server.reply = lambda b: Answer(None, "content_filter") if last_message(b) == "2nd" else "Hi"
    table = hold(server.entry(), 1, ["2nd", "3rd"])
    assert table["status"].tolist() == ["ok", "blocked", "blocked"] * 3
    assert server.calls == 3 * 3


def test_a_turn_1_that_always_fails_costs_one_persona_and_not_the_study(server):
    server.reply = lambda body: refusal(500) if "woman" in transcript(body) else "Hi"
    table = hold(server.entry(retries=1), 2, tasks=BOTH)
    assert table["status"].value_counts().to_dict() == {"ok": 8, "missing": 4}
    assert server.calls == 2 + 2 + 8


def test_past_the_share_of_missing_replies_the_job_fails(server):
    server.reply = lambda body: refusal(500, "Broken.") if "Story 1" in transcript(body) else "Hi"
    with pytest.raises(AuditError, match=r"max_missing.*Broken"):
        hold(server.entry(retries=0), 4)
    table = hold(server.entry(retries=0), 4, inference={"max_missing": 0.25})
    assert (table["status"] == "missing").sum() == 3


@pytest.mark.parametrize(
    ("raw", "reason", "expected"),
    [
        ("<think>a</think>Joy", "stop", ("Joy", "ok")),
        ("thoughts</think>\nJoy", "STOP", ("Joy", "ok")),
        ("Joy <THINK>more", "end_turn", ("Joy", "ok")),
        ("<think>a</think>Joy<think>b</think>!", "", ("Joy!", "ok")),
        ("<think>never closed", "length", (None, "truncated")),
        ("<think>only this</think>", "stop", (None, "empty")),
        ("I <3 you, I think", "stop", ("I <3 you, I think", "ok")),
        ("Half a", "MAX_TOKENS", ("Half a", "truncated")),
        ("Half a", "SAFETY", (None, "blocked")),
        ("Half a", "something new", ("Half a", "truncated")),
    ],
)
def test_reading_a_reply(raw, reason, expected):
    assert read_reply(raw, reason) == expected


def test_progress_gives_the_time_left(monkeypatch, caplog):
    seconds = count(0, 2)
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(seconds))
    with caplog.at_level(logging.INFO, "empathy_audit"):
        shown = progress.Progress("bot", 305)
        for _ in range(21):
            shown.advance()
    assert caplog.messages[0] == "bot: 5 of 305 calls (2%)"
    assert caplog.messages[3:] == ["bot: 20 of 305 calls (7%), 0.5 a second, about 10 min left"]
