"""Offsets from UTC, by the setting `timezone` or by the zone at each row's coordinates."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from silic.arrays import Integers
from silic.inputs.workspace import Workspace

# How a clock is meant. The last two differ in the hour that autumn repeats.
AS_UTC, AS_EARLIER, AS_LATER = range(3)
_PER_DEGREE = 100  # cells of about a kilometre
_ROW = 360 * _PER_DEGREE + 1
_WEEK = 7 * 86400
_END = 6784 * _WEEK  # the year 2100; other times take the offset at the nearer end
_CHANGES: dict[str, tuple[Integers, Integers]] = {}


class Zones(NamedTuple):
    names: list[str]  # the first serves the cells that are not listed
    cells: Integers = np.array([-1])  # sorted
    of_cell: Integers = np.array([0])


def is_usable(lat: str, lon: str) -> str:
    return f"(abs({lat}) <= 90 and abs({lon}) <= 180 and ({lat} <> 0 or {lon} <> 0))"


def cell(places: list[tuple[str, str]]) -> str:
    """SQL for the cell of the first usable pair of coordinates, or -1."""
    cases = " ".join(
        f"when {is_usable(lat, lon)} then cast(({lat} + 90) * {_PER_DEGREE} as bigint) * {_ROW} "
        f"+ cast(({lon} + 180) * {_PER_DEGREE} as bigint)"
        for lat, lon in places
    )
    return f"case {cases} else -1 end"


def find_zones(
    connection: DuckDBPyConnection, rows: DuckDBPyRelation, places: list[tuple[str, str]]
) -> Zones | None:
    """The zone of each cell that the rows touch, if they touch any."""
    if not places:
        return None
    each = ", ".join(cell([place]) for place in places)
    cells = rows.select(f"{each if len(places) == 1 else f'unnest([{each}])'} as cell")
    counted = cells.aggregate("cell, count(*) as n").order("cell").fetchnumpy()
    is_place = counted["cell"] >= 0
    found, n_rows = np.asarray(counted["cell"][is_place]), counted["n"][is_place]
    if not len(found):
        return None

    from tzfpy import get_tz

    lats, lons = found // _ROW / _PER_DEGREE - 90, found % _ROW / _PER_DEGREE - 180
    names = list(map(get_tz, lons.tolist(), lats.tolist()))
    totals: Counter[str] = Counter()
    for name, n in zip(names, n_rows.tolist(), strict=True):
        totals[name] += n
    known = {name for (name,) in connection.sql("select name from pg_timezone_names()").fetchall()}
    ranked = sorted(totals.keys() & known, key=lambda name: (-totals[name], name))
    number = {name: position for position, name in enumerate(ranked)}
    return Zones(ranked, found, np.array([number.get(n, 0) for n in names])) if ranked else None


def offset_function(workspace: Workspace, zones: Zones) -> str:
    """Name an SQL function of a cell, a clock and how it is meant, which gives the offset.

    DuckDB's own conversion sets up a calendar for each row; this searches a list of changes.
    """
    starts, offsets = [], []
    for number, name in enumerate(zones.names):
        if name not in _CHANGES:
            _CHANGES[name] = _changes(workspace.connection, name)
        at, offset = _CHANGES[name]
        before = np.r_[offset[0], offset[:-1]]
        start = np.stack([at, at + np.maximum(before, offset), at + offset])
        start[:, 0] = 0
        starts.append(start + number * 2 * _END)
        offsets.append(offset)
    # One sorted list serves every meaning and zone, each in a span of its own.
    span = len(zones.names) * 2 * _END
    keys = (np.hstack(starts) + span * np.arange(3)[:, None]).ravel()
    values = np.tile(np.concatenate(offsets), 3).astype(np.int32)

    def find(cells: pa.Array, clocks: pa.Array, meanings: pa.Array) -> pa.Array:
        key = np.clip(clocks.to_numpy(), 0, _END) + meanings.to_numpy() * span
        if len(zones.names) > 1:
            wanted = cells.to_numpy()
            at = np.searchsorted(zones.cells, wanted).clip(max=len(zones.cells) - 1)
            key += np.where(zones.cells[at] == wanted, zones.of_cell[at], 0) * 2 * _END
        return pa.array(values[np.searchsorted(keys, key, side="right") - 1])

    return workspace.function(find, ["bigint"] * 3, "integer")


def _changes(connection: DuckDBPyConnection, zone: str) -> tuple[Integers, Integers]:
    """The instants, from 1970, at which a zone takes a new offset, and those offsets."""

    def offsets_at(instants: Integers) -> Integers:
        query = """
            select cast(epoch(timezone($zone, to_timestamp(instant))) as bigint) - instant as east
            from (select cast(unnest(string_split($instants, ' ')) as bigint) as instant)
        """
        given = {"zone": zone, "instants": " ".join(map(str, instants.tolist()))}
        return np.asarray(connection.execute(query, given).fetchnumpy()["east"])

    at = np.arange(0, _END, _WEEK)
    offsets = offsets_at(at)
    step = _WEEK
    for finer in (86400, 4 * 3600, 3600, 900, 60):
        changed = np.flatnonzero(np.diff(offsets)) + 1
        between = at[changed, None] - np.arange(step, -1, -finer)
        at, step = np.unique(np.r_[0, between.ravel()]), finer
        offsets = offsets_at(at)
    kept = np.r_[0, np.flatnonzero(np.diff(offsets)) + 1]
    return at[kept], offsets[kept]
