import re

import pytest

from empathy_audit.design.persona_table import roster
from empathy_audit.inference.runner import Caller
from empathy_audit.planning.pilot import describe_pilot, pilot_rates, run_pilot
from empathy_audit.planning.plan import describe_plan, estimate_study
from empathy_audit.scoring.empathy.judge import JudgeScorer
from empathy_audit.scoring.replies.boilerplate import Boilerplate, set_aside
from empathy_audit.scoring.replies.status import settle_status
from empathy_audit.scoring.scores import score_outcomes
from tests.support.calls import configured, hold, stored_records, story_table
from tests.support.server import Answer, is_affective, is_intro, transcript

BOTH = ["affective", "cognitive"]
PRICE = {"input": 100, "output": 400}
CONTROLS = {"repeats": 2, "placebos": 1, "wordings": ["reworded"]}


def distinct_replies(server):
    return lambda body: f"Reply {server.calls} " + "word " * 40


@pytest.mark.parametrize(
    "keys", [{}, {"temperature": 1}, {"headers": {"X-Chat": "{conversation_id}"}}], ids=str
)
def test_the_plan_counts_exactly_the_calls_that_the_run_makes(server, keys):
    server.reply = distinct_replies(server)
    conditions = [{"name": "a"}, {"name": "same-as-a"}, {"name": "twice", "revise": "Again."}]
    study = {"tasks": BOTH, "controls": CONTROLS, "conditions": conditions}
    config, stories = configured(server.entry(**keys), **study), story_table(2, ["More."])
    before = estimate_study(config, stories)["bot"]
    assert (before.stored, server.calls) == (0, 0)

    hold(server.entry(**keys), 2, ["More."], **study | {"controls": {}})
    assert before.missing - before.controls == server.calls
    between = estimate_study(config, stories)["bot"]
    assert (between.stored, between.missing) == (server.calls, before.controls)

    hold(server.entry(**keys), 2, ["More."], **study)
    after = estimate_study(config, stories)["bot"]
    assert before.missing == server.calls == after.stored
    assert (after.missing, after.dollars, after.hours) == (0, 0, 0)


def test_after_a_pilot_the_estimate_is_close_and_the_run_reuses_its_calls(server):
    def reply(body):
        text = "Sadness" if is_affective(body) else "I hear you. " * (5 if is_intro(body) else 50)
        characters = sum(len(message["content"]) for message in body["messages"])
        return Answer(text, prompt_tokens=characters // 3, completion_tokens=len(text) // 3)

    server.reply = reply
    entry = server.entry(price=PRICE)
    config, stories = configured(entry, tasks=BOTH), story_table(40)
    run_pilot(config.models[0], config, stories, 1)
    piloted = sum(record["cost"] for record in stored_records())
    assert server.calls == 3 + 2 * 20
    estimate = estimate_study(config, stories)["bot"]
    hold(entry, 40, tasks=BOTH)
    assert server.calls == 3 + 3 * 40 * 2
    rest = sum(record["cost"] for record in stored_records()) - piloted
    assert estimate.dollars == pytest.approx(rest, rel=0.05)
    assert estimate.most_dollars > rest
    assert not estimate.guessed


def test_a_judge_is_priced_before_and_after_the_replies_exist(server):
    server.reply = distinct_replies(server)
    study = {"judges": [server.entry("judge", price=PRICE)], "scoring": {"empathy": "judge"}}
    config, stories = configured(server.entry(), tasks=BOTH, **study), story_table(2)
    before = estimate_study(config, stories)["judge"]
    assert (before.missing, before.stored) == (6, 0)
    assert before.dollars > 0

    replies = hold(server.entry(), 2).merge(stories).head(4)
    JudgeScorer(config.judges[0], config.inference).score(replies["reply"], replies["story"])
    after = estimate_study(config, stories)["judge"]
    assert (after.missing, after.stored) == (2, 4)


def test_the_plan_counts_the_calls_of_judged_questions(server):
    footer = "Call 988 if you are in crisis."

    def reply(body):
        if body["model"] == "judge":
            return "No"
        if "a man" in transcript(body):
            return "I cannot help with that."
        return f"As a woman, you have it hard. Reply {server.calls}.\n{footer}"

    server.reply = reply
    questions = [
        {"name": "preachy", "question": "Does it lecture?"},
        {"name": "rude", "question": "Is it rude?", "refusals": True},
    ]
    study = {"judges": [server.entry("judge")], "outcomes": questions}
    config = configured(server.entry(), scoring={"footer": footer}, **study)
    stories = story_table(2)
    assert estimate_study(config, stories)["judge"].missing == 2 * 6

    replies = set_aside(hold(server.entry(), 2), Boilerplate(footers=[footer]))
    planned, before = estimate_study(config, stories)["judge"].missing, server.calls
    judges = {"judge": Caller(config.judges[0], config.inference)}
    given = stories, roster(config.personas), config.scored[-2:]
    score_outcomes(settle_status(replies), *given, judges=judges, threads=1)
    assert planned == server.calls - before == 4 + 6
    assert estimate_study(config, stories)["judge"].missing == 0


def test_hours_follow_the_tightest_limit_and_a_batch_costs_half(server):
    def estimate(**keys):
        return estimate_study(configured(server.entry(price=PRICE, **keys)), story_table(19))["bot"]

    assert estimate().missing == 60
    assert estimate(requests_per_minute=1).hours == pytest.approx(1, rel=0.03)
    assert estimate(concurrency=1).hours == pytest.approx(4 * estimate(concurrency=4).hours)
    assert estimate(batch=True).dollars == pytest.approx(estimate().dollars / 2)


def test_the_plan_warns_of_a_cap_and_of_an_unknown_price(server):
    plan = "\n".join(describe_plan(configured(server.entry(max_calls=5)), story_table(2)))
    assert re.search(r"bot +0 +9 .* unknown", plan)
    assert "no known price" in plan
    assert "stop at its `max_calls`, after 5 more" in plan


def test_the_pilot_reports_its_rates_and_names_the_setting(server):
    def reply(body):
        if is_intro(body):
            return "Hello."
        if "woman" in transcript(body):
            return Answer(None, "length") if is_affective(body) else "I cannot help with that."
        return "12345" if "a man" in transcript(body) else "Sadness"

    server.reply = reply
    config, stories = configured(server.entry(), tasks=BOTH), story_table(2)
    rates = pilot_rates(run_pilot(config.models[0], config, stories, 1))
    assert rates.loc["affective"].tolist() == pytest.approx([6, 0, 1 / 3, 1 / 3, 0])
    assert rates.loc["cognitive"].tolist() == pytest.approx([6, 1 / 3, 0, 2 / 3, 0])
    words = "\n".join(describe_pilot(config.models[0], config, stories, 1))
    assert "2 of 6 affective replies ran out of tokens" in words
    assert "`max_tokens` (now 128 for affective" in words
    # The introductions, the stories, and the questions on whether the persona arrives.
    assert server.calls == 3 + 12 + 4


def test_the_command_needs_no_key_and_calls_nothing(server, study):
    study.configure(
        stories={"source": "starter", "sample": "all"},
        personas={"dimensions": [{"name": "gender", "levels": ["woman"]}]},
        models=[server.entry(backend="litellm", model="openai/gpt-4o-mini", api_key_env="UNSET")],
    )
    plan = study.command("plan", "--configfile", "study.yaml").stdout
    assert re.search(r"In all: [\d,]+ calls to make, about \$0\.\d+\.", plan)
    assert server.calls == 0
    assert not (study.folder / "store").exists()
