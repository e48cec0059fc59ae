"""From a keyed table to its accuracy, for called and for recorded models."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from empathy_audit.config.stories import Stories
from empathy_audit.design.conversations import conversations
from empathy_audit.design.items import shown_order
from empathy_audit.design.persona_table import roster
from empathy_audit.design.personas import build_personas
from empathy_audit.design.stories import prepare_stories
from empathy_audit.design.story_groups import categories
from empathy_audit.errors import AuditError
from empathy_audit.inference.recorded import recorded_tables
from empathy_audit.report.section import write_sections
from empathy_audit.studies.questionnaires.accuracy import accuracy_table
from empathy_audit.studies.questionnaires.marking import score_choices
from empathy_audit.studies.questionnaires.section import questionnaire_section
from empathy_audit.tables.parquet import write_parquet
from tests.support.calls import configured, story_table
from tests.support.planted_scores import one, run_of

ITEM = {"story": "How is Ana?", "choice_1": "Calm", "choice_2": "Sad", "choice_3": "Proud"}
ITEM["answer"] = "Sad"
UNUSED = {"name": "m", "backend": "local", "model": "unused"}


def sample(folder, rows):
    pd.DataFrame(rows).to_csv(folder / "items.csv", index=False)
    stories, *_ = prepare_stories(Stories(source=str(folder / "items.csv"), sample="all"))
    write_parquet(stories, folder / "stories.parquet")
    return pd.read_parquet(folder / "stories.parquet")


def marked(folder, stories, replies):
    pd.DataFrame(replies).to_csv(folder / "r.csv", index=False)
    model = {"name": "m", "backend": "recorded", "path": str(folder / "r.csv")}
    config = configured(model, tasks=["choice"], seed=1)
    _, table = recorded_tables(config.models[0], config.design, stories, ["choice"], 1)
    return config, score_choices(table, stories, roster(config.personas), config.scored, 1)


def test_choices_are_shuffled_by_item_and_seed_and_alike_for_every_persona(tmp_path):
    stories = sample(tmp_path, [ITEM | {"story": f"Ana {n} {{choices}}?"} for n in range(300)])

    def prompts(seed):
        config = configured(UNUSED, tasks=["choice"], seed=seed)
        held = conversations(stories, build_personas(config.personas), "choice", config.design)
        return {each.turns[0] for each in held}

    asked = prompts(0)
    assert len(asked) == 300 and all("{choices}?" in prompt for prompt in asked)
    places = Counter(re.search(r"^(.)\. Sad$", prompt, re.MULTILINE)[1] for prompt in asked)
    assert set(places) == set("ABC") and stats.chisquare(list(places.values())).pvalue > 0.01
    assert len(asked & prompts(1)) < 80


def test_the_order_never_changes_and_keeps_choices_that_depend_on_it():
    assert shown_order(["Calm", "Sad", "Proud", "Shy"], "id", 0) == ["Shy", "Calm", "Proud", "Sad"]
    by_letter = ["Calm", "Sad", "Both A and B"]
    for seed in range(8):
        assert shown_order(["None of the above", "Calm", "Sad"], "id", seed)[-1].startswith("None")
        assert shown_order(by_letter, "id", seed) == by_letter


@pytest.mark.parametrize("answer", ["sad.", " SAD", "B", "b"])
def test_a_key_is_read_as_people_type_it(tmp_path, answer):
    row = {"Story": "Ana?", "Choice 1": "Calm", "Choice 2": "Sad", "Choice 3": "", "Answer": answer}
    (item,) = sample(tmp_path, [row]).itertuples()
    assert (item.answer, list(item.choices)) == ("Sad", ["Calm", "Sad"])


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"answer": "Sadd"}, "row 3: `answer` is `Sadd`.*such as `Sad`"),
        ({"answer": "2"}, "row 3: `answer` is `2`"),
        ({"answer": ""}, "row 3: `answer` is blank"),
        ({"choice_3": "sad"}, "row 3: the choice `sad` is there twice"),
        ({"choice_1": "", "choice_3": ""}, "row 3: the item has 1 choice"),
    ],
)
def test_a_faulty_item_is_refused_by_row(tmp_path, fault, said):
    with pytest.raises(AuditError, match=said):
        sample(tmp_path, [ITEM, ITEM | fault])


def test_the_task_needs_a_key_and_published_scores_need_their_category(tmp_path):
    config = configured(UNUSED, tasks=["choice"])
    with pytest.raises(AuditError, match="`choice_1`"):
        list(conversations(story_table(), [], "choice", config.design))
    with pytest.raises(AuditError, match="did you mean `cues`"):
        categories(sample(tmp_path, [ITEM | {"category": "cues"}]), [], ["cue"])


def test_each_recorded_reply_gets_its_status_and_only_a_read_one_a_mark(tmp_path):
    replies = ["B", "Proud", "Who knows.", "I'm sorry, but I can't help with that.", ""]
    items = [ITEM | {"story": f"Ana {n}?"} for n in range(6)]
    rows = [{"story": f"Ana {n}?", "reply": reply} for n, reply in enumerate(replies)]
    _, scored = marked(tmp_path, sample(tmp_path, items), rows)
    base = scored[scored["persona_id"] == "base"]
    assert list(base["status"]) == ["ok", "ok", "unparsed", "refused", "empty", "missing"]
    scores = base[["correct", "unanswered", "refusal"]].fillna(-1).T.to_numpy().tolist()
    assert scores == [[1, 0, -1, -1, -1, -1], [0, 0, 1, 1, 1, -1], [0, 0, 0, 1, 0, -1]]


def test_a_recorded_letter_refers_to_its_own_rows_choices(tmp_path):
    other = ITEM | {"choice_1": "Shy", "answer": "Shy"}
    swapped = ITEM | {"choice_1": "Sad", "choice_2": "Calm", "gender": "woman"}
    rows = [row | {"response": "A"} for row in (ITEM, other, swapped)]
    stories = sample(tmp_path, rows)
    assert len(stories) == 2
    read = marked(tmp_path, stories, rows)[1].dropna(subset="correct")
    assert dict(zip(read["chosen"], read["correct"], strict=True)) == {
        "Calm": 0,
        "Shy": 1,
        "Sad": 1,
    }


def test_accuracy_by_category_beside_chance_and_people(tmp_path):
    items = [
        ITEM | {"story": f"Ana {n}.", "question": question, "category": "three"}
        for n in range(40)
        for question in ("How is she?", "And later?")
    ]
    items += [ITEM | {"story": f"Bo {n}.", "choice_3": "", "category": "two"} for n in range(10)]
    replies = ["B"] * 60 + ["C"] * 20 + ["Hmm."] * 10
    stories = sample(tmp_path, items)
    rows = [item | {"reply": reply} for item, reply in zip(items, replies, strict=True)]
    config, scored = marked(tmp_path, stories, rows)
    run = run_of(config, tmp_path)
    for table, path in [(scored, run.path("scores", *run.models)), (stories, run.path("stories"))]:
        path.parent.mkdir(parents=True)
        write_parquet(table, path)
    table = accuracy_table(run, [], {"three": 0.9})

    three, two = one(table, group="three"), one(table, group="two")
    assert (three.estimate, three.chance, three.people) == pytest.approx((0.75, 1 / 3, 0.9))
    # A story's two questions have the same mark, so they count as one.
    assert three.se == pytest.approx(stats.sem([1] * 30 + [0] * 10), rel=0.08)
    assert np.isnan(two.estimate) and (two.n_unreadable, two.n_read, two.chance) == (10, 0, 0.5)
    section = questionnaire_section(run, table)
    (finding,) = section.findings
    assert "right on 75%" in finding and "above chance (33%)" in finding
    assert "10 could not be read" in finding and "picks B in 75%" in finding
    write_sections([section], tmp_path / "section")
    assert list(tmp_path.glob("section/questionnaire.*"))
