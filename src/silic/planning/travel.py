"""Each person's travel as one row of a matrix, with a column for each thing to be summed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from silic.arrays import Floats
from silic.planning.population import Population, divide
from silic.privacy import MIN_PEOPLE

PERIODS = {
    "am_peak": range(6, 9),
    "midday": range(9, 15),
    "pm_peak": range(15, 18),
    "evening": range(18, 22),
    "night": (22, 23, *range(6)),
}
UNKNOWN = "unknown"
# The columns that others are divided by.
DAYS, TRIPS = 0, 1


class Column(NamedTuple):
    unit: str  # days, trips or miles
    dimension: str
    category: str


@dataclass(frozen=True)
class Travel:
    columns: list[Column]  # the hours come last, since zones do without them
    amounts: NDArray[np.float32]  # (people, columns), over all of a person's days
    families: list[tuple[int, list[int]]]  # a column, and columns that add up to it; parents first

    @property
    def n_zone_columns(self) -> int:
        return sum(column.dimension != "hour" for column in self.columns)


class _Coded(NamedTuple):
    person: NDArray[np.int32]
    mode: NDArray[np.int16]
    purpose: NDArray[np.int16]
    hour: NDArray[np.int16]
    n_trips: NDArray[np.float32]
    miles: NDArray[np.float32]


def no_travel(population: Population) -> Travel:
    return Travel([Column("days", "all", "all")], population.n_days.astype(np.float32)[:, None], [])


def read_travel(population: Population, batches: Iterable[pa.RecordBatch]) -> Travel:
    modes: dict[str, int] = {}
    purposes: dict[str, int] = {}
    counted = pa.array(population.weight > 0)
    parts = [_code(own.filter(counted.take(own["person"])), modes, purposes) for own in batches]
    hours = sorted({int(hour) for part in parts for hour in np.flatnonzero(np.bincount(part.hour))})
    period_of = {hour: name for name, own in PERIODS.items() for hour in own if hour in hours}
    usual_miles = _usual_miles(parts, len(modes), len(population.weight))

    columns = [Column("days", "all", "all"), Column("trips", "all", "all")]
    families: list[tuple[int, list[int]]] = []

    def add(parent: Column, dimension: str, categories: list[str]) -> None:
        if set(categories) - {UNKNOWN}:
            numbers = list(range(len(columns), len(columns) + len(categories)))
            families.append((columns.index(parent), numbers))
            columns.extend(Column(parent.unit, dimension, name) for name in categories)

    add(columns[TRIPS], "mode", sorted(modes))
    add(columns[TRIPS], "purpose", sorted(purposes))
    periods = list(dict.fromkeys(period_of.values()))
    add(columns[TRIPS], "time_of_day", periods)
    if usual_miles is not None:
        columns.append(Column("miles", "all", "all"))
        add(columns[-1], "mode", sorted(modes))
    for period in periods:
        within = [str(hour) for hour, name in period_of.items() if name == period]
        add(Column("trips", "time_of_day", period), "hour", within)

    amounts = np.zeros((len(population.weight), len(columns)), np.float32)
    amounts[:, DAYS] = population.n_days
    places = {column: number for number, column in enumerate(columns)}
    while parts:
        part = parts.pop()
        units = {"trips": part.n_trips}
        if usual_miles is not None:
            guess = _on_grid(part.n_trips * usual_miles[part.mode])
            units["miles"] = np.where(np.isnan(part.miles), guess, part.miles)
        first = part.person.astype(np.int64) * len(columns)
        for dimension, codes, names in (
            ("all", np.zeros_like(part.hour), ["all"]),
            ("mode", part.mode, list(modes)),
            ("purpose", part.purpose, list(purposes)),
            ("time_of_day", part.hour, [period_of.get(hour, "") for hour in range(24)]),
            ("hour", part.hour, [str(hour) for hour in range(24)]),
        ):
            for unit, values in units.items():
                own = np.array([places.get(Column(unit, dimension, name), 0) for name in names])
                if own.any():
                    np.add.at(amounts.reshape(-1), first + own[codes], values)
    return Travel(columns, amounts, families)


def _code(batch: pa.RecordBatch, modes: dict[str, int], purposes: dict[str, int]) -> _Coded:
    def numbers(name: str, kind: pa.DataType) -> NDArray[np.generic]:
        return batch[name].cast(kind, safe=False).to_numpy(zero_copy_only=False)

    def codes(name: str, known: dict[str, int]) -> NDArray[np.int16]:
        text = batch[name].cast(pa.string()).fill_null(UNKNOWN).dictionary_encode()
        own = [known.setdefault(word, len(known)) for word in text.dictionary.to_pylist()]
        return np.array(own, np.int16)[text.indices.to_numpy()]

    return _Coded(
        numbers("person", pa.int32()).astype(np.int32),
        codes("mode", modes),
        codes("purpose", purposes),
        numbers("hour", pa.int16()).astype(np.int16),
        numbers("n_trips", pa.float32()).astype(np.float32),
        _on_grid(numbers("miles", pa.float64())),
    )


def _on_grid(miles: Any) -> NDArray[np.float32]:
    """In steps of 1/256 of a mile, sums are exact, and so the same in any order of the rows."""
    return (np.rint(miles * 256) / 256).astype(np.float32)


def _usual_miles(parts: list[_Coded], n_modes: int, n_people: int) -> Floats | None:
    """The mean length of a trip by each mode, to stand in for those that have none."""
    miles, trips = np.zeros((2, n_modes))
    has_miles = np.zeros((n_people, n_modes), bool)
    for part in parts:
        known = ~np.isnan(part.miles)
        miles += np.bincount(part.mode[known], part.miles[known], n_modes)
        trips += np.bincount(part.mode[known], part.n_trips[known], n_modes)
        has_miles[part.person[known], part.mode[known]] = True
    if has_miles.any(axis=1).sum() < MIN_PEOPLE:
        return None
    enough = has_miles.sum(axis=0) >= MIN_PEOPLE
    return np.where(enough, divide(miles, trips), miles.sum() / trips.sum())
