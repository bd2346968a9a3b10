"""The query that types an input's columns, notes what it cannot read, and keys each row."""

import re

from duckdb import DuckDBPyRelation

from silic.errors import SilicError
from silic.inputs.checks import can_be_unreadable, check_coordinates
from silic.inputs.classes import is_answer, read_attribute, read_class, read_unit
from silic.inputs.contract import Contract, Kind
from silic.inputs.geometry import read_polygon
from silic.inputs.local_times import NoZoneError, read_times
from silic.inputs.naming import free_name
from silic.inputs.quoting import identifier, literal
from silic.inputs.time_parts import SHARES_DATE
from silic.inputs.times import Spelling, spelling_of_text, spelling_of_type
from silic.inputs.values import (
    count_marks,
    is_given,
    read_degrees,
    read_flag,
    read_number,
    read_share,
    read_text,
)
from silic.inputs.workspace import Workspace
from silic.settings import Settings

_TYPES: dict[Kind, str] = {
    "time": "timestamp",
    "number": "double",
    "degrees": "double",
    "share": "double",
    "flag": "boolean",
    "polygon": "blob",
}
# DuckDB gives one hash to a wide 0 and -1, and to a null list and an empty one.
_HASHES_WELL = re.compile(
    r"VARCHAR|BLOB|BOOLEAN|FLOAT|DOUBLE|DATE|TIME[A-Z_ ]*|U?(TINY|SMALL|BIG)?INT(EGER)?"
)
# The steps of the query name their columns so.
_WORKING = ("_clock_", "_shift_", "_offset_", "_local_")
# Each row's separator. Files that differ in it may well differ in their decimal marks.
SEPARATOR = "silic_separator"


def is_reserved(contract: Contract, name: str) -> bool:
    # A column named rowid would hide DuckDB's own.
    ours = ("row_digest", "row_ordinal", "unreadable", "rowid", SHARES_DATE, SEPARATOR)
    return name in ours or any(
        name == f"{time}_offset" or name in (step + time for step in _WORKING)
        for time in contract.times
    )


def empty_query(contract: Contract) -> str:
    return _select(contract, {}, {}, {}, "(select 1 where false)")


def typed_query(
    workspace: Workspace,
    rows: DuckDBPyRelation,
    separators: list[str],
    contract: Contract,
    settings: Settings,
    given: str,
) -> tuple[str, list[str]]:
    """The landed table's query, and the names of the columns that the user gave."""
    types = dict(zip(rows.columns, map(str, rows.types), strict=True))
    types = {name: own for name, own in types.items() if name not in (SHARES_DATE, SEPARATOR)}
    shown = _survey(rows, contract, types)
    numbers = [name for name in shown if contract.columns[name] != "time"]
    has_commas = any(shown[name] for name in numbers)
    marks = {
        separator: count_marks(rows.filter(_is_from(separator)), numbers, separator)
        for separator in separators
        if has_commas or (numbers and separator == ";")
    }
    values, faults, spellings = {}, {}, {}
    digested, taken = dict(types), {name.lower() for name in types}
    for name, sql_type in types.items():
        column, kind = identifier(name), contract.columns.get(name)
        if kind and can_be_unreadable(kind):
            faults[name] = is_given(column)
        try:
            match kind:
                case "number" | "share":
                    read = read_number if kind == "number" else read_share
                    values[name] = _by_separator(
                        {s: read(column, marks.get(s, {}).get(name)) for s in separators}
                    )
                case "degrees":
                    values[name] = read_degrees(column)
                case "flag":
                    values[name] = read_flag(column)
                case "time":
                    values[name] = f"_local_{name}"
                    is_text = name in shown
                    spelling = Spelling(shown[name]) if is_text else spelling_of_type(sql_type)
                    spellings[name] = spelling
                    if spelling & (Spelling.UTC | Spelling.OFFSET):
                        values[free_name(name, taken)] = column
                case "attribute":
                    values[name] = read_attribute(workspace, rows, contract)
                case "class":
                    values[name] = read_class(workspace, rows, contract, name)
                    faults[name] = is_answer(column)
                    if contract.family == "zone_shares":
                        # Two bands of one class with equal shares are no repeated row.
                        written = free_name(name, taken)
                        values[written], digested[written] = column, sql_type
                case "unit":
                    values[name] = read_unit(column)
                case "polygon":
                    values[name] = read_polygon(column)
                case None:
                    values[name] = column
                case _:
                    values[name] = read_text(column, sql_type)
        except SilicError as error:
            raise SilicError(f"column {name} of {given} {error}") from None

    source = f"({rows.sql_query()})"
    if spellings:
        degrees = {n: sql for n, sql in values.items() if contract.columns.get(n) == "degrees"}
        try:
            steps = read_times(workspace, rows, contract, spellings, degrees, settings)
        except SilicError as error:
            places = [place for place in contract.places if degrees.keys() >= set(place)]
            if places and isinstance(error, NoZoneError):
                placed = rows.select(", ".join(f"{sql} as {n}" for n, sql in degrees.items()))
                check_coordinates(placed, places, given)
            raise SilicError(f"column {' or '.join(spellings)} of {given} {error}") from None
        for step in steps:
            added = ", ".join(f"{sql} as {name}" for name, sql in step.items())
            source = f"(select *, {added} from {source})"
    return _select(contract, values, faults, digested, source), list(values)


