"""Seeded synthetic people, for the demo and for benchmarks. They say nothing about accuracy."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from silic.errors import SilicError
from silic.simulator.people import (
    Tables,
    describe_people,
    describe_trips,
    draw_traits,
    draw_trips,
    numbered_ids,
)
from silic.simulator.phones import draw_points
from silic.simulator.routes import describe_routes, lay_out

PEOPLE_PER_ZONE = 25
_MOST_ZONES = 2000
_DAYS_PER_CHUNK = 200_000


def simulate(
    n_people: int,
    n_days: int = 7,
    seed: int = 0,
    ping_seconds: int | None = None,
    motion_triggered: bool = False,
) -> Iterator[Tables]:
    """Yield trips, persons and labels for some people at a time; the first chunk has the zones.

    With `ping_seconds`, trips gain coordinates, and there are `true_stays` and chunks of `points`.
    Up to a minute the pings are regular; above that, it is their mean interval. A motion-triggered
    phone is silent while it is still.
    """
    if ping_seconds is not None and ping_seconds < 1:
        raise SilicError(f"Pings cannot be {ping_seconds} seconds apart. Ask for 1 or more.")
    if motion_triggered and ping_seconds is None:
        raise SilicError("A motion-triggered phone needs an interval. Give the ping seconds too.")
    n_zones = min(max(n_people // PEOPLE_PER_ZONE, 1), _MOST_ZONES)
    density = np.random.default_rng(seed).lognormal(7.5, 1.1, n_zones).round()
    zones = {
        "zone_id": numbered_ids("synth_z", np.arange(n_zones)),
        "urban": (density > 500).astype(int),
        "housing_density": density,
    }
    chunk = max(_DAYS_PER_CHUNK // n_days, 1)
    for start in range(0, n_people, chunk):
        random = np.random.default_rng([seed, start + 1])
        numbers = np.arange(start, min(start + chunk, n_people))
        traits = draw_traits(random, numbers, density)
        tables = describe_people(numbers, traits) | ({} if start else {"zones": pa.table(zones)})
        trips = draw_trips(random, numbers, traits, n_days)
        if ping_seconds is None:
            yield tables | {"trips": describe_trips(numbers, trips)}
        else:
            routes = lay_out(random, traits, trips, n_days)
            yield tables | describe_routes(numbers, routes)
            ids = tables["persons"]["person_id"]
            for points in draw_points(random, ids, routes, ping_seconds, motion_triggered):
                yield {"points": points}


def write(folder: Path, chunks: Iterator[Tables], file_format: Literal["csv", "parquet"]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        writers: dict[str, Any] = {}
        for tables in chunks:
            for name, table in tables.items():
                if name not in writers:
                    path = folder / f"{name}.{file_format}"
                    writers[name] = stack.enter_context(_open(path, table.schema))
                writers[name].write_table(table)


def _open(path: Path, schema: pa.Schema) -> Any:
    if path.suffix == ".parquet":
        return pyarrow.parquet.ParquetWriter(path, schema)
    options = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
    return pyarrow.csv.CSVWriter(path, schema, write_options=options)
