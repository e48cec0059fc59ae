"""What `empathy-audit run` shows."""

from pathlib import Path

from aiohttp import web

from empathy_audit.cli.job_state import JobState
from empathy_audit.cli.tally import Job, Tally
from tests.support.server import Server


def test_an_error_is_a_few_lines(study):
    with Server(lambda body: web.json_response({"error": "Bad key"}, status=401)) as server:
        study.configure(stories={"source": "starter"}, models=[server.entry()])
        result = study.run("results/models/bot/intros.parquet", check=False)
    lines = [line for line in result.stdout.splitlines() if not line.startswith("[")]
    assert result.returncode == 1
    assert lines[0].startswith("Error: ") and "Bad key" in result.stdout
    assert lines[-1].endswith("logs/run.log has the details.")
    assert len(lines) <= 4


def test_time_left_counts_the_jobs_that_have_not_begun():
    tally = Tally()
    tally.planned.update(introduce=1, ask=4, write_report=1)

    def begin(rule, **state):
        tally.jobs.append(Job(rule, "", "", Path(), JobState(**state)))
        return tally.jobs[-1].state

    begin("introduce", calls=20, total_calls=20, dollars=0.25)
    assert tally.line(0) == "0 of 6 steps, 20 calls, $0.25 spent"
    state = begin("ask", total_calls=100)
    tally.line(0)
    # No reply while the model loads.
    assert tally.line(500) == "0 of 6 steps, 20 of about 420 calls, $0.25 spent"
    state.calls, state.dollars = 40, 1.0
    assert tally.line(520) == (
        "0 of 6 steps, 60 of about 420 calls, $1.25 spent, about 3 min of calls left"
    )
    state.dollars = None
    assert "$0.25 spent where the price is known" in tally.line(521)
