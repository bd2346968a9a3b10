"""Find an input, and say how to select its rows as they are."""

import csv
import io
from collections import defaultdict
from pathlib import Path

import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from silic.errors import SilicError
from silic.inputs.files import GEODATA, WORKBOOKS
from silic.inputs.geofiles import read_geofile, stated_geometry
from silic.inputs.mending import is_utf8, mend
from silic.inputs.quoting import identifier, path_list
from silic.inputs.source import File, Source, Wanted
from silic.inputs.text import Layout, find_compression, find_layout, read_head, text_source
from silic.inputs.workbooks import read_workbook
from silic.inputs.workspace import Workspace


def file_sources(workspace: Workspace, files: list[File], wanted: Wanted) -> list[Source]:
    """Files that share a layout make one source, which DuckDB reads in parallel."""
    sources, schemas, layouts = [], defaultdict(list), defaultdict(list)
    for file in files:
        if file.path.suffix.lower() in GEODATA:
            sources.append(read_geofile(workspace, file, wanted))
        elif (head := read_head(file.path)).startswith(b"PAR1"):
            schema = pq.read_schema(file.path)
            schemas[tuple(schema), stated_geometry(schema), file.partitions].append(file)
        else:
            text, layout = _as_text(workspace, file, head, wanted)
            layouts[layout, text.partitions].append(text)
    sources += [text_source(group, layout) for (layout, _), group in layouts.items()]
    for (_, (geometry, crs), _), group in schemas.items():
        sql = f"read_parquet({path_list(file.path for file in group)}, hive_types_autocast = false)"
        source = Source.described(workspace.connection, group[0].label, sql)
        sources.append(source._replace(geometry=geometry, crs=crs))
    return sources


def table_source(connection: DuckDBPyConnection, given: str) -> Source:
    if given.startswith("__dbt__cte__"):
        raise SilicError("that model is ephemeral. Materialize it as a view or a table.")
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
    return Source.described(connection, given, identifier(*found[0]))


def _as_text(workspace: Workspace, file: File, head: bytes, wanted: Wanted) -> tuple[File, Layout]:
    if file.path.suffix.lower() in WORKBOOKS and head.startswith((b"PK", b"\xd0\xcf")):
        return read_workbook(workspace, file, wanted)
    whole_lines = head[: head.rfind(b"\n") + 1] or head
    if workspace.mends_text or not is_utf8(whole_lines):
        return mend(workspace, file, wanted)
    layout = find_layout(file, io.StringIO(whole_lines.decode("utf-8-sig"), newline=None), wanted)
    return file, layout._replace(compression=find_compression(file.path))
