"""Sums of products of household totals, from which every variance follows.

With a[h, c, k] the total of column k for class c in household h, the moments have the shape
(3, classes, 3, columns). Along the first axis the two factors' classes are (c, c), (c, versus[c])
and (versus[c], c). Along the third, the first factor's column is k and the second's is k, DAYS or
TRIPS. They come from matrix products, since a[h, c, k] itself would be billions of numbers.
"""

import numpy as np

from silic.arrays import Floats, Integers
from silic.planning.population import household_starts
from silic.planning.travel import DAYS, TRIPS

OWN, WITH_VERSUS, VERSUS_WITH = range(3)
SQUARED = 0
_LARGE_HOUSEHOLD = 12


def with_column(denominator: int) -> int:
    """The place on the third axis of the products with DAYS or TRIPS."""
    return 1 + denominator


def household_moments(
    members: Floats, amounts: Floats, households: Integers, versus: Integers, doubt: Floats
) -> Floats:
    """The moments of people in order of household.

    `members` is (classes, people) and `amounts` is (people, columns), with weights applied. `doubt`
    holds the probabilities of people whose class is unknown and uncorrected, and 0 for the rest.
    It adds the variance of drawing their class, taking a household to be alike.
    """
    starts = household_starts(households)
    sizes = np.diff(starts, append=len(households))
    size = np.repeat(sizes, sizes)
    spread = np.zeros((3, 1, 1))
    if doubt.any():
        own = doubt * (1 - doubt)
        across = np.where((versus == np.arange(len(versus)))[:, None], own, -doubt * doubt[versus])
        spread = np.stack([own, across, across]) * size

    moments = np.zeros((3, len(members), 3, amounts.shape[1]))
    for column in (DAYS, TRIPS)[: amounts.shape[1]]:
        amount = amounts[:, column]
        whole = np.repeat(np.add.reduceat(members * amount, starts, axis=1), sizes, axis=1)
        left = _pair(members, whole, versus)
        left += spread * amount
        moments[:, :, with_column(column)] = left @ amounts

    # A household's square is a sum over pairs of members, unless there are too many pairs.
    is_small = size <= _LARGE_HOUSEHOLD
    squares = (_pair(members, members * is_small, versus) + spread) @ np.square(amounts)
    later = np.repeat(starts + sizes, sizes) - np.arange(len(size)) - 1
    later *= is_small
    first = np.repeat(np.arange(len(size)), later)
    second = first + 1 + np.arange(len(first)) - np.repeat(later.cumsum() - later, later)
    pairs = _pair(members.take(first, axis=1), members.take(second, axis=1), versus)
    once = pairs @ (amounts.take(first, axis=0) * amounts.take(second, axis=0))
    squares += once + once[[OWN, VERSUS_WITH, WITH_VERSUS]]
    for number in np.flatnonzero(sizes > _LARGE_HOUSEHOLD):
        rows = slice(starts[number], starts[number] + sizes[number])
        total = members[:, rows] @ amounts[rows]
        squares += _pair(total, total, versus)
    moments[:, :, SQUARED] = squares
    return moments


def outer_moments(total: Floats, versus: Integers) -> Floats:
    """The moments of one cluster, from its totals of shape (classes, columns)."""
    others = (total, total[:, :1], total[:, [min(TRIPS, total.shape[1] - 1)]])
    return np.stack([_pair(total, other, versus) for other in others], axis=2)


def _pair(first: Floats, second: Floats, versus: Integers) -> Floats:
    products = np.empty((3, *first.shape))
    np.multiply(first, second, out=products[OWN])
    np.multiply(first, second[versus], out=products[WITH_VERSUS])
    np.multiply(first[versus], second, out=products[VERSUS_WITH])
    return products
