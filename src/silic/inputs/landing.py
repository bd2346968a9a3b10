"""Land one input as a table: the contract's columns typed, the user's own, and a key."""

import csv
import re
from collections.abc import Callable
from typing import NamedTuple

import duckdb
import pyarrow as pa

from silic.errors import SilicError
from silic.inputs.contract import Contract, Kind, plain_name
from silic.inputs.naming import free_name, mapped_name, name_columns
from silic.inputs.quoting import identifier, literal
from silic.inputs.sources import find_sources
from silic.inputs.times import read_time, survey_times
from silic.inputs.values import is_given, read_flag, read_number, read_text
from silic.settings import Settings

# A column named rowid would hide DuckDB's own.
_RESERVED = ("row_digest", "row_ordinal", "unreadable", "rowid")
_TYPES: dict[Kind, str] = {
    "id": "varchar",
    "term": "varchar",
    "time": "timestamp",
    "number": "double",
    "flag": "boolean",
}
_EXPECTED: dict[Kind, str] = {
    "time": "a date and time such as 2024-03-05 08:15:00",
    "number": "a number with no unit",
    "flag": "1 or 0",
}
_READ_ERRORS = (
    duckdb.ProgrammingError,
    duckdb.DataError,
    duckdb.NotSupportedError,
    duckdb.IOException,
    pa.ArrowInvalid,
    csv.Error,
    OSError,
)


class Reader(NamedTuple):
    connection: duckdb.DuckDBPyConnection
    settings: Settings
    is_output: Callable[[str], bool]  # whether the marts use this column name


def land(reader: Reader, contract: Contract, given: str | None, table: str) -> list[str]:
    """Replace `table`, and return the names of the columns that the user gave."""
    if given is None:
        empty = _select(contract, {}, [], "where false")
        reader.connection.execute(f"create or replace table {table} as {empty}")
        return []
    try:
        rows = _named_rows(reader, contract, given)
        values = _typed_values(rows, contract, reader.settings, given)
        select = _select(contract, values, rows.columns, f"from ({rows.sql_query()})")
        reader.connection.execute(f"create or replace table {table} as {select}")
        _check(reader.connection, contract, given, table)
    except SilicError as error:
        raise SilicError(f"{contract.name}: {error}") from None
    except _READ_ERRORS as error:
        raise SilicError(f"{contract.name}: cannot read {given}. {_explain(error)}") from None
    _number_repeats(reader.connection, table)
    return list(values)


def _named_rows(reader: Reader, contract: Contract, given: str) -> duckdb.DuckDBPyRelation:
    mapping = reader.settings.columns
    key = next(iter(contract.required))
    key_names = {plain_name(key), plain_name(mapped_name(contract, key, mapping))}
    selects = []
    for source in find_sources(reader.connection, given, key_names):
        named = name_columns(
            source, contract, mapping, lambda name: name in _RESERVED or reader.is_output(name)
        )
        columns = (f"{identifier(old)} as {identifier(new)}" for new, old in named.items())
        selects.append(f"select {', '.join(columns)} from {source.sql}")
    if len(selects) > 1:
        _check_types_agree([reader.connection.sql(part) for part in selects], contract, given)
    return reader.connection.sql(" union all by name ".join(selects))


def _check_types_agree(
    parts: list[duckdb.DuckDBPyRelation], contract: Contract, given: str
) -> None:
    """A union would read local times by this machine's zone, and round long ids."""
    lossy = {"time": ("TIMESTAMP WITH",), "id": ("FLOAT", "DOUBLE", "DECIMAL")}
    for name, kind in contract.columns.items():
        types = {
            str(part.types[part.columns.index(name)]) for part in parts if name in part.columns
        }
        if len(types) > 1 and any(one.startswith(lossy.get(kind, ())) for one in types):
            raise SilicError(
                f"column {name} is {' and '.join(sorted(types))} in different files of {given}. "
                "Give it one type."
            )


def _typed_values(
    rows: duckdb.DuckDBPyRelation, contract: Contract, settings: Settings, given: str
) -> dict[str, str]:
    """The SQL for each column that the user gave."""
    types = dict(zip(rows.columns, map(str, rows.types), strict=True))
    text_times = [n for n in types if contract.columns.get(n) == "time" and types[n] == "VARCHAR"]
    spelling = survey_times(rows, text_times)
    values = {}
    for name, sql_type in types.items():
        column = identifier(name)
        try:
            match contract.columns.get(name):
                case "id" | "term":
                    values[name] = read_text(column, sql_type)
                case "number":
                    values[name] = read_number(rows, column, sql_type)
                case "flag":
                    values[name] = read_flag(column)
                case "time":
                    values[name] = read_time(column, sql_type, spelling, settings)
                    is_local = sql_type.startswith("TIMESTAMP") and "ZONE" not in sql_type
                    if spelling.utc or spelling.offset or not (is_local or name in text_times):
                        # Local clock time alone would lose the instant.
                        values[free_name(name, {n.lower() for n in types})] = column
                case None:
                    values[name] = column
        except SilicError as error:
            # The text times are surveyed together.
            where = " or ".join(text_times) if name in text_times else name
            raise SilicError(f"column {where} of {given} {error}") from None
    return values


