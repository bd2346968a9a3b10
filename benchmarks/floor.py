"""The yardstick: DuckDB reading an input file, sorting it by person and time, and storing it."""

import time
from pathlib import Path

import duckdb

from silic import simulator

TIMES = {"trips": "depart_time", "points": "tracked_at"}


def simulate_in_time_order(
    folder: Path,
    n_people: int,
    n_days: int,
    file_format: str,
    ping_seconds: int | None = None,
    n_extra_columns: int = 0,
    has_coordinates: bool = False,
) -> Path:
    """Write synthetic inputs, with the trips or points in time order as phone data arrives."""
    # Only people with a phone have coordinates. These report once a year.
    pings = ping_seconds or (365 * 86400 if has_coordinates else None)
    simulator.write(folder, simulator.simulate(n_people, n_days, 1, pings), "parquet")
    name = "points" if ping_seconds else "trips"
    path = folder / f"{name}.timed.{file_format}"
    columns = "* exclude (origin_purpose, dest_purpose)" if has_coordinates else "*"
    columns += "".join(
        f", hash(person_id, {n}) % 1000 as extra_{n}" for n in range(n_extra_columns)
    )
    _copy(f"select {columns} from '{folder}/{name}.parquet' order by {TIMES[name]}", path)
    return path


def change_one_percent(path: Path) -> None:
    """Rewrite the file, so that one person in a hundred has lost a quarter of their rows."""
    column = TIMES[path.name.partition(".")[0]]
    changed = path.with_suffix(f".changed{path.suffix}")
    _copy(f"from '{path}' where hash(person_id) % 100 > 0 or hash({column}) % 4 > 0", changed)
    changed.replace(path)


def floor_seconds(given: Path, n_runs: int = 3) -> float:
    """The best of some runs, with as much memory as DuckDB likes."""
    column, times = TIMES[given.name.partition(".")[0]], []
    for _ in range(n_runs):
        path = given.with_name("floor.duckdb")
        start = time.perf_counter()
        with duckdb.connect(path) as database:
            database.execute("set enable_progress_bar = false")
            database.execute(f"create table t as from '{given}' order by person_id, {column}")
        times.append(time.perf_counter() - start)
        path.unlink()
    return min(times)


def _copy(query: str, path: Path) -> None:
    with duckdb.connect() as database:
        database.execute(f"set enable_progress_bar = false; copy ({query}) to '{path}'")
