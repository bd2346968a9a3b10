"""Weighted totals by class, corrected with the labelled people's residuals.

This is prediction-powered inference. Labelled people count in their own class and the rest by their
probabilities. The labelled people's residuals (label less probability) times their travel, scaled
up to the unlabelled people's weight, estimate what the probabilities got wrong.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from silic.arrays import Flags, Floats, Integers
from silic.planning.moments import household_moments, outer_moments
from silic.planning.population import Population, divide, household_starts
from silic.planning.travel import Travel
from silic.privacy import MIN_PEOPLE

_ZONES_AT_ONCE = 128
_RAKING_ROUNDS = 20


class Sums(NamedTuple):
    """Of one area, or of several along a first axis."""

    totals: Floats  # (classes, columns), for one weekday
    moments: Floats
    n_people: Floats  # (classes, columns): those who may be in the class and have such travel
    n_households: Floats
    has_own_labels: Flags  # (classes,)


class Corrector:
    """`versus` gives each class the class whose covariance with it is wanted."""

    def __init__(self, population: Population, travel: Travel, versus: Integers) -> None:
        self.population, self.travel, self.versus = population, travel, versus

    def areas(self) -> Iterator[Sums]:
        """The overall sums, and then those of the zones, some at a time.

        A zone with too few labels takes a part of the overall correction: its share of the
        unlabelled people's travel in each column.
        """
        population, width = self.population, self.travel.n_zone_columns
        overall, all_unlabelled = self._area(population.by_household, len(self.travel.columns))
        yield self._in_range([overall])
        borrows = bool(population.by_zone) and population.is_corrected.any()
        if borrows:
            correction, moments = self._correction(width)
            drift = self._drift_between_zones()
        for start in range(0, len(population.by_zone), _ZONES_AT_ONCE):
            areas = []
            for rows in population.by_zone[start : start + _ZONES_AT_ONCE]:
                sums, unlabelled = self._area(rows, width)
                if borrows:
                    unlabelled *= (population.is_corrected & ~sums.has_own_labels)[:, None]
                    part = divide(unlabelled, all_unlabelled[:, :width])
                    sums.totals[:] += part * correction
                    sums.moments[:] += outer_moments(part, self.versus)[0] * moments
                    sums.moments[:] += outer_moments(drift[:, None] * unlabelled, self.versus)
                areas.append(sums)
            yield self._in_range(areas)

    def _amounts(self, rows: Integers, width: int) -> Floats:
        daily_weight = self.population.weight[rows] / self.population.n_days[rows]
        return self.travel.amounts.take(rows, axis=0)[:, :width] * daily_weight[:, None]

    def _expansion(self, rows: Integers) -> Floats:
        """The unlabelled people's weight for each unit of the labelled people's."""
        population = self.population
        blocks = population.blocks(population.with_labels(rows))
        labelled = np.sum([population.labelled(own) @ population.weight[own] for own in blocks], 0)
        return divide(np.maximum(population.weight[rows].sum() - labelled, 0), labelled)

    def _area(self, rows: Integers, width: int) -> tuple[Sums, Floats]:
        """The sums, corrected by the area's own labels if enough; and the unlabelled totals."""
        population = self.population
        enough = population.has_enough_labels(rows)
        expansion = self._expansion(rows) * enough if enough.any() else np.zeros(len(enough))
        totals, n_people, unlabelled = np.zeros((3, len(enough), width))
        expected, known = np.zeros((2, len(enough), width))
        moments = np.zeros((3, len(enough), 3, width))
        for block in population.blocks(rows):
            amounts, is_unlabelled = self._amounts(block, width), ~population.labelled(block)
            best, residuals = population.membership(block)
            members = best + expansion[:, None] * residuals
            doubt = best * (is_unlabelled & ~enough[:, None])
            doubt[-1] = 0
            totals += members @ amounts
            travels = (amounts > 0).astype(np.float32)
            n_people += (best > 0).astype(np.float32) @ travels
            if not is_unlabelled.all():
                known += (best * ~is_unlabelled).astype(np.float32) @ travels
            if population.is_corrected.any():
                expected += best.astype(np.float32) @ travels
            unlabelled += is_unlabelled @ amounts
            households = population.household[block]
            moments += household_moments(members, amounts, households, self.versus, doubt)
        # People with a faint chance of a class are no cover for those who are known to be in it.
        n_people = np.where((known > 0) & (expected < MIN_PEOPLE), np.floor(expected), n_people)
        n_households = np.array(float(len(household_starts(population.household[rows]))))
        return Sums(totals, moments, n_people, n_households, enough), unlabelled

    def _correction(self, width: int) -> tuple[Floats, Floats]:
        """The overall correction and its moments."""
        population = self.population
        expansion = self._expansion(population.by_household)
        correction = np.zeros((len(expansion), width))
        moments = np.zeros((3, len(expansion), 3, width))
        for block in population.blocks(population.with_labels(population.by_household)):
            amounts = self._amounts(block, width)
            residuals = expansion[:, None] * population.membership(block)[1]
            correction += residuals @ amounts
            moments += household_moments(
                residuals, amounts, population.household[block], self.versus, np.zeros(1)
            )
        return correction, moments

    def _drift_between_zones(self) -> Floats:
        """How far a zone's mean residual strays from the overall one, as a standard deviation.

        Its square is the covariance between the residuals of two households of one zone. The sign
        is opposite for the class that others are compared with, since classes sum to one.
        """
        population = self.population
        products, crossed, pairs, total, count = np.zeros((5, len(self.versus)))
        for rows in population.by_zone:
            rows = population.with_labels(rows)
            if len(rows) > 1:
                starts = household_starts(population.household[rows])
                sums = np.add.reduceat(population.membership(rows)[1], starts, axis=1)
                sizes = np.add.reduceat(population.labelled(rows), starts, axis=1, dtype=float)
                products += sums.sum(1) ** 2 - np.square(sums).sum(1)
                crossed += sums.sum(1) * sizes.sum(1) - (sums * sizes).sum(1)
                pairs += sizes.sum(1) ** 2 - np.square(sizes).sum(1)
                total, count = total + sums.sum(1), count + sizes.sum(1)
        mean = divide(total, count)
        variance = divide(products - 2 * mean * crossed + mean**2 * pairs, pairs)
        sign = np.where(self.versus == np.arange(len(self.versus)), -1, 1)
        return sign * np.sqrt(np.maximum(variance, 0))

    def _in_range(self, areas: list[Sums]) -> Sums:
        """Stack areas, with no total below zero, and classes and categories that add up."""
        sums = Sums(*(np.stack(field) for field in zip(*areas, strict=True)))
        everyone = sums.totals[:, -1:]
        for classes in self.population.attributes:
            totals = sums.totals[:, classes]
            np.maximum(totals, 0, out=totals)
            totals *= divide(everyone, totals.sum(axis=1, keepdims=True))
            for parent, children in self.travel.families:
                if children[0] >= totals.shape[2]:
                    break
                own, whole = totals[:, :, children], totals[:, :, [parent]]
                for _ in range(_RAKING_ROUNDS):
                    if np.allclose(own.sum(axis=2, keepdims=True), whole, 1e-9, 0):
                        break
                    own *= divide(whole, own.sum(axis=2, keepdims=True))
                    own *= divide(everyone[:, :, children], own.sum(axis=1, keepdims=True))
                totals[:, :, children] = own * divide(whole, own.sum(axis=2, keepdims=True))
        return sums
