"""The commands that turn a build's tables into something to read."""

from collections.abc import Callable
from pathlib import Path

import pyarrow.compute as pc

from silic.errors import SilicError
from silic.evaluation.paper import write_paper
from silic.evaluation.rows import LACKING
from silic.evaluation.summary import summary
from silic.report import render
from silic.report.reading import read_facts
from silic.settings import Settings
from silic.warehouse.opening import open_database


def evaluate(settings: Settings, out: Path | None, report: Callable[[str], object]) -> str:
    from silic.warehouse.build import build

    if settings.engine == "spark":
        raise SilicError("On Spark, use silic run --evaluate, and read the table evaluation.")
    lines = [build(settings, report)]
    with open_database(settings.database) as connection:
        rows = connection.sql("select * exclude (evaluated_at) from evaluation").to_arrow_table()
    is_note = pc.field("experiment") == LACKING
    lacking, rows = rows.filter(is_note)["note"].to_pylist(), rows.filter(~is_note)
    lines += [summary(rows), "", *lacking, "Every score is in the table evaluation."]
    if out or settings.preset == "paper":
        lines += [
            f"Wrote {path}." for path in write_paper(rows, lacking, out or Path("silic_paper"))
        ]
    return "\n".join(lines)


def write_report(database: str, out: Path) -> None:
    if out.suffix.lower() not in (".html", ".htm"):
        raise SilicError(f"--out cannot be {out}. Give a file whose name ends in .html.")
    if not out.parent.is_dir():
        raise SilicError(f"There is no folder {out.parent} for the report. Make it first.")
    with open_database(database) as connection:
        facts = read_facts(connection)
    out.write_text(render(facts), encoding="utf-8")
