"""Fit the paper's reward from given initial weights, with or without an adviser's directions."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from silic.arrays import Floats, Integers
from silic.compiled import entry_point
from silic.irl.diaries import Diaries
from silic.irl.fit import Fit, fit_rewards
from silic.irl.mdp import N_HOURS
from silic.irl.rewards import PAPER_WEIGHTS, paper_reward
from silic.irl.visits import Visitation, visitation
from silic.settings import Settings

# The published K, alpha, lambda and epsilon.
N_MISMATCHES = 30
LEARNING_RATE = 2.0
BLEND = 0.002
THRESHOLD = 1e-4
# In the default fit, a direction moves the prior's centre by this share of its spread.
NUDGE = 0.25
PEOPLE_AT_ONCE = 64


class Mismatches(NamedTuple):
    """Each person's worst states, worst first. Each array has the shape (people, K)."""

    hour: Integers
    activity: Integers
    activity_count: Integers
    observed: Floats
    fitted: Floats


# From people's positions and their weights, a direction for each weight. A row of NaN is no answer:
# that person's fit ends there.
Adviser = Callable[[Integers, Floats], Floats]


def random_weights(diaries: Diaries, seed: int) -> Floats:
    """Uniform in the range that the LLM has. A person's draw follows from their days alone."""
    days = np.split(diaries.days, diaries.offsets[1:-1])
    generators = (np.random.default_rng([seed, *own.ravel().view("<u4").tolist()]) for own in days)
    return np.array([random.uniform(-2, 2, len(PAPER_WEIGHTS)) for random in generators])


def fit_paper_reward(
    diaries: Diaries, settings: Settings, start: Floats | None = None, advise: Adviser | None = None
) -> Fit:
    if settings.preset == "paper":
        start = random_weights(diaries, settings.seed) if start is None else start
        return ascend(diaries, start, settings.max_iterations, advise)
    start = np.zeros((len(diaries), len(PAPER_WEIGHTS))) if start is None else start
    return refit(diaries, start, settings.max_iterations, advise, settings.llm_rounds)


def refit(
    diaries: Diaries, start: Floats, max_iterations: int, advise: Adviser | None, rounds: int
) -> Fit:
    """The default fit around `start`. It would forget a nudge, so advice moves the prior."""
    reward, means = paper_reward(), start.copy()
    fit = fit_rewards(diaries, reward, max_iterations, means)
    people = np.arange(len(diaries))
    for _ in range(rounds):
        if advise is None or not len(people):
            break
        directions = np.nan_to_num(advise(people, fit.theta[people]))
        means[people] += NUDGE * reward.sigma * directions
        # With no change, the next question would be the same.
        people = people[directions.any(axis=1)]
        fit = fit_rewards(diaries, reward, max_iterations, means)
    return fit


def ascend(diaries: Diaries, start: Floats, max_iterations: int, advise: Adviser | None) -> Fit:
    """Equations 5 to 7, with the published step and stopping rule."""
    reward, theta = paper_reward(), start.copy()
    iterations, converged = np.zeros(len(diaries), np.int64), np.zeros(len(diaries), np.bool_)
    people = np.arange(len(diaries))
    for _ in range(max_iterations):
        if not len(people):
            break
        own = diaries.take(people)
        step = LEARNING_RATE * np.vstack([_gradient(v) for v in _visitations(own, theta[people])])
        if advise:
            step += BLEND * advise(people, theta[people])
        is_answered = np.isfinite(step).all(axis=1)
        theta[people[is_answered]] += step[is_answered]
        iterations[people] += 1
        kl = fit_rewards(own, reward, 0, theta[people]).kl
        converged[people] = (np.abs(step).max(axis=1) < THRESHOLD) | (kl < THRESHOLD)
        people = people[is_answered & ~converged[people]]
    return fit_rewards(diaries, reward, 0, theta)._replace(
        iterations=iterations, converged=converged
    )


def worst_mismatches(diaries: Diaries, theta: Floats) -> Mismatches:
    """It takes 46 kB a person, so give it few."""
    visits = visitation(diaries, paper_reward(), theta)
    observed, fitted = (shares.reshape(len(shares), -1) for shares in visits)
    states = _worst_states(observed, fitted)
    hour, activity, changes = np.unravel_index(states, visits.fitted.shape[1:])
    shares = (np.take_along_axis(values, states, axis=1) for values in (observed, fitted))
    return Mismatches(hour, activity, changes + 1, *shares)


@entry_point
def _worst_states(observed: Floats, fitted: Floats) -> Integers:
    """Rounding, with ties broken by state, gives the same list on every processor."""
    worst = np.zeros((len(observed), N_MISMATCHES), np.int64)
    for person, states in enumerate(worst):
        gaps = np.full(N_MISMATCHES, -1.0)
        for state in range(observed.shape[1]):
            gap = np.rint(abs(observed[person, state] - fitted[person, state]) * 1e6)
            place = N_MISMATCHES
            while place and gap > gaps[place - 1]:
                place -= 1
                if place + 1 < N_MISMATCHES:
                    gaps[place + 1], states[place + 1] = gaps[place], states[place]
            if place < N_MISMATCHES:
                gaps[place], states[place] = gap, state
    return worst


def _visitations(diaries: Diaries, theta: Floats) -> Iterator[Visitation]:
    reward = paper_reward()
    for start in range(0, len(diaries), PEOPLE_AT_ONCE):
        people = np.arange(start, min(start + PEOPLE_AT_ONCE, len(diaries)))
        yield visitation(diaries.take(people), reward, theta[people])


def _gradient(visits: Visitation) -> Floats:
    """Equation 5, with the mean over the day in both terms. It is zero for the hours."""
    gap = (visits.observed - visits.fitted).sum(axis=1)
    by_count = gap.sum(axis=1)
    count = (by_count * np.arange(1, N_HOURS + 1)).sum(axis=1) / N_HOURS
    return np.column_stack([gap.sum(axis=2), np.zeros((len(gap), N_HOURS)), by_count[:, 0], count])
