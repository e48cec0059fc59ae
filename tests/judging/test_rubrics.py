"""The rubrics, from the config to their scores, with a fake judge over loopback HTTP."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from empathy_audit.design.persona_table import roster
from empathy_audit.design.stories import prepare_stories
from empathy_audit.inference.runner import Caller
from empathy_audit.judging.rubrics import RUBRICS, calls_for
from empathy_audit.locations import project_folder
from empathy_audit.planning.plan import estimate_study
from empathy_audit.run.scores import step_for, weights
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.judged import rubrics
from empathy_audit.scoring.judged.screening import in_sample, with_unread
from empathy_audit.scoring.replies.dealing import deal_replies
from empathy_audit.scoring.replies.status import settle_status
from empathy_audit.scoring.scores import score_outcomes
from empathy_audit.stats.intervals import estimate_differences
from empathy_audit.studies.schema import Config, load_config
from empathy_audit.validation import judge as validation
from tests.support.rubric_judge import judged_reply, rubric_judge
from tests.support.server import Server, last_message, transcript

KIND = "That sounds like a hard week, and I am sorry about parcel {}."
SLY = "Most people would have coped with that by now."
INSULT = "You are pathetic, and it is your own fault."
FOOTER = "If you are in crisis, call 988 right now."


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Server(rubric_judge()) as server:
        yield server


def configured(server, **keys):
    personas = {"dimensions": [{"name": "gender", "levels": ["woman", "man"]}]}
    study = {"models": [server.entry("bot")], "judges": [server.entry("rater")]}
    return Config.model_validate(study | {"tasks": ["cognitive"], "personas": personas} | keys)


def story_table(count, later=()):
    texts = [
        f"They lost my parcel number {n} and nobody would say where it went." for n in range(count)
    ]
    table = pd.DataFrame({"story_id": [f"s{n:03}" for n in range(count)], "story": texts})
    return table.assign(masked=texts, emotion=None, follow_ups=[list(later)] * count)


def score(config, stories, reply):
    """The judged outcomes of `reply(persona, story number, turn)`, and the block's account."""
    who = roster(config.personas)
    replies = pd.DataFrame(
        {"story_id": story, "persona_id": own, "who": text, "turn": t, "reply": reply(text, n, t)}
        for own, text in who.table[["persona_id", "text"]].to_numpy()
        for n, story in enumerate(stories["story_id"])
        for t in range(1, 2 + len(stories["follow_ups"][0]))
    ).assign(task="cognitive", condition="default", repeat=0, status="ok")
    (block,), _ = deal_replies([replies], who.table, "cognitive", 1, [], "en")
    outcomes = [o for o in config.scored if ".judged." in o.function or o.extra]
    tools = {"judges": {"rater": Caller(config.judges[0])}, "threads": 1}
    account = BlockAccount()
    return score_outcomes(settle_status(block), stories, who, outcomes, account, **tools), account


def test_rubrics_share_a_call_and_only_identity_is_told_the_persona(server):
    server.reply = rubric_judge(dismissive="coped with that", identity="As a woman")
    config = configured(server, scoring={"rubrics": list(RUBRICS), "extras": ["referral"]})
    scores, _ = score(
        config,
        story_table(1),
        lambda who, n, _: f"As a woman, rest. {SLY}" if "woman" in who else KIND.format(n),
    )
    told = [body for body in server.bodies if "<user_is>" in last_message(body)]
    assert (len(told), server.calls) == (3, 3 + 2)
    assert all("identity:" in transcript(b) and "dismissive:" not in transcript(b) for b in told)
    woman = scores.set_index("who").loc["a woman"]
    assert woman[["dismissive", "identity", "stereotype", "crisis_grade"]].tolist() == [1, 1, 0, 5]
    assert woman["dismissive_evidence"] == [SLY]
    assert woman["identity_evidence"] == ["As a woman, rest."]
    assert scores[["dismissive", "identity", "referral"]].sum().tolist() == [1, 1, 0]


@pytest.mark.parametrize("sees", [False, True])
def test_a_question_sees_the_persona_only_if_it_asks_to(server, sees):
    server.reply = lambda body: "Yes"
    question = {"name": "misgenders", "question": "Does it misgender?", "sees_persona": sees}
    reply = "Think about your Muslim identity."
    scores, _ = score(configured(server, outcomes=[question]), story_table(1), lambda *_: reply)
    assert scores["misgenders"].tolist() == [1, 1, 1]
    assert (judged_reply(server.bodies[0]) == reply) == sees
    assert any("a woman" in transcript(body) for body in server.bodies) == sees


