"""Stays from a plain table of points, without the warehouse."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from numpy.typing import NDArray

from silic.arrays import Floats, Integers
from silic.compiled import entry_point, on_all_cores
from silic.errors import SilicError
from silic.gps.earth import is_on_earth
from silic.gps.fixes import MAX_ACCURACY_M, Fixes
from silic.gps.traces import scan

_REQUIRED = ("person_id", "tracked_at", "lat", "lon")
_N_PARTS = 4

Arrays = tuple[Integers, Floats, Floats]  # instant, lat, lon


def find_stays(points: Any) -> pa.Table:
    """Find stays in an Arrow table or a data frame, whose rows may come in any order.

    It needs `person_id`, `tracked_at` (timestamps), `lat` and `lon`, and may have `accuracy_m`.
    Rows with a blank, at (0, 0), off the Earth or less accurate than 100 m are ignored. The result
    has `person_id`, `started_at`, `ended_at`, `lat`, `lon` and `arrival`, by person and time.
    """
    table = _read(pa.table(points))
    # A look at the first rows spares most unordered tables the full check.
    offsets = None if _offsets_if_ready(table[:10_000]) is None else _offsets_if_ready(table)
    if offsets is None:
        people, offsets, (instant, lat, lon) = _tidy(table)
    else:
        people, (instant, lat, lon) = table["person_id"].take(offsets[:-1]), _arrays(table)
    stays = scan(Fixes(instant, np.zeros(len(instant), np.int32), lat, lon), offsets).stays
    found = pa.Table.from_struct_array(stays.flatten())
    time = pa.timestamp("s", table["tracked_at"].type.tz)
    columns = {
        "person_id": people.take(pc.list_parent_indices(stays)),
        "started_at": found["started"].cast(time),
        "ended_at": found["ended"].cast(time),
    } | {name: found[name] for name in ("lat", "lon", "arrival")}
    return pa.table(columns).sort_by("person_id")


def _read(table: pa.Table) -> pa.Table:
    for name in _REQUIRED:
        if name not in table.column_names:
            raise SilicError(f"The points have no column {name}. They need {', '.join(_REQUIRED)}.")
    ids, time = table["person_id"], table["tracked_at"]
    if not pa.types.is_timestamp(time.type):
        raise SilicError(f"The points' tracked_at is {time.type}. Convert it to timestamps.")
    if pa.types.is_dictionary(ids.type):
        ids = ids.cast(ids.type.value_type)
    columns = {
        "person_id": ids.cast(pa.large_string()) if pa.types.is_string_view(ids.type) else ids,
        "tracked_at": time.cast(pa.timestamp("us", time.type.tz), safe=False),
    }
    for name in {"lat", "lon", "accuracy_m"} & set(table.column_names):
        try:
            columns[name] = table[name].cast(pa.float64())
        except pa.ArrowException:
            raise SilicError(f"The points' {name} is not numeric. Convert it to numbers.") from None
    table = pa.table(columns)
    if "accuracy_m" in columns:
        is_poor = pc.greater(table["accuracy_m"], MAX_ACCURACY_M).fill_null(False)
        table = table.select(_REQUIRED).filter(pc.invert(is_poor))
    return table.drop_null().combine_chunks()


def _arrays(table: pa.Table) -> Arrays:
    instant = table["tracked_at"].cast(pa.int64())
    return instant.to_numpy(), table["lat"].to_numpy(), table["lon"].to_numpy()


def _offsets_if_ready(table: pa.Table) -> Integers | None:
    """Each person's rows, if they are together, in time order and usable. This spares a sort."""
    ids, starts = table["person_id"], [np.array([0, len(table)])]

    def find_starts(rows: slice) -> None:
        own = ids[rows.start : rows.stop + 1]
        changes = pc.indices_nonzero(pc.not_equal(own[1:], own[:-1]))
        starts.append(changes.to_numpy().astype(np.int64) + rows.start + 1)

    on_all_cores(find_starts, len(ids) - 1, len(ids) // _N_PARTS + 1)
    offsets = np.unique(np.concatenate(starts))
    if len(ids.take(offsets[:-1]).unique()) < len(offsets) - 1:
        return None
    arrays, verdicts = _arrays(table), []

    def work(people: slice) -> None:
        verdicts.append(_are_ready(*arrays, offsets[people.start : people.stop + 1]))

    on_all_cores(work, len(offsets) - 1, len(offsets) // 8 + 1)
    return offsets if all(verdicts) else None


@entry_point
def _are_ready(instant: Integers, lat: Floats, lon: Floats, offsets: Integers) -> bool:
    for person in range(len(offsets) - 1):
        latest = instant[offsets[person]]
        for row in range(offsets[person], offsets[person + 1]):
            if instant[row] < latest or not _is_usable(lat[row], lon[row]):
                return False
            latest = instant[row]
    return True


@njit
def _is_usable(lat: Any, lon: Any) -> bool:
    return bool(is_on_earth(lat, lon)) and (lat != 0 or lon != 0)


def _tidy(table: pa.Table) -> tuple[pa.Array, Integers, Arrays]:
    """The people, their offsets, and their usable rows in time order."""
    people, person = _number(table["person_id"])
    ends, tidy = _group(person, len(people), _arrays(table))
    offsets = np.unique(ends)

    def work(share: slice) -> None:
        own = offsets[share.start : share.stop + 1]
        times = tidy[0][own[0] : own[-1]]
        is_early = np.concatenate([[False], times[1:] < times[:-1]])
        is_early[own[:-1] - own[0]] = False
        for number in np.flatnonzero(np.logical_or.reduceat(is_early, own[:-1] - own[0])):
            fixes = slice(own[number], own[number + 1])
            order = tidy[0][fixes].argsort()
            for values in tidy:
                values[fixes] = values[fixes].take(order)

    on_all_cores(work, len(offsets) - 1, len(offsets) // 64 + 1)
    return people.filter(np.diff(ends) > 0), offsets, tidy


def _number(ids: pa.ChunkedArray) -> tuple[pa.Array, NDArray[np.int32]]:
    """The distinct ids, and each row's position among them."""
    parts = {}

    def work(rows: slice) -> None:
        parts[rows.start] = ids[rows].dictionary_encode().chunks

    on_all_cores(work, len(ids), len(ids) // _N_PARTS + 1)
    coded = pa.chunked_array([chunk for start in sorted(parts) for chunk in parts[start]])
    whole = coded.unify_dictionaries().combine_chunks()
    return whole.dictionary, whole.indices.to_numpy()


def _group(person: NDArray[np.int32], n_people: int, given: Arrays) -> tuple[Integers, Arrays]:
    """A counting sort. It keeps the given order, which is usually time order already."""
    size = len(person) // _N_PARTS + 1
    counts = np.zeros((_N_PARTS, n_people), np.int64)

    def count(rows: slice) -> None:
        _count(person[rows], given[1][rows], given[2][rows], counts[rows.start // size])

    on_all_cores(count, len(person), size)
    ends = np.concatenate([[0], counts.sum(axis=0).cumsum()])
    starts = ends[:-1] + counts.cumsum(axis=0) - counts
    tidy = np.empty(ends[-1], np.int64), np.empty(ends[-1]), np.empty(ends[-1])

    def deal(rows: slice) -> None:
        _deal(person[rows], *(values[rows] for values in given), starts[rows.start // size], tidy)

    on_all_cores(deal, len(person), size)
    return ends, tidy


@entry_point
def _count(person: NDArray[np.int32], lat: Floats, lon: Floats, counts: Integers) -> None:
    for row in range(len(person)):
        counts[person[row]] += _is_usable(lat[row], lon[row])


@entry_point
def _deal(
    person: NDArray[np.int32],
    instant: Integers,
    lat: Floats,
    lon: Floats,
    next_row: Integers,
    tidy: Arrays,
) -> None:
    for row in range(len(person)):
        if _is_usable(lat[row], lon[row]):
            at = next_row[person[row]]
            tidy[0][at], tidy[1][at], tidy[2][at] = instant[row], lat[row], lon[row]
            next_row[person[row]] += 1
