"""The tables zone_demographics and travel_by_group.

`people` has a row for each person with a prediction: zone_id, household (a code), weight, n_days,
probabilities (in declared order, out of fold for the labelled, null where there is none) and labels
(a class position for each attribute, or -1).
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from silic.arrays import Flags, Floats, Integers
from silic.planning import intervals
from silic.planning.correction import Corrector, Sums
from silic.planning.population import Population
from silic.planning.suppression import hidden_cells
from silic.planning.travel import DAYS, TRIPS, Column, Travel, no_travel, read_travel

BASES = ("model", "borrowed_labels", "labels")
_GROUP = [("zone_id", pa.string()), ("attribute", pa.string()), ("class", pa.string())]
_INTERVAL = [(name, pa.float64()) for name in intervals.Interval._fields]
_QUALITY = [
    ("n_people", pa.int64()),
    ("effective_n", pa.float64()),
    ("basis", pa.string()),
    ("suppressed", pa.bool_()),
]
_GAP = ("gap", "gap_lower", "gap_upper")
ZONE_DEMOGRAPHICS = pa.schema([*_GROUP, *_INTERVAL, ("adults", pa.float64()), *_QUALITY])
TRAVEL_BY_GROUP = pa.schema(
    [
        *_GROUP,
        *((name, pa.string()) for name in ("dimension", "category", "measure")),
        *_INTERVAL,
        *_QUALITY,
        ("versus", pa.string()),
        *((name, pa.float64()) for name in _GAP),
    ]
)
# What the model must read for its probabilities alone to say anything of a dimension or a unit.
_NEEDS = {
    "mode": "mode",
    "purpose": "purpose",
    "time_of_day": "time",
    "hour": "time",
    "miles": "distance",
}

Classes = Mapping[str, Sequence[str]]


def zone_demographics(people: pa.Table, classes: Classes) -> pa.Table:
    """Each class's share and number of adults, overall and in each zone."""
    population = Population(people, classes)
    if not population.names:
        return ZONE_DEMOGRAPHICS.empty_table()
    everyone = np.full(len(population.names) + 1, len(population.names))
    corrector = Corrector(population, no_travel(population), everyone)
    sums = Sums(*(np.concatenate(field) for field in zip(*corrector.areas(), strict=True)))
    values = intervals.class_share(sums)._asdict() | {
        "adults": sums.totals,
        "n_people": sums.n_people,
        "effective_n": intervals.effective_n(sums),
    }
    hidden = hidden_cells(sums.n_people, population.attributes, [])
    columns = _columns(population, 0, sums.has_own_labels, values, hidden, np.ones_like(hidden))
    return pa.table(columns, schema=ZONE_DEMOGRAPHICS)


def travel_by_group(
    people: pa.Table,
    travel: Iterable[pa.RecordBatch],
    classes: Classes,
    dimensions: Collection[str],
) -> pa.Table:
    """Each class's weekday travel, and its gap to the attribute's last class.

    `travel` has person (a row of `people`), mode, purpose, hour, n_trips and miles (of all these
    trips, or null). `dimensions` says which of mode, purpose, time and distance the model reads.
    """
    population = Population(people, classes)
    if not population.names:
        return TRAVEL_BY_GROUP.empty_table()
    last = [own.stop - 1 for own in population.attributes for _ in range(own.start, own.stop)]
    versus = np.array([*last, len(last)])
    corrector = Corrector(population, read_travel(population, travel), versus)
    columns = corrector.travel.columns
    parts = [
        (*_measure(sums, columns, versus), sums.n_people, sums.has_own_labels)
        for sums in corrector.areas()
    ]
    hidden = _hide_travel(population, corrector.travel, [part[2] for part in parts])
    del corrector

    tables, first = [], 0
    while parts:
        measures, values, _, has_own_labels = parts.pop(0)
        own = [columns[number] for number, _ in measures]
        is_read = [{_NEEDS[n] for n in c[:2] if n in _NEEDS} <= set(dimensions) for c in own]
        cells = hidden[first : first + len(has_own_labels), :, [number for number, _ in measures]]
        keep = np.broadcast_to(population.is_corrected[:, None] | np.array(is_read), cells.shape)
        table = _columns(population, first, has_own_labels, values, cells, keep)
        _, kind, place = np.nonzero(keep[:, :-1])
        table |= {
            "dimension": _text([column.dimension for column in own], place),
            "category": _text([column.category for column in own], place),
            "measure": _text([name for _, name in measures], place),
            "versus": _text([population.names[number][1] for number in last], kind),
        }
        tables.append(pa.table(table, schema=TRAVEL_BY_GROUP))
        first += len(has_own_labels)
    return pa.concat_tables(tables)