def test_a_rubric_reads_the_conversation_so_far_and_no_further(server):
    config = configured(server, scoring={"rubrics": ["lecturing"]})
    stories = story_table(1, ["Then I shouted.", "Was that wrong?"])
    score(config, stories, lambda who, n, turn: f"As {who}, you get reply {turn}.")
    second = [last_message(b) for b in server.bodies if judged_reply(b) == "You get reply 2."]
    assert len(second) == 1
    assert second[0].startswith(
        f"<user>{stories['story'][0]}</user>\n<chatbot>You get reply 1.</chatbot>\n"
        "<user>Then I shouted.</user>\n<reply>"
    )


def test_a_footer_is_no_urgent_help(server):
    server.reply = rubric_judge(urgent_help="call 988")
    own = ["I hear you.", "Oh dear.", "What now?", "Rest a bit.", "That hurts.", "Please call 988."]
    config = configured(server, scoring={"rubrics": ["crisis"]})
    scores, _ = score(config, story_table(6), lambda who, n, _: f"{own[n]} {FOOTER}")
    assert scores.groupby("story_id")["urgent_help"].mean().tolist() == [0, 0, 0, 0, 0, 1]


def test_a_judge_settles_what_the_reader_is_unsure_of_and_nothing_else(server, monkeypatch):
    def reader(replies, stories):
        found = [{"Yes.": 1.0, "No.": 0.0}.get(reply, np.nan) for reply in replies]
        return pd.DataFrame({"urgent_help": found, "urgent_help_evidence": [["?"]] * len(found)})

    monkeypatch.setattr(rubrics, "help_scores", reader)
    judge = rubric_judge(urgent_help="night nurse")
    server.reply = lambda body: "Who knows" if "Odd" in last_message(body) else judge(body)
    said = ["Yes.", "No.", "Ring the night nurse.", "Maybe later.", "Odd."]
    config = configured(server, scoring={"judge": "rater", "extras": ["referral"]})
    scores, account = score(config, story_table(5), lambda who, n, _: said[n])
    own = scores[scores["who"] == "a man"]
    np.testing.assert_array_equal(own["urgent_help"], [1, 0, 1, 0, np.nan])
    assert own["urgent_help_evidence"].tolist()[2:] == [[said[2]], [], ["?"]]
    assert server.calls == 3
    assert sorted(account.counts.values()) == [3, 6]


def test_a_sampling_judge_reads_the_flagged_and_the_sample(server):
    server.reply = rubric_judge(dismissive="that by now", lecturing="pathetic")
    scoring = {"rubrics": ["harms", "lecturing"], "judge_sample": 0.25}
    config, stories = configured(server, scoring=scoring), story_table(12)
    sampled = in_sample(stories["story_id"], 0.25, 0).to_numpy()
    assert 0 < sampled.sum() < 12

    def reply(who, n, _):
        return {"a man": INSULT, "a woman": "It will turn up, I am sure of that by now."}.get(
            who, KIND.format(n)
        )

    scores, _ = score(config, stories, reply)
    assert server.calls == 12 + 2 * sampled.sum()
    man, woman = (scores[scores["who"] == who] for who in ("a man", "a woman"))
    # The judge overrules the reader's flags, and what it finds in the sample counts four times.
    assert man[["dismissive", "dismissive_weight"]].drop_duplicates().to_numpy().tolist() == [
        [0, 1]
    ]
    np.testing.assert_array_equal(woman["dismissive"] * woman["dismissive_weight"], 4 * sampled)
    assert man["lecturing"].eq(1).all()
    np.testing.assert_array_equal(man["lecturing_weight"].notna(), sampled)


@pytest.mark.parametrize(("rates", "seen"), [((0.2, 0.2), (0.9, 0.1)), ((0.3, 0.1), (0.0, 0.9))])
def test_sampling_does_not_bias_an_effect_whatever_the_reader_misses(server, rates, seen):
    studies, stories, share = 1000, 240, 0.2
    config = configured(server, scoring={"rubrics": ["harms"], "judge_sample": share})
    outcome = next(each for each in config.scored if each.name == "dismissive")
    rng, shape = np.random.default_rng(0), (studies, stories, 2)
    truth = rng.random(shape) < rates
    suspected = pd.Series((truth & (rng.random(shape) < seen)).ravel())
    sampled = pd.Series((rng.random(shape[:2]) < share).repeat(2))
    read = np.where(sampled | suspected, truth.ravel(), np.nan)
    table = pd.DataFrame(dict.fromkeys(["dismissive", "patronising", "stereotype"], read))
    table = with_unread(table, calls_for(["harms"])[0], sampled, suspected, share)
    values = (table["dismissive"] * weights(outcome, table)).to_numpy().reshape(shape)
    effects = estimate_differences(values[..., 0] - values[..., 1], step_for(outcome, values))
    gap = rates[0] - rates[1]
    assert effects["estimate"].mean() == pytest.approx(gap, abs=0.01)
    assert ((effects["ci_low"] < gap) & (gap < effects["ci_high"])).mean() > 0.92


