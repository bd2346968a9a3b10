"""What the places near a visit say about its purpose."""

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from silic.arrays import Floats
from silic.gps.earth import to_space
from silic.purposes.visits import PURPOSES, UNKNOWN, purpose_codes

# The usual gap between where a phone stops and the point that stands for the place.
_SPREAD_M = 50
_NEIGHBOURS = 16
# How many unlisted places are assumed beside each visit, and of each kind in the whole list.
_UNLISTED_NEARBY = 0.5
_UNLISTED_OF_A_KIND = 10
# The share of a purpose's visits that go to a listed place of its own kind. People work in shops
# and meet in houses, so the lack of an office or a club nearby says little.
_LISTED_SHARES = dict.fromkeys(PURPOSES, 0.8) | {
    "home": 0.5,
    "work": 0.3,
    "escort": 0.4,
    "social": 0.3,
}


class Pois:
    """Points of interest, each with the purpose that people go there for."""

    def __init__(self, lat: ArrayLike, lon: ArrayLike, purpose: ArrayLike) -> None:
        from scipy.spatial import KDTree

        points = to_space(np.asarray(lat, np.float64), np.asarray(lon, np.float64))
        codes = purpose_codes(pa.array(purpose, pa.string()))
        usable = np.isfinite(points).all(axis=1) & (codes != UNKNOWN)
        points, codes = points[usable], codes[usable]
        # The tree breaks ties by position, so that must not be the file's order.
        order = np.lexsort((codes, *points.T))
        self._tree = KDTree(points[order], balanced_tree=False)
        # The tree reports a missing neighbour as one past the end.
        self._codes = np.append(codes[order], 0)
        counts = np.bincount(codes, minlength=len(PURPOSES)) + _UNLISTED_OF_A_KIND
        self._shares = counts / counts.sum()

    def likelihoods(self, lat: Floats, lon: Floats) -> Floats:
        """How much likelier each location is under each purpose, of shape (locations, purposes).

        That is a kind's share of the places nearby over its share of all places, so a kind that
        is merely well mapped gains nothing. With no place nearby, or no location, it is 1.
        """
        rows = np.flatnonzero(np.isfinite(lat + lon))
        metres, found = self._tree.query(
            to_space(lat[rows], lon[rows]), _NEIGHBOURS, distance_upper_bound=3 * _SPREAD_M
        )
        nearby = np.bincount(
            (rows[:, None] * len(PURPOSES) + self._codes[found]).ravel(),
            np.exp(-0.5 * np.square(metres / _SPREAD_M)).ravel(),
            len(lat) * len(PURPOSES),
        ).reshape(-1, len(PURPOSES))
        ratios = (nearby / self._shares + _UNLISTED_NEARBY) / (
            nearby.sum(axis=1, keepdims=True) + _UNLISTED_NEARBY
        )
        return 1 + np.array([*_LISTED_SHARES.values()]) * (ratios - 1)
