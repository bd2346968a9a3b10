"""Land one input as a table: the contract's columns typed, the user's own, and a key."""

import csv
import re
from collections.abc import Callable
from typing import NamedTuple

import duckdb
import pyarrow as pa

from silic.errors import SilicError
from silic.inputs.checks import check_table
from silic.inputs.columns import empty_query, is_reserved, typed_query
from silic.inputs.contract import Contract
from silic.inputs.naming import known_names, name_columns
from silic.inputs.quoting import identifier
from silic.inputs.sources import find_sources
from silic.inputs.workspace import Workspace
from silic.settings import Settings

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
    connection = reader.connection
    if given is None:
        connection.execute(f"create or replace table {table} as {empty_query(contract)}")
        return []
    try:
        with Workspace(connection) as workspace:
            rows = _named_rows(reader, contract, given)
            query, own_columns = typed_query(workspace, rows, contract, reader.settings, given)
            connection.execute(f"create or replace table {table} as {query}")
        check_table(connection.sql(f"from {table}"), contract, given)
    except SilicError as error:
        raise SilicError(f"{contract.name}: {error}") from None
    except _READ_ERRORS as error:
        raise SilicError(f"{contract.name}: cannot read {given}. {_explain(error)}") from None
    _number_repeats(connection, table)
    return own_columns


def _named_rows(reader: Reader, contract: Contract, given: str) -> duckdb.DuckDBPyRelation:
    def is_ours(name: str) -> bool:
        return is_reserved(contract, name) or reader.is_output(name)

    mapping = reader.settings.columns
    selects = []
    for source in find_sources(reader.connection, given, known_names(contract, mapping)):
        rows = reader.connection.sql(f"from {source.sql}")
        types = dict(zip(map(identifier, rows.columns), map(str, rows.types), strict=True))
        named = name_columns(source, types, contract, mapping, is_ours)
        columns = (f"{sql} as {identifier(name)}" for name, sql in named.items())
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