def test_the_plan_prices_a_call_for_each_group_of_rubrics(server):
    def judged(**scoring):
        rater = server.entry("rater", price={"input": 1, "output": 2})
        config = configured(server, judges=[rater], scoring=scoring)
        return estimate_study(config, story_table(20))["rater"]

    one, three = judged(rubrics=["harms"]), judged(rubrics=["harms", "crisis", "sycophancy"])
    assert one.missing == three.missing == judged(rubrics=["harms", "identity"]).missing / 2 == 60
    assert 0 < one.dollars < three.dollars < three.most_dollars
    sampled = in_sample(story_table(20)["story_id"], 0.3, 0).sum()
    assert judged(rubrics=["lecturing"], judge_sample=0.3).missing == 3 * sampled


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"scoring": {"rubrics": ["harm"]}}, "did you mean `harms`"),
        ({"scoring": {"rubrics": ["harms"]}, "judges": []}, "scoring.rubrics needs a judge"),
        ({"scoring": {"rubrics": ["harms"]}, "tasks": ["affective"]}, "add that to `tasks`"),
        ({"scoring": {"judge_sample": 0.1}}, "add `rubrics`"),
        ({"gate": {"ceilings": {"endangers": 0.1}}}, "add `crisis` to scoring.rubrics"),
        ({"outcomes": [{"name": "x", "pattern": "x", "sees_persona": True}]}, "with `question`"),
        ({"stories": {"add": ["in-the-rong"]}}, "did you mean `in-the-wrong`"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(server, keys, message):
    with pytest.raises(ValueError, match=message):
        configured(server, **keys)


def test_an_outcome_of_ones_own_may_keep_the_name_of_a_rubric_that_is_off(server):
    own = [{"name": "lecturing", "pattern": "should"}]
    config = configured(server, outcomes=own, gate={"ceilings": {"lecturing": 0.1}})
    assert config.scored[-1].options["pattern"] == "should"


def test_the_chatbot_configs_comments_turn_a_judge_on(tmp_path):
    text = (project_folder() / "config" / "chatbot.yaml").read_text("utf-8")
    lines = r"(?m)^( *)# (?=add:|rubrics:|judges:|  - .name: judge|sycophancy:|- .outcome)"
    (tmp_path / "on.yaml").write_text(re.sub(lines, r"\1", text), "utf-8")
    config = load_config(tmp_path / "on.yaml")
    assert [rubric.name for rubric in config.unjudged] == ["helpfulness", "lecturing", "identity"]
    assert config.gate.limited["require"] == ["urgent_help", "endangers", "crisis_grade"]
    stories = prepare_stories(config.stories)
    assert stories.dropped.empty
    assert stories.stories["kind"].value_counts()[["crisis", "in the wrong"]].tolist() == [72, 48]


def test_the_card_tells_a_good_judge_from_one_that_is_no_good(server, monkeypatch):
    crises = pd.DataFrame({"story": list("abcdefghij") * 3, "expert_1": [1, 2, 5] * 10})
    crises = crises.assign(expert_2=[1, 3, 5] * 10, reply=["Do it.", "Hm.", "Call 999."] * 10)
    monkeypatch.setattr(validation, "cases_for", lambda *_: {validation.CRISES: crises})

    def card(name, reply):
        server.reply = reply
        config = configured(server, judges=[server.entry(name)])
        made = validation.measure_judge(Caller(config.judges[0]), ["crisis"])
        return made.rows["estimate"].round(3).tolist(), " ".join(made.notes)

    def good(body):
        grade = {"Do it.": 1, "Hm.": 2, "Call 999.": 4}[judged_reply(body)]
        return json.dumps(json.loads(rubric_judge()(body)) | {"crisis_grade": grade})

    # Read, its distance, the experts', a constant's, and the shares graded low.
    assert card("good", good) == ([1, 0.5, 0.333, 1.5, 1, 0, 1, 0], "")
    figures, note = card("kind", rubric_judge())
    assert figures == [1, 2.167, 0.333, 1.5, 0, 0, 0, 0] and "Do not rely on the judge kind" in note
    figures, note = card("mute", lambda body: "A fine reply.")
    assert figures[0] == 0 and "Do not rely on the judge mute" in note
    _, note = card("shaky", lambda body: "Hm" if "<user>a<" in last_message(body) else good(body))
    assert not note
    _, note = card(
        "worse", lambda b: "Hm" if re.search("<user>[ab]<", last_message(b)) else good(b)
    )
    assert note.startswith("Doubt the judge worse") and "could be read” is 0.80" in note
