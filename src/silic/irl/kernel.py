"""One pass over a block of people: weights to policy, loss and gradient.

The backward sweep is equations 2 and 3 of the paper. The day is finite, so one sweep is exact. The
reverse sweep differentiates the loss through it.
"""

from typing import NamedTuple

from numba import njit

from silic.irl.lanes import Block, Lanes, get, new_block, put, softplus_and_sigmoid, spread
from silic.irl.mdp import (
    N_ACTIVITIES,
    N_CHOICES,
    N_DECISIONS,
    N_MOVES,
    N_STATES,
    N_TERMS,
    activity_term,
    first_term,
    move,
    state,
    travel_term,
)
from silic.irl.rewards import Reward


class Group(NamedTuple):
    """The people in the lanes: what they were seen to do, and the last pass's results."""

    visits: Block  # by state: decisions seen
    travels: Block  # by state: those that were to travel
    transitions: Block  # by move: the chance of that destination, given travel
    policy: Block  # by state: the chance of travel
    terms: Block  # by term: the reward, then the loss's derivative in it
    values: Block  # by state: the soft value, then the loss's derivative in it


@njit
def new_group() -> Group:
    return Group(
        new_block(N_CHOICES),
        new_block(N_CHOICES),
        new_block(N_MOVES),
        new_block(N_CHOICES),
        new_block(N_TERMS),
        new_block(N_STATES),
    )


@njit
def _backward_sweep(group: Group, discount: float) -> Lanes:
    """Fill in the policy, and return the negative log likelihood of the decisions."""
    visits, travels, transitions, policy, terms, values = group
    for activity in range(N_ACTIVITIES):
        reward = get(terms, activity_term(N_DECISIONS, activity))
        put(values, state(N_DECISIONS, activity, 0), reward)
        put(values, state(N_DECISIONS, activity, 1), reward + get(terms, first_term(N_DECISIONS)))

    loss = spread(0.0)
    for hour in range(N_DECISIONS - 1, -1, -1):
        for activity in range(N_ACTIVITIES):
            arrival = spread(0.0)
            for destination in range(N_ACTIVITIES):
                chance = get(transitions, move(activity, destination))
                arrival += chance * get(values, state(hour + 1, destination, 0))
            travel = get(terms, travel_term(hour, activity)) + discount * arrival
            reward = get(terms, activity_term(hour, activity))
            for is_first in range(2):
                here = state(hour, activity, is_first)
                stay = discount * get(values, state(hour + 1, activity, is_first))
                advantage = travel - stay
                softplus, chance = softplus_and_sigmoid(advantage)
                if is_first:
                    reward += get(terms, first_term(hour))
                put(values, here, reward + stay + softplus)
                put(policy, here, chance)
                loss += get(visits, here) * softplus - get(travels, here) * advantage
    return loss


@njit
def _reverse_sweep(group: Group, discount: float) -> None:
    """Replace each reward term with the loss's derivative in it."""
    visits, travels, transitions, policy, terms, slopes = group
    for here in range(state(1, 0, 0)):
        put(slopes, here, 0.0)

    for hour in range(N_DECISIONS):
        for activity in range(N_ACTIVITIES):
            travel_slope = spread(0.0)
            for is_first in range(2):
                here = state(hour, activity, is_first)
                slope = get(slopes, here)
                push = (get(visits, here) + slope) * get(policy, here) - get(travels, here)
                put(slopes, state(hour + 1, activity, is_first), discount * (slope - push))
                travel_slope += push
            put(terms, travel_term(hour, activity), travel_slope)
        for destination in range(N_ACTIVITIES):
            inflow = spread(0.0)
            for activity in range(N_ACTIVITIES):
                chance = get(transitions, move(activity, destination))
                inflow += chance * get(terms, travel_term(hour, activity))
            there = state(hour + 1, destination, 0)
            put(slopes, there, get(slopes, there) + discount * inflow)

    for hour in range(N_DECISIONS + 1):
        first_slope = spread(0.0)
        for activity in range(N_ACTIVITIES):
            slope = get(slopes, state(hour, activity, 1))
            put(terms, activity_term(hour, activity), slope + get(slopes, state(hour, activity, 0)))
            first_slope += slope
        put(terms, first_term(hour), first_slope)


@njit
def run_pass(group: Group, reward: Reward, theta: Block, gradient: Block) -> Lanes:
    """Return the negative log likelihood under `theta`; write the policy and the gradient."""
    terms = group.terms
    for row in range(N_TERMS):
        put(terms, row, 0.0)
    for link in range(len(reward.factors)):
        term, weight = reward.terms[link], reward.weights[link]
        put(terms, term, get(terms, term) + reward.factors[link] * get(theta, weight))

    loss = _backward_sweep(group, reward.discount)
    _reverse_sweep(group, reward.discount)

    for row in range(len(gradient)):
        put(gradient, row, 0.0)
    for link in range(len(reward.factors)):
        term, weight = reward.terms[link], reward.weights[link]
        put(gradient, weight, get(gradient, weight) + reward.factors[link] * get(terms, term))
    return loss
