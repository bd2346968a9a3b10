"""Stays from a plain table of points, without the warehouse."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba.extending import register_jitable
from numpy.typing import NDArray

from silic.compiled import entry_point, on_all_cores
from silic.errors import SilicError
from silic.gps.earth import Floats, Integers, is_on_earth
from silic.gps.fixes import MAX_ACCURACY_M, Fixes
from silic.gps.traces import scan

_REQUIRED = ("person_id", "tracked_at", "lat", "lon")


def find_stays(points: Any) -> pa.Table:
    """Find stays in an Arrow table or a data frame, whose rows may come in any order.

    It needs `person_id`, `tracked_at` (timestamps), `lat` and `lon`, and may have `accuracy_m`.
    Rows with a blank, at (0, 0), off the Earth or less accurate than 100 m are ignored. The result
    has `person_id`, `started_at`, `ended_at`, `lat`, `lon` and `arrival`, by person and time.
    """
    table = _read(pa.table(points))
    offsets = _offsets_if_ready(table)
    if offsets is None:
        table = _tidy(table)
        offsets = _runs(table["person_id"])
    instant, lat, lon = _arrays(table)
    stays = scan(Fixes(instant, np.zeros(len(table), np.int32), lat, lon), offsets).stays
    found = pa.Table.from_struct_array(stays.flatten())
    time = pa.timestamp("s", table["tracked_at"].type.tz)
    columns = {
        "person_id": table["person_id"].take(offsets[pc.list_parent_indices(stays).to_numpy()]),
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


def _arrays(table: pa.Table) -> tuple[Integers, Floats, Floats]:
    instant = table["tracked_at"].cast(pa.int64())
    return instant.to_numpy(), table["lat"].to_numpy(), table["lon"].to_numpy()


def _runs(ids: pa.ChunkedArray) -> Integers:
    """The row at which each run of one id starts, then the number of rows."""
    runs = pc.run_end_encode(ids.combine_chunks(), run_end_type=pa.int64())
    return np.concatenate([[0], runs.run_ends.to_numpy()])


def _offsets_if_ready(table: pa.Table) -> Integers | None:
    """Each person's rows, if they are together, in time order and usable. This spares a sort."""
    offsets = _runs(table["person_id"])
    if pc.count_distinct(table["person_id"].take(offsets[:-1])).as_py() < len(offsets) - 1:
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


@register_jitable
def _is_usable(lat: Any, lon: Any) -> Any:
    return is_on_earth(lat, lon) & ((lat != 0) | (lon != 0))


def _tidy(table: pa.Table) -> pa.Table:
    """The usable rows, with each person's together and in time order."""
    instant, lat, lon = _arrays(table)
    people = table["person_id"].combine_chunks().dictionary_encode()
    person = people.indices.to_numpy()
    rows, offsets = _group(person, len(people.dictionary), _is_usable(lat, lon))

    def work(share: slice) -> None:
        _order_by_time(instant, rows, offsets[share.start : share.stop + 1])

    on_all_cores(work, len(offsets) - 1, len(offsets) // 8 + 1)
    return table.take(rows)


@entry_point
def _group(
    person: NDArray[np.int32], n_people: int, is_usable: NDArray[np.bool_]
) -> tuple[Integers, Integers]:
    """A counting sort. It keeps the given order, which is usually time order already."""
    ends = np.zeros(n_people + 2, np.int64)
    for row in range(len(person)):
        ends[person[row] + 2] += is_usable[row]
    for number in range(n_people + 1):
        ends[number + 1] += ends[number]
    rows = np.empty(ends[-1], np.int64)
    for row in range(len(person)):
        if is_usable[row]:
            rows[ends[person[row] + 1]] = row
            ends[person[row] + 1] += 1
    return rows, ends[:-1]


@entry_point
def _order_by_time(instant: Integers, rows: Integers, offsets: Integers) -> None:
    for person in range(len(offsets) - 1):
        own = rows[offsets[person] : offsets[person + 1]]
        times = instant[own]
        if (times[1:] < times[:-1]).any():
            for position, row in enumerate(own[np.argsort(times, kind="mergesort")]):
                own[position] = row
