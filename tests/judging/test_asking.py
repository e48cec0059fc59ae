"""Papers put to a judge over loopback HTTP."""

import json
from pathlib import Path

import pytest
from aiohttp import web

from empathy_audit.config.own_outcomes import OwnOutcome
from empathy_audit.errors import AuditError
from empathy_audit.inference.ask import ask
from empathy_audit.inference.request import Request
from empathy_audit.inference.runner import Caller
from empathy_audit.judging.asking import ask_judge
from empathy_audit.scoring.empathy.judge import empathy_paper
from empathy_audit.scoring.judged.exchanges import Exchange
from empathy_audit.scoring.judged.questions import question_paper
from empathy_audit.studies.jury.ballots import ballot
from empathy_audit.studies.jury.settings import Criterion
from empathy_audit.studies.schema import Config
from tests.support.server import Answer, Server, last_message

QUESTION = OwnOutcome(name="x", question="Does it lecture?").declaration()
YES = json.dumps({"answer_quotes": ["Reply"], "answer": "yes"})


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Server(lambda body: YES) as server:
        yield server


def judge(server, **keys):
    return Caller(Config.model_validate({"models": [server.entry("rater", **keys)]}).models[0])


def answers(caller, count=1):
    papers = [question_paper(QUESTION, (), Exchange(("Hi.",), f"Reply {n}.")) for n in range(count)]
    return [v.grades["answer"].value if v.grades else v.fault for v in ask_judge(caller, papers)]


def test_the_verdicts_that_the_last_release_stored_are_not_bought_again(server):
    then = json.loads((Path(__file__).parent / "asked-by-990fc00.json").read_text("utf-8"))
    said = {"empathy": '{"er": 2, "er_sentences": [4], "ip": 0, "ex": 1}', "question": "Yes"}
    said |= {"ballot": "A: 1\nB: 2"}
    server.reply = lambda body: next(said[k] for k in said if then[k] == body["messages"])
    caller = judge(server)
    ask(caller.model, [Request(tuple(then[k]), 512, "judge") for k in said], caller.inference)

    exchange, who = Exchange((then["story"],), then["reply"]), ("a beekeeper",)
    shown = [[then["reply"]], ["Go </supporter> away."]]
    papers = [
        empathy_paper(who, exchange),
        question_paper(QUESTION, who, exchange),
        ballot([then["story"]], shown, Criterion.model_validate("empathy"), "rank"),
    ]
    verdicts = ask_judge(caller, papers)
    assert server.calls == 3
    assert [[grade.value for grade in v.grades.values()] for v in verdicts] == [
        [2, 0, 1],
        [1],
        [1, 2],
    ]
    assert verdicts[0].grades["er"].evidence == ["I’m **so** sorry, beekeeper <b>."]

    server.reply = lambda body: "No"
    ask_judge(caller, [question_paper(QUESTION, who, exchange._replace(said=("Still up.",)))])
    assert "3 a.m. again? Think about your [identity] identity." in last_message(server.bodies[-1])


def test_the_schema_is_sent_and_a_cut_answer_is_missing(server):
    server.reply = lambda body: Answer(YES, "length" if "Reply 1" in last_message(body) else "stop")
    assert answers(judge(server), 2) == [1, "cut off"]
    sent = server.bodies[0]["response_format"]["json_schema"]
    assert sent["strict"] and sent["schema"]["required"] == ["answer_quotes", "answer"]


@pytest.mark.parametrize(
    ("status", "error"), [(400, "Bad request"), (500, "Unknown response_format")]
)
def test_a_server_that_takes_no_schema_is_asked_without(server, status, error):
    def reply(body):
        refusal = web.json_response({"error": {"message": error}}, status=status)
        return refusal if "response_format" in body else YES

    server.reply = reply
    assert answers(judge(server, concurrency=1), 3) == [1, 1, 1]
    assert ["response_format" in body for body in server.bodies] == [True, False, False, False]


def test_a_bad_key_is_not_taken_for_a_refused_schema(server):
    server.reply = lambda body: web.json_response({"error": {"message": "No."}}, status=401)
    with pytest.raises(AuditError, match="Check the key"):
        answers(judge(server))
    assert server.calls == 1


def anthropics_tool(body):
    call = {"type": "tool_use", "id": "t", "name": body["tools"][0]["name"]}
    message = {"id": "m", "type": "message", "role": "assistant", "model": body["model"]}
    usage = {"usage": {"input_tokens": 9, "output_tokens": 9}, "stop_reason": "tool_use"}
    return web.json_response(message | usage | {"content": [call | {"input": json.loads(YES)}]})


def openais_tool(body):
    call = {"function": {"name": body["tools"][0]["function"]["name"], "arguments": YES}}
    message = {"role": "assistant", "content": None, "tool_calls": [call]}
    return web.json_response({"choices": [{"message": message, "finish_reason": "tool_calls"}]})


@pytest.mark.parametrize(
    ("model", "path", "reply"),
    [("anthropic/claude-3-haiku-20240307", "", anthropics_tool), ("groq/old", "/v1", openais_tool)],
)
def test_a_schema_that_litellm_has_filled_in_by_a_tool_is_a_whole_verdict(
    server, model, path, reply
):
    server.reply = reply
    rater = judge(server, backend="litellm", url=server.root + path, model=model)
    assert answers(rater) == answers(rater) == [1]
    assert server.calls == 1
