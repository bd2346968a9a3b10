"""L-BFGS on the penalised likelihood, with a person in each lane.

It works on x = (theta - mean) / sigma, where the penalty is |x|^2 / 2. Each lane has its own step
length and stops alone.
"""

from typing import NamedTuple

from numba import njit

from silic.irl.kernel import Group, run_pass
from silic.irl.lanes import Block, Lanes, get, if_less, larger, magnitude, new_block, put, spread
from silic.irl.rewards import Reward

TOLERANCE = 1e-4
MEMORY = 8
_SUFFICIENT_DECREASE = 1e-4
# Rows of Search.progress.
ITERATIONS, LARGEST_SLOPE = 0, 1


class Search(NamedTuple):
    mean: Block  # the centre of each lane's prior
    x: Block
    slope: Block  # the objective's gradient at x
    direction: Block
    theta: Block  # the weights last tried; in the end, the answer
    gradient: Block  # the likelihood's gradient at theta
    steps: Block  # the last MEMORY changes in x, one after another
    turns: Block  # and in slope
    inverse_curvatures: Block  # 1 / (step . turn); zero for a pair that is not to be used
    shares: Block
    progress: Block


@njit
def new_search(n_weights: int) -> Search:
    return Search(
        new_block(n_weights),
        new_block(n_weights),
        new_block(n_weights),
        new_block(n_weights),
        new_block(n_weights),
        new_block(n_weights),
        new_block(MEMORY * n_weights),
        new_block(MEMORY * n_weights),
        new_block(MEMORY),
        new_block(MEMORY),
        new_block(2),
    )


@njit
def _try_step(search: Search, group: Group, reward: Reward, length: Lanes) -> Lanes:
    """The objective at x + length * direction."""
    penalty = spread(0.0)
    for row in range(len(search.x)):
        x = get(search.x, row) + length * get(search.direction, row)
        put(search.theta, row, get(search.mean, row) + reward.sigma * x)
        penalty += x * x
    return run_pass(group, reward, search.theta, search.gradient) + 0.5 * penalty


@njit
def _take_step(search: Search, sigma: float, length: Lanes, slot: int) -> tuple[Lanes, Lanes]:
    """Move the lanes whose length is positive. Return step . turn and turn . turn."""
    size = len(search.x)
    curvature, turn_squared, largest = spread(0.0), spread(0.0), spread(0.0)
    for row in range(size):
        step = length * get(search.direction, row)
        x = get(search.x, row) + step
        old = get(search.slope, row)
        new = if_less(0.0, length, sigma * get(search.gradient, row) + x, old)
        turn = new - old
        put(search.x, row, x)
        put(search.slope, row, new)
        put(search.steps, slot * size + row, step)
        put(search.turns, slot * size + row, turn)
        curvature += step * turn
        turn_squared += turn * turn
        largest = larger(largest, magnitude(new))
    put(search.progress, LARGEST_SLOPE, largest)
    return curvature, turn_squared


@njit(forceinline=True)
def _update_and_dot(
    target: Block, scale: Lanes, share: Lanes, added: Block, at: int, other: Block, other_at: int
) -> Lanes:
    """Set target to scale * (target + share * added[at:]); return target . other[other_at:]."""
    total = spread(0.0)
    for row in range(len(target)):
        value = scale * (get(target, row) + share * get(added, at + row))
        put(target, row, value)
        total += value * get(other, other_at + row)
    return total


@njit
def _choose_direction(search: Search, n_steps: int, scale: Lanes) -> Lanes:
    """The two-loop recursion. Return the objective's derivative along the new direction."""
    direction, steps, turns = search.direction, search.steps, search.turns
    size = len(direction)
    oldest = max(n_steps - MEMORY, 0)
    one = spread(1.0)
    for row in range(size):
        put(direction, row, 0.0)

    newest = (n_steps - 1) % MEMORY * size
    dot = _update_and_dot(direction, one, spread(-1.0), search.slope, 0, steps, newest)
    for age in range(n_steps - 1, oldest - 1, -1):
        slot = age % MEMORY
        share = get(search.inverse_curvatures, slot) * dot
        put(search.shares, slot, share)
        at = slot * size
        if age > oldest:
            before = (age - 1) % MEMORY * size
            dot = _update_and_dot(direction, one, 0.0 - share, turns, at, steps, before)
        else:
            dot = _update_and_dot(direction, scale, 0.0 - share, turns, at, turns, at)
    for age in range(oldest, n_steps):
        slot = age % MEMORY
        share = get(search.shares, slot) - get(search.inverse_curvatures, slot) * dot
        at = slot * size
        if age < n_steps - 1:
            after = (age + 1) % MEMORY * size
            dot = _update_and_dot(direction, one, share, steps, at, turns, after)
        else:
            dot = _update_and_dot(direction, one, share, steps, at, search.slope, 0)
    return dot


@njit
def minimise(search: Search, group: Group, reward: Reward, max_iterations: int) -> None:
    """Leave each lane's best weights in `search.theta` and their policy in `group.policy`."""
    progress = search.progress
    search.x[:] = 0.0
    search.direction[:] = 0.0
    objective = _try_step(search, group, reward, spread(0.0))
    _take_step(search, reward.sigma, spread(1.0), 0)
    put(search.inverse_curvatures, 0, 0.0)
    put(progress, ITERATIONS, 0.0)
    # With no curvature known, no weight moves by more than half its prior's spread.
    scale = 0.5 / larger(get(progress, LARGEST_SLOPE), 1.0)
    length = spread(1.0)

    for n_steps in range(1, max_iterations + 1):
        # An array's own .max() would have Numba import SciPy in every run.
        if max(progress[LARGEST_SLOPE]) <= TOLERANCE:
            break
        running = if_less(TOLERANCE, get(progress, LARGEST_SLOPE), 1.0, 0.0)
        put(progress, ITERATIONS, get(progress, ITERATIONS) + running)
        length *= running
        descent = _choose_direction(search, n_steps, scale)
        trial = _try_step(search, group, reward, length)

        # The slack covers rounding in the objective, which outweighs the last steps' gains.
        allowed = objective + _SUFFICIENT_DECREASE * length * descent + 1e-13 * objective
        slot = n_steps % MEMORY
        taken = if_less(trial, allowed, length, 0.0)
        curvature, turn_squared = _take_step(search, reward.sigma, taken, slot)
        put(search.inverse_curvatures, slot, if_less(0.0, curvature, 1.0 / curvature, 0.0))
        scale = if_less(0.0, curvature, curvature / turn_squared, scale)
        objective = if_less(0.0, taken, trial, objective)
        length = if_less(0.0, taken, 1.0, 0.25 * length)

    # A lane that ran out of iterations may have rejected its last trial.
    if max(progress[LARGEST_SLOPE]) > TOLERANCE:
        _try_step(search, group, reward, spread(0.0))
