"""Find an input, and say how to select its rows as they are."""

import csv
import glob
import io
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from silic.errors import SilicError
from silic.inputs.contract import plain_name
from silic.inputs.quoting import identifier, literal

SEPARATORS = ",;\t|"
MAX_TITLE_ROWS = 50
_HEAD_BYTES = 2**18


class Source(NamedTuple):
    """Rows that share their columns."""

    label: str  # for messages
    sql: str  # goes after `from`
    columns: list[tuple[str, str]]  # each one's name in `sql`, and as the user wrote it
    derived: Mapping[str, str] = {}  # SQL for the contract's columns that no column holds as such


class _Layout(NamedTuple):
    separator: str
    title_rows: int
    header: tuple[str, ...]


def find_sources(
    connection: duckdb.DuckDBPyConnection, given: str, key_names: Collection[str]
) -> list[Source]:
    """Resolve a file, a glob or a table. A header is a row with one of the plain `key_names`."""
    path = Path(given).expanduser()
    matches = [path] if path.is_file() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    # Spark leaves markers such as _SUCCESS among its files.
    files = sorted(m for m in matches if m.is_file() and (m == path or not m.name.startswith("_")))
    if not files:
        return [_table(connection, given)]

    schemas, layouts = defaultdict(list), defaultdict(list)
    for file in files:
        with pa.input_stream(str(file)) as stream:
            head = stream.read(_HEAD_BYTES)
        if head.startswith(b"PAR1"):
            schemas[tuple(pq.read_schema(file))].append(file)
        else:
            layouts[_find_header(file, head, key_names)].append(file)
    sources = [_text(group, layout) for layout, group in layouts.items()]
    for group in schemas.values():
        sql = f"read_parquet({_list(group)}, hive_types_autocast = false)"
        sources.append(_described(connection, str(group[0]), sql))
    return sources


def _table(connection: duckdb.DuckDBPyConnection, given: str) -> Source:
    if Path(given).is_dir():
        example = Path(given, "*.parquet")
        raise SilicError(f"{given} is a folder. Name a file, or a glob such as '{example}'.")
    # The name is looked up, never run, so it can be neither SQL nor a URL for DuckDB to fetch.
    parts = next(csv.reader([given.replace("\n", " ")], delimiter="."))
    found = connection.execute(
        """
        select table_catalog, table_schema, table_name
        from information_schema.tables
        where lower(table_name) = lower($name)
            and lower(table_schema) = lower(coalesce($schema, current_schema()))
            and lower(table_catalog) = lower(coalesce($catalog, current_database()))
        """,
        dict(zip(("catalog", "schema", "name"), [None, None, *parts][-3:], strict=True)),
    ).fetchall()
    if not found or len(parts) > 3:
        raise SilicError(
            f"there is no file or table {given}. Give a path (relative to {Path.cwd()}), "
            "a glob, or the name of a table in the database."
        )
    return _described(connection, given, identifier(*found[0]))


def _described(connection: duckdb.DuckDBPyConnection, label: str, sql: str) -> Source:
    return Source(label, sql, [(name, name) for name in connection.sql(f"from {sql}").columns])


def _find_header(file: Path, head: bytes, key_names: Collection[str]) -> _Layout:
    text = head.decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise SilicError(f"{file} is not UTF-8 text. Save it as CSV in UTF-8, or as Parquet.")
    rows = [
        _Layout(separator, number, tuple(next(csv.reader([line], delimiter=separator))))
        for number, line in enumerate(islice(io.StringIO(text, newline=None), MAX_TITLE_ROWS + 1))
        for separator in SEPARATORS
        if line.strip()
    ]
    if not rows:
        raise SilicError(f"{file} is empty. Give a file with a header and at least one row.")
    headers = [row for row in rows if any(plain_name(cell) in key_names for cell in row.header)]
    # With no key column anywhere, the fullest row serves for the message that says so.
    return max(headers or rows, key=lambda row: sum(map(bool, row.header)))


def _text(files: list[Path], layout: _Layout) -> Source:
    # Everything is read as text: DuckDB's guesses turn 007 into 7 and swap days with months.
    columns = [(f"c{number}", name.strip()) for number, name in enumerate(layout.header)]
    types = ", ".join(f"{name}: 'varchar'" for name, _ in columns)
    blank = " and ".join(f"coalesce(trim({name}), '') = ''" for name, _ in columns)
    sql = f"""(
        from read_csv(
            {_list(files)}, auto_detect = false, hive_partitioning = false, header = true,
            skip = {layout.title_rows}, delim = {literal(layout.separator)},
            quote = '"', escape = '"', columns = {{{types}}}
        )
        where case when c0 >= '!' then true else not ({blank}) end
    )"""
    return Source(str(files[0]), sql, columns)


def _list(files: list[Path]) -> str:
    # DuckDB reads every path as a glob.
    return f"[{', '.join(literal(glob.escape(str(file.absolute()))) for file in files)}]"
