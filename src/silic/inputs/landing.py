"""Land one input as a table: the contract's columns typed, the user's own, and a key."""

import csv
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

from silic.errors import SilicError
from silic.inputs.checks import check_table, count_table
from silic.inputs.columns import SEPARATOR, empty_query, is_reserved, typed_query
from silic.inputs.contract import Contract
from silic.inputs.files import find_files
from silic.inputs.geometry import with_geometry
from silic.inputs.naming import known_names, name_columns
from silic.inputs.plausibility import check_plausible
from silic.inputs.presets.places import pick_stops, with_categories, with_smart_locations
from silic.inputs.presets.surveys import SURVEYS, TABLES, pick_files, with_survey
from silic.inputs.quoting import identifier, literal
from silic.inputs.source import Source, Wanted
from silic.inputs.sources import file_sources, table_source
from silic.inputs.workspace import Workspace
from silic.settings import Settings

_DIGESTS_AT_ONCE = 2**25
_READ_ERRORS = (
    duckdb.ProgrammingError,
    duckdb.DataError,
    duckdb.NotSupportedError,
    duckdb.IOException,
    pa.ArrowInvalid,
    csv.Error,
    zipfile.BadZipFile,
    zlib.error,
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
        # Mending and narrowing are slow, so each waits for a file or value that needs it.
        mends_text = narrows = False
        while True:
            try:
                own_columns = _create(reader, contract, given, table, mends_text, narrows)
            except duckdb.Error as error:
                if mends_text or "CSV" not in str(error):
                    raise
                mends_text = True
                continue
            rows = connection.sql(f"from {table}")
            counts = count_table(rows, contract)
            if narrows or not counts.wide:
                break
            narrows = True
        check_table(rows, counts, contract, given)
        check_plausible(rows, counts, contract, given)
    except SilicError as error:
        raise SilicError(f"{contract.name}: {error}") from None
    except _READ_ERRORS as error:
        cause = str(error).partition("\n")[0]
        raise SilicError(f"{contract.name}: cannot read {given}. {cause}") from None
    _number_repeats(connection, table)
    return own_columns


def _create(
    reader: Reader, contract: Contract, given: str, table: str, mends_text: bool, narrows: bool
) -> list[str]:
    with Workspace(reader.connection, mends_text) as workspace:
        sources = _find_sources(workspace, contract, reader.settings, given)
        rows = _named_rows(reader, sources, contract, given, narrows)
        separators = sorted({source.separator for source in sources})
        query, own_columns = typed_query(
            workspace, rows, separators, contract, reader.settings, given
        )
        reader.connection.execute(f"create or replace table {table} as {query}")
    return own_columns


def _find_sources(
    workspace: Workspace, contract: Contract, settings: Settings, given: str
) -> list[Source]:
    family = contract.family
    survey = SURVEYS[settings.format] if settings.format and family in TABLES else None

    def choose(paths: list[Path]) -> list[Path]:
        if survey:
            return pick_files(survey, TABLES[family], paths) or paths
        return pick_stops(paths) if family == "transit_stops" else paths

    def adapt(source: Source) -> Source:
        if survey:
            source = with_survey(workspace, source, survey, family, given)
        elif family == "zones":
            source = with_smart_locations(source)
        elif family == "pois":
            source = with_categories(source)
        return with_geometry(workspace, source, contract, settings.columns)

    wanted = Wanted(contract.name, known_names(contract, settings.columns))
    sources = file_sources(workspace, find_files(workspace, given, choose), wanted)
    return list(map(adapt, sources or [table_source(workspace.connection, given)]))


def _named_rows(
    reader: Reader, sources: list[Source], contract: Contract, given: str, narrows: bool
) -> duckdb.DuckDBPyRelation:
    def is_ours(name: str) -> bool:
        return is_reserved(contract, name) or reader.is_output(name)

    selects = []
    for source in sources:
        types = source.types(reader.connection)
        named = name_columns(source, types, contract, reader.settings.columns, is_ours, narrows)
        named[SEPARATOR] = literal(source.separator)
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
    # NumPy sorts digests three times as fast as DuckDB groups them, a bounded share at a time.
    [(n_rows,)] = connection.sql(f"select count(*) from {table}").fetchall()
    n_shares = min(n_rows // _DIGESTS_AT_ONCE + 1, 64)
    for share in range(n_shares):
        own = f"select row_digest from {table} where row_digest % {n_shares} = {share}"
        digests = np.asarray(connection.sql(own).fetchnumpy()["row_digest"])
        digests.sort()
        repeated = pa.table({"row_digest": digests[1:][digests[1:] == digests[:-1]]})
        del digests
        if len(repeated):
            connection.register("silic_repeated", repeated)
            connection.execute(f"""
                update {table} as landed
                set row_ordinal = repeats.ordinal
                from (
                    select rowid as position, row_number() over (partition by row_digest) as ordinal
                    from {table} semi join silic_repeated using (row_digest)
                ) as repeats
                where landed.rowid = repeats.position and repeats.ordinal > 1
            """)
            connection.unregister("silic_repeated")
