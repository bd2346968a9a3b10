"""Everything about a person that a prompt may hold: rounded numbers, and words of our own."""

from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from silic.attributes.features import PARTS_OF_DAY
from silic.irl.diaries import Diaries, read_days
from silic.irl.fit import fit_rewards
from silic.irl.mdp import ACTIVITIES, N_ACTIVITIES, N_HOURS
from silic.irl.rewards import HOURLY_WEIGHTS, Reward
from silic.irl.visits import visitation

# A long diary is cut to its last days, so that a prompt has a bounded cost.
MOST_DAYS = 10
MOST_TRIPS_A_DAY = 20
_TRIP_COLUMNS = ["activities", "second", "dest_purpose", "mode", "travel_seconds", "metres"]
_CONTEXT = {
    "urban": "urban",
    "population_density": "people per square mile",
    "housing_density": "homes per square mile",
    "transit_distance_m": "metres to public transport",
    "network_density": "km of road per square km",
    "residential_share": "share of land that is residential",
    "commercial_share": "share of land that is commercial",
    "educational_share": "share of land that is educational",
    "recreational_share": "share of land that is recreational",
    "housing_type": "type of home",
}


class Day(NamedTuple):
    first_activity: str
    trips: list[tuple[str, str, list[str]]]  # time, purpose, details
    n_left_out: int


class Subjects:
    """The people in rows of `int_silic__llm_inputs`, which has a row per trip of a diary day."""

    def __init__(self, rows: pa.RecordBatch, offsets: NDArray[np.int64]) -> None:
        self._rows, self._offsets = rows, offsets
        self.people = rows.take(offsets[:-1])
        self.ids: list[str] = self.people["person_id"].to_pylist()
        begins_day = np.ones(len(rows), np.bool_)
        begins_day[1:] = pc.not_equal(rows["day"][1:], rows["day"][:-1])
        begins_day[offsets[:-1]] = True
        self._day_numbers = np.cumsum(begins_day) - 1
        self.diaries = Diaries(
            read_days(rows["activities"].filter(begins_day)),
            np.append(self._day_numbers[offsets[:-1]], begins_day.sum()),
        )

    def diary(self, person: int, in_detail: bool) -> list[Day]:
        first_day = max(self.diaries.offsets[person], self.diaries.offsets[person + 1] - MOST_DAYS)
        start, end = int(np.searchsorted(self._day_numbers, first_day)), self._offsets[person + 1]
        columns = [self._rows[name][start:end].to_pylist() for name in _TRIP_COLUMNS]
        days = []
        for _, own in groupby(zip(self._day_numbers[start:end], *columns, strict=True), _first):
            rows = list(own)
            trips = [_trip(in_detail, *row[2:]) for row in rows if row[2] is not None]
            n_left_out = max(len(trips) - MOST_TRIPS_A_DAY, 0)
            days.append(Day(ACTIVITIES[int(rows[0][1][3])], trips[:MOST_TRIPS_A_DAY], n_left_out))
        return days

    def context(self, person: int) -> dict[str, str]:
        return self._values(person, _CONTEXT)

    def features(self, person: int) -> dict[str, str]:
        columns = [name for name in self.people.schema.names if name.startswith("feature_")]
        return self._values(person, {n: n.removeprefix("feature_") for n in columns})

    def _values(self, person: int, labels: dict[str, str]) -> dict[str, str]:
        values = {label: self.people[column][person].as_py() for column, label in labels.items()}
        return {label: _spell(value) for label, value in values.items() if value is not None}

    def reward_in_words(self, person: int, prior: Reward, theta: NDArray[np.float64]) -> Any:
        """The facts of the template `preferences`, from the person's hourly weights."""
        shifts = dict(zip(HOURLY_WEIGHTS, (theta - prior.mean) / prior.sigma, strict=True))
        strengths = {f"leaving {name}": shifts[f"travel_from_{name}"] for name in ACTIVITIES}
        own = self.diaries.take(np.array([person]))
        hours = visitation(own, prior, theta[None]).fitted[0].sum(axis=2) * N_HOURS
        fitted_day = []
        for start, end in PARTS_OF_DAY:
            period = f"{start:02}:00 to {end:02}:00"
            for name in (*ACTIVITIES, "travel"):
                total = sum(shifts[f"{name}_at_{hour}"] for hour in range(start, end))
                strengths[f"{name} from {period}"] = total / (end - start) ** 0.5
            percents = (np.rint(20 * hours[start:end].mean(axis=0)) * 5).astype(int)
            shares = [(ACTIVITIES[a], percents[a]) for a in range(N_ACTIVITIES) if percents[a]]
            fitted_day.append((period, shares))
        rounded = [(name, round(strength, 2)) for name, strength in strengths.items()]
        ranked = sorted(rounded, key=lambda item: -abs(item[1]))[:12]
        return {"preferences": [p for p in ranked if abs(p[1]) > 0.2], "fitted_day": fitted_day}

    def hourly_weights(self, prior: Reward) -> NDArray[np.float64]:
        return fit_rewards(self.diaries, prior).theta


def _first(row: tuple[Any, ...]) -> Any:
    return row[0]


def _trip(
    in_detail: bool, second: int, purpose: str, mode: str | None, seconds: Any, metres: Any
) -> tuple[str, str, list[str]]:
    hour, minute = divmod(second // 300 * 5, 60)
    details = [
        mode,
        seconds and f"{_spell(seconds / 60)} min",
        metres and f"{_spell(metres / 1e3)} km",
    ]
    # A medical visit would tell of the person's health.
    purpose = "personal_business" if purpose == "medical" else purpose
    return f"{hour % N_HOURS:02}:{minute:02}", purpose, [d for d in details if d and in_detail]


def _spell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value
    # An exact density would name the zone.
    return np.format_float_positional(round(value, 2), 2, fractional=False, trim="-")
