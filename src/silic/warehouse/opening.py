"""Open a database that silic has built in, for a command that runs no build."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from silic.errors import SilicError
from silic.inputs.quoting import literal
from silic.settings import name_setting


def why_unopened(error: duckdb.Error) -> str:
    if "Could not set lock" in str(error):
        return "Another program, or another build, has it open. Close that, or wait for it."
    return f"Name another file. {str(error).splitlines()[0]}"


@contextmanager
def open_database(
    path: str, read_only: bool = True, is_built: bool = True
) -> Iterator[duckdb.DuckDBPyConnection]:
    """With `is_built`, the schema that holds silic's marts is the current one."""
    if not Path(path).expanduser().is_file():
        raise SilicError(f"There is no database {path}. Set {name_setting('database')}.")
    try:
        connection = duckdb.connect(path, read_only=read_only)
    except duckdb.Error as error:
        raise SilicError(f"Cannot open {path}. {why_unopened(error)}") from None
    with connection:
        built = """
            select table_schema from information_schema.tables
            where table_name = 'silic_build' and table_catalog = current_database()
            order by table_schema != 'main', table_schema limit 1
        """
        schema = connection.sql(built).fetchall()
        if is_built and not schema:
            raise SilicError(f"{path} has no finished build. Run silic run first.")
        if schema:
            connection.execute(f"set schema = {literal(schema[0][0])}")
        yield connection
