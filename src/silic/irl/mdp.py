"""The decision problem of one day, and where each of its quantities sits in a flat table.

A state is (hour, activity, is_first). The paper's state also counts activities, but a reward that
is linear in that count is the same as a cost of travel, so the count need not be a state.
"""

from numba.extending import register_jitable

ACTIVITIES = ("home", "work", "education", "errand", "leisure")
N_ACTIVITIES = len(ACTIVITIES)
N_HOURS = 24
# Nothing is decided in the last hour.
N_DECISIONS = N_HOURS - 1
N_STATES = N_HOURS * N_ACTIVITIES * 2
N_CHOICES = N_DECISIONS * N_ACTIVITIES * 2
N_MOVES = N_ACTIVITIES * N_ACTIVITIES
N_TERMS = N_HOURS * N_ACTIVITIES + N_HOURS + N_DECISIONS * N_ACTIVITIES


@register_jitable
def state(hour: int, activity: int, is_first: int) -> int:
    return (hour * N_ACTIVITIES + activity) * 2 + is_first


@register_jitable
def move(origin: int, destination: int) -> int:
    return origin * N_ACTIVITIES + destination


@register_jitable
def activity_term(hour: int, activity: int) -> int:
    """The reward for spending this hour in this activity."""
    return hour * N_ACTIVITIES + activity


@register_jitable
def first_term(hour: int) -> int:
    """The reward for still being in the day's first activity."""
    return N_HOURS * N_ACTIVITIES + hour


@register_jitable
def travel_term(hour: int, origin: int) -> int:
    """The reward, usually negative, for leaving this activity at the end of this hour."""
    return N_HOURS * N_ACTIVITIES + N_HOURS + hour * N_ACTIVITIES + origin
