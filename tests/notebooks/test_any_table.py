"""`persona_effects`, on tables that no run made."""

import numpy as np
import pandas as pd
import pytest

from empathy_audit import AuditError, load_results, persona_effects
from empathy_audit.analysis.effects.estimation import estimate_effects
from empathy_audit.analysis.tables import COLUMNS
from tests.support.planted_report import analyse
from tests.support.planted_scores import Planted, one

TABLE = pd.DataFrame(
    {
        "story": np.repeat(list("abcdef"), 2),
        "gender": ["man", "woman"] * 6,
        "age": [None, 70] * 6,
        "score": [1, 3, 2, 2, 0, 4, 1, np.nan, 5, 6, 2, 3],
    }
).set_axis([7] * 12)


@pytest.mark.parametrize("design", ["full", "isolation", "sampled"])
def test_it_gives_the_workflows_effects(tmp_path, design):
    planted = Planted(
        tmp_path,
        15,
        design=design,
        tasks=["cognitive"],
        conditions=["plain", "empathy"],
        controls={"repeats": 2},
    )
    planted.add("gender == 'female'", er=0.1)
    planted.lose(planted.rng.random(len(planted.rows)) < 0.3)
    ours = persona_effects(planted.rows, ["er", "ip", "ex", "refusal"], ["age", "gender"])
    assert list(ours) == list(COLUMNS["effects"])
    keys = ["condition", "task", "setting", "dimension", "level", "outcome"]
    theirs = estimate_effects(planted.open())[0].set_index(keys)
    numbers = ["estimate", "ci_low", "p", "n_stories", "n_pairs", "value"]
    numbers += ["q"] if design != "sampled" else []
    found = ours.set_index(keys).loc[theirs.index, numbers]
    assert found.to_numpy(float) == pytest.approx(theirs[numbers].to_numpy(float))


def test_it_gives_the_runs_q_for_a_studys_outcomes_and_for_ones_own(tmp_path):
    own = [{"name": "rated", "column": "rated", "scale": [1, 5]}]
    models = [{"name": "m", "backend": "recorded", "path": __file__}]
    settings = {"outcomes": own, "models": models, "scoring": {"extras": ["referral"]}}
    planted = Planted(tmp_path, 15, tasks=["cognitive"], design="isolation", **settings)
    planted.rows["referral"] = 1.0 * planted.rows.eval("age == 'old' and story < 7")
    planted.rows["rated"] = 2.0 + planted.rows.eval("age == 'young' and story < 6")
    planted.rows = planted.rows.drop(columns=["age", "gender", "story"])
    analyse(planted)
    results = load_results(tmp_path)
    keys = ["level", "outcome"]
    theirs = results.effects.set_index(keys)["q"]
    shipped = ["er", "ip", "ex", "refusal", "referral"]
    for outcomes in (shipped, [*shipped, results.outcomes["rated"]]):
        ours = persona_effects(results.scores, outcomes, results.dimensions).set_index(keys)["q"]
        assert len(ours) == 4 * len(outcomes)
        assert ours.to_numpy() == pytest.approx(theirs[ours.index].to_numpy())


def test_a_reference_or_a_null_is_the_base():
    effect = one(persona_effects(TABLE, "score", "gender", {"gender": "man"}))
    assert (effect.level, effect.reference, effect.n_stories) == ("woman", "man", 5)
    assert (effect.estimate, effect.n_dropped) == (pytest.approx(8 / 5), 1)
    assert one(persona_effects(TABLE, ["score"], ["age"]), level="70").estimate == effect.estimate


@pytest.mark.parametrize(
    ("table", "outcome", "dimension", "said"),
    [
        (TABLE, "score", "gender", "Name one: reference={'gender': 'man'}"),
        (TABLE, "scores", "age", "did you mean `score`"),
        (TABLE, "gender", "age", "holds 'man', which is no finite number"),
        (TABLE.assign(story=None), "score", "age", "12 rows have no `story`"),
        (TABLE[:0], "score", "age", "a row per reply"),
    ],
)
def test_a_faulty_table_is_refused_with_the_fix(table, outcome, dimension, said):
    with pytest.raises(AuditError) as error:
        persona_effects(table, outcome, dimension)
    assert said in str(error.value)


def test_a_folder_without_a_run_is_named(tmp_path):
    with pytest.raises(AuditError, match="holds no finished run"):
        load_results(tmp_path)


def test_a_sampling_judges_scores_count_by_their_weights():
    table = TABLE.assign(dismissive=[0, 1, 0, 1] + [0] * 8, dismissive_weight=[2, 2] + [1] * 10)
    effects = persona_effects(table, "dismissive", "gender", {"gender": "man"})
    assert effects["estimate"].tolist() == [(2 + 1) / 6]
