"""How often each of the paper's full states is visited, in a diary and under a policy."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from silic.arrays import Floats, Integers
from silic.compiled import entry_point
from silic.irl.diaries import Diaries
from silic.irl.fit import evaluate_rewards
from silic.irl.kernel import new_group
from silic.irl.mdp import N_ACTIVITIES, N_DECISIONS, N_HOURS, move
from silic.irl.observed import clear, observe
from silic.irl.rewards import Reward


class Visitation(NamedTuple):
    """Shares of shape (people, hour, activity, activity_count - 1). A person's sum to 1."""

    observed: Floats
    fitted: Floats


def visitation(diaries: Diaries, reward: Reward, theta: Floats) -> Visitation:
    """The expert's and the learner's distributions (equation 4). A person takes 46 kB."""
    shape = (len(diaries), N_HOURS, N_ACTIVITIES, N_HOURS)
    out = Visitation(np.zeros(shape), np.zeros(shape))
    policy = evaluate_rewards(diaries, reward, theta).policy
    _visit(diaries.days, diaries.offsets, reward, policy, out)
    return out


@entry_point
def _visit(
    days: NDArray[np.uint8], offsets: Integers, reward: Reward, policy: Floats, out: Visitation
) -> None:
    group = new_group()
    for person in range(len(policy)):
        own_days = days[offsets[person] : offsets[person + 1]]
        observed, fitted = out.observed[person], out.fitted[person]
        for day in own_days:
            changes = 0
            for hour in range(N_HOURS):
                changes += hour > 0 and day[hour] != day[hour - 1]
                observed[hour, day[hour], changes] += 1.0 / (len(own_days) * N_HOURS)

        clear(group)
        observe(group, 0, own_days, reward)
        fitted[0] = observed[0]
        for hour in range(N_DECISIONS):
            for activity in range(N_ACTIVITIES):
                for changes in range(hour + 1):
                    here = fitted[hour, activity, changes]
                    leaving = here * policy[person, hour, activity, int(changes == 0)]
                    fitted[hour + 1, activity, changes] += here - leaving
                    for destination in range(N_ACTIVITIES):
                        chance = group.transitions[move(activity, destination), 0]
                        fitted[hour + 1, destination, changes + 1] += leaving * chance
