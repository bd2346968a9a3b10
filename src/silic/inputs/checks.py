"""Stop when a whole column is of no use: the fault is then in the file, not in some rows."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from duckdb import DuckDBPyRelation

from silic.errors import SilicError
from silic.inputs.clocks import is_usable
from silic.inputs.contract import TRIP_ENDS, Contract, Kind
from silic.inputs.quoting import identifier, literal
from silic.inputs.values import WIDE

# Three years of a fix a second, and a trip an hour for a century.
MAX_ROWS_OF_A_PERSON = {"points": 100_000_000, "trips": 1_000_000}
MAX_ID_LENGTH = 1000
_BUCKETS = 4096
_EXPECTED: dict[Kind, str] = {
    "time": "a date and time such as 2024-03-05 08:15:00",
    "number": "a number with no unit",
    "degrees": "decimal degrees such as -122.33",
    "share": "a fraction, a percentage or a count",
    "flag": "1 or 0",
    "attribute": "a declared attribute",
    "class": "a declared class, or as a number or a range that lies inside one",
    "unit": "adults or households",
    "polygon": "a polygon in WKT or WKB",
}


def can_be_unreadable(kind: Kind) -> bool:
    return kind in _EXPECTED


class Counts(NamedTuple):
    rows: int
    unreadable: int
    wide: int  # unreadable rows with full-width characters
    values: dict[str, int]
    longest_ids: dict[str, int]  # in bytes
    rounded_ids: dict[str, str | None]  # one that a spreadsheet has turned into 1.71E+11


def count_table(rows: DuckDBPyRelation, contract: Contract) -> Counts:
    ids = [name for name, kind in contract.columns.items() if kind == "id"]
    rounded = r"contains({0}, 'E+') and regexp_full_match({0}, '\d([.,]\d+)?E\+(1[1-9]|[2-9]\d)')"

    def each(measure: str, names: Iterable[str]) -> str:
        return ", ".join(f"{literal(n)}: {measure.format(identifier(n))}" for n in names)

    n_rows, n_unreadable, n_wide, *by_column = rows.aggregate(f"""
        count(*), count(unreadable), count(*) filter (regexp_matches(unreadable, '[{WIDE}]')),
        map {{{each("count({0})", contract.columns)}}},
        map {{{each("coalesce(max(strlen({0})), 0)", ids)}}},
        map {{{each(f"min({{0}}) filter ({rounded})", ids)}}}
    """).fetchall()[0]
    return Counts(n_rows, n_unreadable, n_wide, *by_column)


def check_table(rows: DuckDBPyRelation, counts: Counts, contract: Contract, given: str) -> None:
    n_rows, n_read = counts.rows, counts.values
    if not n_rows:
        raise SilicError(
            f"{given} has no rows. Give at least one, or check the step that fills it."
        )
    _check_ids(counts, given)
    needed = set(contract.required)
    if contract.family == "trips" and not all(n_read[name] for name in TRIP_ENDS):
        needed.add("dest_purpose")
    for name, n_good in n_read.items():
        if counts.unreadable > n_good and can_be_unreadable(contract.columns[name]):
            _check_readable(rows, contract, given, name, n_good)
        if not n_good and name in needed:
            raise SilicError(f"column {name} of {given} has no values. Fill it in.")
    check_coordinates(rows, [place for place in contract.places if n_read[place[0]]], given)
    for name in contract.times[:1] if n_rows > 1 else []:
        if not rows.filter(f"cast({name} as time) <> time '00:00'").limit(1).fetchall():
            raise SilicError(f"column {name} of {given} has only dates. Add the time of day.")
    if n_rows > MAX_ROWS_OF_A_PERSON.get(contract.family, n_rows):
        _check_people(rows, contract, given)


def check_coordinates(rows: DuckDBPyRelation, places: list[tuple[str, str]], given: str) -> None:
    for lat, lon in places:
        # No town lies south of 60°S, which is where the east of the Americas lands when swapped.
        is_swapped = f"({lat} < -60 or {lat} > 90) and abs({lat}) <= 180 and abs({lon}) <= 90"
        placed = rows.filter(f"{lat} + {lon} is not null and ({lat} <> 0 or {lon} <> 0)")
        n_placed, n_usable, n_swapped = placed.aggregate(
            f"count(*), count(*) filter ({is_usable(lat, lon)}), count(*) filter ({is_swapped})"
        ).fetchall()[0]
        if 2 * n_swapped > n_placed:
            wrong, fault = is_swapped, "look swapped"
            cure = "Swap them: latitude runs north, from -90 to 90."
        elif 2 * n_usable < n_placed:
            wrong, fault = f"not {is_usable(lat, lon)}", "are mostly out of range"
            cure = "If they are projected, convert them to WGS84 degrees (EPSG:4326)."
        else:
            continue
        example = placed.filter(wrong).aggregate(f"min(({lat}, {lon}))").fetchall()[0][0]
        raise SilicError(f"columns {lat} and {lon} of {given} {fault}, such as {example}. {cure}")


def _check_ids(counts: Counts, given: str) -> None:
    for name, length in counts.longest_ids.items():
        if length > MAX_ID_LENGTH:
            raise SilicError(
                f"column {name} of {given} holds an id of {length:,} bytes, and the limit is "
                f"{MAX_ID_LENGTH:,}. Check that it is the right column."
            )
    for name, example in counts.rounded_ids.items():
        # Nothing is joined or counted by a trip's id.
        if example and name != "trip_id":
            raise SilicError(
                f"column {name} of {given} holds ids such as {example!r}, which a spreadsheet has "
                "rounded, so that several may now be one. Export the ids again, as text."
            )


def _check_readable(
    rows: DuckDBPyRelation, contract: Contract, given: str, name: str, n_good: int
) -> None:
    note = f"(?:^|; ){name}: ([^;]*)"
    bad = rows.filter(f"{identifier(name)} is null and regexp_matches(unreadable, '{note}')")
    measures = f"count(*), min(regexp_extract(unreadable, '{note}', 1))"
    n_bad, example = bad.aggregate(measures).fetchall()[0]
    if n_bad > n_good:
        kind = contract.columns[name]
        declared = contract.classes if kind == "attribute" else contract.classes.get(name, [])
        choices = f": {', '.join(declared)}" if declared else ""
        is_serial = kind == "time" and re.match(r"\d{5}\b|0[.,]\d+$", example)
        cure = " If these are a spreadsheet's serial numbers, format the cells so and save again."
        raise SilicError(
            f"most of column {name} of {given} cannot be read, such as {example[:60]!r}. "
            f"Write each as {_EXPECTED[kind]}{choices}.{cure if is_serial else ''}"
        )


def _check_people(rows: DuckDBPyRelation, contract: Contract, given: str) -> None:
    limit = MAX_ROWS_OF_A_PERSON[contract.family]
    named = rows.filter("person_id is not null")
    # Counting in buckets is quicker, and nearly always settles it.
    buckets = named.aggregate("count(*) as n", f"hash(person_id) % {_BUCKETS}")
    if not buckets.filter(f"n > {limit}").fetchall():
        return
    people = named.aggregate("person_id, count(*) as n")
    for person, n in people.filter(f"n > {limit}").order("n desc, person_id").limit(1).fetchall():
        raise SilicError(
            f"person {person!r} has {n:,} rows in {given}, and the limit is {limit:,}. "
            "Check that person_id is the right column, or leave out that id's rows."
        )
