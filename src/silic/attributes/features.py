"""What the model reads about one day. A missing value is NaN.

A feature's name starts with its group, and training hides whole groups. SQL declares the purposes,
modes and times of day; here they are found by their columns' prefixes.
"""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from silic.compiled import on_all_cores
from silic.inputs.contract import CONTEXT
from silic.irl.diaries import read_days
from silic.irl.mdp import ACTIVITIES, N_HOURS
from silic.irl.rewards import HOURLY_WEIGHTS

Column = NDArray[np.float32]
Features = dict[str, Column]

PARTS_OF_DAY = list(pairwise((0, 6, 9, 12, 15, 18, 21, N_HOURS)))
_HOUSING_TYPES = ("detached", "attached", "apartment", "other")
_HOUR = np.float32(3600)
_METRES_IN_A_MILE = 1609.344
# These two choose the network that scores a day. No network reads them.
IS_AT_HOME = "kind.is_at_home"
INFERRED_SHARE = "kind.inferred_share"
# Each trait is the mean of some of the hourly reward's weights.
TRAITS = {
    **{name: [f"{name}_at_{hour}" for hour in range(N_HOURS)] for name in (*ACTIVITIES, "first")},
    **{f"travel_from_{name}": [f"travel_from_{name}"] for name in ACTIVITIES},
    "home_in_the_morning": [f"home_at_{hour}" for hour in range(5, 9)],
    "home_by_day": [f"home_at_{hour}" for hour in range(9, 17)],
    "home_in_the_evening": [f"home_at_{hour}" for hour in range(17, N_HOURS)],
}


def reward_traits(theta: NDArray[np.float64], mean: NDArray[np.float64]) -> NDArray[np.float64]:
    """Summarise theta - mean, of shape (people, weights), by its direction.

    Its length grows with the diary's, so a model trained on single days must not read it.
    """
    traits = np.empty((len(theta), len(TRAITS)))

    def work(share: slice) -> None:
        departure = theta[share] - mean
        length = np.maximum(np.sqrt(np.square(departure).sum(axis=1)), 1e-9)
        weights = dict(zip(HOURLY_WEIGHTS, np.ascontiguousarray(departure.T), strict=True))
        for trait, names in enumerate(TRAITS.values()):
            traits[share, trait] = sum(weights[name] for name in names) / len(names) / length

    on_all_cores(work, len(theta), share=4096)
    return traits


def day_features(days: pa.RecordBatch) -> Features:
    """The features of each row of `int_silic__model_inputs`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        groups = (_diary, _hours, _travel, _reward, _context, _kind)
        return {name: values for group in groups for name, values in group(days).items()}


def _column(values: pa.Array) -> Column:
    return pc.cast(values, pa.float32(), safe=False).to_numpy(zero_copy_only=False)


def _prefixed(days: pa.RecordBatch, prefix: str) -> Features:
    return {name: _column(days[name]) for name in days.schema.names if name.startswith(prefix)}


def _diary(days: pa.RecordBatch) -> Features:
    counts = _prefixed(days, "trips_to_") | _prefixed(days, "departures_")
    counts |= {name: stay / _HOUR for name, stay in _prefixed(days, "seconds_at_").items()}
    # Legs of one journey are one trip, whether or not the survey linked them.
    counts["linked_trips"] = _column(days["n_trips"]) - counts["trips_to_change_mode"]
    features = {f"diary.{name}": np.sqrt(values) for name, values in counts.items()}
    return features | {f"diary.{n}": at / _HOUR for n, at in _prefixed(days, "second_of_").items()}


def _hours(days: pa.RecordBatch) -> Features:
    codes = np.ascontiguousarray(read_days(days["activities"]).T)
    features = {}
    for code, activity in enumerate(ACTIVITIES):
        there = (codes == code).view(np.uint8)
        features[f"hours.{activity}"] = np.sqrt(there.sum(0, np.uint8), dtype=np.float32)
        for start, end in PARTS_OF_DAY:
            hours = there[start:end].sum(0, np.uint8)
            features[f"hours.{activity}_from_{start}"] = hours / np.float32(end - start)
    return features


def _travel(days: pa.RecordBatch) -> Features:
    by_mode = _prefixed(days, "trips_by_")
    with_mode = sum(by_mode.values())
    minutes, miles = (
        _column(days["travel_seconds"]) / 60,
        _column(days["metres"]) / _METRES_IN_A_MILE,
    )
    sizes = {
        "duration.total": minutes,
        "duration.mean": minutes / _column(days["n_timed_trips"]),
        "duration.commute": _column(days["commute_seconds"]) / 60,
        "distance.total": miles,
        "distance.mean": miles / _column(days["n_measured_trips"]),
        "distance.longest": _column(days["longest_metres"]) / _METRES_IN_A_MILE,
        "distance.commute": _column(days["commute_metres"]) / _METRES_IN_A_MILE,
        "distance.speed": 60 * miles / (minutes + 1),
    }
    shares = {f"mode.{name}": trips / with_mode for name, trips in by_mode.items()}
    return shares | {name: np.log1p(values) for name, values in sizes.items()}


def _reward(days: pa.RecordBatch) -> Features:
    traits = days["traits"]
    return {f"reward.{name}": _column(pc.list_element(traits, k)) for k, name in enumerate(TRAITS)}


def _context(days: pa.RecordBatch) -> Features:
    features = {
        f"{name}.level": np.log1p(_column(days[name])) for name in CONTEXT if name != "housing_type"
    }
    for kind in _HOUSING_TYPES:
        features[f"housing_type.{kind}"] = _column(pc.equal(days["housing_type"], kind))
    return features


def _kind(days: pa.RecordBatch) -> Features:
    n_trips = _column(days["n_trips"])
    share = np.zeros_like(n_trips)
    if "n_inferred_trips" in days.schema.names:
        outings = np.maximum(n_trips - _column(days["trips_to_home"]), 1)
        share = np.minimum(_column(days["n_inferred_trips"].fill_null(0)) / outings, 1)
    return {IS_AT_HOME: (n_trips == 0).astype(np.float32), INFERRED_SHARE: share}
