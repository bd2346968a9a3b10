"""Synthetic people and their trips."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

FIRST_DAY = np.datetime64("2024-03-04", "s")  # a Monday
PURPOSES = ["home", "work", "school", "escort", "meal", "shopping"]
PURPOSES += ["personal_business", "medical", "social", "recreation", "other"]
HOME, WORK, SCHOOL, ESCORT, MEAL = range(5)
_MODES = ["car", "transit", "bike", "walk"]
_MILES_PER_HOUR = np.array([25.0, 13.0, 10.0, 3.0])

Tables = dict[str, pa.Table]
Traits = dict[str, NDArray[Any]]


class Trips(NamedTuple):
    """In order of person and day."""

    person: NDArray[Any]  # a position in the chunk
    departure: NDArray[Any]  # seconds since FIRST_DAY
    arrival: NDArray[Any]
    origin: NDArray[Any]  # a position in PURPOSES
    destination: NDArray[Any]
    mode: NDArray[Any]
    miles: NDArray[Any]


def numbered_ids(prefix: str, numbers: NDArray[Any]) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(numbers + 1).cast(pa.string()), "")


def _names(names: list[str], codes: NDArray[Any]) -> pa.Array:
    return pa.array(names).take(codes.astype(np.int64))


def draw_traits(
    random: np.random.Generator, numbers: NDArray[Any], density: NDArray[Any]
) -> Traits:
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


def describe_people(numbers: NDArray[Any], traits: Traits) -> Tables:
    ids = numbered_ids("synth", numbers)
    persons = {
        "person_id": ids,
        "household_id": numbered_ids("synth_h", numbers // 2),
        "weight": traits["weight"],
        "home_zone": numbered_ids("synth_z", traits["zone"]),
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


def travel(miles: NDArray[Any], mode: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The mode, changed to the car if it would take over an hour, and the hours on the move."""
    mode = np.where(miles / _MILES_PER_HOUR[mode] > 1, 0, mode)
    return mode, np.minimum(miles / _MILES_PER_HOUR[mode], 1.2)


def draw_trips(
    random: np.random.Generator, numbers: NDArray[Any], traits: Traits, n_days: int
) -> Trips:
    person, day = np.divmod(np.arange(len(numbers) * n_days), n_days)
    own = {name: values[person] for name, values in traits.items()}
    n = len(person)

    def chance(probability: Any) -> NDArray[np.bool_]:
        return random.random(n) < probability

    def errand() -> NDArray[Any]:
        return random.choice(range(4, 11), n, p=[0.17, 0.33, 0.13, 0.05, 0.12, 0.15, 0.05])

    is_weekday = day % 7 < 5
    busy = ((own["employment"] == 0) | own["student"]) & chance(np.where(is_weekday, 0.88, 0.1))
    duty = np.where(own["student"], SCHOOL, WORK)
    lunch, evening = busy & chance(0.3), chance(0.9 * own["sociability"])
    short_stay = random.gamma(1.6, 0.55, (4, n))
    # A day is these stops in order, each made or skipped: (made, purpose, hours spent there).
    stops: list[tuple[Any, Any, Any]] = [
        (own["escorts"] & is_weekday & chance(0.8), ESCORT, 0.1),
        (busy, duty, np.where(lunch, random.normal(3.9, 0.4, n), random.normal(8.2, 1, n))),
        (lunch, MEAL, 0.6),
        (lunch, duty, random.normal(3.7, 0.7, n)),
        (chance(np.where(busy, 0.4, 0.92)), errand(), short_stay[0]),
        (chance(np.where(busy, 0.2, 0.65)), errand(), short_stay[1]),
        (chance(np.where(busy, 0.05, 0.4)), errand(), short_stay[2]),
        (True, HOME, np.where(busy, 0.7, 3.0) + random.exponential(0.7, n)),
        (evening, errand(), 0.7 + short_stay[3]),
        (evening, HOME, 0.0),
    ]
    hour = np.where(busy, own["start_hour"] + random.normal(0, 0.3, n), random.normal(10.3, 1.4, n))
    place, legs = np.full(n, HOME), []
    for made, purpose, hours_there in stops:
        made = made & (place != purpose) & (hour < 25)
        # Whoever is still out goes home, however late.
        made |= (place != HOME) & (purpose is HOME)
        is_commute = ((purpose == duty) | (place == duty)) & (place != MEAL) & (purpose is not MEAL)
        miles = np.where(is_commute, own["commute_miles"], random.lognormal(0.6, 1.0, n))
        mode, moving = travel(miles, np.where((miles < 0.7) & chance(0.7), 3, own["mode"]))
        arrival = hour + 0.06 + moving
        leg = (np.arange(n), hour, arrival, place, purpose, mode, miles)
        legs.append([np.broadcast_to(values, n)[made] for values in leg])
        hour = np.where(made, arrival + np.maximum(hours_there, 0.05), hour)
        place = np.where(made, purpose, place)

    columns = [np.concatenate(values) for values in zip(*legs, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    row, departure, arrival, *others = (column[order] for column in columns)
    times = ((day[row] * 86400 + hours * 3600).astype(np.int64) for hours in (departure, arrival))
    return Trips(person[row], *times, *others)


def describe_trips(numbers: NDArray[Any], trips: Trips) -> pa.Table:
    return pa.table(
        {
            "person_id": numbered_ids("synth", numbers).take(trips.person),
            "depart_time": FIRST_DAY + trips.departure,
            "arrive_time": FIRST_DAY + trips.arrival,
            "origin_purpose": _names(PURPOSES, trips.origin),
            "dest_purpose": _names(PURPOSES, trips.destination),
            "mode": _names(_MODES, trips.mode),
            "distance_miles": trips.miles.round(2),
        }
    )
