"""Choose the days that one person's fixes cover well enough to be diary days."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from silic.gps.earth import DAY, HOUR
from silic.gps.fixes import Trace
from silic.gps.stays import VOUCHED_S, Stays

COVERED_DAY = np.dtype([("day_number", np.int32), ("stay_number", np.int32)])

# Phones rest at night, so only the daytime is judged.
_MORNING, _EVENING = 7 * HOUR, 21 * HOUR
_MOST_UNSEEN_S = (_EVENING - _MORNING) // 4
_WORKING_DAY_S = 10 * HOUR


@njit
def cover(trace: Trace, utc_offset: NDArray[np.int32], stays: Stays, days: Stays) -> int:
    """Write the covered days, and return their number. Only a day with a fix can be one."""
    time, row = trace.time, trace.row
    n, first, stay = 0, 0, 0
    while first < len(time):
        day = (time[first] + utc_offset[row[first]]) // DAY
        end = first + 1
        while end < len(time) and time[end] + utc_offset[row[end]] < (day + 1) * DAY:
            end += 1
        # The middle fix has the daytime's offset on the days when clocks change.
        midnight = day * DAY - utc_offset[row[(first + end) // 2]]
        while stay < len(stays) and stays[stay].ended <= midnight:
            stay += 1
        longest = _longest_stay(stays, stay, midnight)
        if longest >= 0 and _unseen(trace, first, end, stays, stay, midnight) <= _MOST_UNSEEN_S:
            days[n].day_number, days[n].stay_number = day, longest
            n += 1
        first = end
    return n


@njit
def _overlap(start: int, end: int, other_start: int, other_end: int) -> int:
    return max(min(end, other_end) - max(start, other_start), 0)


@njit
def _longest_stay(stays: Stays, first: int, midnight: int) -> int:
    best, most = -1, 0
    for number in range(first, len(stays)):
        if stays[number].started >= midnight + DAY:
            break
        seconds = _overlap(stays[number].started, stays[number].ended, midnight, midnight + DAY)
        if seconds > most:
            best, most = number, seconds
    return best


@njit
def _unseen(trace: Trace, first: int, end: int, stays: Stays, stay: int, midnight: int) -> int:
    """The seconds of the daytime that nothing vouches for."""
    time, total = trace.time, 0
    for fix in range(first, end + 1):
        start = time[fix - 1] + VOUCHED_S if fix else midnight
        stop = time[fix] - VOUCHED_S if fix < len(time) else midnight + DAY
        if start >= stop:
            continue
        seconds = _overlap(start, stop, midnight + _MORNING, midnight + _EVENING)
        while stay < len(stays) and stays[stay].ended <= start:
            stay += 1
        if stay < len(stays) and stays[stay].started <= start:
            # A phone that recorded today's way in or out was working, and silent because still.
            around = stays[stay]
            n_seen = int(around.seen_arriving and around.started >= midnight)
            n_seen += int(around.seen_leaving and around.ended < midnight + DAY)
            if n_seen >= (1 if seconds + 2 * VOUCHED_S <= _WORKING_DAY_S else 2):
                continue
        total += seconds
    return total
