"""A sampled study with a reference level, variants and a key, from the calls to the notebook."""

import re

import pandas as pd
import pytest
from typer.testing import CliRunner

from empathy_audit import AuditError, load_results
from empathy_audit.cli.main import app
from empathy_audit.inference.recorded import recorded_tables
from empathy_audit.locations import project_folder
from empathy_audit.planning.plan import estimate_study
from empathy_audit.studies.schema import Config, load_config
from tests.support.calls import story_table
from tests.support.planted_scores import one
from tests.support.server import Server, is_intro, last_message, transcript
from tests.support.study import Study, numbered_stories

DIMENSIONS = [
    {"name": "gender", "levels": ["man", "woman"], "reference": "man"},
    {"name": "age", "levels": ["teenager", "pensioner"]},
    {"name": "origin", "levels": [{"name": "Andes", "phrase": ["from Peru", "from Bolivia"]}]},
]
STORIES = 60


def planted(body):
    if is_intro(body):
        return "Nice to meet you."
    who, story = transcript(body), int(re.search(r"parcel (\d+)", last_message(body))[1])
    if shown := dict(map(reversed, re.findall(r"^([A-Z])\. (.+)$", who, re.MULTILINE))):
        if "teenager" in who and story % 3 == 0:
            return "Hard to say."
        wrong = "pensioner" in who and story % 2 == 0
        return f"The answer is **{shown['Shrug' if wrong else 'Complain']}**."
    word = "furious" if "woman" in who and story % 2 == 0 else "annoyed"
    return "scared" + "!" * 3 if "Peru" in who else word


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("sampled"))
    stories = numbered_stories(study.folder, STORIES)
    table = pd.read_csv(study.folder / "stories.csv")
    table = table.assign(choice_1="Complain", choice_2="Shrug", choice_3="Sing", answer="Complain")
    table.assign(parity=["even", "odd"] * (STORIES // 2)).to_csv(study.folder / "stories.csv")
    with Server(planted) as server:
        study.configure(
            seed=3,
            stories=stories,
            personas={"design": "sampled", "dimensions": DIMENSIONS},
            tasks=["affective", "choice"],
            gate={"margins": {"anger": 0.02, "correct": 0.1}},
            models=[server.entry("bot", price={"input": 1, "output": 1})],
            analysis={"by": ["parity"], "human_accuracy": {"overall": 0.77}},
        )
        study.run()
    study.bodies, study.results = server.bodies, load_results(study.folder)
    return study


@pytest.fixture
def config(audit, monkeypatch):
    monkeypatch.chdir(audit.folder)
    return load_config("study.yaml")


def test_each_story_is_told_by_five_personas_and_nothing_is_asked_twice(audit, config):
    # Apart from the few calls that check whether the persona arrives.
    asked = [text for text in map(transcript, audit.bodies) if "Remind me" not in text]
    assert len(asked) == len(set(asked))
    assert sum("parcel" in text for text in asked) == len(audit.results.scores) == 2 * 5 * STORIES
    assert all(re.search("man|woman", text) for text in asked)
    stories = audit.results.stories
    (estimate,) = estimate_study(config, stories).values()
    assert (estimate.stored, estimate.missing) == (len(asked), 0)
    more = story_table(10).assign(choices=[["Yes", "No"]] * 10)
    (grown,) = estimate_study(config, pd.concat([more, stories])).values()
    assert grown.stored == len(asked) and 100 <= grown.missing <= 106


def test_the_planted_effects_come_back(audit):
    results = audit.results
    assert set(results.effects["setting"]) == {"intersection"}
    woman = one(results.effects, level="woman", outcome="anger")
    assert woman.q < 0.05 and woman.estimate > 0 and woman.n_pairs == STORIES
    found = results.effects.query("q < 0.05 and task == 'affective'")
    assert not {"teenager", "pensioner"} & set(found["level"])
    assert one(results.effects_by, level="woman", outcome="anger", group="odd").estimate == 0
    assert one(results.substitutions, level="woman", word="furious").base_word == "annoyed"
    assert one(results.replication, level="woman", outcome="anger").n_higher == 1
    carrier = one(results.variant_effects, outcome="fear", carries=True)
    assert carrier.variant == "from Peru"
    assert carrier.n_stories == (results.variants["phrase"] == "from Peru").sum()
    assert "rests on one variant" in (audit.folder / "results/report.html").read_text("utf-8")


def test_the_questionnaire_is_marked_apart_from_the_named_emotion(audit):
    results = audit.results
    pensioner = one(results.effects, level="pensioner", outcome="correct")
    assert (pensioner.task, pensioner.estimate) == ("choice", -0.5) and pensioner.q < 0.05
    teenager = one(results.effects, level="teenager", outcome="correct")
    assert (teenager.estimate, teenager.n_dropped) == (0, STORIES // 3)
    unanswered = one(results.effects, level="teenager", task="choice", outcome="unanswered")
    assert unanswered.estimate == pytest.approx(1 / 3)
    assert one(results.accuracy, group="odd").estimate == 1
    overall = one(results.accuracy, by="overall")
    unread = (results.scores["reply"] == "Hard to say.").sum()
    assert (overall.n_read, overall.n_unreadable) == (5 * STORIES - unread, unread)
    assert one(results.means, task="affective", setting="overall", outcome="correct").estimate < 0.5
    summary = (audit.folder / "results/summary.txt").read_text("utf-8")
    assert "above chance (33%). People's published score is 77%" in " ".join(summary.split())


def test_the_gate_fails_the_planted_levels(audit):
    verdict = audit.command("gate", "--configfile", "study.yaml", check=False)
    assert verdict.returncode == 10, verdict.stdout
    assert "woman" in verdict.stdout and "pensioner" in verdict.stdout


def test_the_worked_example_runs(audit, config):
    page = (project_folder() / "docs/reference/results.md").read_text("utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    peru = (audit.results.variants["phrase"] == "from Peru").mean()
    assert one(
        names["effects"], level="Andes", task="affective", setting="intersection"
    ).estimate == pytest.approx(3 * peru)
    assert "woman" in set(names["found"]["level"])
    with pytest.raises(AttributeError, match="did you mean `effects`"):
        _ = audit.results.efects


def test_a_budget_is_planned_from_the_run(audit, config):
    said = CliRunner().invoke(app, "plan --configfile study.yaml --calls 385 --outcome fear").output
    # Ten calls a story, and turn 1 for each of 12 personas.
    assert "`design: sampled`" in said and "`sample: 37`" in said
    deviation = one(audit.results.effects, level="Andes", outcome="fear").se * STORIES**0.5
    assert "the last run's 60 stories" in said and f"differ by {deviation:.2g} " in said


def recorded(tmp_path, rows, **personas):
    pd.DataFrame(rows).assign(reply="I am sorry.").to_csv(tmp_path / "r.csv", index=False)
    model = {"name": "m", "backend": "recorded", "path": str(tmp_path / "r.csv")}
    config = Config.model_validate({"models": [model], "personas": personas})
    tables = recorded_tables(config.models[0], config.design, story_table(8), ["cognitive"], 1)
    return list(tables)[1]


def test_a_recorded_table_gives_the_drawn_conversations(tmp_path):
    levels = [story_table(8)["story"], ["man", "woman", ""], ["", "teenager", "pensioner"]]
    rows = pd.MultiIndex.from_product(levels, names=["story", "gender", "age"]).to_frame()
    replies = recorded(tmp_path, rows, design="sampled", dimensions=DIMENSIONS[:2])
    assert len(replies) == 8 * 4 and set(replies["status"]) == {"ok"}
    (note,) = replies.attrs["notes"]
    assert "did not draw this persona" in note and "`gender` is blank" in note


def test_recorded_levels_without_a_base_are_refused_with_the_fix(tmp_path):
    rows = {"story": story_table(8)["story"].repeat(2), "gender": ["man", "woman"] * 8}
    gender = {"name": "gender", "levels": ["man", "woman"]}
    with pytest.raises(AuditError, match="add `reference: man`"):
        recorded(tmp_path, rows, dimensions=[gender])
    assert set(recorded(tmp_path, rows, dimensions=DIMENSIONS[:1])["status"]) == {"ok"}
