"""Distances on the Earth, and the time that they take to travel."""

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

from silic.arrays import Floats

RADIUS_M = 6_371_008.8
METRES_PER_DEGREE = RADIUS_M * np.pi / 180
HOUR = 3600
DAY = 24 * HOUR
_WALKING_M_PER_S = 1.3


@njit
def wrap(degrees: float) -> float:
    """A longitude, or a difference of two, brought back across the antimeridian."""
    if degrees > 180:
        return degrees - 360
    return degrees + 360 if degrees < -180 else degrees


@njit
def squared_metres(lat: float, lon: float, other_lat: float, other_lon: float) -> float:
    """On a flat map: right across a region, and somewhat long across an ocean."""
    # The cosine's series is within 3e-5 even at the poles, and far cheaper than the call.
    x = ((lat + other_lat) * (np.pi / 360)) ** 2
    cosine = 1 + x * (-1 / 2 + x * (1 / 24 + x * (-1 / 720 + x * (1 / 40320))))
    return ((lat - other_lat) ** 2 + (wrap(lon - other_lon) * cosine) ** 2) * METRES_PER_DEGREE**2


@njit
def usual_seconds(metres: float) -> float:
    """The quickest of a walk, a ride in town, a highway and a flight, from door to door."""
    return min(
        metres / _WALKING_M_PER_S, 240 + metres / 7, 1200 + metres / 22, 3 * HOUR + metres / 220
    )


@njit
def slowest_seconds(metres: float) -> float:
    """The most time that travel alone explains: twice the usual, or walking all the way."""
    return min(metres / _WALKING_M_PER_S, 2 * usual_seconds(metres))


def to_space(lat: Floats, lon: Floats) -> Floats:
    """Metres from the Earth's centre, of shape (points, 3). Space has no seam and no poles."""
    lat, lon = np.radians(lat), np.radians(lon)
    ring = RADIUS_M * np.cos(lat)
    return np.column_stack([ring * np.cos(lon), ring * np.sin(lon), RADIUS_M * np.sin(lat)])


def to_degrees(points: Floats) -> tuple[Floats, Floats]:
    """The latitude and longitude above each point in space."""
    x, y, z = points.T
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


@register_jitable
def is_on_earth(lat: Floats, lon: Floats) -> NDArray[np.bool_]:
    return (np.abs(lat) <= 90) & (np.abs(lon) <= 180)
