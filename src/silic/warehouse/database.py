"""A dbt-duckdb plugin that checks the database file, where dbt would print a traceback."""

from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt_common.exceptions import DbtRuntimeError

from silic.settings import name_setting
from silic.warehouse.memory import limit_memory


class Plugin(BasePlugin):
    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        if fault := _fault(Path(creds.path)):
            raise DbtRuntimeError(f"{name_setting('database')} cannot be {creds.path}. {fault}")

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        limit_memory(conn)


def _fault(path: Path) -> str | None:
    # DuckDB opens a data file as a view, in a database that is never saved.
    is_data = {".csv", ".tsv", ".json", ".parquet"} & set(map(str.lower, path.suffixes))
    if is_data or str(path).startswith((":memory:", "md:")):
        return "Give a file whose name ends in .duckdb."
    if path.stem.lower() in ("main", "temp", "system"):
        return f"DuckDB keeps the name {path.stem} for itself. Choose another."
    if set(path.name) & set("'\"\\"):
        return "dbt cannot quote that name. Choose one with no quotation mark."
    if not path.expanduser().parent.is_dir():
        return f"There is no folder {path.parent}. Make it first."
    try:
        duckdb.connect(path).close()
    except duckdb.Error as error:
        if "lock" in str(error):
            return "Another program has it open. Close that, or name another file."
        return f"Name another file. {str(error).splitlines()[0]}"
    return None
