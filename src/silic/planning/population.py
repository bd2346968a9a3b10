"""The people behind the estimates, and what is known of their classes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from silic.arrays import Flags, Floats, Integers
from silic.privacy import MIN_PEOPLE

# With fewer labelled households, their residuals add more error than they remove.
MIN_HOUSEHOLDS = 50
NO_ZONE = "(none)"
_BLOCK = 1024


class Population:
    """People of weight above zero, and the attributes that have predictions.

    Arrays by class have a row for each class of these attributes, and a last one for everyone.
    """

    def __init__(self, people: pa.Table, classes: Mapping[str, Sequence[str]]) -> None:
        self.weight: Floats = people["weight"].cast(pa.float64()).fill_null(0).to_numpy()
        self.n_days: Integers = people["n_days"].to_numpy()
        self.household: Integers = people["household"].to_numpy()
        counted = np.flatnonzero(self.weight > 0)
        self.by_household = counted[np.argsort(self.household[counted], kind="stable")]
        self._read_zones(people["zone_id"].cast(pa.string()))
        self._read_classes(people, classes)

    def _read_zones(self, ids: pa.ChunkedArray) -> None:
        ids = ids.take(self.by_household)
        self.zones: list[str] = []
        self.by_zone: list[Integers] = []
        if ids.null_count < len(ids):
            ids = ids.fill_null(NO_ZONE)
            names = pc.unique(ids).sort()
            zone = pc.index_in(ids, names).to_numpy()
            rows = self.by_household[np.argsort(zone, kind="stable")]
            self.zones = names.to_pylist()
            self.by_zone = np.split(rows, np.bincount(zone).cumsum()[:-1])

    def _read_classes(self, people: pa.Table, classes: Mapping[str, Sequence[str]]) -> None:
        chances = _matrix(people["probabilities"], sum(map(len, classes.values())), np.nan)
        is_missing = np.isnan(chances)
        if is_missing.any():
            # Leaving a person out of one attribute would show their travel as a difference.
            usual = divide(np.nansum(chances, axis=0), (~is_missing).sum(axis=0), np.nan)
            chances = np.where(is_missing, usual, chances)
        self.names: list[tuple[str, str]] = []
        self.attributes: list[slice] = []
        sources, start = [], 0
        for number, (attribute, names) in enumerate(classes.items()):
            if len(self.by_household) and not np.isnan(chances[0, start]):
                self.attributes.append(slice(len(self.names), len(self.names) + len(names)))
                self.names += [(attribute, name) for name in names]
                sources += [(start + k, number, k) for k in range(len(names))]
            start += len(names)
        # Everyone is a class of an attribute that nobody has a label for.
        self._column, self._attribute, self._position = np.array([*sources, (0, -1, 0)]).T
        self._chances = chances
        self._labels = np.full((len(chances), len(classes) + 1), -1, np.int16)
        self._labels[:, :-1] = _matrix(people["labels"], len(classes), -1)
        self._has_label: Flags = self._labels.max(axis=1) >= 0
        self.is_corrected = self.has_enough_labels(self.by_household)
        self._labels[:, self._attribute[~self.is_corrected]] = -1

    def with_labels(self, rows: Integers) -> Integers:
        return rows[self._has_label[rows]]

    def labelled(self, rows: Integers) -> Flags:
        """Of shape (classes, people)."""
        return np.ascontiguousarray(self._labels.take(rows, axis=0).T >= 0)[self._attribute]

    def membership(self, rows: Integers) -> tuple[Floats, Floats]:
        """Each person's label, else their probability; and their label less their probability."""
        chances = np.ascontiguousarray(self._chances.take(rows, axis=0).T)[self._column]
        chances[-1] = 1
        labels = np.ascontiguousarray(self._labels.take(rows, axis=0).T)[self._attribute]
        best = np.where(labels >= 0, labels == self._position[:, None], chances)
        return best, best - chances

    def has_enough_labels(self, rows: Integers) -> Flags:
        """For each class, whether these people, in order of household, can correct themselves."""
        rows = self.with_labels(rows)
        if len(rows) < MIN_HOUSEHOLDS:
            return np.zeros(len(self._position), bool)
        starts = household_starts(self.household[rows])
        labelled = self.labelled(rows)
        enough = np.logical_or.reduceat(labelled, starts, axis=1).sum(1) >= MIN_HOUSEHOLDS
        # A class's correction would be little more than the diaries of its few labelled members.
        n_members = (self.membership(rows)[0] * labelled).sum(axis=1)
        for classes in self.attributes:
            enough[classes] &= n_members[classes].min() >= MIN_PEOPLE
        return enough

    def blocks(self, rows: Integers) -> Iterator[Integers]:
        """Whole households, about a thousand people at a time."""
        if len(rows) <= _BLOCK:
            yield rows
            return
        households = self.household[rows]
        cuts = np.unique(np.searchsorted(households, households[::_BLOCK]))
        for start, end in pairwise([*cuts, len(rows)]):
            yield rows[start:end]


def household_starts(households: Integers) -> Integers:
    """Where each run of one household begins."""
    return np.flatnonzero(np.concatenate([[True], households[1:] != households[:-1]]))


def divide(top: Floats, bottom: Floats, otherwise: float = 0.0) -> Floats:
    out = np.full(np.broadcast_shapes(np.shape(top), np.shape(bottom)), otherwise)
    return np.divide(top, bottom, out=out, where=bottom > 0)


def _matrix(lists: pa.ChunkedArray, width: int, blank: float) -> Floats:
    flat = pc.list_flatten(lists)
    values = (flat.cast(pa.float64()).fill_null(blank) if flat.null_count else flat).to_numpy()
    if not lists.null_count:
        return values.reshape(len(lists), width)
    matrix = np.full((len(lists), width), blank, np.float64)
    matrix[lists.is_valid().to_numpy()] = values.reshape(-1, width)
    return matrix
