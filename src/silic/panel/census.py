"""Bring the census to bear: zone shares as each person's prior, and raking to them."""

import numpy as np
from numpy.typing import ArrayLike

from silic.arrays import Floats, Integers
from silic.errors import SilicError
from silic.panel.softmax import softmax

# Weighted means of NUMADLT by HHFAMINC in the 2022 NHTS household file.
ADULTS_PER_HOUSEHOLD = {"under_50k": 1.64, "50k_100k": 1.89, "100k_plus": 2.14}
# Small-area shares are estimates, and a zero is rarely true: this much comes from the wider mix.
SMOOTHING = 0.03
# A zone with this many effective people is raked half of the way to its shares.
HALF_RAKED_PEOPLE = 30.0
_TINY = 1e-9
_MAX_ROUNDS = 200
_TOLERANCE = 1e-6


def households_to_adults(shares: Floats, classes: list[str]) -> Floats:
    """Turn shares of households by income band, of shape (zones, classes), into those of adults."""
    if unknown := [name for name in classes if name not in ADULTS_PER_HOUSEHOLD]:
        raise SilicError(
            f"zone_shares has the unit households for the class {unknown[0]}, but only the income "
            f"bands {', '.join(ADULTS_PER_HOUSEHOLD)} can be converted. Give shares of adults."
        )
    return _normalised(shares * [ADULTS_PER_HOUSEHOLD[name] for name in classes])


def zone_prior(zone_shares: Floats, base_shares: ArrayLike) -> Floats:
    """Shares with no zero among them. A row with a gap, or with nobody, is NaN."""
    return (1 - SMOOTHING) * _normalised(zone_shares) + SMOOTHING * _wider(base_shares)


def apply_prior(probabilities: Floats, zone_shares: Floats, base_shares: ArrayLike) -> Floats:
    """Bayes's rule: swap the training population's shares for the home zone's, where known."""
    ratios = zone_prior(zone_shares, base_shares) / _wider(base_shares)
    return np.where(np.isnan(ratios), probabilities, _normalised(probabilities * ratios))


def rake(probabilities: Floats, zone: Integers, weight: Floats, shares: Floats) -> Floats:
    """Scale each class's odds, zone by zone, so that the weighted mean moves to the zone's shares.

    `zone` is each person's row of `shares`, of shape (zones, classes), or -1. A few people need
    not mirror their zone, so it moves n / (n + HALF_RAKED_PEOPLE) of the way for n effective
    people. People with no shares or no prediction stay as they are; a NaN weight counts as 1.
    """
    targets = np.vstack([_normalised(shares), np.full(shares.shape[1], np.nan)])
    weight = np.nan_to_num(weight, nan=1.0)
    usable = np.isfinite(probabilities.sum(axis=1) + targets.sum(axis=1)[zone])
    totals = np.bincount(zone[usable], weight[usable], len(targets))
    rows = np.flatnonzero(usable & (totals[zone] > 0))
    zones, own = np.unique(zone[rows], return_inverse=True)
    part = weight[rows] / totals[zone[rows]]
    logits = np.log(np.maximum(probabilities[rows], _TINY))

    def means(chances: Floats) -> Floats:
        return np.column_stack([np.bincount(own, part * x, len(zones)) for x in chances.T])

    chances = softmax(logits)
    trust = 1 / (1 + HALF_RAKED_PEOPLE * np.bincount(own, part**2, len(zones)))[:, None]
    goals = trust * targets[zones] + (1 - trust) * means(chances)
    for _ in range(_MAX_ROUNDS):
        reached = means(chances)
        if np.abs(reached - goals).max(initial=0) < _TOLERANCE:
            break
        chances *= (goals / reached)[own]
        chances /= (chances @ np.ones(chances.shape[1]))[:, None]
    raked = probabilities.copy()
    raked[rows] = chances
    return raked


def _wider(base_shares: ArrayLike) -> Floats:
    return _normalised(np.maximum(np.asarray(base_shares, dtype=float), 1e-4))


def _normalised(shares: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return shares / shares.sum(axis=-1, keepdims=True)
