import numpy as np
import pyarrow as pa
import pytest

from silic.attributes.features import TRAITS
from silic.inputs.contract import CONTEXT
from silic.panel.profiles import profile_people

COUNTS = ("n_trips", "trips_to_change_mode", "trips_by_car", "n_timed_trips", "n_measured_trips")
NULLABLE = (
    *("second_of_first_departure", "second_of_last_departure", "second_of_going_to_work"),
    *("second_of_leaving_work", "travel_seconds", "commute_seconds"),
    *("metres", "longest_metres", "commute_metres"),
    *(name for name in CONTEXT if name != "housing_type"),
)
SCHEMA = pa.schema(
    dict.fromkeys(COUNTS + NULLABLE, pa.float64())
    | {"is_weekday": pa.bool_(), "activities": pa.string(), "housing_type": pa.string()}
    | {"traits": pa.list_(pa.float32())}
)
AT_HOME = dict.fromkeys(COUNTS, 0) | {
    "is_weekday": True,
    "activities": "0" * 24,
    "traits": [0.5] * len(TRAITS),
}


def leaving_at(hour, **more):
    activities = ("0" * hour + "1" * 8).ljust(24, "0")
    day = {"n_trips": 4, "second_of_first_departure": hour * 3600, "activities": activities}
    return AT_HOME | day | {"housing_type": "apartment"} | more


def profile(*people):
    days = pa.RecordBatch.from_pylist([day for own in people for day in own], SCHEMA)
    return profile_people(days, np.cumsum([0, *map(len, people)]))


WORKER = [leaving_at(6), leaving_at(9), AT_HOME, leaving_at(12, is_weekday=False)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("weekday.diary.second_of_first_departure", [7.5, np.nan]),
        ("weekend.diary.second_of_first_departure", [12, np.nan]),
        ("weekday.diary.linked_trips", [4 / 3, 0]),
        ("weekday.sequence.home_to_work", [2 / 3, 0]),
        ("weekday.sequence.work_to_leisure", [0, 0]),
        ("variation.diary.second_of_first_departure", [1.5**0.5, np.nan]),
        ("days.repeated", [2 / 3, 0]),
        ("housing_type.apartment", [1, np.nan]),
        ("reward.home", [0.5, 0.5]),
    ],
)
def test_a_profile_summarises_the_days_that_have_a_value(name, expected):
    values = profile(WORKER, [AT_HOME])[name]
    assert values.dtype == np.float32
    np.testing.assert_allclose(values, expected, rtol=1e-6)


def test_a_profile_does_not_depend_on_who_else_is_there():
    alone, together = profile([AT_HOME]), profile(WORKER, [AT_HOME])
    assert list(alone) == list(together)
    np.testing.assert_array_equal([x[0] for x in alone.values()], [x[1] for x in together.values()])
