"""Find one person's stays. docs/method.md gives the rules and their reasons."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from silic.arrays import Integers
from silic.gps.earth import DAY, HOUR, slowest_seconds, squared_metres, usual_seconds, wrap
from silic.gps.fixes import MAX_ACCURACY_M, Trace

ARRIVALS = ("tracked", "sparse", "unknown", "first")
TRACKED, SPARSE, UNKNOWN, FIRST = range(4)  # a trip is as bad as its worst step

STAY = np.dtype(
    [
        *((name, np.int64) for name in ("started", "ended", "first_fix", "last_fix", "n_fixes")),
        *((name, np.float64) for name in ("lat", "lon")),
        ("arrival", np.int8),
        ("seen_arriving", np.bool_),
        ("seen_leaving", np.bool_),
    ],
    align=True,
)
Stays = NDArray[Any]

SAME_PLACE_M = 150
# A fix vouches for this long on either side: the diary's resolution.
VOUCHED_S = HOUR
_RADIUS_M = MAX_ACCURACY_M
_SHORTEST_STAY_S = 300
_LONGEST_SILENCE_S = DAY
_GLIMPSE_S = 60
_MOST_STRAYS = 3
_DRIFT_M = 300
# How far a sleeping phone is carried before its first fix: on foot, and in a vehicle.
_WAKING_M = 500
_WAKING_ON_THE_MOVE_M = 3000


class Spot(NamedTuple):
    """Consecutive fixes around one centre."""

    first: int
    last: int
    n_fixes: int
    lat: float
    lon: float


class Step(NamedTuple):
    """The silence between two spots, and the shares of it that were spent at each."""

    kind: int
    usual_spare: float  # seconds that the usual travel time leaves over
    sure_spare: float  # seconds that even the slowest travel leaves over
    share_before: float
    share_after: float
    is_seen: bool  # the phone was recording as the person moved


@njit(inline="always")
def _next_spot(trace: Trace, first: int) -> Spot:
    """Gather fixes while they keep near their running centre, passing over a few strays."""
    time, lat, lon = trace.time, trace.lat, trace.lon
    centre_lat, centre_lon = lat[first], lon[first]
    north, east, n_fixes, last = 0.0, 0.0, 1, first
    for fix in range(first + 1, len(time)):
        silence = time[fix] - time[last]
        if silence > (_LONGEST_SILENCE_S if fix == last + 1 else _SHORTEST_STAY_S):
            break
        if squared_metres(centre_lat, centre_lon, lat[fix], lon[fix]) <= _RADIUS_M**2:
            north += lat[fix] - lat[first]
            east += wrap(lon[fix] - lon[first])
            n_fixes, last = n_fixes + 1, fix
            weight = 1 / n_fixes
            centre_lat, centre_lon = lat[first] + north * weight, lon[first] + east * weight
        elif fix - last > min(_MOST_STRAYS, n_fixes - 1):
            break
    return Spot(first, last, n_fixes, centre_lat, wrap(centre_lon))


@njit
def _step(silence: int, metres: float, is_moving: bool, is_lone: bool) -> Step:
    """`is_moving` is about the spot after the silence, and `is_lone` about the one before."""
    usual = max(silence - usual_seconds(metres), 0.0)
    sure = max(silence - slowest_seconds(metres), 0.0)
    if silence <= _SHORTEST_STAY_S:
        return Step(TRACKED, usual, sure, 1.0, 0.0, True)
    if silence > _LONGEST_SILENCE_S:
        return Step(UNKNOWN, usual, sure, 0.0, 0.0, False)
    if is_moving and metres <= _WAKING_ON_THE_MOVE_M:
        return Step(TRACKED, usual, sure, 1.0, 0.0, True)
    kind = TRACKED if usual <= _SHORTEST_STAY_S else SPARSE
    if metres <= _WAKING_M and not is_lone:
        return Step(kind, usual, sure, 1.0, 0.0, False)
    if sure > 2 * VOUCHED_S:
        return Step(UNKNOWN, usual, sure, 0.0, 0.0, False)
    return Step(kind, min(usual, 2.0 * VOUCHED_S), sure, 0.5, 0.5, False)


@njit
def detect(trace: Trace, stays: Stays) -> int:
    """Write the stays of a trace, and return their number. There is at most one a fix."""
    time, lat, lon = trace.time, trace.lat, trace.lon
    no_step = Step(UNKNOWN, 0.0, 0.0, 0.0, 0.0, False)
    n, arrival, farthest = 0, FIRST, 0.0  # the last two describe the way since the last stay
    spot, way_in = _next_spot(trace, 0), no_step
    while True:
        seen_seconds = time[spot.last] - time[spot.first]
        apart = np.inf
        if n and arrival != UNKNOWN:
            apart = squared_metres(stays[n - 1].lat, stays[n - 1].lon, spot.lat, spot.lon) ** 0.5
        farthest = max(farthest, apart)
        is_drift = seen_seconds < _GLIMPSE_S and farthest <= _DRIFT_M

        following, way_out = spot, no_step
        is_last = spot.last + 1 == len(time)
        if not is_last:
            following = _next_spot(trace, spot.last + 1)
            beyond = following.last + 1
            way_out = _step(
                time[following.first] - time[spot.last],
                squared_metres(spot.lat, spot.lon, lat[spot.last + 1], lon[spot.last + 1]) ** 0.5,
                beyond < len(time) and time[beyond] - time[following.first] <= _SHORTEST_STAY_S,
                spot.n_fixes == 1 and not is_drift,
            )
        started = time[spot.first] - int(way_in.share_after * way_in.usual_spare)
        ended = time[spot.last] + int(way_out.share_before * way_out.usual_spare)
        is_resting = ended - time[spot.last] > _SHORTEST_STAY_S
        is_stay = not is_drift and _is_stay(seen_seconds, way_in, way_out)
        is_same = is_drift and is_resting
        if apart <= (SAME_PLACE_M if is_stay else _RADIUS_M):
            is_same = _never_left(time, stays[n - 1], spot.first, started, farthest)

        if is_same or is_stay:
            if not is_same:
                _open(stays[n], spot, started, arrival, way_in.is_seen)
                n += 1
            elif apart <= SAME_PLACE_M:
                _widen(stays[n - 1], spot)
            stay = stays[n - 1]
            stay.ended, stay.last_fix, stay.seen_leaving = ended, spot.last, way_out.is_seen
            arrival, farthest = TRACKED, 0.0
        elif is_resting:
            arrival = max(arrival, SPARSE)
        if is_last:
            return n
        arrival = max(arrival, way_out.kind)
        spot, way_in = following, way_out


@njit
def _is_stay(seen_seconds: int, way_in: Step, way_out: Step) -> bool:
    """Whether a spot lasts long enough, with the silences that travel cannot explain."""
    before = way_in.share_after * way_in.sure_spare
    after = way_out.share_before * way_out.sure_spare
    if seen_seconds < _GLIMPSE_S:
        # A glimpse may be of somebody passing, unless the phone saw them come and go.
        before, after = 0.0, after * (way_in.is_seen and way_out.share_before == 1)
    return seen_seconds + before + after >= _SHORTEST_STAY_S


@njit
def _never_left(time: Integers, stay: Any, fix: int, started: int, farthest: float) -> bool:
    """Whether the absence between a stay and a fix that is back there is too slight for a trip."""
    is_stray = fix == stay.last_fix + 2 and time[fix] - time[fix - 2] < 2 * usual_seconds(farthest)
    return is_stray or farthest <= _DRIFT_M or started - stay.ended <= _SHORTEST_STAY_S


@njit
def _open(stay: Any, spot: Spot, started: int, arrival: int, is_seen: bool) -> None:
    stay.started, stay.first_fix, stay.n_fixes = started, spot.first, spot.n_fixes
    stay.lat, stay.lon, stay.arrival, stay.seen_arriving = spot.lat, spot.lon, arrival, is_seen


@njit
def _widen(stay: Any, spot: Spot) -> None:
    stay.n_fixes += spot.n_fixes
    weight = spot.n_fixes / stay.n_fixes
    stay.lat += weight * (spot.lat - stay.lat)
    stay.lon = wrap(stay.lon + weight * wrap(spot.lon - stay.lon))
