"""Count what one person did, and measure how closely a policy follows it."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from silic.irl.kernel import Group
from silic.irl.mdp import N_ACTIVITIES, N_DECISIONS, move, state
from silic.irl.rewards import Reward

# The paper's full states: hour, activity and the number of changes so far.
N_FULL_STATES = N_DECISIONS * N_ACTIVITIES * N_DECISIONS


@njit
def clear(group: Group) -> None:
    group.visits[:] = 0.0
    group.travels[:] = 0.0
    group.transitions[:] = 0.0


@njit(error_model="numpy")
def observe(group: Group, lane: int, days: NDArray[np.uint8], reward: Reward) -> None:
    """Put a person's decisions and transition chances in a cleared lane."""
    visits, travels, transitions = group.visits, group.travels, group.transitions
    for day in range(len(days)):
        is_first = 1
        for hour in range(N_DECISIONS):
            activity, following = days[day, hour], days[day, hour + 1]
            here = state(hour, activity, is_first)
            visits[here, lane] += 1.0
            if following != activity:
                travels[here, lane] += 1.0
                transitions[move(activity, following), lane] += 1.0
                is_first = 0

    for origin in range(N_ACTIVITIES):
        seen = 0.0
        for destination in range(N_ACTIVITIES):
            seen += transitions[move(origin, destination), lane]
        prior = reward.pseudo_counts if seen else 1.0
        for destination in range(N_ACTIVITIES):
            at = move(origin, destination)
            count = transitions[at, lane] + prior * reward.transitions[origin, destination]
            transitions[at, lane] = count / (seen + prior)


@njit(error_model="numpy")
def divergence(
    group: Group, lane: int, days: NDArray[np.uint8], tally: NDArray[np.int32]
) -> tuple[float, float]:
    """KL and L1 (equations 8 and 9) from the observed policy to the lane's.

    `tally` is scratch space of shape (3, N_FULL_STATES), whose first two rows stay zero.
    """
    visits, travels, seen = tally[0], tally[1], tally[2]
    n_seen = 0
    for day in range(len(days)):
        changes = 0
        for hour in range(N_DECISIONS):
            full = (hour * N_ACTIVITIES + days[day, hour]) * N_DECISIONS + changes
            travelled = days[day, hour + 1] != days[day, hour]
            seen[n_seen] = full
            n_seen += visits[full] == 0
            visits[full] += 1
            travels[full] += travelled
            changes += travelled

    kl, l1 = 0.0, 0.0
    for full in seen[:n_seen]:
        hour, activity = divmod(full // N_DECISIONS, N_ACTIVITIES)
        fitted = group.policy[state(hour, activity, int(full % N_DECISIONS == 0)), lane]
        observed = travels[full] / visits[full]
        if observed > 0.0:
            kl += travels[full] * math.log(observed / fitted)
        if observed < 1.0:
            kl += (visits[full] - travels[full]) * math.log((1.0 - observed) / (1.0 - fitted))
        l1 += 2.0 * abs(observed - fitted)
        visits[full], travels[full] = 0, 0
    return kl / (len(days) * N_DECISIONS), l1 / n_seen
