"""Visits in; each person's places and home out. docs/method.md gives the rules and reasons."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from numpy.typing import NDArray

from silic.arrays import Floats, Integers, as_floats
from silic.compiled import entry_point, on_all_cores
from silic.gps.clusters import cluster
from silic.gps.earth import DAY, HOUR, is_on_earth, to_degrees, to_space

_DEAD_OF_NIGHT = 3 * HOUR
_NIGHTFALL, _NIGHT_S = 22 * HOUR, 8 * HOUR
_NIGHT_BONUS = 0.2
_EVENING = 19 * HOUR
# A longer visit may hide days that were not observed.
_LONGEST_VISIT_S = 36 * HOUR
_LONGEST_SHIFT_S = 16 * HOUR
_SHORTEST_SLEEP_S = 3 * HOUR
# Addresses are geocoded to the street or the block.
_NEAR_STATED_HOME_M = 300


class Places(NamedTuple):
    place: NDArray[np.int32]  # by visit: from 1 within the person, or 0 without coordinates
    is_home: NDArray[np.bool_]  # by visit
    home_lat: Floats  # by person: NaN without a home
    home_lon: Floats


class _Evidence(NamedTuple):
    """By visit."""

    points: Floats  # in space
    weight: Floats  # how much the visit looks like living there, in seconds
    shows_rest: NDArray[np.bool_]  # it spans a night or outlasts a shift
    is_open: NDArray[np.bool_]  # its end is not known
    says_home: NDArray[np.bool_]
    says_other: NDArray[np.bool_]


def find_places(visits: pa.RecordBatch, offsets: Integers) -> Places:
    """Person i's visits are rows offsets[i] to offsets[i + 1], in time order.

    A stated home is returned as stated, unless the visits show a home somewhere else.
    """
    if not len(visits):
        return Places(np.zeros(0, np.int32), np.zeros(0, np.bool_), np.zeros(0), np.zeros(0))
    # The compiled code does not check its indices.
    if offsets[0] != 0 or offsets[-1] != len(visits) or (np.diff(offsets) < 1).any():
        raise ValueError("Offsets must span the visits and give everybody at least one.")
    is_stated_home = pc.equal(visits["purpose"].cast(pa.string()), "home")
    evidence = _Evidence(
        to_space(*_coordinates(visits["lat"], visits["lon"])),
        *_weigh(as_floats(visits["arrival"]), as_floats(visits["leaving"]), offsets),
        np.isnan(as_floats(visits["leaving"])),
        is_stated_home.fill_null(False).to_numpy(zero_copy_only=False),
        pc.invert(is_stated_home).fill_null(False).to_numpy(zero_copy_only=False),
    )
    lat, lon = _coordinates(*(visits[name].take(offsets[:-1]) for name in ("home_lat", "home_lon")))
    stated = to_space(lat, lon)
    place, is_home = np.zeros(len(visits), np.int32), evidence.says_home.copy()
    found = np.full_like(stated, np.nan)

    def work(people: slice) -> None:
        own = offsets[people.start : people.stop + 1]
        _settle(evidence, own, stated[people], place, is_home, found[people])

    on_all_cores(work, len(stated))
    is_near = np.linalg.norm(found - stated, axis=1) <= _NEAR_STATED_HOME_M
    home_lat, home_lon = np.where(is_near | np.isnan(found[:, 0]), (lat, lon), to_degrees(found))
    return Places(place, is_home, home_lat, home_lon)


def _coordinates(lat: pa.Array, lon: pa.Array) -> Floats:
    both = as_floats(lat), as_floats(lon)
    return np.where(is_on_earth(*both), both, np.nan)


def _weigh(arrival: Floats, leaving: Floats, offsets: Integers) -> tuple[Floats, NDArray[np.bool_]]:
    def night_before(time: Floats) -> Floats:
        return np.floor((time - _DEAD_OF_NIGHT) / DAY) * DAY + _DEAD_OF_NIGHT

    def night_seconds_until(time: Floats) -> Floats:
        nights = np.floor((time - _NIGHTFALL) / DAY)
        return nights * _NIGHT_S + np.minimum(time - _NIGHTFALL - nights * DAY, _NIGHT_S)

    # An open end reaches to the dead of night, as does an evening's last sighting.
    start = np.where(np.isnan(arrival), night_before(leaving), arrival)
    next_arrival = np.append(arrival[1:], np.inf)
    next_arrival[offsets[1:] - 1] = np.inf
    night = night_before(leaving) + DAY
    is_last_sighting = (night - leaving <= DAY + _DEAD_OF_NIGHT - _EVENING) & (
        next_arrival >= np.maximum(night, leaving + _SHORTEST_SLEEP_S)
    )
    end = np.where(is_last_sighting, night, leaving)
    end = np.where(np.isnan(leaving), night_before(arrival) + DAY, end)
    end = np.clip(end, start, start + _LONGEST_VISIT_S)
    weight = end - start + _NIGHT_BONUS * (night_seconds_until(end) - night_seconds_until(start))
    # A night worker's day off counts twice: a long stay from the morning after a night elsewhere.
    before = np.roll(arrival, 1)
    follows_night = (night_before(arrival) > before) & (arrival - before < _LONGEST_SHIFT_S)
    follows_night[offsets[:-1]] = False
    is_day_off = follows_night & (arrival % DAY < 12 * HOUR) & (end - start >= _LONGEST_SHIFT_S)
    weight += is_day_off * (end - start)
    shows_rest = (night_before(end) >= start) | (end - start >= _LONGEST_SHIFT_S)
    return np.nan_to_num(weight), shows_rest


@entry_point
def _settle(
    evidence: _Evidence,
    offsets: Integers,
    stated: Floats,
    place: NDArray[np.int32],
    is_home: NDArray[np.bool_],
    homes: Floats,
) -> None:
    points, weight, shows_rest, is_open, says_home, says_other = evidence
    for person in range(len(offsets) - 1):
        rows = slice(offsets[person], offsets[person + 1])
        own = _Evidence(
            points[rows],
            weight[rows],
            shows_rest[rows],
            is_open[rows],
            says_home[rows],
            says_other[rows],
        )
        # Long visits have the surest positions, so they found the places.
        n_places = cluster(own.points, np.argsort(-own.weight, kind="mergesort"), place[rows])
        home = _choose_home(own, place[rows], n_places, stated[person], homes[person])
        for visit in range(offsets[person], offsets[person + 1]):
            is_home[visit] |= place[visit] == home and not says_other[visit]


@njit
def _choose_home(
    visits: _Evidence, place: NDArray[np.int32], n_places: int, stated: Floats, position: Floats
) -> int:
    """Return the home's place and write its position, or return -1."""
    score, n_said, mass = np.zeros(n_places + 1), np.zeros(n_places + 1), np.zeros(n_places + 1)
    moment, shows_rest = np.zeros((n_places + 1, 3)), False
    for visit, here in enumerate(place):
        weight = visits.weight[visit]
        shows_rest |= visits.shows_rest[visit]
        if visits.says_other[visit]:
            score[here] -= weight
            continue
        # A diary that ends somewhere new is more often unfinished than ends at home.
        is_unfinished = visits.is_open[visit] and not mass[here] and not visits.says_other[0]
        score[place[0] if is_unfinished and place[0] else here] += weight
        n_said[here] += visits.says_home[visit]
        mass[here] += weight + 1
        for axis in range(3):
            moment[here, axis] += (weight + 1) * visits.points[visit, axis]

    home, best = -1, (0.0, 0.0, 0.0)
    for here in range(1, n_places + 1):
        if not mass[here]:
            continue
        apart = 0.0
        for axis in range(3):
            apart += (moment[here, axis] / mass[here] - stated[axis]) ** 2
        is_near = apart <= _NEAR_STATED_HOME_M**2
        is_lived_in = shows_rest and score[here] >= _SHORTEST_SLEEP_S
        claim = (n_said[here], 1.0 if is_near else 0.0, score[here])
        if (n_said[here] > 0 or is_near or is_lived_in) and claim > best:
            home, best = here, claim
    if home > 0:
        for axis in range(3):
            position[axis] = moment[home, axis] / mass[home]
    return home
