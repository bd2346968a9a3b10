"""Run `dbt build` on the packaged project, from any folder."""

import json
import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import duckdb

from silic.errors import SilicError
from silic.settings import Settings

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the dbt project; in a checkout it is the root.
PROJECT = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parents[1]


def build(
    settings: Settings, report: Callable[[str], object] = lambda _: None, select: Sequence[str] = ()
) -> str:
    """Build the marts and return the closing summary, or build only a dbt selection.

    `report` hears of each step as it starts.
    """
    # dbt takes a second to import, which `silic --help` should not pay.
    from dbt.cli.main import dbtRunner

    _check_database(Path(settings.database))
    variables = {f"silic_{k}": v for k, v in settings.model_dump(exclude_defaults=True).items()}
    variables["silic_database"] = settings.database

    printed: list[str] = []

    def listen(event: Any) -> None:
        if event.info.name == "PrintEvent":
            printed.append(event.info.msg)
        elif event.info.name == "LogStartLine" and "step" in event.data.node_info.meta:
            report(event.data.node_info.meta["step"])

    with tempfile.TemporaryDirectory(prefix="silic-") as scratch:
        outcome = dbtRunner(callbacks=[listen]).invoke(
            [
                "build",
                *("--project-dir", str(PROJECT), "--profiles-dir", str(PROJECT)),
                *("--profile", "silic", "--target", "local"),
                *("--target-path", scratch, "--log-path", scratch),
                *("--log-level", "none", "--log-level-file", "none", "--no-write-json"),
                # Unit tests check the SQL, not the user's data.
                *("--exclude-resource-type", "unit_test"),
                *("--vars", json.dumps(variables, ensure_ascii=False)),
                *(("--indirect-selection", "cautious", "--select", *select) if select else ()),
            ]
        )
    if isinstance(outcome.exception, KeyboardInterrupt):
        raise outcome.exception
    if not outcome.success:
        raise SilicError(_reason(outcome))
    return "\n".join(printed)


def _check_database(path: Path) -> None:
    if not path.parent.is_dir():
        raise SilicError(f"There is no folder {path.parent} for the database. Make it first.")
    # DuckDB would open a data file as a view, in a database that is never saved.
    if {".csv", ".tsv", ".json", ".parquet"} & set(map(str.lower, path.suffixes)):
        raise SilicError(f"The database cannot be {path}. Give a name that ends in .duckdb.")
    if path.exists():
        try:
            duckdb.connect(path).close()
        except duckdb.Error as error:
            raise SilicError(
                f"Cannot open the database {path}. Close any program that has it open, or name "
                f"another file. {str(error).splitlines()[0]}"
            ) from None


def _reason(outcome: Any) -> str:
    if outcome.exception:
        return str(outcome.exception)
    failed = next(result for result in outcome.result if result.status in ("error", "fail"))
    if failed.status == "fail":
        return (
            f"The check {failed.node.name} failed on {failed.failures} rows; no mart was changed."
        )
    lines = [line.strip() for line in failed.message.splitlines()]
    if lines[0].startswith("Compilation Error"):
        # The project's own messages, without dbt's heading and macro trail.
        return "\n".join(line for line in lines[1:] if line and not line.startswith("> "))
    causes = [line for line in lines if re.match(r"[\w. ]+(Error|Exception):", line)]
    return f"The step {failed.node.name} failed. {causes[-1] if causes else failed.message}"
