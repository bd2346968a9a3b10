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
import duckdb
from floor import change_one_percent, floor_seconds, simulate_in_time_order

ROOT = Path(__file__).parents[1]
INTERFACES = ("dbt", "changed", "silic", "report", "sqlmesh", "spark")


def run(title: str, floor: float, command: list[str], cwd: Path = ROOT) -> None:
    start = time.perf_counter()
    program = str(Path(sys.executable).with_name(command[0]))
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen([program, *command[1:]], cwd=cwd, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            raise click.ClickException(log.read()[-3000:])
    seconds = time.perf_counter() - start
    memory = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    print(f"{title:<34}{seconds:7.1f} s {seconds / floor:6.1f} x {memory:6.1f} GB", flush=True)


def dbt_build(title: str, floor: float, folder: Path, settings: dict[str, str]) -> None:
    variables = {f"silic_{name}": value for name, value in settings.items()}
    variables["silic_database"] = f"{folder}/dbt.duckdb"
    paths = [f"--target-path={folder}", f"--log-path={folder}"]
    run(title, floor, ["dbt", "build", *paths, "--vars", json.dumps(variables)])
    steps: dict[str, float] = {}
    for result in json.loads((folder / "run_results.json").read_text())["results"]:
        is_large = result["execution_time"] > max(floor / 10, 0.5)
        step = result["unique_id"].split(".")[2] if is_large else "the rest"
        steps[step] = steps.get(step, 0) + result["execution_time"]
    for step, seconds in steps.items():
        print(f"  {step[:32]:<32}{seconds:7.1f} s {seconds / floor:6.1f} x")


@click.command(help=__doc__)
@click.option("--people", default=100_000)
@click.option("--days", default=7)
@click.option("--file-format", type=click.Choice(["parquet", "csv"]), default="parquet")
@click.option("--ping-seconds", type=int, help="Build from points this far apart.")
@click.option("--coordinates", is_flag=True, help="Trips have coordinates and no purposes.")
@click.option("--labels", default=0, help="How many people have labels.")
@click.option("--extra-columns", default=0)
@click.option("--floor-runs", default=3)
@click.option(
    "--through",
    type=click.Choice(INTERFACES),
    multiple=True,
    default=["dbt", "changed", "silic", "report"],
    help="changed follows dbt, with 1% of the people changed; report follows silic.",
)
def main(people: int, days: int, file_format: str, through: list[str], **options: int) -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        # A child's peak memory starts from its parent's, so this process stays small.
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as helper,
    ):
        folder, pings = Path(scratch), options["ping_seconds"]
        shape = (people, days, file_format, pings, options["extra_columns"], options["coordinates"])
        given = helper.submit(simulate_in_time_order, folder, *shape).result()
        floor = helper.submit(floor_seconds, given, options["floor_runs"]).result()
        name = "points" if pings else "trips"
        settings = {name: str(given)} | {n: f"{folder}/{n}.parquet" for n in ("persons", "zones")}
        if options["labels"]:
            settings["labels"] = f"{folder}/some.parquet"
            labels = duckdb.read_parquet(f"{folder}/labels.parquet")
            labels.limit(options["labels"]).to_parquet(settings["labels"])
        [(n_rows,)] = duckdb.sql(f"select count(*) from '{folder}/{name}.parquet'").fetchall()
        print(f"{people:,} people, {n_rows:,} {name}, {file_format}. Floor: {floor:.2f} s")

        flags = [f"--{key}={value}" for key, value in settings.items()]
        if "dbt" in through:
            dbt_build("dbt build", floor, folder, settings)
        if "changed" in through:
            helper.submit(change_one_percent, given).result()
            dbt_build("dbt build, 1% changed", floor, folder, settings)
        (folder / "dbt.duckdb").unlink(missing_ok=True)
        if "silic" in through:
            run("silic run", floor, ["silic", "run", *flags], folder)
        if "report" in through:
            run("silic report", floor, ["silic", "report"], folder)
        if "sqlmesh" in through:
            (folder / "config.py").write_text(
                "from silic.engines.sqlmesh import sqlmesh_config\n"
                f"config = sqlmesh_config(**{settings!r})"
            )
            run("sqlmesh plan", floor, ["sqlmesh", "plan", "--auto-apply", "--no-prompts"], folder)
        if "spark" in through:
            run(
                "Spark (memory: Python's)",
                floor,
                ["silic", "run", "--engine=spark", *flags],
                folder,
            )


if __name__ == "__main__":
    main()
