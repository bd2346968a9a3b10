"""Group one person's visits into places, in linear time and without chaining."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from silic.arrays import Floats, Integers
from silic.gps.stays import SAME_PLACE_M

# At this width, everything within reach of a point is in the eight cells around it.
_CELL_M = 2 * SAME_PLACE_M


@njit
def cluster(points: Floats, order: Integers, place: NDArray[np.int32]) -> int:
    """Number the places from 1 by first visit, and return how many there are.

    In the given order, a visit founds a place unless a founder is within reach. Then each visit
    joins its nearest founder, so no place is wider than twice the reach.
    """
    size = 16
    while size < 4 * len(points):
        size *= 2
    # A hash table of founders: each bucket's latest, and the one before each.
    latest, previous = np.full(size, -1), np.full(len(points), -1)
    for visit in order:
        x, y, z = points[visit, 0], points[visit, 1], points[visit, 2]
        if not np.isnan(x) and _nearest(points, visit, latest, previous) < 0:
            bucket = _hash(_cell(x), _cell(y), _cell(z)) & (size - 1)
            previous[visit], latest[bucket] = latest[bucket], visit
    numbers, n = np.zeros(len(points), np.int32), 0
    for visit in range(len(points)):
        if not np.isnan(points[visit, 0]):
            founder = _nearest(points, visit, latest, previous)
            if not numbers[founder]:
                n += 1
                numbers[founder] = n
            place[visit] = numbers[founder]
    return n


@njit
def _cell(metres: float) -> int:
    return int(np.floor(metres / _CELL_M))


@njit
def _hash(x: int, y: int, z: int) -> int:
    return (x * 73_856_093) ^ (y * 19_349_663) ^ (z * 83_492_791)


@njit
def _nearest(points: Floats, visit: int, latest: Integers, previous: Integers) -> int:
    """The nearest founder within reach, or -1."""
    x, y, z = points[visit, 0], points[visit, 1], points[visit, 2]
    i, j, k = _cell(x - SAME_PLACE_M), _cell(y - SAME_PLACE_M), _cell(z - SAME_PLACE_M)
    best, least = -1, float(SAME_PLACE_M**2)
    for corner in range(8):
        bucket = _hash(i + corner % 2, j + corner // 2 % 2, k + corner // 4)
        other = latest[bucket & (len(latest) - 1)]
        while other >= 0:
            apart = (points[other, 0] - x) ** 2 + (points[other, 1] - y) ** 2
            apart += (points[other, 2] - z) ** 2
            if apart < least:
                best, least = other, apart
            other = previous[other]
    return best
