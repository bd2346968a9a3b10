"""Settle each visit's purpose from its own chances and what recurs in the person's days.

A duty is work or school. One visit can look like a duty by chance, so a diary of several days must
show it again.
"""

import numpy as np

from silic.arrays import Flags, Floats, Integers
from silic.gps.earth import DAY, HOUR
from silic.purposes.visits import HOME, OTHER, PURPOSES, SCHOOL, UNKNOWN, WORK, Visits

_SHORTEST_SHIFT = 2 * HOUR
# With no regular place, a duty must fill this share of the days: two of a week's would be outings.
_ROVING_SHARE = 0.4


def settle(visits: Visits, chances: Floats) -> Integers:
    """Each visit's purpose, given its chances, of shape (purposes, visits). Those are changed."""
    is_stated = visits.stated != UNKNOWN
    chances[:, _is_night_shift(visits)] = np.eye(len(PURPOSES))[:, [WORK]]
    chances[:, is_stated] = 0
    chances[visits.stated[is_stated], is_stated] = 1
    is_duty, is_placed = chances[WORK] + chances[SCHOOL] > 0.5, visits.place > 0
    # A person's visits with no place count together, as one site.
    keys, site = np.unique(visits.person << 32 | visits.place, return_inverse=True)
    is_workplace, has_duty = _find_duties(visits, site, is_duty)
    has_duty |= visits.anywhere(is_stated & is_duty)

    # A place's visits tend to share a purpose, so each leans on their mean.
    pooled = np.stack([np.bincount(site, row) for row in chances]) / np.bincount(site)
    chances += is_placed * pooled[:, site]
    duty = np.where(chances[SCHOOL] > chances[WORK], SCHOOL, WORK)
    chances[[WORK, SCHOOL]] = 0
    chances[HOME, visits.knows_home] = 0
    # For when no chance is left.
    chances[OTHER] += 1e-9

    told = _most_stated(visits, site, len(keys))
    return np.select(
        [is_stated, is_workplace, is_placed & (told != UNKNOWN), is_duty & has_duty],
        [visits.stated, np.where(pooled[SCHOOL] > pooled[WORK], SCHOOL, WORK)[site], told, duty],
        chances.argmax(axis=0),
    )


def _find_duties(visits: Visits, site: Integers, is_duty: Flags) -> tuple[Flags, Flags]:
    """Whether each visit is to a place of work or study, and whether its person has a duty."""
    is_placed, stay = visits.place > 0, visits.stay
    is_shift = is_duty & ~(stay < _SHORTEST_SHIFT)
    n_days = _count_observed_days(visits)
    needed = np.where(n_days < 4, 1, np.clip(np.ceil(n_days / 7), 2, 8))
    recurs = _count_days(visits, site, is_shift) >= needed
    roves = _count_days(visits, visits.person, is_shift) >= np.maximum(
        needed, _ROVING_SHARE * n_days
    )
    seconds = np.where(np.isnan(stay), _SHORTEST_SHIFT, np.minimum(stay, 12 * HOUR))
    mostly_duty = np.bincount(site, np.where(is_duty, seconds, -seconds))[site] > 0
    is_workplace = is_placed & recurs & mostly_duty
    return is_workplace, roves | visits.anywhere(is_workplace | (recurs & ~is_placed))


def _is_night_shift(visits: Visits) -> Flags:
    """A night out that ends early, before a sleep at home. One-day surveys cut these in two."""
    stay = visits.stay
    is_sleep = (visits.stated == HOME) & ~(stay < 4 * HOUR)
    bedtime = np.where(is_sleep, visits.arrival, np.nan)
    next_bedtime = np.fmin(visits.neighbour(bedtime, 1), visits.neighbour(bedtime, 2))
    return (
        visits.knows_home
        & visits.is_overnight
        & (stay >= 5 * HOUR)
        & (stay <= 13 * HOUR)
        & (visits.leaving - DAY * np.floor(visits.leaving / DAY) <= 8.5 * HOUR)
        & (next_bedtime - visits.leaving <= 3 * HOUR)
    )


def _count_observed_days(visits: Visits) -> Floats:
    """The length of each visit's diary. A long gap is taken to be mostly unobserved."""
    gaps = np.nan_to_num(visits.day - visits.neighbour(visits.day, -1))
    spanned = 1.0 + np.bincount(visits.person, np.clip(gaps, 0, 3))[visits.person]
    return np.fmax(visits.covered_days, spanned)


def _count_days(visits: Visits, group: Integers, chosen: Flags) -> Integers:
    """For each visit, the days on which its group has a chosen visit."""
    days = np.nan_to_num(visits.day[chosen]).astype(np.int64)
    pairs = np.unique(group[chosen] << 32 | (days & 0xFFFFFFFF))
    return np.bincount(pairs >> 32, minlength=len(group))[group]


def _most_stated(visits: Visits, site: Integers, n_sites: int) -> Integers:
    """The purpose most often stated at each visit's site, if there is one that tells of it."""
    tells = ~np.isin(visits.stated, (UNKNOWN, HOME, OTHER))
    votes = np.bincount(
        site[tells] * len(PURPOSES) + visits.stated[tells], minlength=n_sites * len(PURPOSES)
    ).reshape(n_sites, -1)
    return np.where(votes.any(axis=1), votes.argmax(axis=1), UNKNOWN)[site]
