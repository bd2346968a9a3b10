"""A dbt-duckdb plugin that checks the database file, where dbt would print a traceback."""

import glob
import shutil
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.flags import get_flags
from dbt_common.exceptions import DbtRuntimeError

from silic.collector import collect_seldom
from silic.errors import SilicError
from silic.settings import name_setting
from silic.warehouse.opening import why_unopened
from silic.warehouse.templates import cached_templates
from silic.warehouse.tuning import tune

_until_exit = ExitStack()


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        # These change the whole process, so it must be dbt's own.
        if Path(sys.argv[0]).stem == "dbt":
            collect_seldom()
            flags = get_flags()
            target = Path(flags.project_dir, flags.target_path or "target")
            _until_exit.enter_context(cached_templates(target / "templates"))

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        try:
            check_database(creds.path)
        except SilicError as error:
            raise DbtRuntimeError(str(error)) from None

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        tune(conn)


def check_database(path: str) -> None:
    if fault := _fault(Path(path)):
        raise SilicError(f"{name_setting('database')} cannot be {path}. {fault}")


def _clear_up(path: Path) -> None:
    """Remove what a killed build left. The caller holds the file's lock, so none is running."""
    spill = path.with_name(path.name + ".tmp")
    for folder in path.parent.glob(glob.escape(spill.name) + "-silic-*"):
        shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        for file in spill.glob("duckdb_temp_*"):
            file.unlink()
        spill.rmdir()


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
        with duckdb.connect(path):
            _clear_up(path.expanduser())
    except duckdb.Error as error:
        return why_unopened(error)
    return None
