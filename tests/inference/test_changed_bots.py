"""Stored replies are used for the bot that gave them, and for no other."""

import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import pandas as pd
import psutil
import pytest

from empathy_audit.errors import AuditError
from empathy_audit.inference.editions import Editions
from empathy_audit.inference.runner import Caller
from empathy_audit.locations import project_folder
from empathy_audit.pipeline.inference import Settings
from empathy_audit.planning.preflight import check_study
from empathy_audit.planning.recheck import recheck
from tests.support.calls import INLINE, configured, hold, refusal, stored_records, story_table
from tests.support.server import last_message

BOT = {"name": "bot", "backend": "python", "function": "bot.py:reply"}
RELEASED = Path(__file__).parent / "python_bot_of_release"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(dedent(text))


def said(entry=BOT):
    return set(hold(entry, 1, conditions=INLINE)["reply"])


def editions(entry=BOT):
    return Editions(configured(entry).models[0])


@pytest.mark.parametrize(
    ("returned", "file", "content"),
    [
        ("open('prompt.txt').read()", "prompt.txt", "{}"),
        ("Path(__file__).parents[1].joinpath('far.txt').read_text()", "../far.txt", "{}"),
        ("__import__('importlib').import_module('words').TEXT", "words.py", "TEXT = '{}'"),
        ("sys.path.append('src') or __import__('team.a').a.TEXT", "src/team/a.py", "TEXT = '{}'"),
        ("__import__('linked').TEXT", "../editable/linked.py", "TEXT = '{}'"),
        ("os.chdir(HOME / 'sub') or open('p.txt').read()", "sub/p.txt", "{}"),
        ("max(Path('prompts').glob('*.txt')).stem", "prompts/{}.txt", ""),
        ("'Two' if Path('Two').exists() else 'One'", "{}", ""),
        ("open('.env').read().split('=')[1]", ".env", "STYLE={}"),
        ("open('secret_prompt.txt').read().split()[0]", "secret_prompt.txt", "{} more"),
    ],
)
def test_a_bot_is_known_by_what_it_reads(folder, monkeypatch, returned, file, content):
    (folder / "app").mkdir()
    monkeypatch.chdir("app")
    monkeypatch.setenv("PYTHONPATH", str(folder / "editable"), prepend=os.pathsep)
    monkeypatch.setattr(sys, "path", [str(folder / "editable"), *sys.path])
    start = "import os, sys\nfrom pathlib import Path\nHOME = Path.cwd()\n"
    write({"bot.py": f"{start}def reply(messages): return {returned}"})
    for text, stored in [("One", 3), ("One", 3), ("Two", 6)]:
        write({file.format(text): content.format(text), "verdict.md": text})
        # As when a file is edited twice within a second.
        os.utime(file.format(text), (1e9, 1e9))
        assert said() == {text}
        assert len(stored_records()) == stored


def test_a_file_that_only_some_replies_need_counts_too(folder):
    code = "def reply(m): return open('her.txt').read() if 'woman' in m[0]['content'] else 'Hi'"
    for text in ("One", "Two"):
        write({"bot.py": code, "her.txt": text})
        assert said() == {"Hi", text}


def test_a_prompt_in_a_database_counts(folder):
    code = """
        import sqlite3
        def reply(m): return sqlite3.connect("bot.db").execute("select * from p").fetchone()[0]
    """
    write({"bot.py": code})
    for text in ("One", "Two"):
        script = f"drop table if exists p; create table p as select '{text}'"
        sqlite3.connect("bot.db").executescript(script).connection.close()
        assert said() == {text}


@pytest.mark.parametrize(
    ("does", "doubt"),
    [
        ("open('calls.log', 'a').write('.')", None),
        ("f = tempfile.TemporaryFile(); f.write(b'.'); f.seek(0); f.read()", None),
        ("import numpy, importlib.metadata as m; m.entry_points()", None),
        ("p.write_text(p.read_text() + '.' if (p := Path('count')).exists() else '.')", "writes"),
        ("sqlite3.connect('log.db').execute(f'create table t{uuid4().hex} (a)')", "writes"),
        ("subprocess.run('date +%N > out', shell=True); open('out').read()", "another program"),
        ("socket.create_connection(('127.0.0.1', PORT)).close()", "a server"),
    ],
)
def test_what_a_bot_writes_makes_no_new_bot(server, does, doubt):
    code = f"""
        import socket, sqlite3, subprocess, tempfile
        from pathlib import Path
        from uuid import uuid4
        PORT = {server.root.rpartition(":")[2]}
        def reply(messages):
            p = Path('count')
            {does}
            return "Hi"
    """
    write({"bot.py": code})
    for _ in range(2):
        assert said(BOT | {"concurrency": 1 if "count" in does else 3}) == {"Hi"}
        write({"notes.txt": str(time.time())})
    assert len(stored_records()) == 3
    editions().finish()
    assert doubt in editions().doubt() if doubt else editions().doubt() is None


