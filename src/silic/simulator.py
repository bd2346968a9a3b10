"""Seeded synthetic people, for the demo and for benchmarks. They say nothing about accuracy."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
from numpy.typing import NDArray

FIRST_DAY = np.datetime64("2024-03-04", "s")  # a Monday
PEOPLE_PER_ZONE = 25
_DAYS_PER_CHUNK = 200_000
_PURPOSES = ["home", "work", "school", "escort", "meal", "shopping"]
_PURPOSES += ["personal_business", "medical", "social", "recreation", "other"]
_HOME, _WORK, _SCHOOL, _ESCORT, _MEAL = range(5)
_MODES = ["car", "transit", "bike", "walk"]
_MILES_PER_HOUR = np.array([25.0, 13.0, 10.0, 3.0])

Tables = dict[str, pa.Table]
Traits = dict[str, NDArray[Any]]


def simulate(n_people: int, n_days: int = 7, seed: int = 0) -> Iterator[Tables]:
    """Yield trips, persons and labels for some people at a time; the first chunk has the zones."""
    n_zones = max(n_people // PEOPLE_PER_ZONE, 1)
    density = np.random.default_rng(seed).lognormal(7.5, 1.1, n_zones).round()
    zones = {
        "zone_id": _ids("synth_z", np.arange(n_zones)),
        "urban": (density > 500).astype(int),
        "housing_density": density,
    }
    chunk = max(_DAYS_PER_CHUNK // n_days, 1)
    for start in range(0, n_people, chunk):
        random = np.random.default_rng([seed, start + 1])
        numbers = np.arange(start, min(start + chunk, n_people))
        traits = _traits(random, numbers, density)
        tables = _people(numbers, traits) | {"trips": _trips(random, numbers, traits, n_days)}
        yield tables | ({} if start else {"zones": pa.table(zones)})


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


def _ids(prefix: str, numbers: NDArray[Any]) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(numbers + 1).cast(pa.string()), "")


def _names(names: list[str], codes: NDArray[Any]) -> pa.Array:
    return pa.array(names).take(codes.astype(np.int64))


def _traits(random: np.random.Generator, numbers: NDArray[Any], density: NDArray[Any]) -> Traits:
    n = len(numbers)
    zone = numbers // 2 * 7919 % len(density)
    age = random.choice(3, n, p=[0.46, 0.33, 0.21])
    employed = random.random(n) < np.array([0.8, 0.72, 0.15])[age]
    retired = ~employed & (random.random(n) < np.array([0.0, 0.4, 0.95])[age])
    income = np.digitize(random.normal(0.9 * employed + 0.3 * (age == 1), 1), [0.1, 1.0])
    female = random.random(n) < 0.51
    is_dense = density[zone] > 4000
    shift = random.choice([0, 6, 13], n, p=[0.86, 0.1, 0.04])
    return {
        "zone": zone,
        "age": age,
        "female": female,
        "income": income,
        "employment": np.where(employed, 0, 1 + retired),
        "student": ~employed & (age == 0) & (random.random(n) < 0.4),
        "escorts": (age < 2) & (random.random(n) < 0.15 + 0.15 * female),
        "housing": np.digitize(random.normal(1.2 * is_dense - 0.4 * income, 1), [0.2, 0.6]),
        "mode": np.where(random.random(n) < 0.12 + 0.35 * is_dense, random.integers(1, 4, n), 0),
        "start_hour": random.normal(7.7, 0.9, n) + shift,
        "commute_miles": random.lognormal(1.6 + 0.2 * income, 0.7, n),
        "sociability": random.beta(3, 4, n) + 0.1 * (age == 0),
        "weight": random.lognormal(5, 0.5, n).round(1),
    }


def _people(numbers: NDArray[Any], traits: Traits) -> Tables:
    ids = _ids("synth", numbers)
    persons = {
        "person_id": ids,
        "household_id": _ids("synth_h", numbers // 2),
        "weight": traits["weight"],
        "home_zone": _ids("synth_z", traits["zone"]),
        "housing_type": _names(["detached", "attached", "apartment"], traits["housing"]),
    }
    labels = {
        "person_id": ids,
        "gender": _names(["male", "female"], traits["female"]),
        "age_band": _names(["18-44", "45-64", "65+"], traits["age"]),
        "income_band": _names(["under_50k", "50k_100k", "100k_plus"], traits["income"]),
        "employment": _names(["employed", "not_employed", "retired"], traits["employment"]),
    }
    return {"persons": pa.table(persons), "labels": pa.table(labels)}


def _trips(
    random: np.random.Generator, numbers: NDArray[Any], traits: Traits, n_days: int
) -> pa.Table:
    person, day = np.divmod(np.arange(len(numbers) * n_days), n_days)
    own = {name: values[person] for name, values in traits.items()}
    n = len(person)

    def chance(probability: Any) -> NDArray[np.bool_]:
        return random.random(n) < probability

    def errand() -> NDArray[Any]:
        return random.choice(range(4, 11), n, p=[0.17, 0.33, 0.13, 0.05, 0.12, 0.15, 0.05])

    is_weekday = day % 7 < 5
    busy = ((own["employment"] == 0) | own["student"]) & chance(np.where(is_weekday, 0.88, 0.1))
    duty = np.where(own["student"], _SCHOOL, _WORK)
    lunch, evening = busy & chance(0.3), chance(0.9 * own["sociability"])
    short_stay = random.gamma(1.6, 0.55, (4, n))
    # A day is these stops in order, each made or skipped: (made, purpose, hours spent there).
    stops: list[tuple[Any, Any, Any]] = [
        (own["escorts"] & is_weekday & chance(0.8), _ESCORT, 0.1),
        (busy, duty, np.where(lunch, random.normal(3.9, 0.4, n), random.normal(8.2, 1, n))),
        (lunch, _MEAL, 0.6),
        (lunch, duty, random.normal(3.7, 0.7, n)),
        (chance(np.where(busy, 0.4, 0.92)), errand(), short_stay[0]),
        (chance(np.where(busy, 0.2, 0.65)), errand(), short_stay[1]),
        (chance(np.where(busy, 0.05, 0.4)), errand(), short_stay[2]),
        (True, _HOME, np.where(busy, 0.7, 3.0) + random.exponential(0.7, n)),
        (evening, errand(), 0.7 + short_stay[3]),
        (evening, _HOME, 0.0),
    ]
    hour = np.where(busy, own["start_hour"] + random.normal(0, 0.3, n), random.normal(10.3, 1.4, n))
    place, legs = np.full(n, _HOME), []
    for made, purpose, hours_there in stops:
        made = made & (place != purpose) & (hour < 25)
        # Whoever is still out goes home, however late.
        made |= (place != _HOME) & (purpose is _HOME)
        is_commute = (
            ((purpose == duty) | (place == duty)) & (place != _MEAL) & (purpose is not _MEAL)
        )
        miles = np.where(is_commute, own["commute_miles"], random.lognormal(0.6, 1.0, n))
        mode = np.where((miles < 0.7) & chance(0.7), 3, own["mode"])
        mode = np.where(miles / _MILES_PER_HOUR[mode] > 1, 0, mode)
        arrival = hour + 0.06 + np.minimum(miles / _MILES_PER_HOUR[mode], 1.2)
        leg = (np.arange(n), hour, arrival, place, purpose, mode, miles)
        legs.append([np.broadcast_to(values, n)[made] for values in leg])
        hour = np.where(made, arrival + np.maximum(hours_there, 0.05), hour)
        place = np.where(made, purpose, place)

    columns = [np.concatenate(values) for values in zip(*legs, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    row, departure, arrival, origin, destination, mode, miles = (c[order] for c in columns)

    def times(hours: NDArray[Any]) -> NDArray[Any]:
        return FIRST_DAY + (day[row] * 86400 + hours * 3600).astype("timedelta64[s]")

    return pa.table(
        {
            "person_id": _ids("synth", numbers).take(person[row]),
            "depart_time": times(departure),
            "arrive_time": times(arrival),
            "origin_purpose": _names(_PURPOSES, origin),
            "dest_purpose": _names(_PURPOSES, destination),
            "mode": _names(_MODES, mode),
            "distance_miles": miles.round(2),
        }
    )
