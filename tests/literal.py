"""The paper's MDP and solver as printed, over the full state space. Slow, and shares no code."""

import numpy as np
from scipy.special import logsumexp

# (hour, activity, count); is_first is count == 1.
STATES = [(h, a, n) for h in range(24) for a in range(5) for n in range(1, h + 2)]
INDEX = {state: index for index, state in enumerate(STATES)}
STAY, TRAVEL = 0, 1


def states_of(day):
    counts = 1 + np.r_[0, np.cumsum(np.diff(day.astype(int)) != 0)]
    return [(hour, int(day[hour]), int(counts[hour])) for hour in range(24)]


def move_chances(days, prior=None):
    """The person's own frequencies, with two pseudo-counts from `prior` if there is one."""
    counts = np.zeros((5, 5))
    for day in days:
        for hour in range(23):
            counts[day[hour], day[hour + 1]] += day[hour] != day[hour + 1]
    if prior is not None:
        counts += 2 * prior
    counts = np.where(counts.any(axis=1, keepdims=True), counts, 1 - np.eye(5))
    return counts / counts.sum(axis=1, keepdims=True)


def transition_matrix(moves):
    """(state, action, next state). The last hour's rows are empty."""
    matrix = np.zeros((len(STATES), 2, len(STATES)))
    for (hour, activity, count), index in INDEX.items():
        if hour < 23:
            matrix[index, STAY, INDEX[hour + 1, activity, count]] = 1
            for other in range(5):
                matrix[index, TRAVEL, INDEX[hour + 1, other, count + 1]] = moves[activity, other]
    return matrix


def paper_rewards(theta):
    """(state, action)."""
    rewards = [
        theta[a] + theta[5 + h] + theta[29] * (n == 1) + theta[30] * n / 24 for h, a, n in STATES
    ]
    return np.column_stack([rewards, rewards])


def hourly_rewards(theta):
    stay = np.array([theta[24 * a + h] + theta[120 + h] * (n == 1) for h, a, n in STATES])
    return np.column_stack([stay, stay + [theta[144 + h] + theta[168 + a] for h, a, _ in STATES]])


def solve(rewards, matrix, discount):
    """Equations 2 and 3, repeated until nothing changes. Returns each state's chance of travel."""
    is_last = np.array([hour == 23 for hour, _, _ in STATES])
    values = np.zeros(len(STATES))
    while True:
        q = rewards + discount * (matrix @ values)
        updated = np.where(is_last, rewards[:, STAY], logsumexp(q, axis=1))
        if np.abs(updated - values).max() < 1e-12:
            return np.exp(q[:, TRAVEL] - logsumexp(q, axis=1))
        values = updated


def decisions(days):
    """Each observed state of hours 0 to 22, with how often it was left by staying and by travel."""
    seen = {}
    for day in days:
        for state in states_of(day)[:-1]:
            seen.setdefault(state, np.zeros(2))[int(day[state[0] + 1] != state[1])] += 1
    return seen


def on_full_states(policy):
    """The library's (hour, activity, is_first) table, at each full state before the last hour."""
    return np.array([policy[h, a, int(n == 1)] for h, a, n in STATES if h < 23])


def visitations(days, theta):
    """The expert's and the learner's share of each state (equation 4), for the paper's reward."""
    expert = np.zeros(len(STATES))
    for day in days:
        expert[[INDEX[state] for state in states_of(day)]] += 1 / (24 * len(days))
    matrix = transition_matrix(move_chances(days))
    travel = solve(paper_rewards(theta), matrix, 0.95)
    now = expert * [hour == 0 for hour, _, _ in STATES]
    learner = now
    for _ in range(23):
        now = (now * (1 - travel)) @ matrix[:, STAY] + (now * travel) @ matrix[:, TRAVEL]
        learner = learner + now
    return expert, learner


def paper_step(days, theta, direction):
    """Equations 5 to 7."""
    features = np.column_stack([paper_rewards(unit)[:, STAY] for unit in np.eye(31)])
    expert, learner = visitations(days, theta)
    return theta + 2 * (expert - learner) @ features + 0.002 * np.asarray(direction)
