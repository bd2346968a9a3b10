"""Estimates with 95% intervals, by linearising ratios of household totals.

Every array has the shape (areas, classes, columns), and is NaN where nothing can be said.
"""

from typing import NamedTuple

import numpy as np

from silic.arrays import Floats, Integers
from silic.planning.correction import Sums
from silic.planning.moments import OWN, SQUARED, VERSUS_WITH, WITH_VERSUS, with_column
from silic.planning.population import divide

_Z = 1.959964


class Interval(NamedTuple):
    estimate: Floats
    lower: Floats
    upper: Floats


def total(sums: Sums) -> Interval:
    squares = sums.moments[:, OWN, :, SQUARED]
    variance = squares - sums.totals**2 / sums.n_households[:, None, None]
    return _interval(sums, sums.totals, variance, 0, np.inf)


def class_share(sums: Sums) -> Interval:
    """Each class's share of everyone, who must be its `versus`."""
    everyone, squares = sums.totals[:, -1:], sums.moments[:, :, :, SQUARED]
    share = divide(sums.totals, everyone, np.nan)
    spread = squares[:, OWN] - 2 * share * squares[:, WITH_VERSUS] + share**2 * squares[:, OWN, -1:]
    return _interval(sums, share, divide(spread, everyone**2), 0, 1)


def ratio(sums: Sums, column: int, versus: Integers, most: float) -> tuple[Interval, Interval]:
    """Each total over the class's total in `column`; and that less the same for its `versus`."""
    bottom = sums.totals[:, :, [column]]
    value = divide(sums.totals, bottom, np.nan)
    squares, crossed = sums.moments[:, :, :, SQUARED], sums.moments[:, :, :, with_column(column)]

    def covariance(forward: int, backward: int, other: Floats, other_bottom: Floats) -> Floats:
        spread = squares[:, forward] - other * crossed[:, forward] - value * crossed[:, backward]
        spread += value * other * squares[:, forward][:, :, [column]]
        return divide(spread, bottom * other_bottom, np.nan)

    variance = covariance(OWN, OWN, value, bottom)
    shared = covariance(WITH_VERSUS, VERSUS_WITH, value[:, versus], bottom[:, versus])
    gap_variance = variance + variance[:, versus] - 2 * shared
    return (
        _interval(sums, value, variance, 0, most),
        _interval(sums, value - value[:, versus], gap_variance, -most, most),
    )


def effective_n(sums: Sums) -> Floats:
    """Kish's size: how many equal, independent households would give a total as precise."""
    return divide(sums.totals**2, sums.moments[:, OWN, :, SQUARED])


def _interval(sums: Sums, value: Floats, variance: Floats, least: float, most: float) -> Interval:
    count = sums.n_households[:, None, None]
    # Student's t by its series, for the effective households of the area.
    freedom = np.maximum(effective_n(sums)[:, -1:, :1] - 1, 1)
    t = _Z + (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)
    margin = t * np.sqrt(np.maximum(variance, 0) * divide(count, count - 1, np.nan))
    return Interval(*(np.clip(own, least, most) for own in (value, value - margin, value + margin)))
