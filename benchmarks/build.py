"""Time a whole build of synthetic people, step by step, against sorting its input."""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import click
from floor import floor_seconds, simulate_in_time_order

ROOT = Path(__file__).parents[1]


def run(command: list[str]) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    start = time.perf_counter()
    program = str(Path(sys.executable).with_name(command[0]))
    process = subprocess.Popen([program, *command[1:]], cwd=ROOT, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{command[0]} failed.")
    return time.perf_counter() - start, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


@click.command(help=__doc__)
@click.option("--people", default=200_000)
@click.option("--days", default=7)
@click.option("--file-format", type=click.Choice(["parquet", "csv"]), default="parquet")
def main(people: int, days: int, file_format: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # A child's peak memory starts from its parent's, so this process stays small.
        with ProcessPoolExecutor(1, get_context("spawn")) as helper:
            trips = helper.submit(
                simulate_in_time_order, folder, people, days, file_format
            ).result()
            floor = helper.submit(floor_seconds, trips).result()
        inputs = {"trips": str(trips)} | {n: f"{folder}/{n}.parquet" for n in ("persons", "zones")}
        variables = {f"silic_{name}": value for name, value in inputs.items()}
        variables["silic_database"] = f"{folder}/dbt.duckdb"
        flags = [f"--{name}={value}" for name, value in inputs.items()]

        run(["silic", "run", f"--database={folder}/compiled.duckdb"])
        totals = {
            "dbt build": run(
                [
                    "dbt",
                    "build",
                    f"--target-path={folder}",
                    f"--log-path={folder}",
                    "--vars",
                    json.dumps(variables),
                ]
            ),
            "silic run": run(["silic", "run", f"--database={folder}/silic.duckdb", *flags]),
        }
        steps: dict[str, float] = {}
        for result in json.loads((folder / "run_results.json").read_text())["results"]:
            kind, _, name = result["unique_id"].split(".")[:3]
            step = (
                name
                if kind == "model" and result["execution_time"] > max(floor / 4, 0.5)
                else f"other {kind}s"
            )
            steps[step] = steps.get(step, 0) + result["execution_time"]

    print(f"{people:,} people, {days} days, {file_format}. Floor: {floor:.2f} s")
    for step, seconds in steps.items():
        print(f"  {step:<26}{seconds:7.2f} s {seconds / floor:6.1f} x")
    for name, (seconds, memory) in totals.items():
        print(f"{name:<28}{seconds:7.2f} s {seconds / floor:6.1f} x {memory:6.1f} GB")


if __name__ == "__main__":
    main()