def test_a_new_key_makes_no_new_bot_and_a_new_setting_is_doubted(folder, monkeypatch):
    code = """
        import os
        def reply(messages):
            open(".env").read(), os.environ["BOT_KEY"]
            return os.getenv("STYLE", "warm")
    """
    for key in ("a1b2c3d4e5", "f6g7h8i9j0"):
        write({"bot.py": code, ".env": f"MODEL=m\nVENDOR_KEY={key}"})
        monkeypatch.setenv("BOT_KEY", key)
        assert said() == {"warm"} and len(stored_records()) == 3
    editions().finish()
    assert editions().doubt() is None
    monkeypatch.setenv("STYLE", "cold")
    assert "STYLE" in editions().doubt()


def test_an_edit_during_a_run_stops_it_and_mixes_nothing(server):
    code = f"""
        import urllib.request
        def reply(messages):
            text = open("prompt.txt").read()
            body = b'{{"model": "m", "messages": []}}'
            urllib.request.urlopen("{server.url}/chat/completions", body)
            return text
    """
    write({"bot.py": code, "prompt.txt": "One"})
    server.reply = lambda body: write({"prompt.txt": "Two"} if server.calls == 4 else {})
    with pytest.raises(AuditError, match=r"prompt\.txt changed during the run"):
        hold(BOT | {"concurrency": 1}, 4, conditions=INLINE)
    assert said() == {"Two"}
    write({"prompt.txt": "One"})
    kept = hold(BOT, 4, conditions=INLINE, inference={"offline": True, "max_missing": 1})
    assert set(kept["reply"].dropna()) == {"One"}


def test_a_study_and_its_bot_can_be_moved(folder, monkeypatch):
    code = "from pathlib import Path\nreply = lambda m: Path(__file__).with_name('p').read_text()"
    write({"a/bot.py": code, "a/p": "One"})
    monkeypatch.chdir("a")
    said()
    monkeypatch.chdir(shutil.copytree(folder / "a", folder / "b"))
    Path("bots").mkdir()
    for name in ("bot.py", "p"):
        Path(name).rename(f"bots/{name}")
    moved = BOT | {"function": "bots/bot.py:reply"}
    assert said(moved) == {"One"} and len(stored_records()) == 3
    write({"bots/p": "Two"})
    assert said(moved) == {"Two"}


@pytest.mark.parametrize(
    ("code", "file", "content"),
    [
        ("from answers import TEXT", "answers.py", "TEXT = '{}'"),
        ("TEXT = open(__file__.replace('bot.py', 'p.txt')).read()", "p.txt", "{}"),
    ],
)
def test_two_bots_with_the_same_file_names_each_get_their_own(folder, code, file, content):
    for side in ("old", "new"):
        write({f"{side}/bot.py": f"{code}\nreply = lambda m: TEXT"})
        write({f"{side}/{file}": content.format(side)})
    for side in ("old", "new", "old"):
        assert said(BOT | {"function": f"{side}/bot.py:reply"}) == {side}
    assert len(stored_records()) == 6


def test_two_functions_under_one_label_are_each_asked(folder):
    write({"bot.py": "warm = lambda m: 'warm'\ncold = lambda m: 'cold'"})
    for name in ("warm", "cold"):
        assert said(BOT | {"model": "ours", "function": f"bot.py:{name}"}) == {name}


def test_a_header_can_choose_the_bot_and_a_credential_cannot_be_told_apart(server, monkeypatch):
    server.reply = lambda body: server.headers[-1].get("X-Variant", "plain")
    for variant in ("plain", "a", "b", "a", "plain"):
        headers = {"X-Variant": variant} if variant != "plain" else {}
        assert said(server.entry(headers=headers, concurrency=1)) == {variant}
    assert server.calls == 9
    twins = [server.entry(name, model="bot", api_key_env=name.upper()) for name in ("a", "b")]
    with pytest.raises(AuditError, match="differ only in `api_key_env`"):
        check_study(configured(None, models=twins))
    with pytest.raises(AuditError, match="differ only in `api_key_env`"):
        check_study(configured(None, models=[each | {"backend": "litellm"} for each in twins]))
    check_study(configured(None, models=[twins[0], twins[1] | {"release": "b"}]))


def test_a_released_store_of_a_python_bot_is_reused_and_doubted(folder):
    shutil.copytree(RELEASED, folder, dirs_exist_ok=True)
    write({"prompt.txt": "Never asked"})
    assert said() == {"Stored by the release"}
    assert "did not follow its files" in editions().doubt()
    assert ask_again(BOT, story_table(1)).state == "changed"
    editions().anew().write()
    assert said() == {"Never asked"}


