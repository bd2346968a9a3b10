"""A person's whole diary as one vector of named features. A missing value is NaN."""

from itertools import permutations

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from silic.arrays import Singles
from silic.attributes.features import Features, day_features
from silic.compiled import entry_point
from silic.inputs.contract import CONTEXT
from silic.irl.diaries import read_days
from silic.irl.mdp import ACTIVITIES, N_ACTIVITIES

# Groups of features that are the same on each of a person's days.
_PERSONAL = ("reward.", *(f"{name}." for name in CONTEXT))
# Weekends are few, so their finer features are mostly noise.
_NOT_ON_WEEKENDS = ("_from_", "commute", "leaving_work", "going_to_work", "sequence.")
_VARYING = (
    *("diary.linked_trips", "diary.second_of_first_departure", "diary.second_of_last_departure"),
    *("diary.second_of_going_to_work", "diary.second_of_leaving_work"),
    *(f"hours.{activity}" for activity in ACTIVITIES),
    *("duration.total", "duration.commute", "distance.total", "mode.trips_by_car"),
)


def profile_people(days: pa.RecordBatch, offsets: NDArray[np.int64]) -> Features:
    """Summarise rows of `int_silic__model_inputs`; person i's are offsets[i] to offsets[i + 1].

    The names and their order do not depend on the data.
    """
    features = day_features(days)
    personal = {n: x[offsets[:-1]] for n, x in features.items() if n.startswith(_PERSONAL)}
    codes = np.ascontiguousarray(read_days(days["activities"]).T)
    daily = {n: x for n, x in features.items() if n not in personal} | _sequences(codes)
    is_weekday = days["is_weekday"].to_numpy(zero_copy_only=False)
    is_weekend = ~is_weekday

    def mean(values: NDArray[np.generic], chosen: NDArray[np.bool_], least: int = 1) -> Singles:
        return _means(values.astype(np.float32, copy=False), chosen, offsets, least)

    profile = {f"weekday.{name}": mean(values, is_weekday) for name, values in daily.items()}
    for name, values in daily.items():
        if not any(part in name for part in _NOT_ON_WEEKENDS):
            profile[f"weekend.{name}"] = mean(values, is_weekend)

    lengths = np.diff(offsets)
    for name in _VARYING:
        gaps = daily[name] - np.repeat(profile[f"weekday.{name}"], lengths)
        profile[f"variation.{name}"] = np.sqrt(mean(np.abs(gaps), is_weekday, 2))
    n_weekdays = np.add.reduceat(is_weekday, offsets[:-1], dtype=np.float32)
    profile["days.repeated"] = (1 - 1 / np.maximum(n_weekdays, 1)).astype(np.float32)
    return profile | personal


def _sequences(codes: NDArray[np.uint8]) -> Features:
    """Whether each day, of shape (hours, days), goes from one activity straight to another."""
    pairs = codes[:-1] * np.uint8(N_ACTIVITIES) + codes[1:]
    seen = np.bitwise_or.reduce(np.uint32(1) << pairs, axis=0)
    return {
        f"sequence.{ACTIVITIES[start]}_to_{ACTIVITIES[end]}": (
            (seen >> (start * N_ACTIVITIES + end)) & 1
        ).astype(np.float32)
        for start, end in permutations(range(N_ACTIVITIES), 2)
    }


@entry_point
def _means(
    values: Singles, chosen: NDArray[np.bool_], offsets: NDArray[np.int64], least: int
) -> Singles:
    """Each person's mean over their chosen days with a value, if there are `least` such days."""
    means = np.empty(len(offsets) - 1, np.float32)
    for person in range(len(means)):
        total, count = 0.0, 0
        for day in range(offsets[person], offsets[person + 1]):
            if chosen[day] and np.isfinite(values[day]):
                total += values[day]
                count += 1
        means[person] = total / count if count >= least else np.nan
    return means
