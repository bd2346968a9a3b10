import literal
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit
from scipy.optimize import minimize
from scipy.special import expit, rel_entr

from silic.attributes.model import load_model
from silic.irl.diaries import Diaries
from silic.irl.fit import evaluate_rewards, fit_population, fit_rewards
from silic.irl.lanes import WIDTH, get, put, softplus_and_sigmoid
from silic.irl.rewards import hourly_reward, paper_reward

REWARDS = {"hourly": load_model().prior, "paper": paper_reward()}
both_rewards = pytest.mark.parametrize("name", REWARDS)


def random_people(n_people, seed=0, most_days=9):
    random = np.random.default_rng(seed)

    def day():
        starts = np.maximum.accumulate(np.arange(24) * (random.random(24) < 0.25))
        return "".join(map(str, random.choice(5, 24, p=[0.4, 0.25, 0.05, 0.1, 0.2])[starts]))

    return [[day() for _ in range(random.integers(1, most_days + 1))] for _ in range(n_people)]


def literal_policy(name, days, theta):
    if name == "paper":
        rewards, moves, discount = literal.paper_rewards(theta), literal.move_chances(days), 0.95
    else:
        moves = literal.move_chances(days, REWARDS[name].transitions)
        rewards, discount = literal.hourly_rewards(theta), 1.0
    return literal.solve(rewards, literal.transition_matrix(moves), discount)


@njit
def softplus_rows(x, softplus, sigmoid):
    for row in range(len(x)):
        value, slope = softplus_and_sigmoid(get(x, row))
        put(softplus, row, value)
        put(sigmoid, row, slope)


def test_softplus_and_sigmoid_agree_with_scipy():
    x = np.r_[np.linspace(-190, 190, 7992), 0, -1e-9, 1e-9, 1e3, 1e9, 0.35, -0.35, 36].reshape(
        -1, WIDTH
    )
    softplus, sigmoid = np.empty_like(x), np.empty_like(x)
    softplus_rows(x, softplus, sigmoid)
    np.testing.assert_allclose(softplus, np.logaddexp(0, x), rtol=1e-13)
    np.testing.assert_allclose(sigmoid, expit(x), rtol=1e-13)


@both_rewards
@pytest.mark.parametrize("person", [*random_people(2), ["0" * 24]])
def test_policy_and_loss_match_the_literal_solver(name, person):
    diaries = Diaries.from_text([person])
    theta = np.random.default_rng(1).uniform(-2, 2, len(REWARDS[name].mean))
    result = evaluate_rewards(diaries, REWARDS[name], theta)

    expected = literal_policy(name, diaries.days, theta)
    ours = literal.on_full_states(result.policy[0])
    np.testing.assert_allclose(ours, expected[: len(ours)], atol=1e-10)
    chances = {state: expected[index] for state, index in literal.INDEX.items()}
    seen = literal.decisions(diaries.days)
    loss = -sum(n @ np.log([1 - chances[s], chances[s]]) for s, n in seen.items())
    assert result.loss[0] == pytest.approx(loss, rel=1e-6)


@both_rewards
@settings(max_examples=10, derandomize=True, deadline=None, database=None)
@given(
    days=st.lists(st.text("01234", min_size=24, max_size=24), min_size=1, max_size=4),
    seed=st.integers(0, 99),
)
def test_gradient_matches_finite_differences(name, days, seed):
    reward, size = REWARDS[name], len(REWARDS[name].mean)
    theta = np.random.default_rng(seed).normal(size=size)
    copies = Diaries.from_text([days] * size)
    up, down = (
        evaluate_rewards(copies, reward, theta + h * np.eye(size)).loss for h in (1e-5, -1e-5)
    )
    gradient = evaluate_rewards(copies, reward, theta).gradient[0]
    np.testing.assert_allclose(gradient, (up - down) / 2e-5, atol=1e-5)


@both_rewards
def test_kl_and_l1_are_equations_8_and_9(name):
    diaries = Diaries.from_text([random_people(1, seed=5)[0] + ["0" * 8 + "1" * 9 + "0" * 7] * 2])
    fit = fit_rewards(diaries, REWARDS[name])
    chances = literal_policy(name, diaries.days, fit.theta[0])
    seen = literal.decisions(diaries.days)
    counts = np.array(list(seen.values()))
    observed = counts / counts.sum(axis=1, keepdims=True)
    fitted = np.array([[1 - chances[literal.INDEX[s]], chances[literal.INDEX[s]]] for s in seen])
    visitation = counts.sum(axis=1) / counts.sum()
    assert fit.kl[0] == pytest.approx(visitation @ rel_entr(observed, fitted).sum(axis=1))
    assert fit.l1[0] == pytest.approx(np.abs(observed - fitted).sum(axis=1).mean())


