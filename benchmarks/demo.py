"""Time a warm build of the demo against a dbt project with one trivial model."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

ROOT = Path(__file__).parents[1]
TRIVIAL = {
    "dbt_project.yml": "{name: one, profile: one, flags: {send_anonymous_usage_stats: false}}",
    "profiles.yml": "one: {target: local, outputs: {local: {type: duckdb, path: one.duckdb}}}",
    "models/one.sql": "select 1 as one",
}


def seconds(command: list[str], cwd: Path) -> float:
    start = time.perf_counter()
    program = Path(sys.executable).with_name(command[0])
    subprocess.run([program, *command[1:]], cwd=cwd, check=True, capture_output=True)
    return time.perf_counter() - start


@click.command(help=__doc__)
@click.option("--rounds", default=7)
def main(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "models").mkdir()
        for name, text in TRIVIAL.items():
            (folder / name).write_text(text)
        database = folder / "demo.duckdb"
        dbt = ["dbt", "build", f"--target-path={folder}/demo", f"--log-path={folder}/demo"]
        dbt += ["--vars", f"silic_database: {database}"]
        cases = {
            "One trivial model": (["dbt", "build"], folder),
            "dbt build, into a new database": (dbt, ROOT),
            "dbt build, again": (dbt, ROOT),
            "silic run, again": (["silic", "run", f"--database={database}"], folder),
        }
        # The cases take turns, so that a slow minute falls on them all. The first round warms up.
        times = []
        for _ in range(1 + rounds):
            database.unlink(missing_ok=True)
            times.append([seconds(*case) for case in cases.values()])
    medians = [statistics.median(own) for own in zip(*times[1:], strict=True)]
    for title, median in zip(cases, medians, strict=True):
        print(f"{title:<34}{median:7.1f} s {median / medians[0]:6.2f} x")


if __name__ == "__main__":
    main()