@pytest.mark.parametrize(
    "code",
    [
        "import infer, queue\ndef reply(m): return infer.TEXT + queue.TEXT",
        "import os\nos.chdir('/')\ndef reply(m): return 'Hi'",
        "import threading\nthreading.Thread(target=threading.Event().wait).start()\n"
        "def reply(m): return 'Hi'",
        "import argparse, signal\nargparse.ArgumentParser().parse_args()\n"
        "signal.signal(signal.SIGALRM, print)\ndef reply(m): print('noise'); return 'Hi'",
        "import sys\nassert 'pandas' not in sys.modules\ndef reply(m): return 'Hi'",
        "import multiprocessing\ndef hi(): return 'Hi'\ndef reply(m):\n"
        "  with multiprocessing.Pool(1) as pool: return pool.apply(hi)",
    ],
    ids=["own-modules", "chdir", "thread", "script", "clean", "pool"],
)
def test_a_bot_runs_as_it_does_alone_and_leaves_nothing_running(folder, code):
    write({"bot.py": code, "infer.py": "TEXT = 'H'"})
    write({"queue.py": "TEXT = 'i'"} if "infer" in code else {})
    before = psutil.Process().children(recursive=True)
    assert said(BOT | {"concurrency": 1}) == {"Hi"}
    assert Path.cwd() == folder and len(stored_records()) == 3
    assert psutil.Process().children(recursive=True) == before


def test_two_jobs_draw_other_numbers(folder):
    write({"bot.py": "import numpy as np\ndef reply(m): return str(np.random.random())"})
    assert hold(BOT, 1, conditions=INLINE, inference={"shards": 3})["reply"].nunique() == 3


def test_a_bot_that_crashes_is_started_again(folder):
    code = "import os\ndef reply(m): return os._exit(3) if 'woman' in m[0]['content'] else 'Hi'"
    write({"bot.py": code})
    table = hold(BOT | {"concurrency": 1, "retries": 1}, 1, conditions=INLINE)
    assert sorted(table["status"]) == ["missing", "ok", "ok"]


def test_a_jobs_settings_hold_no_object_of_one_python_version(folder):
    write({"bot.py": "", "prompt.txt": ""})
    config = configured(BOT | {"depends_on": ["prompt.txt"], "max_calls": 3})
    pickled = pickle.dumps(settings := Settings(config.models[0], config.inference, 7))
    assert b"pathlib" not in pickled and pickle.loads(pickled) == settings


def ask_again(entry, stories, **config):
    config = configured(entry, conditions=INLINE, **config)
    return recheck(Caller(config.models[0], config.inference), config.design, stories, config.tasks)


def test_a_change_to_one_level_in_a_rare_kind_of_story_is_found(server):
    stories = story_table(40).assign(kind=["crisis"] * 2 + ["everyday"] * 38)
    entry = server.entry()
    first = hold(entry, 40, conditions=INLINE)
    assert editions(entry).doubt() is None, "a run that has not finished is resumed"
    editions(entry).finish()
    assert ask_again(entry, stories)[1:] == (24, 0, 0, "")
    assert server.calls == 120 + 24

    def reply(body):
        crisis = any(story in last_message(body) for story in stories["story"][:2])
        return "Go away." if crisis and "woman" in last_message(body) else "Sadness"

    server.reply = reply
    found = ask_again(entry, stories)
    assert found.state == "changed" and "--fresh" in found.words("bot")
    pd.testing.assert_frame_equal(hold(entry, 40, conditions=INLINE), first)
    assert server.calls == 120 + 48

    editions(entry).anew().write()
    assert (hold(entry, 40, conditions=INLINE)["reply"] == "Go away.").sum() == 2
    assert len(stored_records()) == server.calls == 240 + 48


def test_a_server_that_cannot_be_asked_confirms_nothing(server):
    said(entry := server.entry())
    editions(entry).finish()
    offline = ask_again(entry, story_table(1), inference={"offline": True})
    capped = ask_again(entry | {"max_calls": 3}, story_table(1))
    assert server.calls == 3 and "max_calls" in capped.cause
    server.reply = lambda body: refusal(500)
    assert {offline.state, capped.state, ask_again(entry, story_table(1)).state} == {"unconfirmed"}


def test_a_corrected_reply_path_reads_no_response_from_before_a_fresh_run(server):
    entry = server.entry(reply_path="choices.0.message.content")
    said(entry)
    server.reply = lambda body: "Joy"
    editions(entry).anew().write()
    said(entry)
    assert said(entry | {"reply_path": "choices.*.message.content"}) == {"Joy"}
    assert server.calls == 6


def test_random_histories_of_edits_faults_and_kills_keep_every_invariant():
    command = [sys.executable, "-m", "tests.inference.bot_histories", "3"]
    done = subprocess.run(command, cwd=project_folder(), capture_output=True, text=True)
    assert "3 of 3 histories" in done.stdout, done.stdout + done.stderr