@both_rewards
def test_everybody_converges_by_the_stated_rule(name):
    reward = REWARDS[name]
    extremes = [["0" * 24] * 365, ["01" * 12] * 30, *random_people(3, most_days=300)]
    diaries = Diaries.from_text(random_people(200) + extremes)
    fit = fit_rewards(diaries, reward)
    gradient = evaluate_rewards(diaries, reward, fit.theta).gradient
    slope = reward.sigma * gradient + (fit.theta - reward.mean) / reward.sigma
    assert fit.converged.all()
    assert np.abs(slope).max() <= 1.001e-4


@both_rewards
def test_the_fit_finds_scipys_optimum(name):
    reward, diaries = REWARDS[name], Diaries.from_text(random_people(1, seed=3))

    def objective(theta):
        result, x = evaluate_rewards(diaries, reward, theta), (theta - reward.mean) / reward.sigma
        return result.loss[0] + x @ x / 2, result.gradient[0] + x / reward.sigma

    best = minimize(objective, reward.mean, jac=True, options={"gtol": 1e-7}).x
    np.testing.assert_allclose(fit_rewards(diaries, reward).theta[0], best, atol=1e-3)


@both_rewards
def test_a_known_policy_is_recovered_from_simulated_days(name):
    reward, random = REWARDS[name], np.random.default_rng(7)
    teacher = Diaries.from_text([["001002003004012340214310"] * 3])
    truth = reward.mean + random.normal(0, 0.4, len(reward.mean))
    moves = literal.move_chances(teacher.days, reward.transitions if name == "hourly" else None)
    known = evaluate_rewards(teacher, reward, truth).policy[0]

    days, is_first = np.zeros((20_000, 24), np.uint8), np.ones(20_000, int)
    visits = np.zeros_like(known)
    for hour in range(23):
        here = days[:, hour]
        np.add.at(visits, (hour, here, is_first), 1)
        travels = random.random(len(days)) < known[hour, here, is_first]
        there = (random.random((len(days), 1)) > moves[here].cumsum(axis=1)).sum(axis=1)
        days[:, hour + 1] = np.where(travels, there, here)
        is_first &= ~travels

    pupil = Diaries(days, np.array([0, len(days)]))

    def error(theta):
        policy = evaluate_rewards(pupil, reward, theta).policy[0]
        return np.average(np.abs(policy - known), weights=visits)

    assert error(fit_rewards(pupil, reward, 5000).theta) < 0.005
    assert error(reward.mean) > 0.05


@both_rewards
def test_a_result_does_not_depend_on_who_else_is_fitted(name):
    people = random_people(1100)
    together = fit_rewards(Diaries.from_text(people), REWARDS[name])
    chosen = [1099, 3, 500]
    apart = fit_rewards(Diaries.from_text([people[i] for i in chosen]), REWARDS[name])
    for all_values, values in zip(together, apart, strict=True):
        np.testing.assert_array_equal(all_values[chosen], values)


def test_the_papers_hour_weights_keep_their_start():
    start = np.linspace(-2, 2, 31)
    theta = fit_rewards(Diaries.from_text(random_people(1)), paper_reward(start)).theta[0]
    np.testing.assert_array_equal(theta[5:29], start[5:29])
    assert theta[30] != start[30]


def test_a_capped_fit_says_that_it_did_not_converge():
    fit = fit_rewards(Diaries.from_text(random_people(9)), REWARDS["paper"], max_iterations=2)
    assert not fit.converged.any()
    assert (fit.iterations == 2).all()


def test_the_population_prior_follows_the_population():
    commuter = ["0" * 8 + "1" * 9 + "0" * 7]
    prior = fit_population(Diaries.from_text([commuter] * 300))
    policy = evaluate_rewards(Diaries.from_text([["0" * 24]]), prior, prior.mean).policy[0]
    assert policy[7, 0, 1] > 0.9
    assert policy[3, 0, 1] < 0.02
    assert prior.transitions[0, 1] > 0.98


@pytest.mark.parametrize("people", [[["0" * 23]], [["5" * 24]], [[]]])
def test_days_that_would_be_read_out_of_bounds_are_refused(people):
    with pytest.raises(ValueError, match=r"width|codes|at least one"):
        Diaries.from_text(people)


def test_a_prior_of_the_wrong_size_is_refused():
    with pytest.raises(ValueError, match="173 weights"):
        hourly_reward(np.zeros(31))


def test_only_diaries_that_agree_on_every_day_are_one():
    work, home = "000000001111111110000000", "0" * 24
    people = [[work], [work, home], [home], [work], [home, work], [work, home]]
    distinct, position = Diaries.from_text(people).distinct()
    assert position.tolist() == [0, 1, 2, 0, 3, 1]
    assert (distinct.take(position).days == Diaries.from_text(people).days).all()
