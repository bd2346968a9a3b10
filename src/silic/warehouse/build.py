"""Run `dbt build` on the packaged project, from any folder."""

import json
import os
import re
import shutil
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

from silic.errors import SilicError, explain_shortage
from silic.project import PROJECT, cache_folder
from silic.settings import Settings
from silic.warehouse.database import check_database
from silic.warehouse.parsing import parsed_project
from silic.warehouse.templates import cached_templates


def build(
    settings: Settings,
    report: Callable[[str], object] = lambda _: None,
    select: Sequence[str] = (),
    full_refresh: bool = False,
) -> str:
    """Build the marts and return the closing summary, or build only a dbt selection.

    `report` hears of each step as it starts.
    """
    flags = ["--indirect-selection", "cautious", "--select", *select] if select else []
    flags += ["--full-refresh"] * full_refresh
    if settings.engine == "duckdb":
        check_database(settings.database)
        # Beside the database, so that the next build clears it up if this one is killed.
        scratch = Path(f"{settings.database}.silic-dbt").expanduser().absolute()
        try:
            return _run_dbt(settings, report, flags, str(scratch))
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    from silic.engines.spark_launcher import running_spark

    with running_spark(settings) as folder:
        return _run_dbt(settings, report, flags, str(folder / "dbt"))


def _run_dbt(
    settings: Settings, report: Callable[[str], object], flags: list[str], scratch: str
) -> str:
    variables = {f"silic_{k}": v for k, v in settings.model_dump(exclude_unset=True).items()}
    variables["silic_database"] = settings.database
    printed: list[str] = []

    def listen(event: Any) -> None:
        if event.info.name == "PrintEvent":
            printed.append(event.info.msg)
        elif event.info.name == "LogStartLine" and "step" in event.data.node_info.meta:
            report(event.data.node_info.meta["step"])

    with _own_dbt(), _interruptible(), cached_templates(cache_folder() / "templates"):
        options = [
            *("--project-dir", str(PROJECT), "--profiles-dir", str(PROJECT)),
            *("--target", "spark" if settings.engine == "spark" else "local"),
            *("--target-path", scratch, "--log-path", scratch, "--no-partial-parse"),
            *("--log-level", "none", "--log-level-file", "none", "--no-write-json"),
            *("--vars", json.dumps(variables, ensure_ascii=False)),
        ]
        outcome = dbtRunner(parsed_project(settings, options), [listen]).invoke(
            ["build", *options, "--exclude-resource-type", "unit_test", *flags]
        )
    if not outcome.success:
        raise SilicError(_reason(outcome))
    return "\n".join(printed)


@contextmanager
def _own_dbt() -> Iterator[None]:
    """Hide the variables that the user set for their own dbt, and release the database after."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("DBT_")}
    try:
        yield
    finally:
        DuckDBConnectionManager.close_all_connections()
        os.environ.update(hidden)


@contextmanager
def _interruptible() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    interrupted = threading.Event()

    def interrupt(*_: object) -> None:
        interrupted.set()
        raise KeyboardInterrupt

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
    # dbt turns an interrupt into whichever error it causes.
    if interrupted.is_set():
        raise KeyboardInterrupt


def _reason(outcome: Any) -> str:
    if outcome.exception:
        return _shorten("dbt", str(outcome.exception))
    failed = next(result for result in outcome.result if result.status in ("error", "fail"))
    if failed.status == "fail":
        return f"The check {failed.node.name} failed on {failed.failures} rows."
    return _shorten(f"The step {failed.node.name}", failed.message)


def _shorten(what: str, message: str) -> str:
    if shortage := explain_shortage(message):
        return str(shortage)
    lines = [line.strip() for line in message.splitlines()]
    if message.startswith(("Compilation Error", "Database Error")):
        # The project's own messages, without dbt's headings and macro trail.
        noise = r"(Compilation|Database|Runtime) Error\b|> |$"
        return "\n".join(line for line in lines if not re.match(noise, line))
    causes = [line for line in lines if re.match(r"[\w. ]+(Error|Exception):", line)]
    return f"{what} failed. {causes[-1] if causes else message}"
