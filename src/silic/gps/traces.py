"""Points in; each person's stays, covered days and faulty fixes out."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from silic.arrays import Integers
from silic.compiled import entry_point, on_all_cores
from silic.gps.coverage import COVERED_DAY, cover
from silic.gps.fixes import FAULTS, Fixes, clean, new_trace
from silic.gps.stays import ARRIVALS, STAY, Stays, detect

_STAY = pa.struct(
    {
        "number": pa.int32(),
        "started": pa.int64(),
        "ended": pa.int64(),
        "start_offset": pa.int32(),
        "end_offset": pa.int32(),
        "lat": pa.float64(),
        "lon": pa.float64(),
        "arrival": pa.string(),
    }
)
_DAY = pa.struct({"day_number": pa.int32(), "stay_number": pa.int32()})
_FAULT = pa.struct({"row_digest": pa.int64(), "reason": pa.string()})
TRACES = pa.schema(
    {
        "person_id": pa.string(),
        "stays": pa.list_(_STAY),
        "days": pa.list_(_DAY),
        "faults": pa.list_(_FAULT),
    }
)
_N_SHARES = 64


class Scan(NamedTuple):
    stays: pa.ListArray  # by person
    days: pa.ListArray  # by person
    faults: NDArray[np.int8]  # by fix: 0, or one more than a position in FAULTS


def read_traces(points: pa.RecordBatch, offsets: Integers) -> pa.Table:
    """Whole people's points, sorted by person and instant, to a row of `TRACES` a person."""
    if not len(points):
        return TRACES.empty_table()
    found = scan(Fixes(*(points[name].to_numpy() for name in Fixes._fields)), offsets)
    rows = np.flatnonzero(found.faults)
    reasons = pa.array(FAULTS).take(found.faults[rows] - 1)
    faults = _lists(
        np.searchsorted(rows, offsets), [points["row_digest"].take(rows), reasons], _FAULT
    )
    people = points["person_id"].take(offsets[:-1])
    return pa.table([people, found.stays, found.days, faults], schema=TRACES)


def scan(fixes: Fixes, offsets: Integers) -> Scan:
    """Person i's fixes are rows offsets[i] to offsets[i + 1], in time order and on the Earth."""
    # The compiled code does not check its indices.
    if offsets[0] != 0 or offsets[-1] != len(fixes.lat) or (np.diff(offsets) < 1).any():
        raise ValueError("Offsets must span the points and give everybody at least one.")
    fixes, offsets = Fixes(*map(_read_only, fixes)), _read_only(offsets)
    n_people = len(offsets) - 1
    faults = np.zeros(len(fixes.lat), np.int8)
    n_stays, n_days = np.zeros((2, n_people + 1), np.int64)
    shares = {0: (np.empty(0, STAY), np.empty(0, COVERED_DAY))}

    def work(people: slice) -> None:
        own = offsets[people.start : people.stop + 1]
        shares[people.start] = _scan(fixes, own, faults, n_stays[1:][people], n_days[1:][people])

    on_all_cores(work, n_people, n_people // _N_SHARES + 1)
    stays, days = (np.concatenate([shares[key][part] for key in sorted(shares)]) for part in (0, 1))
    starts = n_stays.cumsum()
    columns = [
        np.arange(len(stays)) - np.repeat(starts[:-1], n_stays[1:]),
        *(stays["started"], stays["ended"]),
        *(fixes.utc_offset[stays["first_fix"]], fixes.utc_offset[stays["last_fix"]]),
        *(stays["lat"], stays["lon"]),
        pa.array(ARRIVALS).take(stays["arrival"]),
    ]
    return Scan(
        _lists(starts, columns, _STAY),
        _lists(n_days.cumsum(), [days[field.name] for field in _DAY], _DAY),
        faults,
    )


def _read_only(array: Any) -> NDArray[Any]:
    """Arrow's arrays are read-only, and Numba would compile again for those that are not."""
    view = array.view()
    view.flags.writeable = False
    return view


@entry_point
def _scan(
    fixes: Fixes, offsets: Integers, faults: NDArray[np.int8], n_stays: Integers, n_days: Integers
) -> tuple[Stays, Stays]:
    longest = 0
    for person in range(len(n_stays)):
        longest = max(longest, offsets[person + 1] - offsets[person])
    room = new_trace(longest)
    # Room for the worst case costs nothing until it is written to.
    stays = np.empty(offsets[-1] - offsets[0], STAY)
    days = np.empty(len(stays), COVERED_DAY)
    stay, day = 0, 0
    for person in range(len(n_stays)):
        trace = clean(fixes, offsets[person], offsets[person + 1], room, faults)
        n_stays[person] = detect(trace, stays[stay:])
        own = stays[stay : stay + n_stays[person]]
        n_days[person] = cover(trace, fixes.utc_offset, own, days[day:])
        for found in own:
            found.first_fix, found.last_fix = trace.row[found.first_fix], trace.row[found.last_fix]
        stay, day = stay + n_stays[person], day + n_days[person]
    return stays[:stay].copy(), days[:day].copy()


def _lists(offsets: Integers, columns: list[Any], item: pa.StructType) -> pa.ListArray:
    arrays = [pa.array(column, field.type) for column, field in zip(columns, item, strict=True)]
    items = pa.StructArray.from_arrays(arrays, fields=list(item))
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), items)
