"""Open a database that silic has built in, for a command that runs no build."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from silic.errors import SilicError
from silic.settings import name_setting


@contextmanager
def open_database(
    path: str, read_only: bool = True
) -> Iterator[tuple[duckdb.DuckDBPyConnection, list[str]]]:
    """The connection, and the schemas that hold silic's marts. The first is the current one."""
    if not Path(path).expanduser().is_file():
        raise SilicError(f"There is no database {path}. Set {name_setting('database')}.")
    try:
        connection = duckdb.connect(path, read_only=read_only)
    except duckdb.Error as error:
        is_locked = "lock" in str(error)
        why = (
            "Another program has it open. Close that." if is_locked else str(error).splitlines()[0]
        )
        raise SilicError(f"Cannot open {path}. {why}") from None
    with connection:
        built = """
            select schema_name from duckdb_tables()
            where table_name = 'silic_build' and database_name = current_database()
            order by schema_name != 'main', schema_name
        """
        schemas = [name for (name,) in connection.sql(built).fetchall()]
        if not schemas:
            raise SilicError(f"{path} has no finished build. Run silic run first.")
        connection.execute("set schema = ?", [schemas[0]])
        yield connection, schemas
