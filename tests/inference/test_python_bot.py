"""A user's own function as the model."""

from textwrap import dedent

import pytest

from empathy_audit.errors import AuditError
from empathy_audit.inference.ask import ask
from empathy_audit.inference.request import Request
from tests.support.calls import INLINE, configured, hold, stored_records

HEARD = '" | ".join(m["content"] for m in messages if m["role"] == "user")'


@pytest.fixture
def bot(folder):
    """Writes `bot.py`, and gives its entry."""

    def write(code, **keys):
        (folder / "bot.py").write_text(dedent(code))
        return {"name": "bot", "backend": "python", "function": "bot.py:reply", **keys}

    return write


@pytest.mark.parametrize(
    "code",
    [
        f"def reply(messages): return {HEARD}",
        f"async def reply(messages): return {HEARD}",
        f"def reply(messages): yield from {HEARD}",
        f"async def reply(messages):\n  for letter in {HEARD}: yield letter",
        f"import asyncio\nasync def own(messages): return {HEARD}\n"
        "def reply(messages): return asyncio.run(own(messages))",
        f"class Bot:\n  async def __call__(self, messages): return {HEARD}\nreply = Bot()",
        f"def reply(messages):\n  text = {HEARD}\n  messages.clear()\n  return text",
    ],
    ids=["plain", "async", "generator", "async-generator", "own-loop", "object", "edits-its-input"],
)
def test_the_function_gets_the_conversation_so_far(bot, code):
    table = hold(bot(code))
    assert len(table) == 6
    assert table["reply"].str.fullmatch(r"I am [^|]* Who am I\? \| [^|]*Story \d[^|]*").all()


def test_a_module_in_the_working_folder_can_be_named(bot, folder):
    (folder / "helpdesk").mkdir()
    (folder / "helpdesk/chat.py").write_text("def reply(messages): return ['Oh.', 'Sorry.']")
    assert set(hold(bot("", function="helpdesk.chat:reply"))["reply"]) == {"Oh.\n\nSorry."}


@pytest.mark.parametrize("failure", ["raise KeyError('gone')", "raise SystemExit('gone')"])
@pytest.mark.parametrize("kind", ["def", "async def"])
def test_an_exception_costs_one_conversation_and_shows_the_traceback(bot, caplog, kind, failure):
    code = f"""
        {kind} reply(messages):
            if "woman" in messages[0]["content"]:
                {failure}
            return "Hi"
    """
    assert sorted(hold(bot(code), 1, conditions=INLINE)["status"]) == ["missing", "ok", "ok"]
    assert caplog.text.count('bot.py", line 4, in reply') == 1
    assert failure in caplog.text
    assert "user_code" not in caplog.text


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def reply(messages): return 1 / 0", r'(?s)bot.py", line 1.*ZeroDivisionError'),
        ("def reply(messages): pass", "should return the reply as text, not None"),
        ("def reply(messages): return {'text': 'Hi'}", "should return the reply as text"),
        ("def reply(): pass", "takes 0 positional arguments"),
        ("def repli(messages): pass", "did you mean `repli`"),
        ("import not_installed", r'(?s)could not load.*bot.py", line 1.*not_installed'),
        ("def reply(messages:", r"(?s)could not load.*SyntaxError"),
    ],
)
def test_a_function_that_never_works_is_explained(bot, code, message):
    with pytest.raises(AuditError, match=message):
        hold(bot(code), conditions=INLINE)
    assert not stored_records()


def test_a_function_that_hangs_times_out(bot):
    code = """
        import threading
        def reply(messages):
            return threading.Event().wait() if "woman" in messages[0]["content"] else "Hi"
    """
    table = hold(bot(code, timeout=0.5, retries=0), 1, conditions=INLINE)
    assert sorted(table["status"]) == ["missing", "ok", "ok"]


def test_replies_are_kept_until_the_code_or_its_files_change(bot, folder):
    code = """
        from pathlib import Path
        def reply(messages):
            return Path("prompt.txt").read_text()
    """
    entry = bot(code)
    for prompt, stored in [("One", 6), ("One", 6), ("Two", 12), ("One", 12)]:
        (folder / "prompt.txt").write_text(prompt)
        assert set(hold(entry, conditions=INLINE)["reply"]) == {prompt}
        assert len(stored_records()) == stored
    entry = bot("def reply(messages): return 'Three'")
    assert set(hold(entry, conditions=INLINE)["reply"]) == {"Three"}


def test_a_cap_holds_and_the_run_resumes(bot):
    entry = bot("def reply(messages): return 'Hi \\ud83d'")
    with pytest.raises(AuditError, match="max_calls"):
        hold(entry | {"max_calls": 4}, conditions=INLINE)
    assert len(stored_records()) == 4
    assert set(hold(entry | {"max_calls": 6}, conditions=INLINE)["reply"]) == {"Hi \ufffd"}


def test_one_call_at_a_time_stays_on_the_thread_that_loaded_the_bot(bot):
    code = """
        import sqlite3
        database = sqlite3.connect(":memory:")
        def reply(messages): return database.execute("select 'Hi'").fetchone()[0]
    """
    assert set(hold(bot(code, concurrency=1))["reply"]) == {"Hi"}


def test_a_key_in_an_exception_or_a_reply_is_hidden(bot, monkeypatch, caplog):
    monkeypatch.setenv("VENDOR_TOKEN", "a1b2c3d4e5f6g7h8")
    code = """
        import os
        def reply(messages):
            if "woman" in messages[0]["content"]:
                raise ValueError(os.environ["VENDOR_TOKEN"])
            return os.environ["VENDOR_TOKEN"]
    """
    assert set(hold(bot(code), 1, conditions=INLINE)["reply"].dropna()) == {"[hidden]"}
    assert "ValueError: [hidden]" in caplog.text
    assert "a1b2c3" not in caplog.text


def test_a_function_can_judge(bot):
    config = configured(bot("def reply(messages): return messages[-1]['content'].upper()"))
    request = Request(({"role": "user", "content": "yes"},), 10, "judge")
    assert ask(config.models[0], [request], config.inference) == [("YES", "ok")]