def _select(contract: Contract, values: dict[str, str], given: list[str], rows: str) -> str:
    """The landed table's query. Its inner part reads each value once, under a name of our own."""
    read = {name: f"value_{number}" for number, name in enumerate(values)}
    checked = [n for n, kind in contract.columns.items() if n in values and kind in _EXPECTED]
    inner = [f"{values[name]} as {alias}" for name, alias in read.items()]
    inner += [f"{name} as written_{name}" for name in checked]
    notes = [
        f"case when {read[name]} is null and {is_given(f'written_{name}')} "
        f"then '{name}: ' || cast(written_{name} as varchar) end"
        for name in checked
    ]
    unreadable = f"nullif(concat_ws('; ', {', '.join(notes or ['null'])}), '')"
    absent = {n: f"null::{_TYPES[kind]}" for n, kind in contract.columns.items() if n not in read}
    columns = [f"{value} as {identifier(name)}" for name, value in (read | absent).items()]
    # Neither the order of the columns nor the spelling of other rows changes a digest.
    digested = [(read | absent)[name] for name in contract.columns]
    digested += [f"{literal(n)}, {read[n]}" for n in sorted(given) if n not in contract.columns]
    contents = ", ".join([*digested, "unreadable"])
    return f"""
        select {", ".join(columns)}, unreadable,
            cast(hash({contents}) >> 1 as bigint) as row_digest, 1 as row_ordinal
        from (select *, {unreadable} as unreadable from (select {", ".join(inner or ["1"])} {rows}))
    """


def _check(
    connection: duckdb.DuckDBPyConnection, contract: Contract, given: str, table: str
) -> None:
    """Stop when a whole column is of no use: the fault is then in the file, not in some rows."""
    counts = ", ".join(f"count({name})" for name in contract.columns)
    n_rows, n_unreadable, *n_read = connection.sql(
        f"select count(*), count(unreadable), {counts} from {table}"
    ).fetchall()[0]
    if not n_rows:
        raise SilicError(
            f"{given} has no rows. Give at least one, or check the step that fills it."
        )
    for (name, kind), n_good in zip(contract.columns.items(), n_read, strict=True):
        if n_unreadable > n_good and kind in _EXPECTED:
            n_bad, example = connection.sql(f"""
                select count(*), min(regexp_extract(unreadable, '{name}: ([^;]*)', 1))
                from {table} where {name} is null and contains(unreadable, '{name}: ')
            """).fetchall()[0]
            if n_bad > n_good:
                raise SilicError(
                    f"most of column {name} of {given} cannot be read, such as {example[:60]!r}. "
                    f"Write each as {_EXPECTED[kind]}."
                )
        if not n_good and name in contract.required:
            raise SilicError(f"column {name} of {given} has no values. Fill it in.")
    if "depart_time" in contract.required and n_rows > 1:
        timed = f"from {table} where cast(depart_time as time) <> time '00:00' limit 1"
        if not connection.sql(timed).fetchall():
            raise SilicError(f"column depart_time of {given} has only dates. Add the time of day.")


def _number_repeats(connection: duckdb.DuckDBPyConnection, table: str) -> None:
    connection.execute(f"""
        update {table} as landed
        set row_ordinal = repeats.ordinal
        from (
            select rowid as position, row_number() over (partition by row_digest) as ordinal
            from {table}
            where row_digest in (select row_digest from {table} group by all having count(*) > 1)
        ) as repeats
        where landed.rowid = repeats.position and repeats.ordinal > 1
    """)


def _explain(error: Exception) -> str:
    """The useful part of DuckDB's long account of a broken file."""
    text = str(error)
    line = re.search(r"CSV Error on Line: (\d+)", text)
    if "state machine" in text:
        return "Its lines end in more than one way, or a quote is misplaced. Save it again as CSV."
    if line is None:
        return text.splitlines()[0]
    file = re.search(r"^ *file = (.*)$", text, re.MULTILINE)
    where = f"Line {line[1]}" + (f" of {file[1]}" if file else "")
    if "unicode" in text:
        return f"{where} is not UTF-8. Save the file as CSV in UTF-8."
    if widths := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", text):
        more = "more" if int(widths[2]) > int(widths[1]) else "fewer"
        return f"{where} has {more} fields than the header's {widths[1]}. Mend or remove that line."
    return f"{where} has an unclosed quote or is over 2 MB long. Mend or remove that line."