def _is_from(separator: str) -> str:
    return f"{SEPARATOR} = {literal(separator)}"


def _by_separator(readings: dict[str, str]) -> str:
    first, *others = set(readings.values())
    cases = " ".join(f"when {_is_from(s)} then {sql}" for s, sql in readings.items())
    return f"case {cases} end" if others else first


def _survey(rows: DuckDBPyRelation, contract: Contract, types: dict[str, str]) -> dict[str, int]:
    """In one pass over the text: how each time is spelt, and which numbers hold a comma."""
    measures = {}
    for name, kind in contract.columns.items():
        if types.get(name) == "VARCHAR" and kind == "time":
            measures[name] = f"bit_or({spelling_of_text(name)})"
        elif types.get(name) == "VARCHAR" and kind in ("number", "share"):
            measures[name] = f"bool_or(contains({name}, ','))"
    found = rows.aggregate(", ".join(measures.values())).fetchall()[0] if measures else ()
    return {name: value or 0 for name, value in zip(measures, found, strict=True)}


def _select(
    contract: Contract,
    values: dict[str, str],
    faults: dict[str, str],
    given: dict[str, str],
    rows: str,
) -> str:
    """The inner part reads each value once, under a name of our own.

    `faults` has, for each column that can be unreadable, whether a null there is a fault. `given`
    has the types of the user's columns.
    """
    absent = {
        name: "'adults'" if kind == "unit" else f"null::{_TYPES.get(kind, 'varchar')}"
        for name, kind in contract.columns.items()
        if name not in values
    }
    offsets = {
        f"{n}_offset": f"_offset_{n}" if n in values else "null::int" for n in contract.times
    }
    values = values | absent | offsets
    read = {name: f"_value_{number}" for number, name in enumerate(values)}
    inner = [f"{values[name]} as {alias}" for name, alias in read.items()]
    checked = [name for name in contract.columns if name in faults]
    inner += [identifier(name) for name in checked]
    notes = [
        f"case when {read[name]} is null then if({faults[name]}, "
        f"'{name}: ' || left(cast({identifier(name)} as varchar), 200), null) end"
        for name in checked
    ]
    unreadable = f"nullif(concat_ws('; ', {', '.join(notes or ['null'])}), '')"
    columns = [f"{value} as {identifier(name)}" for name, value in read.items()]
    # Neither the order of the columns nor the spelling of other rows changes a digest.
    digested = [read[name] for name in (*contract.columns, *offsets)]
    for name in sorted(given.keys() - contract.columns.keys()):
        is_plain = _HASHES_WELL.fullmatch(given[name])
        digested += [literal(name), read[name] if is_plain else f"cast({read[name]} as varchar)"]
    contents = ", ".join([*digested, "unreadable"])
    return f"""
        select {", ".join(columns)}, unreadable,
            cast(hash({contents}) >> 1 as bigint) as row_digest, 1 as row_ordinal
        from (select *, {unreadable} as unreadable from (select {", ".join(inner)} from {rows}))
    """
