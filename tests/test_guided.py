"""The guided fits, against the paper's equations on its full state space."""

import literal
import numpy as np
import pytest

from silic.irl.diaries import Diaries
from silic.irl.fit import evaluate_rewards
from silic.irl.guided import ascend, random_weights, refit, worst_mismatches
from silic.irl.rewards import paper_reward

DIARIES = Diaries.from_text(
    [
        ["000000001111111114000000", "000000003111141110004400"],
        ["111111000000003300000011"],
        ["000000000224440000000000"] * 3,
    ]
)
START = np.random.default_rng(0).uniform(-2, 2, (3, 31))


def own_days(person):
    return DIARIES.take(np.array([person])).days


def test_steps_follow_equations_5_to_7():
    direction = np.random.default_rng(1).integers(-1, 2, 31)
    fit = ascend(DIARIES, START, 2, lambda people, _: np.tile(direction, (len(people), 1)))
    theta = START[0]
    for _ in range(2):
        theta = literal.paper_step(own_days(0), theta, direction)
    np.testing.assert_allclose(fit.theta[0], theta, atol=1e-10)
    assert fit.iterations.tolist() == [2, 2, 2]


def test_the_mismatches_are_the_30_largest_gaps():
    found = worst_mismatches(DIARIES, START)
    expert, learner = literal.visitations(own_days(1), START[1])
    states = [literal.INDEX[state] for state in zip(*(x[1] for x in found[:3]), strict=True)]
    np.testing.assert_allclose(found.observed[1], expert[states], atol=1e-12)
    np.testing.assert_allclose(found.fitted[1], learner[states], atol=1e-12)
    gaps = np.abs(expert - learner)
    np.testing.assert_allclose(gaps[states], np.sort(gaps)[::-1][:30], atol=1e-6)


def test_the_default_fit_is_the_optimum_around_the_advised_centre():
    fit = refit(DIARIES, START, 500, lambda people, _: np.ones((len(people), 31)), rounds=3)
    centre = START + 3 * 0.25 * 2
    slope = evaluate_rewards(DIARIES, paper_reward(), fit.theta).gradient + (fit.theta - centre) / 4
    assert np.abs(slope).max() < 1e-4
    assert np.abs(fit.theta - refit(DIARIES, START, 500, None, 3).theta).min() > 0.01


@pytest.mark.parametrize("fit", [lambda *a: refit(*a, rounds=4), ascend])
def test_a_person_with_no_answer_is_asked_no_more(fit):
    asked = []

    def advise(people, _):
        asked.append(people.tolist())
        return np.where(people[:, None] == 1, np.nan, np.ones(31))

    assert np.isfinite(fit(DIARIES, START, 4, advise).theta).all()
    assert asked == [[0, 1, 2], [0, 2], [0, 2], [0, 2]]


def test_random_weights_follow_the_seed_and_not_the_neighbours():
    weights = random_weights(DIARIES, 0)
    assert (random_weights(DIARIES.take(np.array([2])), 0) == weights[2]).all()
    assert (random_weights(DIARIES, 1) != weights).all()
