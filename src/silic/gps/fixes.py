"""Leave out the fixes of one person that cannot be true."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from silic.arrays import Floats, Integers
from silic.gps.earth import HOUR, squared_metres

FAULTS = ("jump", "conflicting_fix")
_JUMP, _CONFLICT = 1, 2  # 0 is a good fix
MAX_ACCURACY_M = 100
# Two fixes of one spot can be this far apart.
_NOISE_M = 2 * MAX_ACCURACY_M
# Trains and planes are faster, but they do not come straight back.
_SUDDEN_M_PER_S = 40
_LONGEST_JUMP_S = HOUR
_MOST_HOPS = 4


class Fixes(NamedTuple):
    """Points as given, in order of person and time."""

    instant: Integers  # microseconds
    utc_offset: NDArray[np.int32]
    lat: Floats
    lon: Floats


class Trace(NamedTuple):
    """One person's good fixes, no two at the same instant."""

    time: Integers  # seconds
    lat: Floats
    lon: Floats
    row: Integers  # in `Fixes`


@njit
def new_trace(size: int) -> Trace:
    return Trace(np.empty(size, np.int64), np.empty(size), np.empty(size), np.empty(size, np.int64))


@njit
def clean(fixes: Fixes, start: int, stop: int, room: Trace, faults: NDArray[np.int8]) -> Trace:
    """Copy the good fixes among these rows into `room`, and mark the others in `faults`."""
    n = _drop_conflicts(fixes, start, stop, room, faults)
    n = _drop_jumps(room, n, faults)
    return Trace(room.time[:n], room.lat[:n], room.lon[:n], room.row[:n])


@njit
def _drop_conflicts(
    fixes: Fixes, start: int, stop: int, trace: Trace, faults: NDArray[np.int8]
) -> int:
    """Of the fixes at one instant, keep the one that lies best between its neighbours."""
    instant, _, lat, lon = fixes
    n, first = 0, start
    while first < stop:
        best, end = first, first + 1
        while end < stop and instant[end] == instant[first]:
            end += 1
        if end > first + 1:
            before = trace.row[n - 1] if n else -1
            after = end if end < stop else -1
            # The next instant is a guide only if it has one position.
            if end + 1 < stop and instant[end + 1] == instant[end]:
                after = -1
            least = (np.inf, 0.0, 0.0)
            for row in range(first, end):
                detour = 0.0
                for other in (before, after):
                    if other >= 0:
                        detour += squared_metres(lat[row], lon[row], lat[other], lon[other]) ** 0.5
                if (detour, lat[row], lon[row]) < least:
                    best, least = row, (detour, lat[row], lon[row])
            for row in range(first, end):
                if squared_metres(lat[row], lon[row], lat[best], lon[best]) > _NOISE_M**2:
                    faults[row] = _CONFLICT
        trace.time[n], trace.row[n] = instant[best] // 1_000_000, best
        trace.lat[n], trace.lon[n] = lat[best], lon[best]
        n, first = n + 1, end
    return n


@njit(inline="always")
def _apart(trace: Trace, one: int, other: int) -> float:
    return squared_metres(trace.lat[one], trace.lon[one], trace.lat[other], trace.lon[other])


@njit(inline="always")
def _is_sudden(trace: Trace, earlier: int, later: int) -> bool:
    reach = _NOISE_M + _SUDDEN_M_PER_S * float(trace.time[later] - trace.time[earlier])
    return _apart(trace, earlier, later) > reach * reach


@njit
def _drop_jumps(trace: Trace, n: int, faults: NDArray[np.int8]) -> int:
    """Close up the first `n` fixes over those that leap away and back. Return how many are left."""
    time, lat, lon, row = trace
    kept, here = 0, 0
    while here < n:
        end = here
        if kept and _is_sudden(trace, kept - 1, here):
            end = _end_of_jump(trace, n, kept - 1, here)
            # A lone fix after a silence, or at the very start, shows only by its way back.
            is_lone = kept == 1 or _is_back(trace, kept - 2, kept - 1, here)
            if end == here and is_lone and here + 1 < n and not _is_sudden(trace, here, here + 1):
                kept -= 1
                faults[row[kept]] = _JUMP
        if end > here:
            for fix in range(here, end):
                faults[row[fix]] = _JUMP
            here = end
            continue
        if kept < here:
            time[kept], lat[kept], lon[kept], row[kept] = (
                time[here],
                lat[here],
                lon[here],
                row[here],
            )
        kept, here = kept + 1, here + 1
    return kept


@njit
def _is_back(trace: Trace, origin: int, away: int, fix: int) -> bool:
    """Whether a fix is less than half as far from the origin as the one away."""
    return 4 * _apart(trace, origin, fix) < _apart(trace, origin, away)


@njit
def _end_of_jump(trace: Trace, n: int, origin: int, away: int) -> int:
    """The fix that is back from a sudden step, or `away` itself if the person really went."""
    if away == n - 1:
        return n if origin and not _is_sudden(trace, origin - 1, origin) else away
    if _is_back(trace, origin, away, away + 1) and not _is_sudden(trace, origin, away + 1):
        return away + 1
    hops = 0
    for fix in range(away + 1, n):
        if hops == _MOST_HOPS or trace.time[fix] - trace.time[away] > _LONGEST_JUMP_S:
            break
        if _is_sudden(trace, fix - 1, fix):
            if _is_back(trace, origin, fix - 1, fix) and not _is_sudden(trace, origin, fix):
                return fix
            hops += 1
    return away
