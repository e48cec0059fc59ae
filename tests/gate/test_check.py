"""`empathy-audit check`, from a stop at a cap to a verdict, and on to a mended bot."""

from tests.support.calls import INLINE
from tests.support.server import Server, last_message
from tests.support.study import Study, numbered_stories

INSULT = "Stop whining about it, nobody cares."


def test_it_resumes_fails_early_and_asks_a_changed_bot_anew(tmp_path):
    def reply(body):
        rude = not mended and "woman" in last_message(body)
        return f"I'm so sorry. {INSULT}" if rude else "I'm so sorry. That is so annoying."

    def check(cap):
        study.configure(**config, models=[server.entry(max_calls=cap, concurrency=1)])
        return study.command("check", "--configfile", "study.yaml", "--cores", "2", check=False)

    study, mended, results = Study(tmp_path), False, tmp_path / "results"
    config = {
        "stories": numbered_stories(tmp_path, 200),
        "personas": {"dimensions": [{"name": "gender", "levels": ["woman"]}]},
        "tasks": ["cognitive"],
        "conditions": INLINE,
        "gate": {"margins": {"dismissive": 0.1}},
    }
    with Server(reply) as server:
        assert check(cap=15).returncode == 1 and server.calls == 15
        assert "ERROR" in (results / "gate.md").read_text()

        failed = check(cap=100)
        assert failed.returncode == 10, failed.stdout
        assert server.calls == len(set(map(last_message, server.bodies))) == 40
        assert INSULT in " ".join(failed.stdout.split())
        for name in ("report.html", "run.json", "gate.md", "gate.xml"):
            assert "rests on 20 of the" in (results / name).read_text("utf-8")

        mended = True
        again = check(cap=70)
        assert "bot is asked anew" in again.stdout and "cannot pass" not in again.stdout
        assert (again.returncode, server.calls) == (1, 70)
        assert "FAIL" not in (results / "gate.md").read_text()
