"""Time the IRL kernel against `imitation`, and the whole fit against sorting the trips.

`imitation` is no dependency of silic: docs/speed.md says how to install it.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

import duckdb
import numpy as np
from floor import floor_seconds, simulate_in_time_order
from imitation.algorithms.mce_irl import mce_occupancy_measures, mce_partition_fh
from numba import njit

from silic.attributes.model import load_model
from silic.compiled import on_all_cores
from silic.irl.diaries import Diaries, read_days
from silic.irl.fit import evaluate_rewards, fit_rewards
from silic.irl.kernel import new_group, run_pass
from silic.irl.lanes import WIDTH, new_block
from silic.irl.observed import observe
from silic.irl.rewards import Reward, paper_reward
from silic.settings import Settings
from silic.stages import person_offsets
from silic.warehouse.build import build

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import literal

N_PEOPLE = 200_000
# The smallest MDP that imitation can be given: every count above 1 is merged.
SMALL_STATES = [(hour, activity, n) for hour in range(24) for activity in range(5) for n in (1, 2)]


def best_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


@njit(nogil=True)
def repeat_passes(days: np.ndarray, offsets: np.ndarray, reward: Reward, n_people: int) -> None:
    """Passes over people who are already in their lanes, as they are during a fit."""
    size = len(reward.mean)
    group, theta, gradient = new_group(), new_block(size), new_block(size)
    for lane in range(WIDTH):
        observe(group, lane, days[offsets[lane] : offsets[lane + 1]], reward)
        for row in range(size):
            theta[row, lane] = reward.mean[row]
    for _ in range(n_people // WIDTH):
        run_pass(group, reward, theta, gradient)


def environment(states: list[tuple[int, int, int]], moves: np.ndarray) -> SimpleNamespace:
    index = {state: number for number, state in enumerate(states)}
    matrix = np.zeros((len(states), 2, len(states)))
    for (hour, activity, count), here in index.items():
        if hour == 23:
            matrix[here, :, here] = 1
            continue
        matrix[here, 0, index[hour + 1, activity, count]] = 1
        for other in range(5):
            there = index.get((hour + 1, other, count + 1), index[hour + 1, other, 2])
            matrix[here, 1, there] = moves[activity, other]
    start = np.eye(len(states))[index[0, 0, 1]]
    return SimpleNamespace(
        horizon=24,
        state_dim=len(states),
        action_dim=2,
        transition_matrix=matrix,
        initial_state_dist=start,
    )


def race(name: str, reward: Reward, diaries: Diaries) -> None:
    person = Diaries(diaries.days[: diaries.offsets[1]], diaries.offsets[:2])
    theta = reward.mean + np.random.default_rng(0).normal(size=len(reward.mean))
    if name == "hourly":
        # imitation has no reward for an action, so the travel weights are zero in both.
        theta[144:] = 0
        states, moves = SMALL_STATES, literal.move_chances(person.days, reward.transitions)
        rewards = np.array([theta[24 * a + h] + theta[120 + h] * (n == 1) for h, a, n in states])
    else:
        states, moves = literal.STATES, literal.move_chances(person.days)
        rewards = literal.paper_rewards(theta)[:, 0]
    env = environment(states, moves)

    def peer_pass() -> np.ndarray:
        policy = mce_partition_fh(env, reward=rewards, discount=reward.discount)[2]
        mce_occupancy_measures(env, reward=rewards, pi=policy, discount=reward.discount)
        return policy

    theirs, ours = peer_pass(), evaluate_rewards(person, reward, theta).policy[0]
    gap = max(
        abs(theirs[h, number, 1] - ours[h, a, int(n == 1)])
        for number, (h, a, n) in enumerate(states)
        if h < 23
    )
    if gap > 1e-6:
        sys.exit(f"The {name} policies differ by {gap:.1e}.")

    peer = best_seconds(peer_pass, 30)
    print(
        f"{name} reward, {len(states)} states: imitation {peer * 1e6:,.0f} us, "
        f"policies within {gap:.0e}"
    )
    share = 8000
    passes = {
        "one pass, as in a fit": lambda: on_all_cores(
            lambda _: repeat_passes(diaries.days, diaries.offsets, reward, share), N_PEOPLE, share
        ),
        "the same, on one thread": lambda: repeat_passes(
            diaries.days, diaries.offsets, reward, N_PEOPLE
        ),
        "evaluate_rewards, with loading": lambda: evaluate_rewards(diaries, reward, theta),
    }
    for title, work in passes.items():
        each = best_seconds(work) / N_PEOPLE
        print(f"  {title:<32}{each * 1e6:6.2f} us a person, {peer / each:,.0f} times as fast")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        trips = simulate_in_time_order(Path(scratch), N_PEOPLE, 7, "parquet")
        settings = Settings(trips=str(trips), database=f"{scratch}/kernel.duckdb")
        build(settings, select=["+int_silic__diaries"])
        with duckdb.connect(settings.database) as database:
            rows = database.sql("from int_silic__diaries order by person_id, day").to_arrow_table()
        [days] = rows.combine_chunks().to_batches()
        diaries = Diaries(read_days(days["activities"]), person_offsets(days))
        floor = floor_seconds(trips) / N_PEOPLE

    print(f"DuckDB sorts and stores a person's trips in {floor * 1e6:.1f} us")
    for name, reward in {"hourly": load_model().prior, "paper": paper_reward()}.items():
        race(name, reward, diaries)
        fit = best_seconds(lambda reward=reward: fit_rewards(diaries, reward), 3) / len(diaries)
        print(f"  {'whole fit':<32}{fit * 1e6:6.2f} us a person, {fit / floor:.2f} times the sort")


if __name__ == "__main__":
    main()
