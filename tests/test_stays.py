from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pytest

from silic.errors import SilicError
from silic.gps.earth import METRES_PER_DEGREE
from silic.gps.tables import find_stays
from silic.gps.traces import TRACES, read_traces

MONDAY = 19786
HOME, WORK = 0, 6000  # metres east, on the equator


def at(metres, start, end, every=60):
    """Fixes as (hour, metres)."""
    return [
        (second / 3600, metres)
        for second in range(round(start * 3600), round(end * 3600) + 1, every)
    ]


def going(origin, destination, start, end, every=30):
    hours = [hour for hour, _ in at(0, start, end, every)][1:-1]
    return list(zip(hours, np.interp(hours, [start, end], [origin, destination]), strict=True))


def commute(every=60):
    return [
        *at(HOME, 0, 8, every),
        *going(HOME, WORK, 8, 8.25, every),
        *at(WORK, 8.25, 17, every),
        *going(WORK, HOME, 17, 17.25, every),
        *at(HOME, 17.25, 23.9, every),
    ]


def batch(*people, offset=0, lon=10):
    hours, metres = np.array([fix for fixes in people for fix in sorted(fixes)]).T
    return pa.record_batch(
        {
            "person_id": [str(number) for number, fixes in enumerate(people) for _ in fixes],
            "instant": ((MONDAY * 24 + hours) * 3600 - offset).round().astype(np.int64) * 10**6,
            "utc_offset": np.full(len(hours), offset, np.int32),
            "lat": np.zeros(len(hours)),
            "lon": (lon + metres / METRES_PER_DEGREE + 180) % 360 - 180,
            "row_digest": metres.astype(np.int64),
        }
    )


def read(fixes, **options):
    return read_traces(batch(fixes, **options), np.array([0, len(fixes)])).to_pylist()[0]


def assert_stays(trace, *expected):
    """Each is (metres, first hour, last hour, arrival)."""
    assert [stay["arrival"] for stay in trace["stays"]] == [stay[3] for stay in expected]
    for stay, (metres, start, end, _) in zip(trace["stays"], expected, strict=True):
        assert (stay["lon"] - 10) * METRES_PER_DEGREE == pytest.approx(metres, abs=30)
        hours = [stay[name] / 3600 - MONDAY * 24 for name in ("started", "ended")]
        assert hours == pytest.approx([start, end], abs=0.06)


def days(fixes, **options):
    return [day["day_number"] - MONDAY for day in read(fixes, **options)["days"]]


def faults(trace):
    return [(fault["row_digest"], fault["reason"]) for fault in trace["faults"]]


COMMUTE = (HOME, 0, 8, "first"), (WORK, 8.25, 17, "tracked"), (HOME, 17.25, 23.9, "tracked")


@pytest.mark.parametrize(("every", "noise"), [(1, 0), (1, 35), (60, 0), (60, 25)])
def test_a_commute_is_three_stays_with_the_last(every, noise):
    random = np.random.default_rng(0)
    trace = read([(hour, metres + random.normal(0, noise)) for hour, metres in commute(every)])
    assert_stays(trace, *COMMUTE)
    assert [stay["number"] for stay in trace["stays"]] == [0, 1, 2]
    assert trace["days"] == [{"day_number": MONDAY, "stay_number": 1}]


@pytest.mark.parametrize("wild", [[50_000], [50_000] * 10, [50_000, -90_000, 7_000]])
def test_jumps_are_reported_and_split_nothing(wild):
    fixes = at(HOME, 0, 1) + [(1 + (n + 1) / 60, x) for n, x in enumerate(wild)]
    trace = read(fixes + at(HOME, 1 + (len(wild) + 1) / 60, 2))
    assert_stays(trace, (HOME, 0, 2, "first"))
    assert faults(trace) == [(x, "jump") for x in wild]


@pytest.mark.parametrize("hour", [-0.01, 1.01, 3.99, 5.01])
def test_jumps_at_the_ends_and_beside_a_silence(hour):
    trace = read([*at(HOME, 0, 1), *at(HOME, 4, 5), (hour, 20_000)])
    assert_stays(trace, (HOME, 0, 5, "first"))
    assert faults(trace) == [(20_000, "jump")]


def test_a_flight_is_no_jump():
    trace = read(at(HOME, 0, 1) + going(HOME, 900_000, 1, 2, 5) + at(900_000, 2, 3))
    assert_stays(trace, (HOME, 0, 1, "first"), (900_000, 2, 3, "tracked"))
    assert faults(trace) == []


@pytest.mark.parametrize("hour", [0, 0.5, 1])
@pytest.mark.parametrize("metres", [-900, 900])
def test_of_two_places_at_one_time_the_likelier_is_kept(hour, metres):
    trace = read([*at(HOME, 0, 1), (hour, metres), (hour, 5)])
    assert_stays(trace, (HOME, 0, 1, "first"))
    assert faults(trace) == [(metres, "conflicting_fix")]


def test_a_phone_that_sleeps_at_home_wakes_on_the_move():
    fixes = at(HOME, -3, -2) + going(HOME, WORK, 8, 8.25)[3:] + at(WORK, 8.25, 9)
    assert_stays(read(fixes), (HOME, -3, 7.95, "first"), (WORK, 8.25, 9, "tracked"))


def test_a_long_gap_that_ends_elsewhere_is_unknown():
    fixes = at(HOME, 0, 8) + at(WORK, 16, 23)
    assert_stays(read(fixes), (HOME, 0, 8, "first"), (WORK, 16, 23, "unknown"))
    assert days(fixes) == []