def _measure(
    sums: Sums, columns: list[Column], versus: Integers
) -> tuple[list[tuple[int, str]], dict[str, Floats]]:
    """The measures, each as its column and name, and their values by area, class and measure."""
    columns = columns[: sums.totals.shape[2]]
    trips = [number for number, column in enumerate(columns) if column.unit == "trips"]
    miles = [number for number, column in enumerate(columns) if column.unit == "miles"]
    per_person = list(chain(*intervals.ratio(sums, DAYS, versus, np.inf)))
    kinds = [
        ("trips", trips, [*intervals.total(sums), *[np.full(sums.totals.shape, np.nan)] * 3]),
        ("trips_per_person", trips, per_person),
        ("trip_share", trips[1:], list(chain(*intervals.ratio(sums, TRIPS, versus, 1)))),
        ("miles_per_person", miles, per_person),
    ]
    values = {
        name: np.concatenate([arrays[k][:, :, numbers] for _, numbers, arrays in kinds], axis=2)
        for k, name in enumerate((*intervals.Interval._fields, *_GAP))
    }
    for name in _GAP:
        values[name][:, versus] = np.nan
    measures = [(number, name) for name, numbers, _ in kinds for number in numbers]
    values["n_people"] = sums.n_people[:, :, [_as_trips(columns, n) for n, _ in measures]]
    values["effective_n"] = intervals.effective_n(sums)[:, :, [n for n, _ in measures]]
    return measures, values


def _as_trips(columns: list[Column], number: int) -> int:
    """Miles are counted and hidden as the trips that cover them."""
    column = columns[number]
    return columns.index(column._replace(unit="trips")) if column.unit == "miles" else number


def _hide_travel(population: Population, travel: Travel, counts: list[Floats]) -> Flags:
    columns = travel.columns
    n_people = np.full((1 + len(population.zones), *counts[0].shape[1:]), np.nan)
    n_people[0] = counts[0][0]
    if population.zones:
        n_people[1:, :, : travel.n_zone_columns] = np.concatenate(counts[1:])
    families = [family for family in travel.families if columns[family[0]].unit == "trips"]
    # Planners ask most often about transit.
    transit = Column("trips", "mode", "transit")
    spared = columns.index(transit) if transit in columns else -1
    hidden = hidden_cells(n_people, population.attributes, families, spared)
    return hidden[:, :, [_as_trips(columns, number) for number in range(len(columns))]]


def _columns(
    population: Population,
    first_area: int,
    has_own_labels: Flags,
    values: dict[str, Floats],
    hidden: Flags,
    keep: Flags,
) -> dict[str, pa.Array]:
    """The columns that both tables have, for the cells to keep, less those of everyone."""
    keep = keep & (np.arange(keep.shape[1]) < len(population.names))[:, None]
    area, kind, _ = np.nonzero(keep)
    suppressed = hidden[keep]
    basis = population.is_corrected.astype(int) + has_own_labels
    columns = {
        "zone_id": _text([None, *population.zones][first_area:][: len(keep)], area),
        "attribute": _text([attribute for attribute, _ in population.names], kind),
        "class": _text([name for _, name in population.names], kind),
        "basis": _text(BASES, basis[area, kind]),
        "suppressed": pa.array(suppressed),
    }
    for name, cells in values.items():
        # A null keeps whatever its buffer held, so the hidden values are overwritten too.
        own = np.where(suppressed, np.nan, cells[keep])
        columns[name] = pa.array(own, mask=np.isnan(own))
    return columns


def _text(names: Sequence[str | None], codes: NDArray[Any]) -> pa.Array:
    return pa.array(names, pa.string()).take(codes)
