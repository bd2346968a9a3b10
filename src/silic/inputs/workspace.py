"""What one landing borrows, and gives back when it ends."""

import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cached_property, wraps
from pathlib import Path
from typing import Any
from uuid import uuid4

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from silic.errors import SilicError


class Workspace(ExitStack):
    """A connection, with scratch files and Python functions that SQL can call."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, mends_text: bool) -> None:
        super().__init__()
        self.connection = connection
        self.mends_text = mends_text  # whether DuckDB has failed on the text as it stands
        # DuckDB wraps what a function raises in an account of its own.
        self.fault: SilicError | None = None
        # DuckDB's own threads lose their Python state after each call, which crashes pyproj.
        self._thread = self.enter_context(ThreadPoolExecutor(1))

    def __exit__(self, *failure: Any) -> None:
        super().__exit__(*failure)
        if self.fault:
            raise self.fault from None

    def new_file(self, suffix: str) -> Path:
        return self._folder / f"{uuid4().hex}{suffix}"

    def function(self, work: Callable[..., pa.Array], takes: list[str], gives: str) -> str:
        """Name a function of Arrow arrays for SQL. It sees nulls, and may give them."""

        @wraps(work)  # DuckDB counts the parameters
        def call(*columns: pa.ChunkedArray) -> pa.Array:
            try:
                return self._thread.submit(work, *(c.combine_chunks() for c in columns)).result()
            except SilicError as error:
                self.fault = error
                raise

        name = f"silic_{uuid4().hex}"
        sql_type = self.connection.sqltype
        options: dict[str, Any] = {"type": "arrow", "null_handling": "special"}
        self.connection.create_function(
            name, call, [sql_type(one) for one in takes], sql_type(gives), **options
        )
        self.callback(self._forget, name)
        return name

    def lookup(self, text: str, meanings: Mapping[str, str | None]) -> str:
        """SQL for the meaning of a text, among any number of them."""

        def find(values: pa.Array) -> pa.Array:
            coded = pc.dictionary_encode(values)
            found = [meanings.get(value) for value in coded.dictionary.to_pylist()]
            return pa.array(found, pa.string()).take(coded.indices)

        return f"{self.function(find, ['varchar'], 'varchar')}({text})"

    @cached_property
    def _folder(self) -> Path:
        # Beside the database, where the next build clears up after a killed one.
        [(spill,)] = self.connection.sql("select current_setting('temp_directory')").fetchall()
        beside = Path(spill).parent if spill.endswith(".duckdb.tmp") else None
        prefix = f"{Path(spill).name}-silic-" if beside else "silic-"
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix=prefix, dir=beside)))

    def _forget(self, name: str) -> None:
        # After a failed statement in a transaction this fails too, and would hide the cause.
        with suppress(duckdb.Error):
            self.connection.remove_function(name)