def test_a_short_silence_is_shared_between_the_stays():
    trace = read(at(HOME, 0, 8) + at(WORK, 9, 17))
    assert_stays(trace, (HOME, 0, 8.35, "first"), (WORK, 8.65, 17, "sparse"))


def test_back_to_back_stays_are_apart():
    trace = read(at(HOME, 0, 1) + at(250, 1.05, 2))
    assert_stays(trace, (HOME, 0, 1, "first"), (250, 1.05, 2, "tracked"))


def test_drift_is_no_trip_but_a_walk_is():
    assert_stays(read([*at(HOME, 0, 1), (1.5, 220), *at(HOME, 2, 3)]), (HOME, 0, 3, "first"))
    walk = going(HOME, 1200, 1, 1.25) + going(1200, HOME, 1.25, 1.5)
    trace = read(at(HOME, 0, 1) + walk + at(HOME, 1.5, 3))
    assert_stays(trace, (HOME, 0, 1, "first"), (HOME, 1.5, 3, "tracked"))


@pytest.mark.parametrize(
    "fixes", [[(8, HOME)], going(0, 9000, 8, 10, 1), going(0, 9e4, 8, 10, 600)]
)
def test_a_single_point_and_steady_travel_give_nothing(fixes):
    assert read(fixes) == {"person_id": "0", "stays": [], "days": [], "faults": []}


def test_a_stay_across_the_antimeridian():
    trace = read([(minute / 60, 20 if minute % 2 else -20) for minute in range(60)], lon=180)
    assert [abs(stay["lon"]) for stay in trace["stays"]] == pytest.approx([180])


@pytest.mark.parametrize("offset", [0, -8 * 3600, 13 * 3600])
def test_days_at_home_are_local(offset):
    assert days(at(HOME, 0, 7 * 24 - 1, 3600), offset=offset) == list(range(7))
    stay = read(at(HOME, 0, 1), offset=offset)["stays"][0]
    assert (stay["start_offset"], stay["end_offset"]) == (offset, offset)


def test_two_pings_are_no_day_at_home():
    assert days([(7, HOME), (19, HOME)]) == []
    assert (
        days([(7, HOME), *at(HOME, 19, 20), *going(HOME, WORK, 20, 20.25), *at(WORK, 20.25, 23)])
        == []
    )


def test_a_phone_that_is_off_for_days_is_not_at_home():
    fixes = at(HOME, 0, 23) + at(HOME, 96, 119)
    assert_stays(read(fixes), (HOME, 0, 23, "first"), (HOME, 96, 119, "unknown"))
    assert days(fixes) == [0, 4]


@pytest.mark.parametrize("end", [17, 21])
def test_a_motion_triggered_logger_covers_its_days(end):
    day = going(HOME, WORK, 8, 8.25) + at(WORK, 8.25, 8.28)
    day += going(WORK, HOME, end, end + 0.25) + at(HOME, end + 0.25, end + 0.28)
    fixes = [(hour + 24 * number, metres) for number in range(4) for hour, metres in day]
    assert len(read(fixes)["stays"]) == 7
    assert {1, 2} <= set(days(fixes))


def test_wild_times_add_no_days():
    assert days([(-1e9, HOME), *commute(), (1e9, HOME)]) == [0]


def wanderer(seed):
    random = np.random.default_rng(seed)
    n = random.integers(1, 300)
    hours = random.choice([0, 0.001, 0.02, 0.3, 3, 30], n, p=[0.05, 0.3, 0.4, 0.2, 0.04, 0.01])
    steps = random.normal(0, random.choice([10, 150, 5000], n, p=[0.8, 0.15, 0.05]))
    return list(zip(hours.cumsum(), steps.cumsum(), strict=True))


def test_people_are_independent_and_stays_never_overlap():
    people = [wanderer(seed) for seed in range(200)]
    table = read_traces(batch(*people), np.cumsum([0, *map(len, people)]))
    assert table.schema == TRACES
    for fixes, trace in zip(people, table.to_pylist(), strict=True):
        assert trace | {"person_id": "0"} == read(fixes)
        times = [stay[name] for stay in trace["stays"] for name in ("started", "ended")]
        assert times == sorted(times)
        assert all(stay["ended"] - stay["started"] >= 299 for stay in trace["stays"])


def plain(*people):
    table = pa.table(batch(*people))
    return table.append_column("tracked_at", table["instant"].cast(pa.timestamp("us", "UTC")))


def test_find_stays_takes_rows_in_any_order():
    table = plain(commute(), *map(wanderer, range(30)))
    stays = find_stays(table)
    assert stays["ended_at"][0].as_py() == datetime(2024, 3, 4, 8, 0, 0, tzinfo=UTC)
    assert find_stays(table.take(np.random.default_rng(0).permutation(len(table)))) == stays
    assert find_stays(table.sort_by("tracked_at")) == stays
    assert find_stays(table[:0]) == stays[:0]


@pytest.mark.parametrize(
    "bad", [{"accuracy_m": 101.0}, {"lon": 0.0}, {"lat": 91.0}, {"lat": np.nan}, {"lon": None}]
)
def test_find_stays_ignores_unusable_rows(bad):
    rows = [row | {"accuracy_m": None} for row in plain(at(HOME, 0, 3)).to_pylist()]
    rows[60:] = [row | bad for row in rows[60:]]
    stays = find_stays(pa.Table.from_pylist(rows))
    assert [time.minute for time in stays["ended_at"].to_pylist()] == [59]


def test_find_stays_names_the_faulty_column():
    with pytest.raises(SilicError, match="no column lat"):
        find_stays(plain(commute()).drop_columns("lat"))
    with pytest.raises(SilicError, match="tracked_at is string"):
        find_stays({"person_id": [1], "tracked_at": ["noon"], "lat": [1], "lon": [1]})
