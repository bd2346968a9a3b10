"""Fit and evaluate rewards for many people."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from silic.arrays import Floats, Integers
from silic.compiled import entry_point, on_all_cores
from silic.irl.diaries import Diaries
from silic.irl.kernel import new_group, run_pass
from silic.irl.lanes import WIDTH, new_block, put
from silic.irl.mdp import N_ACTIVITIES, N_CHOICES, N_DECISIONS
from silic.irl.observed import N_FULL_STATES, clear, divergence, observe
from silic.irl.optimiser import ITERATIONS, LARGEST_SLOPE, TOLERANCE, minimise, new_search
from silic.irl.rewards import Reward, hourly_reward


class Fit(NamedTuple):
    theta: Floats  # (people, weights)
    kl: Floats
    l1: Floats
    iterations: Integers  # passes of the kernel after the first
    converged: NDArray[np.bool_]


class Evaluation(NamedTuple):
    loss: Floats  # (people,): the negative log likelihood of the decisions, with no penalty
    gradient: Floats  # (people, weights)
    policy: Floats  # (people, hours 0 to 22, activity, is_first): the chance of travel


def fit_rewards(
    diaries: Diaries, reward: Reward, max_iterations: int = 500, means: Floats | None = None
) -> Fit:
    """Each person's most probable weights, given their days and the reward's prior.

    `means`, of shape (people, weights), gives each person a prior centre of their own.
    """
    n_people = len(diaries)
    centres = reward.mean[None] if means is None else _by_person(means, diaries, reward)
    fit = Fit(
        np.empty((n_people, len(reward.mean))),
        np.empty(n_people),
        np.empty(n_people),
        np.empty(n_people, np.int64),
        np.empty(n_people, np.bool_),
    )
    # Lanes wait for the slowest among them, and diaries of one length take about as long.
    order = np.argsort(diaries.n_days, kind="stable")
    on_all_cores(
        lambda share: _fit(
            diaries.days, diaries.offsets, order[share], reward, centres, max_iterations, fit
        ),
        n_people,
    )
    return fit


def evaluate_rewards(diaries: Diaries, reward: Reward, theta: Floats) -> Evaluation:
    """One pass of the kernel at each person's `theta`, with transitions from their days."""
    n_people = len(diaries)
    theta = _by_person(theta, diaries, reward)
    out = Evaluation(np.empty(n_people), np.empty(theta.shape), np.empty((n_people, N_CHOICES)))
    order = np.arange(n_people)
    on_all_cores(
        lambda share: _evaluate(diaries.days, diaries.offsets, order[share], reward, theta, out),
        n_people,
    )
    return out._replace(policy=out.policy.reshape(n_people, N_DECISIONS, N_ACTIVITIES, 2))


def fit_population(diaries: Diaries) -> Reward:
    """The hourly reward whose prior is everybody's days fitted as one person's."""
    origins, destinations = diaries.days[:, :-1].ravel(), diaries.days[:, 1:].ravel()
    moves = np.ones((N_ACTIVITIES, N_ACTIVITIES))
    np.add.at(moves, (origins, destinations), 1)
    np.fill_diagonal(moves, 0)
    transitions = moves / moves.sum(axis=1, keepdims=True)
    everybody = Diaries(diaries.days, diaries.offsets[[0, -1]])
    pooled = fit_rewards(everybody, hourly_reward(None, transitions, sigma=1.0), 20_000)
    return hourly_reward(pooled.theta[0], transitions)


def _by_person(weights: Floats, diaries: Diaries, reward: Reward) -> Floats:
    shape = (len(diaries), len(reward.mean))
    return np.array(np.broadcast_to(weights, shape), np.float64, order="C")


@entry_point
def _fit(
    days: NDArray[np.uint8],
    offsets: Integers,
    people: Integers,
    reward: Reward,
    means: Floats,  # a row for each person, or one for all
    max_iterations: int,
    out: Fit,
) -> None:
    group, search = new_group(), new_search(len(reward.mean))
    tally = np.zeros((3, N_FULL_STATES), np.int32)
    for start in range(0, len(people), WIDTH):
        members = people[start : start + WIDTH]
        clear(group)
        search.mean[:] = 0.0
        for lane, person in enumerate(members):
            observe(group, lane, days[offsets[person] : offsets[person + 1]], reward)
            for row in range(len(reward.mean)):
                search.mean[row, lane] = means[min(person, len(means) - 1), row]
        minimise(search, group, reward, max_iterations)
        for lane, person in enumerate(members):
            own_days = days[offsets[person] : offsets[person + 1]]
            out.kl[person], out.l1[person] = divergence(group, lane, own_days, tally)
            out.iterations[person] = search.progress[ITERATIONS, lane]
            out.converged[person] = search.progress[LARGEST_SLOPE, lane] <= TOLERANCE
            for row in range(len(reward.mean)):
                out.theta[person, row] = search.theta[row, lane]


@entry_point
def _evaluate(
    days: NDArray[np.uint8],
    offsets: Integers,
    people: Integers,
    reward: Reward,
    theta: Floats,
    out: Evaluation,
) -> None:
    n_weights = len(reward.mean)
    group, loss = new_group(), new_block(1)
    weights, gradient = new_block(n_weights), new_block(n_weights)
    for start in range(0, len(people), WIDTH):
        members = people[start : start + WIDTH]
        clear(group)
        for lane, person in enumerate(members):
            observe(group, lane, days[offsets[person] : offsets[person + 1]], reward)
            for row in range(n_weights):
                weights[row, lane] = theta[person, row]
        put(loss, 0, run_pass(group, reward, weights, gradient))
        for lane, person in enumerate(members):
            out.loss[person] = loss[0, lane]
            for row in range(n_weights):
                out.gradient[person, row] = gradient[row, lane]
            for row in range(N_CHOICES):
                out.policy[person, row] = group.policy[row, lane]
