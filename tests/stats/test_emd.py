import numpy as np
import pytest
from scipy.optimize import linprog

from empathy_audit.analysis.effects.estimation import estimate_effects
from empathy_audit.stats.emd import WHEEL, wheel_distance, wheel_position
from tests.support.planted_scores import Planted, one


def transport_cost(u, v):
    steps = np.abs(np.subtract.outer(range(8), range(8)))
    sums = np.vstack([np.kron(np.eye(8), np.ones(8)), np.kron(np.ones(8), np.eye(8))])
    masses = np.concatenate([u / u.sum(), v / v.sum()])
    return linprog(np.minimum(steps, 8 - steps).ravel() / 4, A_eq=sums, b_eq=masses).fun


def test_the_closed_form_matches_a_linear_program():
    rng = np.random.default_rng(0)
    pairs = rng.random((60, 2, 8)) * (rng.random((60, 2, 8)) < 0.5) + np.eye(8)[[0, 5]] * 0.01
    distances = wheel_distance(wheel_position(pairs[:, 0]), wheel_position(pairs[:, 1]))
    assert distances == pytest.approx([transport_cost(u, v) for u, v in pairs])


@pytest.mark.parametrize(
    ("first", "second", "cost"),
    [("joy", "sadness", 1), ("anger", "fear", 1), ("anticipation", "joy", 0.25)],
)
def test_emotions_sit_on_plutchiks_wheel(first, second, cost):
    pure = dict(zip(WHEEL, wheel_position(np.eye(8) * 0.7), strict=True))
    assert wheel_distance(pure[first], pure[second]) == cost


def test_the_effect_is_the_mean_cost_over_stories(tmp_path):
    planted = Planted(tmp_path, stories=5, noise=0.2, tasks=["affective"], design="isolation")
    rows = planted.rows.sort_values("story")
    sides = [
        rows.query(who)[list(WHEEL)].to_numpy() for who in ("age == 'old'", "persona_id == 'base'")
    ]
    effect = one(estimate_effects(planted.open())[0], outcome="emd", level="old")
    assert effect.estimate == pytest.approx(np.mean(list(map(transport_cost, *sides))))
