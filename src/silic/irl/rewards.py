"""The two reward models, each a linear map from its weights to the kernel's terms."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from silic.irl.mdp import (
    ACTIVITIES,
    N_ACTIVITIES,
    N_DECISIONS,
    N_HOURS,
    activity_term,
    first_term,
    travel_term,
)

HOURLY_WEIGHTS = (
    *(f"{activity}_at_{hour}" for activity in ACTIVITIES for hour in range(N_HOURS)),
    *(f"first_at_{hour}" for hour in range(N_HOURS)),
    *(f"travel_at_{hour}" for hour in range(N_HOURS)),
    *(f"travel_from_{activity}" for activity in ACTIVITIES),
)
PAPER_WEIGHTS = (
    *ACTIVITIES,
    *(f"hour_{hour}" for hour in range(N_HOURS)),
    "is_first",
    "activity_count",
)
EVEN_TRANSITIONS = (1 - np.eye(N_ACTIVITIES)) / (N_ACTIVITIES - 1)


class Reward(NamedTuple):
    """A reward model with its prior. Link i adds factors[i] * theta[weights[i]] to terms[i]."""

    terms: NDArray[np.int64]
    weights: NDArray[np.int64]
    factors: NDArray[np.float64]
    discount: float
    mean: NDArray[np.float64]  # (weights,): the centre of the Gaussian prior
    sigma: float
    transitions: NDArray[np.float64]  # (origin, destination): used where a person shows little
    pseudo_counts: float  # how many of a person's own moves `transitions` is worth


def hourly_reward(
    mean: ArrayLike | None = None, transitions: ArrayLike = EVEN_TRANSITIONS, sigma: float = 0.7
) -> Reward:
    """A weight for each activity and hour, around a population's `mean` and `transitions`."""
    links = []
    for hour in range(N_HOURS):
        links.append((first_term(hour), f"first_at_{hour}", 1.0))
        for code, activity in enumerate(ACTIVITIES):
            links.append((activity_term(hour, code), f"{activity}_at_{hour}", 1.0))
            if hour < N_DECISIONS:
                links.append((travel_term(hour, code), f"travel_at_{hour}", 1.0))
                links.append((travel_term(hour, code), f"travel_from_{activity}", 1.0))
    return _assemble(HOURLY_WEIGHTS, links, 1.0, mean, sigma, transitions, 2.0)


def paper_reward(
    mean: ArrayLike | None = None, discount: float = 0.95, sigma: float = 2.0
) -> Reward:
    """The paper's 31 weights.

    The 24 hour weights get no link: every day visits each hour once, so they cannot move a policy.
    """
    links = []
    for hour in range(N_HOURS):
        links.append((first_term(hour), "is_first", 1.0))
        # Travel raises the count by one for every hour that is left.
        rest_of_day = sum(discount**ahead for ahead in range(1, N_HOURS - hour))
        for code, activity in enumerate(ACTIVITIES):
            links.append((activity_term(hour, code), activity, 1.0))
            if hour < N_DECISIONS:
                links.append((travel_term(hour, code), "activity_count", rest_of_day / N_HOURS))
    return _assemble(PAPER_WEIGHTS, links, discount, mean, sigma, EVEN_TRANSITIONS, 0.0)


def _assemble(
    names: tuple[str, ...],
    links: Iterable[tuple[int, str, float]],
    discount: float,
    mean: ArrayLike | None,
    sigma: float,
    transitions: ArrayLike,
    pseudo_counts: float,
) -> Reward:
    terms, weights, factors = zip(*links, strict=True)
    centre = np.zeros(len(names)) if mean is None else np.array(mean, dtype=np.float64)
    moves = np.array(transitions, dtype=np.float64, order="C")
    # The compiled code does not check its indices.
    if centre.shape != (len(names),) or moves.shape != EVEN_TRANSITIONS.shape:
        raise ValueError(f"The prior needs {len(names)} weights and 5 x 5 transitions.")
    return Reward(
        np.array(terms, dtype=np.int64),
        np.array([names.index(name) for name in weights], dtype=np.int64),
        np.array(factors),
        float(discount),
        centre,
        float(sigma),
        moves / moves.sum(axis=1, keepdims=True),
        pseudo_counts,
    )
