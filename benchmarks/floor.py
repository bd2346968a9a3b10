"""The yardstick: DuckDB reading a trip file, sorting it by person and time, and storing it."""

import time
from pathlib import Path

import duckdb

from silic import simulator


def simulate_in_time_order(folder: Path, n_people: int, n_days: int, file_format: str) -> Path:
    """Write synthetic inputs, with the trips in time order as phone data arrives."""
    simulator.write(folder, simulator.simulate(n_people, n_days, seed=1), "parquet")
    trips = folder / f"timed_trips.{file_format}"
    duckdb.execute("set enable_progress_bar = false")
    ordered = duckdb.read_parquet(str(folder / "trips.parquet")).order("depart_time")
    (ordered.to_csv if file_format == "csv" else ordered.to_parquet)(str(trips))
    return trips


def floor_seconds(trips: Path) -> float:
    """The best of three runs."""
    times = []
    for _ in range(3):
        path = trips.with_name("floor.duckdb")
        start = time.perf_counter()
        with duckdb.connect(path) as database:
            database.execute("set enable_progress_bar = false")
            database.execute(f"create table t as from '{trips}' order by person_id, depart_time")
        times.append(time.perf_counter() - start)
        path.unlink()
    return min(times)
